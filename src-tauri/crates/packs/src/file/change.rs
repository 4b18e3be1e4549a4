//! Writing, copying, moving and deleting.

use std::io::Write as _;

use pegboard_api::{Error, ErrorCode, Result};

use super::browse::bounded;
use crate::roots::{Files, Place};
use crate::{Context, arguments};

arguments! {
    /// Write a text file as UTF-8. A write that fails leaves the old content.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `file.write(path='notes/todo.md', content='# To do', create_dirs=True)`
    pub struct Write {
        path: String,
        content: String,
        #[serde(default)]
        append: bool,
        /// Create missing folders
        #[serde(default)]
        create_dirs: bool,
        /// Only say what would be done
        #[serde(default)]
        dry_run: bool,
    }

    /// Copy a file or a folder. Links inside a folder are left out.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `file.copy(source='a.txt', dest='b.txt')`
    pub struct Copy {
        source: String,
        /// The new path, or an existing folder to put it in
        dest: String,
        /// Replace a file that is there
        #[serde(default)]
        overwrite: bool,
    }

    /// Move or rename a file or a folder.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `file.move(source='old.txt', dest='new.txt')`
    pub struct Move {
        source: String,
        /// The new path, or an existing folder to put it in
        dest: String,
        /// Replace a file that is there
        #[serde(default)]
        overwrite: bool,
    }

    /// Put a file or a folder into the system's trash.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `file.delete(path='build', recursive=True)`
    pub struct Delete {
        path: String,
        /// Needed for a folder that is not empty
        #[serde(default)]
        recursive: bool,
        /// Only say what would be done
        #[serde(default)]
        dry_run: bool,
    }
}

/// A dry run is refused as the real one would be, but asks nobody.
pub fn permit(files: &Files, place: &Place, is_dry_run: bool) -> Result<()> {
    if is_dry_run { files.permit_unasked(place) } else { files.permit(place) }
}

pub fn outcome(is_dry_run: bool, would: &str, did: &str, what: String) -> String {
    if is_dry_run { format!("Dry run: would {would} {what}") } else { format!("OK: {did} {what}") }
}

impl Write {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        context
            .change_files(move |files| {
                let (place, content) = (files.guard.find(&self.path)?, self.content.as_bytes());
                files.check_size(content.len())?;
                if self.path.ends_with(std::path::is_separator) {
                    return Err(Error::invalid(format!("{}/ names a folder", place.shown))
                        .hint("Add the file's name."));
                }
                if !self.create_dirs && !place.root.is_dir(place.folder()) {
                    return Err(Error::not_found(format!("The folder of {} does not exist", place.shown))
                        .hint("Pass create_dirs=True."));
                }
                permit(files, &place, self.dry_run)?;
                if !self.dry_run {
                    place.create_folder()?;
                    if self.append && place.open().is_ok() {
                        append(&place, content)
                    } else {
                        place.replace(content)
                    }?;
                }
                let (would, did) = if self.append { ("append", "appended") } else { ("write", "wrote") };
                Ok(outcome(self.dry_run, would, did, format!("{} bytes to {}", content.len(), place.shown)))
            })
            .await
    }
}

fn append(place: &Place, content: &[u8]) -> Result<()> {
    let write = || {
        let mut file = place.root.open_with(&place.inside, cap_std::fs::OpenOptions::new().append(true))?;
        let before = file.metadata()?;
        if before.permissions().readonly() {
            return Err(std::io::Error::other("it is read-only"));
        }
        file.write_all(content).inspect_err(|_| drop(file.set_len(before.len())))
    };
    write().map_err(|error| place.unwritten(error))
}

/// The place itself and, for a folder, all that it holds.
fn contents(files: &Files, place: &Place) -> Result<Vec<Place>> {
    match place.metadata()?.is_dir() {
        true => bounded(files.walk(&files.walker(place)).map(|found| Ok(found?.0))),
        false => Ok(vec![place.clone()]),
    }
}

