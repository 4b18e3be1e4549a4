//! The files that one call may reach: reading, walking and replacing them within its limits.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Instant;

use ignore::WalkBuilder;
use pegboard_api::{Error, ErrorCode, Result};

use super::{Guard, Place};

pub struct Files {
    pub guard: Arc<Guard>,
    pub(crate) max_bytes: u64,
    /// Whose settings hold `max_bytes`.
    pub(crate) pack: &'static str,
    pub(crate) deadline: (Instant, Error),
    /// Gone once nobody waits for the work.
    pub(crate) caller: Weak<()>,
    pub(crate) approved: Vec<PathBuf>,
    pub(crate) question: RefCell<Option<(PathBuf, &'static str)>>,
}

impl Files {
    pub fn go_on(&self) -> Result<()> {
        let (deadline, late) = &self.deadline;
        if self.caller.strong_count() > 0 && Instant::now() < *deadline { Ok(()) } else { Err(late.clone()) }
    }

    pub fn permit(&self, place: &Place) -> Result<()> {
        self.permit_part(place, place)
    }

    /// The user is asked once, about `whole`.
    pub(crate) fn permit_part(&self, part: &Place, whole: &Place) -> Result<()> {
        self.ask_unless_approved(self.guard.judge_change(part)?, part, whole)
    }

    /// What lies behind a link is not among a folder's parts, so the link's name is judged for it.
    pub(crate) fn permit_link(&self, link: &Place, whole: &Place) -> Result<()> {
        let may_bring_settings = super::names::may_hold_clients_file(&link.inside);
        let reason = may_bring_settings
            .then_some("a link there can bring settings that make other programs run commands");
        self.ask_unless_approved(reason, link, whole)
    }

    fn ask_unless_approved(&self, reason: Option<&'static str>, part: &Place, whole: &Place) -> Result<()> {
        match reason {
            Some(reason) if !self.approved.contains(&whole.real) => {
                self.question.replace(Some((whole.real.clone(), reason)));
                Err(Error::new(ErrorCode::NotAuthorized, format!("Changing {} needs approval", part.shown)))
            }
            _ => Ok(()),
        }
    }

    /// Refuses what is read-only, and asks about nothing.
    pub(crate) fn permit_unasked(&self, place: &Place) -> Result<()> {
        self.guard.judge_change(place).map(drop)
    }

    /// Everything below `start`, in order of name, with no filter but the guard. It follows no link.
    pub(crate) fn walker(&self, start: &Place) -> WalkBuilder {
        let (mut walker, guard) = (WalkBuilder::new(&start.real), self.guard.clone());
        walker
            .standard_filters(false)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(move |entry| !guard.is_private(entry.path()) && !guard.denied.covers(entry.path()));
        walker
    }

    /// What the client's own rules hide from `walker` inside a folder. A hidden folder stands for all that it holds.
    pub(crate) fn denied_inside(&self, folder: &Place) -> Result<Vec<PathBuf>> {
        let mut denied = Vec::<PathBuf>::new();
        if self.guard.denied.is_empty() || !folder.metadata()?.is_dir() {
            return Ok(denied);
        }
        for entry in WalkBuilder::new(&folder.real).standard_filters(false).build().flatten() {
            self.go_on()?;
            let is_counted = denied.last().is_some_and(|last| entry.path().starts_with(last));
            if !is_counted && self.guard.denied.covers(entry.path()) {
                denied.push(entry.into_path());
            }
        }
        Ok(denied)
    }

    /// Whether the place is, or holds, a link through which a denied path is named.
    pub(crate) fn holds_denied_link(&self, place: &Place) -> bool {
        self.guard.denied.links.iter().any(|link| link.starts_with(&place.real))
    }

    /// Whether something that is hidden in the folder `from` would not be, once that folder is `to`.
    pub(crate) fn would_uncover(&self, from: &Place, to: &Place) -> Result<bool> {
        for hidden in self.denied_inside(from)? {
            let rest = hidden.strip_prefix(&from.real).map_err(Error::internal)?;
            if !self.guard.denied.covers(&to.real.join(rest)) {
                return Ok(true);
            }
        }
        Ok(self.holds_denied_link(from))
    }

