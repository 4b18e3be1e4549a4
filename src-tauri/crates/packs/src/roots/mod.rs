//! The one guard on every path that a tool is given.

mod denied;
mod files;
mod names;
pub(crate) mod spelling;
#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::Dir;
use denied::Denied;
pub use files::Files;
pub use names::is_guarded;
use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Os, Result};
use pegboard_config::clients::{CLIENTS, Client, DENIED_PATHS_VARIABLE};
use pegboard_config::variables::{can_be_project, expand_home};

const MAX_PATH_BYTES: usize = 4096;

#[derive(Default)]
pub struct Rules {
    /// The client's own folders. Relative paths start at the first.
    pub projects: Vec<PathBuf>,
    /// `tools.file.allowed_dirs`.
    pub allowed: Vec<PathBuf>,
    /// Globs of what this client must not reach, with all that is inside it.
    pub denied: Vec<String>,
    /// Pegboard's own files and folders.
    pub private: Vec<PathBuf>,
    /// Folders and files from which Pegboard loads tools.
    pub code: Vec<PathBuf>,
}

pub struct Guard {
    roots: Vec<(PathBuf, Arc<Dir>)>,
    denied: Denied,
    /// These are in lower case, since a file system may ignore it.
    moved_settings: Vec<PathBuf>,
    private: Vec<PathBuf>,
    code: Vec<PathBuf>,
    /// Where the guarded names at the top of a root lead, when they are links.
    linked: Vec<(PathBuf, names::Rank)>,
}

/// A path that passed the guard. It is opened through its root, so a link made since cannot lead outside.
#[derive(Clone)]
pub struct Place {
    pub real: PathBuf,
    /// Relative to the project where it is inside that.
    pub shown: String,
    pub(crate) root: Arc<Dir>,
    pub(crate) inside: PathBuf,
    /// As the caller spelt it, links and all.
    typed: PathBuf,
}

/// With links resolved as far as it exists. None for a broken link, or `..` after a missing folder.
fn real(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    is_plain.then_some(dunce::canonicalize(existing).ok()?.components().chain(rest.components()).collect())
}

/// The same, but a link at the end stays a link.
fn real_entry(path: &Path) -> Option<PathBuf> {
    let Some((folder, name)) = path.parent().zip(path.file_name()) else { return real(path) };
    let entry = real(folder)?.join(name);
    if !entry.is_symlink() {
        // This gives the file's own name for a short one, which the rules would not know.
        return real(&entry);
    }
    let may_hide_its_name = spelling::may_be_short_name(Os::CURRENT, folder, name);
    (!may_hide_its_name).then_some(entry)
}

fn lower(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

/// Each path through each link on the way to it, since replacing the link would replace the file.
fn every_spelling(paths: &[PathBuf]) -> Vec<PathBuf> {
    let mut spellings = Vec::new();
    for path in paths {
        let links = path.ancestors().filter(|ancestor| ancestor.is_symlink());
        spellings
            .extend(links.filter_map(|link| Some(real_entry(link)?.join(path.strip_prefix(link).ok()?))));
        spellings.push(real(path).unwrap_or_else(|| path.clone()));
    }
    spellings.iter().map(|path| lower(path)).collect()
}

fn refused(path: &str, why: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::NotAuthorized, format!("{} {why}", clip(path, 300)))
}

impl Guard {
    pub fn new(Rules { projects, allowed, denied, private, code }: Rules) -> Result<Self> {
        let projects =
            projects.iter().filter_map(|folder| real(folder)).filter(|folder| can_be_project(folder));
        let open = |folder: PathBuf| {
            let opened = Dir::open_ambient_dir(&folder, cap_std::ambient_authority()).ok()?;
            Some((folder, Arc::new(opened)))
        };
        let roots: Vec<_> =
            projects.chain(allowed.iter().filter_map(|folder| real(folder))).filter_map(open).collect();
        if roots.is_empty() {
            let message = "No folder is open to this client: it has no project, or was started in the root or home folder";
            return Err(Error::new(ErrorCode::NotConfigured, message).hint(
                "The user can add a folder in Settings (tools.file.allowed_dirs), or set OT_CWD for this client.",
            ));
        }
        let entries =
            roots.iter().flat_map(|(root, _)| std::fs::read_dir(root).into_iter().flatten().flatten());
        let linked = entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
            .filter_map(|link| {
                let rank = names::rank(Path::new(&link.file_name()))?;
                Some((lower(&real(&link.path())?), rank))
            });
        let mut moved_settings = Vec::from_iter(CLIENTS.iter().flat_map(Client::moved_files));
        moved_settings.extend(roots.iter().flat_map(|(root, _)| names::clients_files_behind_links(root)));
        let root_paths = Vec::from_iter(roots.iter().map(|(root, _)| root.as_path()));
        let denied = Denied::new(&denied, &root_paths)?;
        Ok(Self {
            linked: linked.collect(),
            roots,
            denied,
            moved_settings: every_spelling(&moved_settings),
            private: every_spelling(&private),
            code: every_spelling(&code),
        })
    }

