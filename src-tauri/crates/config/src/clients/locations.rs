//! Where a client's files are on this machine.
//!
//! A pattern starts at `~`, at `APP` or `LOCAL` (the system's folders for settings and data), at `XDG` (`~/.config`
//! on every system), at `$VARIABLE`, or at the top. It may hold a `*`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::RwLock;

use pegboard_api::Os;

use super::client::Client;
use super::table::{CLIENTS, UNKNOWN};
use crate::variables::expand_home;

static ENVIRONMENT: RwLock<BTreeMap<String, String>> = RwLock::new(BTreeMap::new());

/// Adds the login shell's variables, which an app that a launcher started lacks.
pub fn follow_environment(variables: &BTreeMap<String, String>) {
    if let Ok(mut environment) = ENVIRONMENT.write() {
        environment.clone_from(variables);
    }
}

/// `NAME`, or `NAME/below`.
fn folder_in_variable(start: &str) -> Option<PathBuf> {
    let (name, below) = start.split_once('/').unwrap_or((start, ""));
    let value = std::env::var(name).ok().or_else(|| ENVIRONMENT.read().ok()?.get(name).cloned())?;
    let path = std::path::absolute(expand_home(value.trim())).ok()?;
    Some(path.join(below).components().collect())
}

fn xdg_config_home() -> Option<PathBuf> {
    folder_in_variable("XDG_CONFIG_HOME").or_else(|| Some(dirs::home_dir()?.join(".config")))
}

/// The existing files for a pattern with a `*`. Its folder is enough where the `*` is not in the file's name.
fn matching(base: &Path, rest: &Path) -> Vec<PathBuf> {
    let has_star = |path: &Path| path.to_string_lossy().contains('*');
    if !has_star(rest) {
        return vec![base.join(rest).components().collect()];
    }
    let find = |rest: &Path| {
        let pattern = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join(rest);
        glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten()
    };
    match rest.parent().zip(rest.file_name()).filter(|(_, name)| !has_star(Path::new(name))) {
        Some((folders, name)) => find(folders).map(|folder| folder.join(name)).collect(),
        None => find(rest).collect(),
    }
}

impl Client {
    /// Of those that exist, the client reads the first.
    fn user_patterns(&self, os: Os) -> &'static [&'static str] {
        self.user_files_on_windows.filter(|_| os == Os::Windows).unwrap_or(self.user_files)
    }

    fn locate(&self, pattern: &str) -> Vec<PathBuf> {
        let moved = |(variable, start): &(&str, &str)| {
            Some((folder_in_variable(variable)?, Path::new(pattern).strip_prefix(start).ok()?))
        };
        if let Some((base, rest)) = self.moved_by.iter().find_map(moved) {
            return matching(&base, rest);
        }
        let (start, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
        let base = match start {
            "" => Some("/".into()),
            "~" => dirs::home_dir(),
            "XDG" => xdg_config_home(),
            "APP" if Os::CURRENT == Os::Linux => xdg_config_home(),
            "APP" => dirs::config_dir(),
            "LOCAL" => dirs::data_local_dir(),
            variable => folder_in_variable(variable.trim_start_matches('$')),
        };
        base.map(|base| matching(&base, Path::new(rest))).unwrap_or_default()
    }

    /// Whether or not they exist, as with the three below.
    pub(super) fn user_files(&self) -> Vec<PathBuf> {
        self.user_patterns(Os::CURRENT).iter().flat_map(|pattern| self.locate(pattern)).collect()
    }

    pub(super) fn user_settings(&self) -> Vec<PathBuf> {
        self.user_settings.iter().flat_map(|pattern| self.locate(pattern)).collect()
    }

    pub(super) fn project_files(&self, project: &Path) -> Vec<PathBuf> {
        self.project_files.iter().flat_map(|pattern| matching(project, Path::new(pattern))).collect()
    }

    pub(super) fn project_settings(&self, project: &Path) -> Vec<PathBuf> {
        self.project_settings.iter().flat_map(|pattern| matching(project, Path::new(pattern))).collect()
    }

    pub(super) fn user_file(&self) -> PathBuf {
        let files = self.user_files();
        let found = files
            .iter()
            .find(|file| file.is_file())
            .or_else(|| files.iter().find(|file| has_own_folder(file)));
        found.or(files.first()).cloned().unwrap_or_default()
    }

    pub(super) fn is_installed(&self) -> bool {
        self.user_files().iter().any(|file| file.is_file() || has_own_folder(file))
    }

    /// The user's files that a variable has moved, whose names then say nothing.
    pub fn moved_files(&self) -> Vec<PathBuf> {
        let is_variable = |pattern: &&&str| pattern.starts_with('$');
        let is_moved = self.moved_by.iter().any(|(variable, _)| folder_in_variable(variable).is_some());
        let patterns = self.user_patterns(Os::CURRENT).iter().chain(self.user_settings);
        patterns
            .filter(|pattern| is_moved || is_variable(pattern))
            .flat_map(|pattern| self.locate(pattern))
            .collect()
    }

    /// Globs for how the paths of its files end, wherever the user's folders and projects are.
    pub fn file_endings(&self) -> impl Iterator<Item = &'static str> {
        let lists =
            [self.user_patterns(Os::CURRENT), self.user_settings, self.project_files, self.project_settings];
        lists.into_iter().flatten().filter_map(|pattern| ending_of(pattern))
    }

    /// The client whose servers are in a file of this name, and the project if it is one of its project files.
    pub(super) fn of_file(file: &Path) -> (&'static Self, Option<&Path>) {
        if let Some(owner) = CLIENTS.iter().find(|client| client.user_files().iter().any(|own| own == file)) {
            return (owner, None);
        }
        let mut fitting = Vec::new();
        for client in &CLIENTS {
            for (patterns, is_projects) in
                [(client.user_patterns(Os::CURRENT), false), (client.project_files, true)]
            {
                let starts = patterns.iter().filter_map(|pattern| start_before(file, ending_of(pattern)?));
                fitting.extend(starts.map(|start| (client, start, is_projects)));
            }
        }
        // `.warp/.mcp.json` is Warp's, though it ends as Claude Code's file does.
        let best = fitting
            .into_iter()
            .min_by_key(|(_, start, is_projects)| (start.components().count(), !is_projects));
        best.map_or((&UNKNOWN, None), |(client, start, is_projects)| (client, is_projects.then_some(start)))
    }
}

