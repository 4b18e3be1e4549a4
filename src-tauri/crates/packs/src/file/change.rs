//! Writing and deleting.

use std::io::{Read as _, Write as _};

use pegboard_api::{Error, ErrorCode, Result};

use super::copy::{contents, copy_parts, destination};
use super::encoding::Codec;
use super::utf8;
use crate::roots::{Files, Place};
use crate::{Context, FileUse, arguments};

arguments! {
    /// Write a text file. A write that fails leaves the old content.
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
        /// A character that it lacks is an error
        #[serde(default = "utf8")]
        encoding: String,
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
        /// First leave a copy beside it, as `<name>.bak`
        #[serde(default)]
        backup: bool,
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
    /// Appended text follows the file's byte order mark, and brings none of its own.
    fn encoded(&self, place: &Place) -> Result<Vec<u8>> {
        let codec = Codec::named(&self.encoding)?;
        let mut start = Vec::new();
        if self.append
            && let Ok(file) = place.open()
        {
            file.take(3).read_to_end(&mut start).map_err(|error| place.failed(error))?;
        }
        if start.is_empty() {
            codec.encode_file(&self.content)
        } else {
            codec.for_file(&start).encode(&self.content)
        }
    }

    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        context
            .change_files(move |files| {
                let place = files.guard.find(&self.path)?;
                let content = &self.encoded(&place)?[..];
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

impl Delete {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        if !self.backup || self.dry_run {
            return context.change_files(move |files| self.delete(files)).await;
        }
        let backup = format!("{}.bak", self.path.trim_end_matches(std::path::is_separator));
        context.host.judge_as_file_tool(FileUse::Write, &backup).await?;
        // A backup may hold links, and a new link changes where paths lead.
        context.move_files(move |files| self.delete(files)).await
    }

    fn delete(&self, files: &Files) -> Result<String> {
        let place = files.guard.entry(&self.path)?;
        if place.inside.as_os_str() == "." {
            return Err(Error::new(ErrorCode::NotAuthorized, "A root itself cannot be deleted"));
        }
        if files.holds_denied_link(&place) || !files.denied_inside(&place)?.is_empty() {
            let message = format!("{} holds files that this client may not reach", place.shown);
            return Err(Error::new(ErrorCode::NotAuthorized, message).hint("Delete the others one by one."));
        }
        let parts = contents(files, &place)?;
        if parts.len() > 1 && !self.recursive {
            return Err(Error::invalid(format!("The folder {} is not empty", place.shown))
                .hint("Pass recursive=True."));
        }
        parts.iter().try_for_each(|part| files.permit_unasked(part))?;
        let backup = self.backup.then(|| place_for_backup(files, &place)).transpose()?;
        if !self.dry_run {
            parts.iter().try_for_each(|part| files.permit_part(part, &place))?;
            if let Some(backup) = &backup {
                let (_, copies) = destination(files, &place, &backup.real.to_string_lossy(), false)?;
                copy_parts(files, &copies, true)?;
            }
            trash::delete(&place.real).map_err(|error| {
                let message = format!("{} cannot be put into the trash: {error}", place.shown);
                Error::new(ErrorCode::ToolFailed, message).hint("It is still there.")
            })?;
        }
        let note = backup.map(|backup| format!(", leaving a copy as {}", backup.shown)).unwrap_or_default();
        Ok(outcome(self.dry_run, "move", "moved", format!("{} to the trash{note}", place.shown)))
    }
}

/// An earlier backup may be the only copy of its content, so it is never replaced.
fn place_for_backup(files: &Files, place: &Place) -> Result<Place> {
    let backup = files.guard.entry(&format!("{}.bak", place.real.display()))?;
    if backup.metadata().is_ok() {
        return Err(Error::new(ErrorCode::Conflict, format!("{} already exists", backup.shown))
            .hint("Nothing was deleted. Move that backup away, or leave out backup=True."));
    }
    files.permit_unasked(&backup)?;
    Ok(backup)
}
