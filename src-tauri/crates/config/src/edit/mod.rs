//! Edits that keep comments, order and layout. Each is checked by reading its own output before it is saved.

mod block;
mod catalog;
mod change;
mod comments;
mod confine;
mod entry;
mod file;
mod flawed_snippet;
mod flow;
mod grants;
pub(crate) mod pasted;
mod providers;
mod rename;
mod servers;
mod settings;
mod shortcuts;
#[cfg(test)]
mod tests;

use std::path::Path;

pub(crate) use block::{block_list_items, render_item};
pub use catalog::{edit_entry, read_entry, set_values, to_profile};
pub(crate) use change::{Action, Change, apply_checked};
pub use confine::{Confinable, allow_host, set_confinement};
pub(crate) use file::{read_client_file, write_client_file};
pub use file::{read_text, replace_text, write_private};
use pegboard_api::{Diagnostic, Error, ErrorCode, Result};
pub use rename::Rename;
pub(crate) use servers::definition;
pub use servers::{
    add_server, add_servers, edit_denials, edit_server, read_server, remove_server, set_server_enabled,
    to_server,
};
pub use settings::{add_to_list, edit_permissions, read_permissions, set_pack_enabled, set_registry};
pub use shortcuts::{edit_alias, edit_snippet, overrides_bundled, read_snippet, to_snippet};

use crate::{Loaded, Sources};

pub(crate) fn current(main_file: &Path) -> Result<Loaded> {
    let loaded = crate::load(main_file);
    match loaded.diagnostics.first().filter(|_| loaded.broken) {
        Some(problem) => Err(broken(problem)),
        None => Ok(loaded),
    }
}

/// An edit would miss the rules of a lost file, or fill an emptied one and so put an end to them.
pub fn require_no_lost_file(main_file: &Path, in_force: &Sources) -> Result<()> {
    let loaded = crate::load(main_file);
    match loaded.lost_restrictions(in_force) {
        Some(loss) if !loaded.broken || !main_file.exists() => Err(broken(&loss)),
        _ => Ok(()),
    }
}

fn broken(problem: &Diagnostic) -> Error {
    Error::new(ErrorCode::Conflict, problem.to_string()).hint("Fix the config, then try again.")
}

fn cannot_edit(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Conflict, format!("The edit cannot be made safely: {cause}"))
        .hint("The file is unchanged. Make this change in a text editor.")
}

fn changed_meanwhile(what: &str) -> Error {
    Error::new(ErrorCode::Conflict, format!("{what} was changed elsewhere after you opened it"))
        .hint("Nothing was saved. Look at the other version, then save again.")
}
