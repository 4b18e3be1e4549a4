//! Makes `pegboard` a command of the user's terminal, where the installer could not.

#[cfg(unix)]
mod link;
#[cfg(windows)]
mod registry;
#[cfg(any(windows, test))]
mod windows_list;

use std::path::PathBuf;

#[cfg(unix)]
use link as system;
use pegboard_api::{Error, ErrorCode, Result};
#[cfg(windows)]
use registry as system;

fn program() -> PathBuf {
    crate::sibling_program("pegboard")
}

/// Whether a terminal finds this copy of `pegboard`.
pub fn is_set_up() -> bool {
    let program = program();
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let has_it = |folder: PathBuf| program.parent() == Some(&folder);
    std::env::split_paths(&folders).any(has_it) || system::is_added(&program)
}

/// Says what was done.
pub fn add() -> Result<String> {
    let program = program();
    system::add(&program).map_err(|error| {
        let folder = program.parent().unwrap_or(&program).display();
        Error::new(ErrorCode::Storage, format!("pegboard cannot be put on PATH: {error}"))
            .hint(format!("Add {folder} to PATH yourself."))
    })
}

/// Undoes `add`, and nothing else.
pub fn remove() -> Result<()> {
    system::remove(&program()).map_err(|error| {
        Error::new(ErrorCode::Storage, format!("pegboard cannot be taken off PATH: {error}"))
    })
}
