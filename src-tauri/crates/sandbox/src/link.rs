//! The worker's end of the pipe to the engine.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};

use pegboard_sandbox_protocol::{FRAME_PREFIX_BYTES, FromWorker, ToWorker, frame_head, frame_lengths};

thread_local! {
    static OUTPUT: RefCell<Option<BufWriter<File>>> = const { RefCell::new(None) };
}

pub fn open() -> io::Result<()> {
    OUTPUT.set(Some(BufWriter::new(crate::containment::unbuffered_stdout()?)));
    Ok(())
}

pub fn send(header: &FromWorker, body: &[&str]) -> io::Result<()> {
    let head = frame_head(header, body.iter().map(|part| part.len()).sum())?;
    OUTPUT.with_borrow_mut(|output| {
        let output = output.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        output.write_all(&head)?;
        body.iter().try_for_each(|part| output.write_all(part.as_bytes()))?;
        output.flush()
    })
}

pub fn receive() -> io::Result<(ToWorker, String)> {
    let mut input = io::stdin().lock();
    let mut prefix = [0; FRAME_PREFIX_BYTES];
    input.read_exact(&mut prefix)?;
    let (header_bytes, body_bytes) = frame_lengths(prefix)?;
    let (mut header, mut body) = (vec![0; header_bytes], vec![0; body_bytes]);
    input.read_exact(&mut header)?;
    input.read_exact(&mut body)?;
    Ok((serde_json::from_slice(&header)?, String::from_utf8(body).map_err(io::Error::other)?))
}
