//! The login shell's variables, and the few of them that a server is given.

use std::collections::BTreeMap;

use crate::Program;

pub type Variables = BTreeMap<String, String>;

/// Set for every server to the id of the engine that started it.
pub const ENGINE_MARKER: &str = "PEGBOARD_ENGINE";

const PASSED_ON: &str = "PATH HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE TMPDIR TEMP TMP PEGBOARD_HOME \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE \
    CURL_CA_BUNDLE DISPLAY WAYLAND_DISPLAY XAUTHORITY SSH_AUTH_SOCK APPDATA LOCALAPPDATA COMSPEC HOMEDRIVE HOMEPATH \
    PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) SYSTEMDRIVE SYSTEMROOT USERNAME \
    USERPROFILE WINDIR";
const PASSED_ON_PREFIXES: [&str; 3] = ["LC_", "XDG_", "DBUS_"];

pub(crate) fn for_child(program: &Program, mut variables: Variables) -> Variables {
    variables.retain(|name, _| {
        let name = name.to_ascii_uppercase();
        program.inherit_env
            || PASSED_ON.split_whitespace().any(|passed| passed == name)
            || PASSED_ON_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    });
    variables.extend(program.env.clone());
    variables
}

/// Windows spells it `Path`.
pub fn search_path(variables: &Variables) -> &str {
    variables.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH")).map_or("", |(_, path)| path)
}

/// `own` over `login`, except that PATH holds the folders of both.
pub fn layered(own: &Variables, login: Variables) -> Variables {
    let mut folders = Vec::new();
    for folder in
        [own, &login].into_iter().filter_map(|layer| layer.get("PATH")).flat_map(std::env::split_paths)
    {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    let path = std::env::join_paths(folders)
        .ok()
        .and_then(|path| path.into_string().ok())
        .filter(|path| !path.is_empty());
    login.into_iter().chain(own.clone()).chain(path.map(|path| ("PATH".into(), path))).collect()
}

/// An app started from a launcher lacks what the user's profile sets. On Windows it does not, and this is empty.
pub async fn of_login_shell() -> Result<Variables, String> {
    use tokio::io::AsyncBufReadExt;
    const MARK: &str = "--pegboard-environment--";
    const PATIENCE: std::time::Duration = std::time::Duration::from_secs(5);

    if cfg!(windows) {
        return Ok(Variables::new());
    }
    let shell = std::env::var("SHELL").unwrap_or_else(|_| "/bin/sh".into());
    let mut command = tokio::process::Command::new(&shell);
    // Interactive too, since version managers such as nvm set PATH in .bashrc or .zshrc.
    command.args(["-l", "-i", "-c", &format!("printf '\\0%s\\0' {MARK}; env -0; printf '%s\\0' {MARK}")]);
    let read = async {
        let mut child = crate::process::Child::spawn(command)?;
        let (_, stdout, mut stderr) = child.pipes()?;
        tokio::spawn(async move { tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await });
        let (mut entries, mut variables) = (tokio::io::BufReader::new(stdout).split(0), None);
        while let Some(entry) = entries.next_segment().await? {
            match (String::from_utf8_lossy(&entry).as_ref(), &mut variables) {
                (MARK, None) => variables = Some(Variables::new()),
                (MARK, Some(variables)) => {
                    // What the profile started in the background, such as an ssh-agent, is the user's.
                    child.release();
                    return Ok(std::mem::take(variables));
                }
                (entry, Some(variables)) => {
                    variables.extend(entry.split_once('=').map(|(name, value)| (name.into(), value.into())))
                }
                (_, None) => {}
            }
        }
        Err(std::io::Error::other("it ended without listing them"))
    };
    let outcome = tokio::time::timeout(PATIENCE, read)
        .await
        .unwrap_or_else(|_| Err(std::io::Error::other("it took over 5 s")));
    outcome.map_err(|error| format!("The variables of the login shell {shell} cannot be read: {error}"))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn variables<const N: usize>(pairs: [(&str, &str); N]) -> Variables {
        pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn a_child_gets_the_short_list_and_its_own() {
        let own = variables([("PATH", "/bin"), ("PYTHONHOME", "/app"), ("https_proxy", "own")]);
        let login =
            variables([("PATH", "/nvm:/bin"), ("https_proxy", "login"), ("LC_ALL", "C"), ("TOKEN", "t")]);
        let program = Program {
            command: "x".into(),
            args: Vec::new(),
            cwd: "/".into(),
            env: variables([("A", "b")]),
            inherit_env: false,
        };
        let expected =
            variables([("PATH", "/bin:/nvm"), ("https_proxy", "own"), ("LC_ALL", "C"), ("A", "b")]);
        assert_eq!(for_child(&program, layered(&own, login)), expected);
    }
}
