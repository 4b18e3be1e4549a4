//! Reads and edits spreadsheets.

use pegboard_api::{Error, Result};
use pegboard_system::worker::Reply;
use serde_json::Value;

pub const WORKER: &str = "workbooks";

/// Runs in a worker process.
pub fn work(_request: Value, _file: Vec<u8>) -> Result<Reply> {
    Err(Error::invalid("Unknown request"))
}
