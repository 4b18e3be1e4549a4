//! Copying and moving.

use pegboard_api::{Error, ErrorCode, Result};

use super::browse::bounded;
use crate::roots::{Files, Place};
use crate::tool::yes;
use crate::{Context, arguments};

arguments! {
    /// Copy a file or a folder. By default, links inside a folder are left out.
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
        /// False copies links as links, also inside a folder
        #[serde(default = "yes")]
        follow_symlinks: bool,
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
}

/// The place itself and, for a folder, all that it holds.
pub fn contents(files: &Files, place: &Place) -> Result<Vec<Place>> {
    match place.metadata()?.is_dir() {
        true => bounded(files.walk(&files.walker(place)).map(|found| Ok(found?.0))),
        false => Ok(vec![place.clone()]),
    }
}

/// Where `source` goes, and each of its parts with its new place, once all of those may be written.
pub fn destination(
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
        return Err(Error::invalid(format!("{} cannot go onto or into itself", source.shown))
            .hint("To change only the case of its name, move it to another name first."));
    }
    if target.metadata().is_ok_and(|found| !overwrite || found.is_dir()) {
        return Err(Error::new(ErrorCode::Conflict, format!("{} already exists", target.shown))
            .hint("Choose another name. overwrite=True replaces a file, never a folder."));
    }
    files.permit(&target)?;
    let pair = |part: Place| {
        let new = files.counterpart(&part, source, &target)?;
        files.permit_part(&new, &target)?;
        if part.real.is_symlink() {
            files.permit_link(&new, &target)?;
        }
        Ok((part, new))
    };
    let parts = contents(files, source)?.into_iter().map(pair).collect::<Result<_>>()?;
    Ok((target, parts))
}

impl Copy {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let keeps_links = !self.follow_symlinks;
        let work = move |files: &Files| {
            let source = if keeps_links {
                files.guard.entry(&self.source)?
            } else {
                files.guard.find(&self.source)?
            };
            let (target, parts) = destination(files, &source, &self.dest, self.overwrite)?;
            let hidden = files.denied_inside(&source)?.len();
            target.create_folder()?;
            let mut note = match copy_parts(files, &parts, keeps_links)? {
                0 => String::new(),
                left_out if keeps_links => format!(", without {left_out} special files"),
                left_out => format!(", without {left_out} links or special files"),
            };
            if hidden > 0 {
                note += &format!(". The copy lacks {hidden} of its paths, which this client may not reach");
            }
            Ok(format!("OK: copied {} to {}{note}", source.shown, target.shown))
        };
        // A new link changes where paths lead, as a move does.
        if keeps_links { context.move_files(work).await } else { context.change_files(work).await }
    }
}

/// Gives the number of parts that it left out.
pub fn copy_parts(files: &Files, parts: &[(Place, Place)], keeps_links: bool) -> Result<usize> {
    let mut left_out = 0;
    for (part, new) in parts {
        files.go_on()?;
        let found = part.metadata()?;
        if found.is_dir() {
            new.root.create_dir(&new.inside).map_err(|error| new.failed(error))?;
        } else if found.is_file() {
            new.replace_as(part.open()?, Some(found.permissions()))?;
        } else if found.is_symlink() && keeps_links {
            copy_link(part, new)?;
        } else {
            left_out += 1;
        }
    }
    Ok(left_out)
}

fn copy_link(link: &Place, new: &Place) -> Result<()> {
    if new.metadata().is_ok() {
        return Err(Error::new(ErrorCode::Conflict, format!("{} already exists", new.shown))
            .hint("A link never replaces a file. Delete the file first."));
    }
    let target = link.root.read_link_contents(&link.inside).map_err(|error| link.failed(error))?;
    #[cfg(not(windows))]
    let made = new.root.symlink_contents(&target, &new.inside);
    #[cfg(windows)]
    let made = if link.root.is_dir(&link.inside) {
        new.root.symlink_dir(&target, &new.inside)
    } else {
        new.root.symlink_file(&target, &new.inside)
    };
    made.map_err(|error| new.failed(error))
}

impl Move {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        context
            .move_files(move |files| {
                let source = files.guard.entry(&self.source)?;
                files.permit(&source)?;
                let (target, parts) = destination(files, &source, &self.dest, self.overwrite)?;
                if files.would_uncover(&source, &target)? {
                    let message = format!("{} holds files that this client may not reach", source.shown);
                    return Err(
                        Error::new(ErrorCode::NotAuthorized, message).hint("Move the others one by one.")
                    );
                }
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
