//! Paths and globs as each system reads them.

use std::ffi::OsStr;
use std::path::Path;

use pegboard_api::Os;

/// Whether the system may take the path for another than it spells. Windows drops a name's trailing dots and spaces,
/// takes `name:stream` for a part of `name`, and starts `C:name` at a folder of its own choice.
pub fn is_ambiguous(os: Os, path: &str) -> bool {
    if os != Os::Windows {
        return false;
    }
    let path = path.strip_prefix(r"\\?\").unwrap_or(path);
    let has_drive =
        matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let names = path.split(['/', '\\']).skip(usize::from(has_drive));
    names
        .filter(|name| !matches!(*name, "." | ".."))
        .any(|name| name.contains(':') || name.ends_with(['.', ' ']))
}

/// Whether it may be a file's second name, such as `PROGRA~1`. A folder's listing has only the first names.
pub fn may_be_short_name(os: Os, folder: &Path, name: &OsStr) -> bool {
    if os != Os::Windows || !name.to_string_lossy().contains('~') {
        return false;
    }
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    !entries.any(|entry| entry.file_name() == name)
}

/// For a glob in gitignore's syntax, to which a backslash is an escape on every system.
pub fn with_slashes(os: Os, glob: &str) -> String {
    if os == Os::Windows { glob.replace('\\', "/") } else { glob.into() }
}

#[test]
fn only_windows_reads_a_name_as_another() {
    for path in ["a.yaml.", "a ", r"dir.\a", "dir /a", "a::$DATA", r"C:src\a", "C:", r"C:\a:b", "a/..."] {
        let verdicts = [Os::Windows, Os::Linux, Os::MacOs].map(|os| is_ambiguous(os, path));
        assert_eq!(verdicts, [true, false, false], "{path}");
    }
    for path in ["", ".", r"..\a", "./.env", r"C:\a b\c.txt", "c:/a/", r"\\?\C:\a", "~/a"] {
        assert!(!is_ambiguous(Os::Windows, path), "{path}");
    }
}

#[test]
fn a_backslash_in_a_glob_parts_folders_only_on_windows() {
    assert_eq!(with_slashes(Os::Windows, r"!src\sub\**"), "!src/sub/**");
    assert_eq!(with_slashes(Os::Linux, r"a\*"), r"a\*");
}

#[test]
fn a_name_with_a_tilde_is_a_files_own_if_its_folder_lists_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes~1"), "").unwrap();
    let may_be_short = |os, name| may_be_short_name(os, folder.path(), OsStr::new(name));
    assert!(may_be_short(Os::Windows, "SECRET~1"));
    assert!(!may_be_short(Os::Windows, "notes~1"));
    assert!(!may_be_short(Os::Windows, "secret"));
    assert!(!may_be_short(Os::Linux, "SECRET~1"));
}
