//! The names of a snapshot's files.

use std::collections::HashSet;

pub const INDEX_FILE: &str = "index.yaml";
/// With an id and an extension, this stays within the 255 bytes of most file systems.
const MAX_PART_BYTES: usize = 150;

/// One folder's or file's name that every system takes, and that cannot lead upwards.
fn safe_part(part: &str) -> String {
    let part = &part[..part.floor_char_boundary(MAX_PART_BYTES)];
    let mut safe = part.replace(['\\', ':', '*', '?', '"', '<', '>', '|'], "_");
    if safe.is_empty() || safe.ends_with(['.', ' ']) {
        safe.push('_');
    }
    let stem = safe.split('.').next().unwrap_or_default().to_lowercase();
    let is_port = stem.len() == 4
        && (stem.starts_with("com") || stem.starts_with("lpt"))
        && stem.ends_with(|last: char| last.is_ascii_digit());
    if is_port || ["con", "prn", "aux", "nul"].contains(&stem.as_str()) || stem == "~" {
        safe.insert(0, '_');
    }
    safe
}

/// A path for each `(topic, short id)`. Where a file or a folder has the topic's name already, the id is added.
pub fn file_names(notes: &[(&str, &str)], extension: &str) -> Vec<String> {
    let safe_path = |topic: &str| Vec::from_iter(topic.split('/').map(safe_part)).join("/");
    let mut paths = Vec::from_iter(notes.iter().map(|(topic, _)| safe_path(topic)));
    // Names are compared in lower case, since a file system may ignore it.
    let mut taken = HashSet::from([INDEX_FILE.to_owned()]);
    for path in &mut paths {
        if path.to_lowercase().starts_with(&format!("{INDEX_FILE}/")) {
            path.insert(0, '_');
        }
        taken.extend(path.match_indices('/').map(|(end, _)| path[..end].to_lowercase()));
    }
    for (path, (_, id)) in paths.iter_mut().zip(notes) {
        while !taken.insert(format!("{path}{extension}").to_lowercase()) {
            *path += &format!("~{}", safe_part(&id.replace('/', "_")));
        }
        *path += extension;
    }
    paths
}

#[test]
fn fuzz_no_two_notes_share_a_file_and_none_leaves_the_folder() {
    for mut random in pegboard_fuzz::generators(7) {
        let parts = ["a", "A", "..", "", "index.yaml", "a~1", "c:\\", "nul"];
        for _ in 0..500 {
            let mut topics = Vec::new();
            for _ in 0..6 {
                let length = random.usize(1..4);
                topics
                    .push(Vec::from_iter((0..length).map(|_| parts[random.usize(..parts.len())])).join("/"));
            }
            let notes = Vec::from_iter(topics.iter().map(|topic| (topic.as_str(), "1")));
            let mut names = Vec::from_iter(file_names(&notes, "").iter().map(|name| name.to_lowercase()));
            names.push(INDEX_FILE.into());
            for (at, name) in names.iter().enumerate() {
                assert!(name.split('/').all(|part| !["", ".", ".."].contains(&part)), "{name}");
                assert!(!names[..at].contains(name), "{names:?}");
                assert!(!names.iter().any(|other| other.starts_with(&format!("{name}/"))), "{names:?}");
            }
        }
    }
}