    /// An unreadable folder is passed over, as `find` and `rg` do.
    pub(crate) fn walk(
        &self,
        walker: &WalkBuilder,
    ) -> impl Iterator<Item = Result<(Place, ignore::DirEntry)>> + use<'_> {
        let placed = walker
            .build()
            .flatten()
            .filter_map(|entry| Some((self.guard.place(entry.path().into())?, entry)));
        placed.map(|found| self.go_on().map(|()| found))
    }

    /// Where `part` of the folder `from` would be in the folder `to`.
    pub(crate) fn counterpart(&self, part: &Place, from: &Place, to: &Place) -> Result<Place> {
        let rest = part.real.strip_prefix(&from.real).map_err(Error::internal)?;
        let real = to.real.components().chain(rest.components()).collect();
        self.guard.place(real).ok_or_else(|| Error::internal("A path left its root"))
    }

    pub(crate) fn bytes(&self, place: &Place) -> Result<Vec<u8>> {
        let (file, mut bytes) = (place.open()?, Vec::new());
        let size = file.metadata().map_err(|error| place.failed(error))?.len();
        if size > self.max_bytes {
            return Err(Error::limit(format!(
                "{} has {size} bytes, over the limit of {}",
                place.shown, self.max_bytes
            ))
            .hint(format!(
                "Search a text with ripgrep.search, or raise tools.{}.max_file_size.",
                self.pack
            )));
        }
        file.take(self.max_bytes).read_to_end(&mut bytes).map_err(|error| place.failed(error))?;
        Ok(bytes)
    }

    pub(crate) fn check_size(&self, size: usize) -> Result<()> {
        if size as u64 > self.max_bytes {
            return Err(Error::limit(format!(
                "The content would have {size} bytes, over the limit of {}",
                self.max_bytes
            ))
            .hint(format!("Nothing was written. Raise tools.{}.max_file_size.", self.pack)));
        }
        Ok(())
    }
}

impl Place {
    pub fn failed(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::NotFound => Error::not_found(format!("{} does not exist", self.shown))
                .hint("file.search(pattern='name') finds a file by its name."),
            _ => Error::new(ErrorCode::ToolFailed, format!("{}: {error}", self.shown)),
        }
    }

    pub(crate) fn metadata(&self) -> Result<cap_std::fs::Metadata> {
        self.root.symlink_metadata(&self.inside).map_err(|error| self.failed(error))
    }

    /// Opening a pipe or a device could block for ever.
    pub(crate) fn open(&self) -> Result<std::fs::File> {
        match self.metadata()? {
            found if found.is_dir() => {
                Err(Error::invalid(format!("{} is a folder", self.shown)).hint("See file.list."))
            }
            found if !found.is_file() => Err(Error::invalid(format!("{} is not a regular file", self.shown))),
            _ => self
                .root
                .open(&self.inside)
                .map(cap_std::fs::File::into_std)
                .map_err(|error| self.failed(error)),
        }
    }

    pub(crate) fn folder(&self) -> &Path {
        self.inside.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    pub fn create_folder(&self) -> Result<()> {
        self.root.create_dir_all(self.folder()).map_err(|error| self.failed(error))
    }

    /// All of it or none, keeping the mode of the file that was there.
    pub fn replace(&self, content: impl Read) -> Result<()> {
        self.replace_as(content, None)
    }

    pub(crate) fn replace_as(
        &self,
        mut content: impl Read,
        mode: Option<cap_std::fs::Permissions>,
    ) -> Result<()> {
        let mut write = || {
            let old = self.root.metadata(&self.inside).ok();
            match &old {
                Some(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
                Some(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
                _ => {}
            }
            let folder = self.root.open_dir(self.folder())?;
            let mut draft = cap_tempfile::TempFile::new(&folder)?;
            if let Some(mode) = old.map(|old| old.permissions()).or(mode.clone()) {
                draft.as_file().set_permissions(mode)?;
            }
            io::copy(&mut content, &mut draft)?;
            draft.flush().and_then(|()| draft.as_file().sync_all())?;
            draft.replace(self.inside.file_name().unwrap_or_default())
        };
        write().map_err(|error| self.unwritten(error))
    }

    pub(crate) fn unwritten(&self, error: io::Error) -> Error {
        Error::new(ErrorCode::ToolFailed, format!("{} cannot be written: {error}", self.shown))
            .hint("It is unchanged.")
    }
}