    pub fn project(&self) -> &Path {
        &self.roots[0].0
    }

    /// What `path` leads to. It need not exist.
    pub fn find(&self, path: &str) -> Result<Place> {
        self.locate(path, real)
    }

    /// The same, but a link is the link itself, as moving and deleting need.
    pub fn entry(&self, path: &str) -> Result<Place> {
        self.locate(path, real_entry)
    }

    fn locate(&self, path: &str, resolve: fn(&Path) -> Option<PathBuf>) -> Result<Place> {
        if path.len() > MAX_PATH_BYTES || path.contains('\0') {
            return Err(Error::invalid(format!("A path has {MAX_PATH_BYTES} bytes at most, and no NUL")));
        }
        if spelling::is_ambiguous(Os::CURRENT, path) {
            return Err(Error::invalid(format!("Windows may take {} for another path", clip(path, 300)))
                .hint("A name cannot end in a dot or a space, or hold a colon."));
        }
        let typed = self.project().join(dunce::simplified(Path::new(&expand_home(path))));
        // Windows logs in to a network share on the first look at it.
        let is_on_our_drives =
            self.roots.iter().any(|(root, _)| root.components().next() == typed.components().next());
        let place = is_on_our_drives.then(|| self.place(resolve(&typed)?)).flatten().ok_or_else(|| {
            let roots = Vec::from_iter(self.roots.iter().map(|(root, _)| root.to_string_lossy())).join(", ");
            refused(path, format!("does not lead to a place inside {roots}"))
                .hint("The user can add a folder in Settings (tools.file.allowed_dirs).")
        })?;
        if self.is_private(&place.real) {
            return Err(refused(
                path,
                "belongs to Pegboard's config, secrets or data, which tools cannot reach",
            ));
        }
        if self.denied.covers(&place.real) || self.denied.covers(&typed) {
            return Err(refused(
                path,
                format!("matches {DENIED_PATHS_VARIABLE} in this client's pegboard entry"),
            ));
        }
        Ok(Place { typed, ..place })
    }

    /// For a path without links.
    fn place(&self, real: PathBuf) -> Option<Place> {
        let or_here =
            |path: &Path| if path.as_os_str().is_empty() { PathBuf::from(".") } else { path.into() };
        let (inside, root) = self
            .roots
            .iter()
            .find_map(|(root, opened)| Some((or_here(real.strip_prefix(root).ok()?), opened.clone())))?;
        let shown = or_here(real.strip_prefix(self.project()).unwrap_or(&real)).display().to_string();
        Some(Place {
            shown: shown.replace(std::path::MAIN_SEPARATOR, "/"),
            root,
            inside,
            typed: real.clone(),
            real,
        })
    }

    fn is_private(&self, real: &Path) -> bool {
        let real = lower(real);
        self.private.iter().any(|private| real.starts_with(private))
    }

    /// Fails if the place may never be changed. Otherwise says why the user has to be asked, if that is so.
    fn judge_change(&self, place: &Place) -> Result<Option<&'static str>> {
        let real = lower(&place.real);
        if self.private.iter().any(|private| private.starts_with(&real) || real.starts_with(private)) {
            return Err(refused(
                &place.shown,
                "holds Pegboard's config, secrets or data, which tools cannot change",
            ));
        }
        let root = self.roots.iter().map(|(root, _)| root).find(|root| place.real.starts_with(root));
        let spellings =
            [&place.real, &place.typed].map(|path| root.and_then(|root| path.strip_prefix(root).ok()));
        let by_name = spellings.into_iter().flatten().filter_map(names::rank);
        let by_link =
            self.linked.iter().filter(|(target, _)| real.starts_with(target)).map(|(_, rank)| *rank);
        let is_code = |folder: &PathBuf| match root.is_some_and(|root| lower(root).starts_with(folder)) {
            // Packs kept at the top of a project must not lock all of it.
            true => names::is_importable(&real),
            false => real.starts_with(folder) || place.real.is_symlink() && folder.starts_with(&real),
        };
        let by_place = self.moved_settings.contains(&real).then_some(names::Rank::Settings);
        match by_name.chain(by_link).chain(by_place).max() {
            Some(names::Rank::ReadOnly) => Err(refused(&place.shown, "is read-only for tools")
                .hint("So are all of .git, .env*, keys and secrets*. The user has to make this change.")),
            Some(names::Rank::Settings) => {
                Ok(Some("it holds settings that make other programs run commands"))
            }
            None => Ok(self.code.iter().any(is_code).then_some("Pegboard loads tools from there")),
        }
    }
}
