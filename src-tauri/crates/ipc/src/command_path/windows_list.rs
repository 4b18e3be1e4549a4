//! Edits a Windows `Path`, and leaves the other entries as they were written.

fn is_same(entry: &str, folder: &str) -> bool {
    let plain = |text: &str| text.trim().trim_matches('"').trim_end_matches('\\').to_lowercase();
    plain(entry) == plain(folder)
}

pub fn has(list: &str, folder: &str) -> bool {
    list.split(';').any(|entry| is_same(entry, folder))
}

pub fn with(list: &str, folder: &str) -> String {
    if has(list, folder) {
        return list.into();
    }
    let separator = if list.is_empty() || list.ends_with(';') { "" } else { ";" };
    format!("{list}{separator}{folder}")
}

pub fn without(list: &str, folder: &str) -> String {
    Vec::from_iter(list.split(';').filter(|entry| !is_same(entry, folder))).join(";")
}

#[test]
fn a_folder_is_added_once_and_removed_alone() {
    let folder = r"C:\Users\Me\Pegboard";
    let list = r"%USERPROFILE%\bin;C:\Users\Me\Pegboard2";
    let added = with(list, folder);
    assert_eq!(added, format!("{list};{folder}"));
    assert_eq!(with(&added, r"c:\users\me\pegboard\"), added);
    assert_eq!(without(&added, folder), list);
    assert_eq!(with("", folder), folder);
}
