//! File names that tools may not change, or not without asking.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use globset::{Glob, GlobSet};
use pegboard_config::clients::CLIENTS;

const READ_ONLY: &str = ".git git~[0-9] .env* secrets* .ssh .gnupg id_rsa* id_dsa* id_ecdsa* id_ed25519* \
    *.pem *.key *.p12 *.pfx *.ppk *.jks *.keystore";
/// npm's settings, which the `package` pack obeys. AI clients' files count too, and come from their table.
const SETTINGS: &str = ".npmrc";
/// These hold far more than one client's settings.
const SHARED_FOLDERS: [&str; 3] = [".cache", ".config", ".github"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Settings,
    ReadOnly,
}

static RANKS: LazyLock<[(GlobSet, Rank); 2]> = LazyLock::new(|| {
    let of_clients = Vec::from_iter(client_endings().filter_map(own_name)).join(" ");
    let set = |globs: &str| GlobSet::new(globs.split_whitespace().flat_map(Glob::new)).unwrap_or_default();
    [(set(READ_ONLY), Rank::ReadOnly), (set(&format!("{SETTINGS} {of_clients}")), Rank::Settings)]
});

fn client_endings() -> impl Iterator<Item = String> {
    CLIENTS.iter().flat_map(|client| client.file_endings()).map(str::to_lowercase)
}

/// The name that only a client has: of its hidden folder, which also holds its hooks, or of its file.
fn own_name(ending: String) -> Option<String> {
    let (first, rest) = ending.split_once('/').unwrap_or((&ending, ""));
    let is_own = rest.is_empty() || (first.starts_with('.') && !SHARED_FOLDERS.contains(&first));
    is_own.then(|| first.into())
}

/// The strictest rank of any part of the path.
pub fn rank(path: &Path) -> Option<Rank> {
    let names = Vec::from_iter(path.iter().map(plain_name));
    let rank_of = |name: &String| RANKS.iter().find(|(globs, _)| globs.is_match(name)).map(|(_, rank)| *rank);
    let by_name = names.iter().filter_map(rank_of).max();
    by_name.or_else(|| is_clients_file(&PathBuf::from_iter(&names)).then_some(Rank::Settings))
}

/// Whether a link of this name could bring a client's file along, as `.github` does `.github/mcp.json`.
pub fn may_hold_clients_file(path: &Path) -> bool {
    path.iter().any(|name| SHARED_FOLDERS.contains(&plain_name(name).as_str()))
}

/// The clients' files that lie behind a link among the shared folders of `root`.
pub fn clients_files_behind_links(root: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for folder in SHARED_FOLDERS.iter().filter(|folder| root.join(folder).is_symlink()) {
        let endings = CLIENTS.iter().flat_map(|client| client.file_endings());
        files.extend(
            endings.filter(|ending| Path::new(ending).starts_with(folder)).map(|ending| root.join(ending)),
        );
    }
    files
}

/// Whether no tool may write it without leave.
pub fn is_guarded(path: &Path) -> bool {
    rank(path).is_some()
}

/// A name as the most lenient system reads it. Windows drops a stream's name and trailing dots and spaces.
fn plain_name(name: &OsStr) -> String {
    let name = name.to_string_lossy().to_lowercase();
    name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']).into()
}

fn is_clients_file(plain_path: &Path) -> bool {
    static ENDINGS: LazyLock<GlobSet> = LazyLock::new(|| {
        let mut endings = Vec::from_iter(client_endings());
        // A name with an underscore is a client's wherever it stands, as when the project is the client's own folder.
        let file_names =
            endings.iter().filter_map(|ending| ending.rsplit('/').next()).filter(|name| name.contains('_'));
        endings.extend(Vec::from_iter(file_names.map(String::from)));
        GlobSet::new(endings.iter().flat_map(|ending| Glob::new(&format!("**/{ending}")))).unwrap_or_default()
    });
    ENDINGS.is_match(plain_path)
}

pub fn is_importable(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["py", "pyc", "pyd", "pth", "so"].iter().any(|each| extension == *each))
}

#[test]
fn every_clients_file_counts_as_settings() {
    for ending in CLIENTS.iter().flat_map(|client| client.file_endings()) {
        assert!(rank(&Path::new("/home/me").join(ending)) == Some(Rank::Settings), "{ending}");
    }
    for path in [".claude/hooks/a.sh", ".vscode/tasks.json", ".windsurf/x", "a/mcp_config.json", "kilo.json"]
    {
        assert!(rank(Path::new(path)) == Some(Rank::Settings), "{path}");
    }
    for path in ["/home/me/project/settings.json", ".github/README.md", ".config/tool.toml"] {
        assert!(rank(Path::new(path)).is_none(), "{path}");
    }
}
