//! "New Python pack".

use crate::run::Engine;
use pegboard_packs::NewPack;
use pegboard_tools::is_reserved;
use std::io::Write;
use std::path::{Path, PathBuf};

use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::edit;

use super::files::{MATCHING, split};
use super::template::{self, is_plain_name};

const DEFAULT_ENTRY: &str = "tools/**/*.py";

fn place_under(entry: &str, base: &Path, name: &str) -> Option<PathBuf> {
    let (folder, rest) = split(entry, base);
    let file = format!("{name}.py");
    glob::Pattern::new(&rest.to_string_lossy()).ok()?.matches_with(&file, MATCHING).then(|| folder.join(file))
}

/// A new pack that passed every check.
pub struct Plan {
    pub path: PathBuf,
    /// `tools_dir` names the file's place already.
    is_covered: bool,
    source: String,
}

pub fn plan_pack(engine: &Engine, new: &NewPack) -> Result<Plan> {
    let snapshot = engine.snapshot();
    if [&new.file, &new.name].into_iter().any(|name| !is_plain_name(name) || is_reserved(name)) {
        return Err(Error::invalid("That cannot name a pack")
            .hint("Start with a letter, use up to 64 letters, digits and underscores, and avoid Python's own names."));
    }
    let taken = |message: String| Error::new(ErrorCode::Conflict, message).hint("Choose another name.");
    if !snapshot.registry.is_free(&new.name) {
        return Err(taken(format!("A pack is already named {}", new.name)));
    }
    let covered =
        snapshot.config().tools_dir.iter().find_map(|entry| place_under(entry, &snapshot.folder, &new.file));
    let is_covered = covered.is_some();
    let path = covered.unwrap_or_else(|| snapshot.folder.join("tools").join(format!("{}.py", new.file)));
    if path.exists() {
        return Err(taken(format!("{} already exists", path.display())));
    }
    Ok(Plan { path, is_covered, source: template::source(new)? })
}

/// Blocks.
pub fn create_pack(engine: &Engine, new: &NewPack) -> Result<PathBuf> {
    let Plan { path, is_covered, source } = plan_pack(engine, new)?;
    engine.edit_config(|file| {
        if !is_covered {
            edit::add_to_list(file, &["tools_dir"], |config| config.tools_dir, DEFAULT_ENTRY)?;
        }
        std::fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| std::fs::File::create_new(&path)?.write_all(source.as_bytes()))
            .map_err(|error| {
                Error::new(ErrorCode::Storage, format!("{} cannot be created: {error}", path.display()))
                    .hint("Choose another name, or check the folder's permissions.")
            })
    })?;
    Ok(path)
}
