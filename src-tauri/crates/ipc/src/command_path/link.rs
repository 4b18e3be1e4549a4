//! On Linux and macOS, a link in a folder that shells search.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use pegboard_api::Os;

fn link_path(os: Os, home: &Path) -> PathBuf {
    match os {
        // No folder in the user's home is on macOS's default PATH.
        Os::MacOs => "/usr/local/bin/pegboard".into(),
        Os::Linux | Os::Windows => home.join(".local/bin/pegboard"),
    }
}

fn own_link() -> io::Result<PathBuf> {
    let home = dirs::home_dir().ok_or_else(|| io::Error::other("there is no home folder"))?;
    Ok(link_path(Os::CURRENT, &home))
}

pub fn is_added(program: &Path) -> bool {
    own_link().and_then(std::fs::read_link).is_ok_and(|target| target == program)
}

pub fn add(program: &Path) -> io::Result<String> {
    let link = own_link()?;
    let folder = link.parent().unwrap_or(&link);
    // A link that leads nowhere, as after the app was moved, is replaced.
    if link.exists() && !is_added(program) {
        return Err(io::Error::other(format!("{} is another program", link.display())));
    }
    run_shell(r#"mkdir -p "$1" && ln -sf "$2" "$3""#, folder, &[folder, program, &link])?;
    Ok(format!("Linked as {}. A terminal finds it if that folder is on its PATH.", link.display()))
}

pub fn remove(program: &Path) -> io::Result<()> {
    let link = own_link()?;
    if is_added(program) { run_shell(r#"rm "$1""#, link.parent().unwrap_or(&link), &[&link]) } else { Ok(()) }
}

/// macOS asks for an administrator's password where the user cannot write to `folder`.
fn run_shell(script: &str, folder: &Path, paths: &[&Path]) -> io::Result<()> {
    let is_writable = rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok();
    let needs_password = Os::CURRENT == Os::MacOs && !is_writable;
    let mut command = Command::new(if needs_password { "/usr/bin/osascript" } else { "/bin/sh" });
    if needs_password {
        command.args(["-e", AS_ADMINISTRATOR, "/bin/sh"]);
    }
    let finished = command.args(["-c", script, "sh"]).args(paths).output()?;
    if finished.status.success() {
        return Ok(());
    }
    Err(io::Error::other(String::from_utf8_lossy(&finished.stderr).trim().to_owned()))
}

/// The words of the command come as arguments, so that no path is read as code.
const AS_ADMINISTRATOR: &str = r#"on run argv
    set shellCommand to ""
    repeat with anArgument in argv
        set shellCommand to shellCommand & " " & quoted form of (anArgument as text)
    end repeat
    do shell script shellCommand with administrator privileges
end run"#;

#[test]
fn the_link_goes_where_each_systems_shells_look() {
    let home = Path::new("/home/me");
    assert_eq!(link_path(Os::Linux, home), Path::new("/home/me/.local/bin/pegboard"));
    assert_eq!(link_path(Os::MacOs, home), Path::new("/usr/local/bin/pegboard"));
}
