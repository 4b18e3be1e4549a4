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
}

impl Log {
    pub fn new(server: &str, host: Arc<Host>) -> Self {
        Self { server: server.into(), host, contents: Mutex::default() }
    }

    pub fn add(&self, kind: LogKind, bytes: &[u8]) {
        let text =
            String::from_utf8_lossy(bytes[..bytes.len().min(ENTRY_BYTES)].trim_ascii_end()).into_owned();
        let at = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64);
        let Contents { stderr, entries, is_announced } = &mut *self.contents.lock();
        if kind == LogKind::Output {
            stderr.extend(&bytes[bytes.len().saturating_sub(STDERR_BYTES)..]);
            stderr.drain(..stderr.len().saturating_sub(STDERR_BYTES));
        }
        entries.push_back(LogEntry {
            number: entries.back().map_or(1, |last| last.number + 1),
            at,
            kind,
            text,
        });
        entries.drain(..entries.len().saturating_sub(MAX_ENTRIES));
        if !std::mem::replace(is_announced, true) {
            self.host.owner.logged(&self.server);
        }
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