fn ending_of(pattern: &str) -> Option<&str> {
    let starts = ["~/", "APP/", "LOCAL/", "XDG/", "/"];
    let ending = starts.iter().find_map(|start| pattern.strip_prefix(start)).unwrap_or(pattern);
    (!pattern.starts_with('$')).then_some(ending)
}

/// What comes before `ending` in the path, if it ends so.
fn start_before<'a>(file: &'a Path, ending: &str) -> Option<&'a Path> {
    let start = file.ancestors().nth(Path::new(ending).components().count())?;
    glob::Pattern::new(ending).ok()?.matches_path(file.strip_prefix(start).ok()?).then_some(start)
}

fn has_own_folder(file: &Path) -> bool {
    file.parent().is_some_and(|folder| folder.is_dir() && Some(folder) != dirs::home_dir().as_deref())
}

#[test]
fn a_files_name_says_whose_it_is() {
    for (file, id, project) in [
        ("/work/app/.mcp.json", "claude-code", Some("/work/app")),
        ("/work/app/.warp/.mcp.json", "warp", Some("/work/app")),
        ("/work/app/.continue/mcpServers/db.yaml", "continue", Some("/work/app")),
        ("/backup/goose/config.yaml", if cfg!(windows) { "" } else { "goose" }, None),
        ("/backup/servers.json", "", None),
    ] {
        let (client, found) = Client::of_file(Path::new(file));
        assert_eq!((client.id, found), (id, project.map(Path::new)), "{file}");
    }
}

#[test]
fn each_system_has_its_own_places() {
    let patterns = |id: &str, os| CLIENTS.iter().find(|client| client.id == id).unwrap().user_patterns(os);
    assert!(patterns("windsurf", Os::Windows).contains(&"APP/devin/mcp_config.json"));
    assert!(patterns("claude-desktop", Os::Windows)[0].starts_with("LOCAL/Packages/Claude_*/"));
    assert_eq!(patterns("goose", Os::Windows), ["APP/Block/goose/config/config.yaml"]);
    for os in [Os::Linux, Os::MacOs] {
        assert_eq!(patterns("goose", os), ["XDG/goose/config.yaml"]);
        assert_eq!(patterns("zed", os)[0], "~/.config/zed/settings.json");
    }
}
