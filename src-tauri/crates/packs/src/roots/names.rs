//! File names that tools may not change, or not without asking.

use std::path::Path;
use std::sync::LazyLock;

use globset::{Glob, GlobSet};

const READ_ONLY: &str = ".git git~[0-9] .env* secrets* .ssh .gnupg id_rsa* id_dsa* id_ecdsa* id_ed25519* \
    *.pem *.key *.p12 *.pfx *.ppk *.jks *.keystore";
/// AI clients' settings, and npm's, which the `package` pack obeys.
const SETTINGS: &str = ".mcp.json .claude .claude.json .cursor .vscode .codex .gemini .zed .windsurf .opencode \
    opencode.json opencode.jsonc claude_desktop_config.json cline_mcp_settings.json mcp_config.json .npmrc";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Settings,
    ReadOnly,
}

static RANKS: LazyLock<[(GlobSet, Rank); 2]> = LazyLock::new(|| {
    let set = |globs: &str| GlobSet::new(globs.split_whitespace().flat_map(Glob::new)).unwrap_or_default();
    [(set(READ_ONLY), Rank::ReadOnly), (set(SETTINGS), Rank::Settings)]
});

/// The strictest rank of any part of the path.
pub fn rank(path: &Path) -> Option<Rank> {
    let rank_of = |name: &std::ffi::OsStr| {
        // Windows drops a stream's name and trailing dots and spaces.
        let name = name.to_string_lossy().to_lowercase();
        let name = name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
        RANKS.iter().find(|(globs, _)| globs.is_match(name)).map(|(_, rank)| *rank)
    };
    path.iter().filter_map(rank_of).max()
}

pub fn is_importable(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["py", "pyc", "pyd", "pth", "so"].iter().any(|each| extension == *each))
}
