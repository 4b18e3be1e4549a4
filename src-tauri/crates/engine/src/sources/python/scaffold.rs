//! "New Python pack".

use crate::run::Engine;
use pegboard_tools::{is_reserved, python_name};
use std::io::Write;
use std::path::{Path, PathBuf};

use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::edit;

use super::files::{MATCHING, split};

const DEFAULT_ENTRY: &str = "tools/**/*.py";

fn place_under(entry: &str, base: &Path, name: &str) -> Option<PathBuf> {
    let (folder, rest) = split(entry, base);
    let file = format!("{name}.py");
    glob::Pattern::new(&rest.to_string_lossy()).ok()?.matches_with(&file, MATCHING).then(|| folder.join(file))
}

/// Where a pack of this name would go, and whether `tools_dir` covers that yet.
pub fn place_for_pack(engine: &Engine, name: &str) -> Result<(PathBuf, bool)> {
    let snapshot = engine.snapshot();
    let is_plain = name.len() <= 64 && name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.is_ascii();
    if !is_plain || python_name(name) != name || is_reserved(name) {
        return Err(Error::invalid("That cannot name a pack")
            .hint("Start with a letter, use up to 64 letters, digits and underscores, and avoid Python's own names."));
    }
    if !snapshot.registry.is_free(name) {
        return Err(Error::new(ErrorCode::Conflict, format!("A pack is already named {name}"))
            .hint("Choose another name."));
    }
    let covered =
        snapshot.config().tools_dir.iter().find_map(|entry| place_under(entry, &snapshot.folder, name));
    let is_covered = covered.is_some();
    Ok((covered.unwrap_or_else(|| snapshot.folder.join("tools").join(format!("{name}.py"))), is_covered))
}

/// Blocks.
pub fn create_pack(engine: &Engine, name: &str) -> Result<PathBuf> {
    let (path, is_covered) = place_for_pack(engine, name)?;
    engine.edit_config(|file| {
        if !is_covered {
            edit::add_to_list(file, &["tools_dir"], |config| config.tools_dir, DEFAULT_ENTRY)?;
        }
        let source = include_str!("template.py").replace("NAME", name);
        std::fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| std::fs::File::create_new(&path)?.write_all(source.as_bytes()))
            .map_err(|error| {
                Error::new(ErrorCode::Storage, format!("{} cannot be created: {error}", path.display()))
                    .hint("Choose another name, or check the folder's permissions.")
            })
    })?;
    Ok(path)
}
