//! Environment variables: layering them, and the few that a server is given.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pegboard_api::Os;

pub type EnvVars = BTreeMap<String, String>;

/// Stands for the client's folder in a program's command, arguments, variables and cwd.
pub const PROJECT_VARIABLE: &str = "${workspaceFolder}";
/// Set for every server to the id of the engine that started it.
pub const ENGINE_MARKER: &str = "PEGBOARD_ENGINE";

const PASSED_ON: &str = "PATH HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE TMPDIR TEMP TMP PEGBOARD_HOME \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE \
    CURL_CA_BUNDLE DISPLAY WAYLAND_DISPLAY XAUTHORITY SSH_AUTH_SOCK APPDATA LOCALAPPDATA COMSPEC HOMEDRIVE HOMEPATH \
    PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) SYSTEMDRIVE SYSTEMROOT USERNAME \
    USERPROFILE WINDIR";
const PASSED_ON_PREFIXES: [&str; 3] = ["LC_", "XDG_", "DBUS_"];

/// Only what any program needs, so that a server is not handed the user's tokens.
pub fn essentials(mut variables: EnvVars) -> EnvVars {
    variables.retain(|name, _| {
        let name = name.to_ascii_uppercase();
        PASSED_ON.split_whitespace().any(|passed| passed == name)
            || PASSED_ON_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    });
    variables
}

/// What an engine keeps of the environment of the client that happened to start it.
pub fn without_clients_own(variables: EnvVars) -> EnvVars {
    let is_for_engine = |name: &str| {
        (name.starts_with("PEGBOARD_") && !name.starts_with("PEGBOARD_DENY")) || name == "ZDOTDIR"
    };
    let for_engine = EnvVars::from_iter(
        variables
            .iter()
            .filter(|(name, _)| is_for_engine(name))
            .map(|(name, value)| (name.clone(), value.clone())),
    );
    for_engine.into_iter().chain(essentials(variables)).collect()
}

/// Sets variables that a user has written down, in place of those that `os` takes for the same.
pub fn overlay(os: Os, variables: &mut EnvVars, stated: impl IntoIterator<Item = (String, String)>) {
    variables.extend(stated.into_iter().map(|(name, value)| (os.variable_name(&name), value)));
}

pub fn search_path(variables: &EnvVars) -> &str {
    variables.get("PATH").map_or("", String::as_str)
}

/// `own` over `login`, except that PATH holds the folders of both.
pub fn layered(own: &EnvVars, login: EnvVars) -> EnvVars {
    let folders_of =
        |layer: &EnvVars| Vec::from_iter(layer.get("PATH").into_iter().flat_map(std::env::split_paths));
    let folders = merged_folders(folders_of(own), folders_of(&login));
    let path = std::env::join_paths(folders)
        .ok()
        .and_then(|path| path.into_string().ok())
        .filter(|path| !path.is_empty());
    login.into_iter().chain(own.clone()).chain(path.map(|path| ("PATH".into(), path))).collect()
}

/// A folder that only the login shell has stays ahead of those that follow it there, so that nvm's node beats the system's.
fn merged_folders(own: Vec<PathBuf>, login: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for folder in own {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    for (place, folder) in login.iter().enumerate() {
        if !folders.contains(folder) {
            let followers = &login[place + 1..];
            let first_follower = folders.iter().position(|known| followers.contains(known));
            folders.insert(first_follower.unwrap_or(folders.len()), folder.clone());
        }
    }
    folders
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn variables<const N: usize>(pairs: [(&str, &str); N]) -> EnvVars {
        pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn the_login_shells_folders_keep_their_place() {
        for (own, login, expected) in [
            (
                "/venv:/usr/bin:/bin",
                "/nvm:/pyenv:/usr/bin:/bin:/games",
                "/venv:/nvm:/pyenv:/usr/bin:/bin:/games",
            ),
            ("/bin:/usr/bin", "/nvm:/usr/bin:/bin", "/nvm:/bin:/usr/bin"),
            ("/a", "/b", "/a:/b"),
        ] {
            let merged = layered(&variables([("PATH", own)]), variables([("PATH", login)]));
            assert_eq!(merged["PATH"], expected);
        }
    }

    #[test]
    fn only_windows_ignores_the_case_of_a_name() {
        for (os, expected) in [(Os::Linux, "/own"), (Os::MacOs, "/own"), (Os::Windows, "/server")] {
            let mut merged = EnvVars::new();
            overlay(os, &mut merged, variables([("PATH", "/own")]));
            overlay(os, &mut merged, variables([("Path", "/server")]));
            assert_eq!(search_path(&merged), expected, "{os:?}");
            assert_eq!(merged.len(), if os == Os::Windows { 1 } else { 2 });
        }
    }

    #[test]
    fn a_child_gets_the_short_list() {
        let own = variables([("PATH", "/bin"), ("PYTHONHOME", "/app"), ("https_proxy", "own")]);
        let login =
            variables([("PATH", "/nvm:/bin"), ("https_proxy", "login"), ("LC_ALL", "C"), ("TOKEN", "t")]);
        let expected = variables([("PATH", "/nvm:/bin"), ("https_proxy", "own"), ("LC_ALL", "C")]);
        assert_eq!(essentials(layered(&own, login)), expected);
    }
}
