//! A server's bounded log: the end of its stderr, and its latest messages.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use pegboard_api::{LogEntry, LogKind};

use crate::Host;

const STDERR_BYTES: usize = 16 << 10;
const MAX_ENTRIES: usize = 300;
/// More than is shown, so that a secret across the end of what is shown can still be masked.
const ENTRY_BYTES: usize = 4000;

pub(crate) struct Log {
    server: String,
    host: Arc<Host>,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    stderr: VecDeque<u8>,
    entries: VecDeque<LogEntry>,
    /// One announcement is enough until somebody reads.
    is_announced: bool,
    /// The number of the entry whose line of stderr has not ended yet.
    unfinished: Option<u64>,
}

impl Log {
    pub fn new(server: &str, host: Arc<Host>) -> Self {
        Self { server: server.into(), host, contents: Mutex::default() }
    }

    pub fn add(&self, kind: LogKind, bytes: &[u8]) {
        self.push(&mut self.contents.lock(), kind, bytes);
    }

    /// A line stays one entry however it arrives, or a secret in it could not be masked.
    pub fn add_stderr(&self, chunk: &[u8]) {
        let contents = &mut *self.contents.lock();
        for line in chunk.split_inclusive(|byte| *byte == b'\n') {
            let begun = contents
                .unfinished
                .and_then(|number| contents.entries.iter().rposition(|entry| entry.number == number));
            match begun.map(|at| &mut contents.entries[at].text) {
                Some(text) => {
                    let room = ENTRY_BYTES.saturating_sub(text.len()).min(line.len());
                    *text += String::from_utf8_lossy(&line[..room]).trim_end_matches(['\r', '\n']);
                    self.grew(contents, line);
                }
                None => contents.unfinished = Some(self.push(contents, LogKind::Output, line)),
            }
            contents.unfinished.take_if(|_| line.ends_with(b"\n"));
        }
    }

    fn grew(&self, Contents { stderr, is_announced, .. }: &mut Contents, output: &[u8]) {
        stderr.extend(&output[output.len().saturating_sub(STDERR_BYTES)..]);
        stderr.drain(..stderr.len().saturating_sub(STDERR_BYTES));
        if !std::mem::replace(is_announced, true) {
            self.host.owner.logged(&self.server);
        }
    }

    /// Returns the entry's number.
    fn push(&self, contents: &mut Contents, kind: LogKind, bytes: &[u8]) -> u64 {
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(ENTRY_BYTES)])
            .trim_end_matches(['\r', '\n'])
            .into();
        let at = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64);
        let number = contents.entries.back().map_or(1, |last| last.number + 1);
        contents.entries.push_back(LogEntry { number, at, kind, text });
        contents.entries.drain(..contents.entries.len().saturating_sub(MAX_ENTRIES));
        self.grew(contents, if kind == LogKind::Output { bytes } else { &[] });
        number
    }

    pub fn forget_stderr(&self) {
        self.contents.lock().stderr.clear();
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(self.contents.lock().stderr.make_contiguous()).into_owned()
    }

    pub fn entries(&self) -> Vec<LogEntry> {
        let mut contents = self.contents.lock();
        contents.is_announced = false;
        contents.entries.iter().cloned().collect()
    }
}
