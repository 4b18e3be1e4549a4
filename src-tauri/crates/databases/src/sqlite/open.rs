//! Opens a SQLite file, so that reading it creates no file beside it.

use std::path::Path;
use std::time::SystemTime;

use rusqlite::{Connection, Error, ErrorCode, OpenFlags, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Read,
    /// Without locks or a log. What is read holds only if the file's [`stamp`] stays the same.
    ReadUnlocked,
    Write,
}

/// `file` is absolute and has no links, so one that appears in it since the guard looked is refused.
pub fn open(file: Option<&Path>, mode: Mode) -> Result<Connection> {
    let Some(file) = file else { return Connection::open_in_memory() };
    let writing = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
    match mode {
        Mode::Read => Connection::open_with_flags(file, common_flags() | OpenFlags::SQLITE_OPEN_READ_ONLY),
        Mode::ReadUnlocked => read_with_option(file, "immutable=1"),
        Mode::Write => Connection::open_with_flags(file, common_flags() | writing),
    }
}

fn common_flags() -> OpenFlags {
    OpenFlags::SQLITE_OPEN_NOFOLLOW | OpenFlags::SQLITE_OPEN_NO_MUTEX
}

fn read_with_option(file: &Path, option: &str) -> Result<Connection> {
    let uri = url::Url::from_file_path(file).map_err(|()| Error::InvalidPath(file.into()))?;
    let flags = common_flags() | OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("{uri}?{option}"), flags)
}

/// Whether the file is in WAL mode and nobody has it open. An ordinary reader would leave `-wal` and `-shm` behind.
pub fn is_idle_with_wal(file: &Path) -> bool {
    let mut log = file.as_os_str().to_owned();
    log.push("-wal");
    if Path::new(&log).exists() {
        return false;
    }
    // SQLite refuses WAL without locks. To read the header ourselves would release the locks of other calls.
    let probe =
        read_with_option(file, "nolock=1").and_then(|probe| probe.execute_batch("PRAGMA schema_version"));
    probe.is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::CannotOpen))
}

pub fn stamp(file: &Path) -> Option<(u64, SystemTime)> {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