/// Where `source` goes, and each of its parts with its new place, once all of those may be written.
fn destination(
    files: &Files,
    source: &Place,
    dest: &str,
    overwrite: bool,
) -> Result<(Place, Vec<(Place, Place)>)> {
    let mut target = files.guard.find(dest)?;
    let names_a_folder = dest.ends_with(std::path::is_separator) && !source.root.is_dir(&source.inside);
    if names_a_folder || target.root.is_dir(&target.inside) {
        let name = source.real.file_name().unwrap_or_default();
        target = files.guard.find(&target.real.join(name).to_string_lossy())?;
    }
    if target.real.starts_with(&source.real) {
        return Err(Error::invalid(format!("{} cannot go onto or into itself", source.shown)));
    }
    if target.metadata().is_ok_and(|found| !overwrite || found.is_dir()) {
        return Err(Error::new(ErrorCode::Conflict, format!("{} already exists", target.shown))
            .hint("Choose another name. overwrite=True replaces a file, never a folder."));
    }
    files.permit(&target)?;
    let pair = |part: Place| {
        let new = files.counterpart(&part, source, &target)?;
        files.permit_part(&new, &target).map(|()| (part, new))
    };
    let parts = contents(files, source)?.into_iter().map(pair).collect::<Result<_>>()?;
    Ok((target, parts))
}

impl Copy {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        context
            .change_files(move |files| {
                let source = files.guard.find(&self.source)?;
                let ((target, parts), mut left_out) =
                    (destination(files, &source, &self.dest, self.overwrite)?, 0);
                target.create_folder()?;
                for (part, new) in parts {
                    files.go_on()?;
                    match part.metadata()? {
                        found if found.is_dir() => {
                            new.root.create_dir(&new.inside).map_err(|error| new.failed(error))?
                        }
                        found if found.is_file() => {
                            new.replace_as(part.open()?, Some(found.permissions()))?
                        }
                        _ => left_out += 1,
                    }
                }
                let note = if left_out > 0 {
                    format!(", without {left_out} links or special files")
                } else {
                    String::new()
                };
                Ok(format!("OK: copied {} to {}{note}", source.shown, target.shown))
            })
            .await
    }
}

impl Move {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        context
            .move_files(move |files| {
                let source = files.guard.entry(&self.source)?;
                files.permit(&source)?;
                let (target, parts) = destination(files, &source, &self.dest, self.overwrite)?;
                parts.iter().try_for_each(|(part, _)| files.permit_part(part, &source))?;
                target.create_folder()?;
                source.root.rename(&source.inside, &target.root, &target.inside).map_err(|error| {
                    let is_elsewhere = error.kind() == std::io::ErrorKind::CrossesDevices;
                    source.failed(error).hint(if is_elsewhere {
                        "Copy it, then delete it."
                    } else {
                        "It was not moved."
                    })
                })?;
                Ok(format!("OK: moved {} to {}", source.shown, target.shown))
            })
            .await
    }
}

impl Delete {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        context
            .change_files(move |files| {
                let place = files.guard.entry(&self.path)?;
                if place.inside.as_os_str() == "." {
                    return Err(Error::new(ErrorCode::NotAuthorized, "A root itself cannot be deleted"));
                }
                let parts = contents(files, &place)?;
                if parts.len() > 1 && !self.recursive {
                    return Err(Error::invalid(format!("The folder {} is not empty", place.shown))
                        .hint("Pass recursive=True."));
                }
                parts.iter().try_for_each(|part| files.permit_unasked(part))?;
                if !self.dry_run {
                    parts.iter().try_for_each(|part| files.permit_part(part, &place))?;
                    trash::delete(&place.real).map_err(|error| {
                        Error::new(
                            ErrorCode::ToolFailed,
                            format!("{} cannot be put into the trash: {error}", place.shown),
                        )
                        .hint("It is still there.")
                    })?;
                }
                Ok(outcome(self.dry_run, "move", "moved", format!("{} to the trash", place.shown)))
            })
            .await
    }
}
