//! The client's end of the bridge: bounded lines in, lines out.

use std::io::{self, BufRead, Read, Write};

use pegboard_ipc::MAX_REQUEST_BYTES;
use serde_json::Value;
use tokio::sync::mpsc;

/// How much of each end of a line that is too long is searched for its id.
const EDGE_BYTES: usize = 200;

pub enum Incoming {
    /// With its newline.
    Line(Vec<u8>),
    /// With the request's id, or null.
    TooLong(Value),
    End,
}

/// Stdin may be a pipe, a socket, a file or a console, and only a blocking read suits them all.
pub struct Input(mpsc::Receiver<Incoming>);

impl Input {
    pub fn open() -> Self {
        let (sender, receiver) = mpsc::channel(16);
        std::thread::spawn(move || {
            let mut stdin = io::stdin().lock();
            while let Ok(incoming @ (Incoming::Line(_) | Incoming::TooLong(_))) = read_line(&mut stdin)
                && sender.blocking_send(incoming).is_ok()
            {}
        });
        Self(receiver)
    }

    pub async fn next(&mut self) -> Incoming {
        self.0.recv().await.unwrap_or(Incoming::End)
    }
}

fn read_line(input: &mut impl BufRead) -> io::Result<Incoming> {
    let mut read_more = |line: &mut Vec<u8>| input.take(MAX_REQUEST_BYTES as u64 - 1).read_until(b'\n', line);
    let mut line = Vec::new();
    match read_more(&mut line)? {
        0 => return Ok(Incoming::End),
        _ if line.ends_with(b"\n") => return Ok(Incoming::Line(line)),
        length if length < MAX_REQUEST_BYTES - 1 => return Ok(Incoming::Line([&line[..], b"\n"].concat())),
        _ => {}
    }
    loop {
        line.drain(EDGE_BYTES..line.len() - EDGE_BYTES);
        if line.ends_with(b"\n") || read_more(&mut line)? == 0 {
            let edges = String::from_utf8_lossy(&line);
            let id = edges
                .split_once("\"id\":")
                .and_then(|(_, after)| serde_json::Deserializer::from_str(after).into_iter().next()?.ok());
            return Ok(Incoming::TooLong(id.unwrap_or_default()));
        }
    }
}

/// Blocks, which holds the engine back for as long as the client does not read.
pub fn write(line: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(line).and_then(|()| stdout.flush())
}

#[test]
fn a_line_over_the_limit_gives_its_id_and_spares_the_next() {
    let text = format!("{{\"params\":\"{}\",\"id\":7}}\nnext", "x".repeat(MAX_REQUEST_BYTES));
    let mut input = text.as_bytes();
    assert!(matches!(read_line(&mut input), Ok(Incoming::TooLong(id)) if id == 7));
    assert!(matches!(read_line(&mut input), Ok(Incoming::Line(line)) if line == b"next\n"));
    assert!(matches!(read_line(&mut input), Ok(Incoming::End)));
}
