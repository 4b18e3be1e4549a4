//! The paths that one client must not reach.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use pegboard_api::{Error, Os, Result};
use pegboard_config::clients::DENIED_PATHS_VARIABLE;
use pegboard_config::variables::expand_home;

use super::spelling::with_slashes;
use super::{real, real_entry};

pub struct Denied {
    /// These match whole paths.
    globs: GlobSet,
    /// The links that a glob leads through. Were one moved, the glob would no longer cover what is behind it.
    pub links: Vec<PathBuf>,
}

/// A glob, parted at its first step with a wildcard.
struct Parted {
    start: PathBuf,
    rest: String,
}

impl Denied {
    /// A relative glob counts from each of `roots`.
    pub fn new(typed: &[String], roots: &[&Path]) -> Result<Self> {
        let (mut globs, mut links) = (Vec::new(), Vec::new());
        for glob in typed {
            let Parted { start, rest } = part(glob)?;
            if glob.starts_with("**") {
                globs.push(rest);
                continue;
            }
            // As in a .gitignore, a name without a slash matches at any depth.
            let is_name = !glob.contains(std::path::is_separator) && !matches!(glob.as_str(), "" | "." | "~");
            for root in roots {
                if is_name {
                    globs.push(below(root, &format!("**/{glob}")));
                }
                let start = root.join(&start);
                globs.push(below(&start, &rest));
                globs.extend(real(&start).map(|real| below(&real, &rest)));
                links.extend(start.ancestors().filter(|step| step.is_symlink()).filter_map(real_entry));
            }
        }
        let build =
            |glob: &String| GlobBuilder::new(glob).case_insensitive(true).literal_separator(true).build();
        let built = globs.iter().map(build).collect::<Result<Vec<_>, _>>().map_err(unusable)?;
        Ok(Self { globs: GlobSet::new(built).map_err(unusable)?, links })
    }

    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    /// A denied folder covers all that it holds.
    pub fn covers(&self, path: &Path) -> bool {
        !self.is_empty() && path.ancestors().any(|part| self.globs.is_match(part))
    }
}

fn part(glob: &str) -> Result<Parted> {
    // All of a folder's contents stands for the folder too, which may be a link.
    let path = PathBuf::from(expand_home(glob.trim_end_matches("/**")));
    if glob.is_empty() || glob.starts_with('$') || path.components().any(|step| step == Component::ParentDir)
    {
        return Err(unusable(format!("`{glob}` is empty, begins with a variable or has `..`")));
    }
    let is_plain = |step: &Component| !matches!(step, Component::Normal(name) if name.to_string_lossy().contains(['*', '?', '[', '{', '\\']));
    let steps = Vec::from_iter(path.components().filter(|step| *step != Component::CurDir));
    let (start, rest) = steps.split_at(steps.iter().take_while(|step| is_plain(step)).count());
    let rest = Vec::from_iter(rest.iter().map(|step| step.as_os_str().to_string_lossy()));
    Ok(Parted { start: start.iter().collect(), rest: rest.join("/") })
}

/// The glob for `rest` inside `folder`, whose own name holds no wildcard.
fn below(folder: &Path, rest: &str) -> String {
    let folder = with_slashes(Os::CURRENT, &folder.to_string_lossy());
    let folder = globset::escape(folder.trim_end_matches('/')).replace('\\', r"\\");
    match rest {
        "" if !folder.is_empty() => folder,
        _ => format!("{folder}/{rest}"),
    }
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

    fn covers(glob: &str, path: &str) -> bool {
        let roots = [Path::new("/a [1]/{x}"), Path::new("/other")];
        Denied::new(&[glob.into()], &roots).unwrap().covers(Path::new(path))
    }

    #[test]
    fn a_relative_glob_counts_from_each_root() {
        let globs =
            "keys/k.txt ./keys/** keys/* keys/ keys//k.txt */k.txt {a,keys}/* *.txt K.TXT **/k.txt ** . ./ /";
        for glob in globs.split(' ') {
            assert!(covers(glob, "/a [1]/{x}/keys/k.txt"), "{glob}");
            assert!(covers(glob, "/other/keys/k.txt"), "{glob}");
        }
        assert!(!covers("keys/k.txt", "/other/sub/keys/k.txt"));
        assert!(!covers("./k.txt", "/other/keys/k.txt"));
        assert!(!covers("other", "/other"));
        assert!(covers("/other/*/k.txt", "/other/keys/k.txt") && !covers("/keys", "/other/keys"));
    }

    #[test]
    fn fuzz_every_spelling_of_a_path_covers_it_and_not_its_neighbour() {
        let spell = |random: &mut fastrand::Rng| {
            let start = pegboard_fuzz::pick(random, &["", "./", ".//", "/other/", "**/"]);
            let folder = pegboard_fuzz::pick(random, &["keys", "KEYS", "k*", "ke?s", "{keys,x}", "[k]eys"]);
            let slash = pegboard_fuzz::pick(random, &["/", "//", "/./", "/**/"]);
            let file = pegboard_fuzz::pick(random, &["", "k.txt", "*", "**", "*.txt"]);
            format!("{start}{folder}{slash}{file}")
        };
        pegboard_fuzz::run(200, spell, |glob: &String| {
            assert!(covers(glob, "/other/keys/k.txt"));
            assert!(!covers(glob, "/other/open/a.txt"));
        });
    }

    #[test]
    fn a_glob_that_could_never_match_is_refused() {
        for glob in ["../keys", "./../keys", "a/../b", "$HOME/.ssh", ""] {
            assert!(Denied::new(&[glob.into()], &[]).is_err(), "{glob}");
        }
    }
}
