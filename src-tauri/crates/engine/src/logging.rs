//! The rotating log file. Every line passes the redactor.

use std::io::{self, Write};
use std::path::Path;

use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;

use crate::redact::Redactor;

const DAYS_KEPT: usize = 7;

struct RedactedFile(RollingFileAppender, &'static Redactor);

impl Write for &RedactedFile {
    /// `tracing` hands over each event whole.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0
            .make_writer()
            .write_all(self.1.text(&String::from_utf8_lossy(line)).as_bytes())
            .map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Only our own events are kept, since libraries log what they send and receive.
pub fn start(folder: &Path, redactor: &'static Redactor) {
    std::fs::create_dir_all(folder).ok();
    let files = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("pegboard")
        .filename_suffix("log")
        .max_log_files(DAYS_KEPT);
    if let Ok(appender) = files.build(folder) {
        let layer = tracing_subscriber::fmt::layer()
            .log_internal_errors(false)
            .with_writer(std::sync::Arc::new(RedactedFile(appender, redactor)));
        tracing_subscriber::registry()
            .with(layer)
            .with(Targets::new().with_target("pegboard", Level::INFO))
            .try_init()
            .ok();
    }
}
