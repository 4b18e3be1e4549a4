use std::fs;
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

/// A project beside a folder that must stay out of reach.
fn layout() -> (tempfile::TempDir, PathBuf) {
    let temporary = tempfile::tempdir().unwrap();
    let top = temporary.path().canonicalize().unwrap();
    for folder in ["project/a/b", "project/own", "project/tools", "project-2", "outside/a"] {
        fs::create_dir_all(top.join(folder)).unwrap();
    }
    for file in ["project/f", "project/a/f", "project/a/b/f"] {
        fs::write(top.join(file), "open").unwrap();
    }
    for file in ["f", "project-2/f", "outside/f", "outside/a/f", "project/own/f"] {
        fs::write(top.join(file), "closed").unwrap();
    }
    (temporary, top)
}

fn guard(top: &Path) -> Guard {
    let project = top.join("project");
    let (private, code) = (vec![project.join("own")], vec![project.join("tools")]);
    Guard::new(Rules { projects: vec![project], private, code, ..Rules::default() }).unwrap()
}

fn random_path(random: &mut fastrand::Rng, top: &Path) -> String {
    const PARTS: [&str; 14] =
        ["..", "..", ".", "", "a", "b", "f", "f", "x", "y", "own", "outside", "project", "project-2"];
    let parts: Vec<_> = (0..random.usize(1..6)).map(|_| PARTS[random.usize(..PARTS.len())]).collect();
    if random.u8(..5) == 0 {
        format!("{}/{}", top.display(), parts.join("/"))
    } else {
        format!("./{}", parts.join("/"))
    }
}

fn closed_files(top: &Path) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let all = ignore::WalkBuilder::new(top).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    let paths = all.map(|entry| entry.unwrap().into_path());
    let closed = paths
        .filter(|path| !path.starts_with(top.join("project")) || path.starts_with(top.join("project/own")));
    closed.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[test]
fn no_path_or_link_reads_or_writes_outside() {
    let (mut random, mut reads, mut writes) = (fastrand::Rng::with_seed(6), 0, 0);
    for _ in 0..40 {
        let (_temporary, top) = layout();
        for link in ["x", "y", "a/x", "a/y", "a/b/x"] {
            symlink(random_path(&mut random, &top), top.join("project").join(link)).unwrap();
        }
        let (guard, before) = (guard(&top), closed_files(&top));
        for _ in 0..150 {
            let path = random_path(&mut random, &top);
            for place in [guard.find(&path), guard.entry(&path)].into_iter().flatten() {
                let mut text = String::new();
                reads +=
                    usize::from(place.open().is_ok_and(|mut file| file.read_to_string(&mut text).is_ok()));
                assert_ne!(text, "closed", "{path}");
            }
            if let Ok(place) = guard.find(&path)
                && random.u8(..8) == 0
                && guard.judge_change(&place).is_ok()
            {
                writes +=
                    usize::from(place.create_folder().and_then(|()| place.replace(&b"open"[..])).is_ok());
            }
        }
        assert_eq!(closed_files(&top), before);
    }
    assert!(reads > 100 && writes > 50, "{reads} reads and {writes} writes prove too little");
}

#[test]
fn a_link_made_after_the_check_leads_nowhere() {
    let (_temporary, top) = layout();
    let place = guard(&top).find("a/f").unwrap();
    fs::rename(top.join("project/a"), top.join("project/moved")).unwrap();
    symlink("../outside/a", top.join("project/a")).unwrap();
    assert!(place.open().is_err() && place.replace(&b"new"[..]).is_err());
    assert_eq!(fs::read_to_string(top.join("outside/a/f")).unwrap(), "closed");
}

#[test]
fn guarded_names_are_known_by_any_spelling() {
    let (_temporary, top) = layout();
    fs::create_dir(top.join("project/.git")).unwrap();
    symlink(".git", top.join("project/harmless")).unwrap();
    symlink("a/b", top.join("project/.claude")).unwrap();
    let guard = guard(&top);
    let verdict = |path| match guard.find(path).and_then(|place| guard.judge_change(&place)) {
        Ok(None) => "free",
        Ok(Some(_)) => "ask",
        Err(_) => "never",
    };
    for path in [
        ".git/hooks/x",
        ".GIT/config",
        "harmless/config",
        "a/.env.local",
        "a/k.pem",
        "secrets.yaml",
        "OWN/f",
        ".",
    ] {
        assert_eq!(verdict(path), "never", "{path}");
    }
    for path in [".mcp.json", ".MCP.json. ", ".claude/settings.json", "a/b/settings.json", "tools/new.py"] {
        assert_eq!(verdict(path), "ask", "{path}");
    }
    for path in ["a/f", ".gitignore", ".github/ci.yml", "a/environment.py", "keyboard.rs"] {
        assert_eq!(verdict(path), "free", "{path}");
    }
}

#[test]
fn a_write_that_fails_half_way_leaves_the_old_content_and_mode() {
    struct Failing;
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::ErrorKind::StorageFull.into())
        }
    }
    let (_temporary, top) = layout();
    let (place, file) = (guard(&top).find("a/b/f").unwrap(), top.join("project/a/b/f"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o751)).unwrap();
    assert!(place.replace(b"half".chain(Failing)).is_err());
    assert_eq!(fs::read_to_string(&file).unwrap(), "open");
    assert_eq!(fs::read_dir(top.join("project/a/b")).unwrap().count(), 1);
    place.replace(&b"whole"[..]).unwrap();
    assert_eq!(
        (fs::read(&file).unwrap(), file.metadata().unwrap().permissions().mode() & 0o777),
        (b"whole".into(), 0o751)
    );
}
