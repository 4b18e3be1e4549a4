//! The globs of the paths that one client must not reach.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};
use pegboard_api::{Error, Os, Result};
use pegboard_config::clients::DENIED_PATHS_VARIABLE;
use pegboard_config::variables::expand_home;

use super::spelling::with_slashes;

/// Globs that match whole paths. A relative one counts from each of `roots`.
pub fn glob_set(globs: &[String], roots: &[&Path]) -> Result<GlobSet> {
    let mut built = Vec::new();
    for glob in globs {
        for whole in whole_globs(glob, roots)? {
            let builder = GlobBuilder::new(&whole).case_insensitive(true).literal_separator(true).build();
            built.push(builder.map_err(unusable)?);
        }
    }
    GlobSet::new(built).map_err(unusable)
}

fn whole_globs(typed: &str, roots: &[&Path]) -> Result<Vec<String>> {
    if typed.starts_with('$') || typed.split(['/', '\\']).next() == Some("..") {
        return Err(unusable(format!("`{typed}` begins with a variable or `..`, and would match nothing")));
    }
    let expanded = with_slashes(Os::CURRENT, &expand_home(typed));
    // A folder's path has no slash at its end.
    let glob = expanded.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(&expanded);
    if glob.starts_with("**") || Path::new(glob).has_root() {
        return Ok(vec![glob.into()]);
    }
    // As in a .gitignore, a name without a slash matches at any depth.
    let depth = if glob.contains('/') { "" } else { "**/" };
    let inside = glob.trim_start_matches("./");
    let below = |root: &&Path| {
        let root = with_slashes(Os::CURRENT, &root.to_string_lossy());
        format!("{}/{depth}{inside}", globset::escape(root.trim_end_matches('/')))
    };
    Ok(roots.iter().map(below).collect())
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("A glob of {DENIED_PATHS_VARIABLE} is unusable: {cause}")).hint(
        "The user can mend it in this client's pegboard entry. Begin it with ./, **/, ~/ or the whole path.",
    )
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn matches(glob: &str, path: &str) -> bool {
        let roots = [Path::new("/a [1]/{x}"), Path::new("/other")];
        glob_set(&[glob.into()], &roots).unwrap().is_match(path)
    }

    #[test]
    fn a_relative_glob_counts_from_each_root() {
        for glob in ["keys/k.txt", "./keys/**", "keys/*", "*.txt", "K.TXT", "**/k.txt", "keys/k.txt/"] {
            assert!(matches(glob, "/a [1]/{x}/keys/k.txt"), "{glob}");
            assert!(matches(glob, "/other/keys/k.txt"), "{glob}");
        }
        assert!(!matches("keys/k.txt", "/other/sub/keys/k.txt"));
        assert!(!matches("./k.txt", "/other/keys/k.txt"));
        assert!(!matches("other", "/other"));
    }

    #[test]
    fn a_glob_that_could_never_match_is_refused() {
        for glob in ["../keys", "$HOME/.ssh"] {
            assert!(glob_set(&[glob.into()], &[]).unwrap_err().message.contains(glob));
        }
    }
}
