//! The one API: every command, event and error that crosses a process or window boundary.

mod aftermath;
mod commands;
mod error;
pub mod json;
mod os;
pub mod text;
mod types;
#[cfg(test)]
mod typescript;

pub use aftermath::aftermath;
pub use commands::{
    Client, Command, DesktopCommand, DesktopHandler, Handler, Transport, dispatch, dispatch_desktop,
};
pub use error::{Error, ErrorCode, Result};
pub use os::Os;
pub use types::*;

/// The product's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// What macOS and Windows know the app by. `tauri.conf.json` has the same.
pub const APP_ID: &str = "dev.pegboard.app";
