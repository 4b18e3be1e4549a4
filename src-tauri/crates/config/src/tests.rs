use std::path::{Path, PathBuf};

use serde_json::json;

use crate::*;

/// A folder of files; the first is the config.
struct Files(tempfile::TempDir, PathBuf);

impl Files {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let main = folder.path().join(files[0].0);
        Self(folder, main)
    }

    fn one(text: &str) -> Self {
        Self::new(&[("main.yaml", text)])
    }

    fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn problems(&self) -> Vec<String> {
        let folder = format!("{}{}", self.0.path().display(), std::path::MAIN_SEPARATOR);
        load(&self.1).diagnostics.iter().map(|problem| problem.to_string().replace(&folder, "")).collect()
    }

    fn config(&self) -> Config {
        assert_eq!(self.problems(), [""; 0]);
        load(&self.1).config
    }
}

#[test]
fn the_starter_brings_the_bundled_snippets_and_asks_before_destruction() {
    let config = Files::one(STARTER).config();
    assert_eq!((config.snippets.len(), config.policy.approve_destructive), (19, true));
}

#[test]
fn empty_files_are_the_defaults() {
    for text in ["", "# only a comment\n", "---\n", "servers:\nsecurity:\n  limits:\n"] {
        assert_eq!(Files::one(text).config(), Config::default(), "{text}");
    }
}

#[test]
fn reads_values_as_people_type_them() {
    let config = Files::one(
        "\u{feff}x-base: &base {command: node, args: [1.10, 007, True, [é, no], 12e999], timeout: '5'}\r\n\
         servers:\r\n  a: {<<: *base, enabled: No, env: {PORT: 080}}\r\n  2: {type: Streamable_HTTP, url: u}\r\n\
         mcpServers: {\"b\": {\"command\": \"x\", \"disabled\": true}}\r\ntelemetry: {enabled: false}\r\n",
    )
    .config();
    let a = &config.servers["a"];
    assert_eq!(a.args, ["1.10", "007", "True", "é", "no", "12e999"]);
    assert_eq!((a.timeout, a.enabled, a.env["PORT"].as_str()), (5.0, false, "080"));
    assert_eq!(config.servers["2"].transport(), Transport::Http);
    assert!(!config.servers["b"].enabled);
}

#[test]
fn includes_merge_left_to_right_under_the_main_file() {
    let config = Files::new(&[
        ("main.yaml", "include: [a.yaml, [b.yaml, servers.yaml]]\nservers: {s: {args: [main], timeout: }}"),
        ("a.yaml", "servers: {s: {command: a, args: [a, a], timeout: 7}}"),
        ("b.yaml", "servers: {s: {command: b}}"),
    ])
    .config();
    assert_eq!((config.servers["s"].target().as_str(), config.servers["s"].timeout), ("b main", 7.0));
    assert!(!config.servers["playwright"].enabled);
}

#[test]
fn problems_name_their_place_and_spare_the_rest() {
    let files = Files::new(&[
        (
            "main.yaml",
            "include: [gone.yaml, a.yaml]\nservers:\n  good: {command: x, timout: 3}\n  bad: {command: x, timeout: 3s}\n  bare:\n",
        ),
        ("a.yaml", "include: main.yaml"),
    ]);
    assert_eq!(
        files.problems(),
        [
            "main.yaml:1:11: The included file gone.yaml does not exist; create it or remove it from `include`",
            "a.yaml:1:1: main.yaml is left out: it includes itself in a cycle",
            "main.yaml:3:22: Unknown key `servers.good.timout`. Did you mean timeout?",
            "main.yaml:4:21: `servers.bad.timeout` must be a number, without a unit or separators",
            "main.yaml:5:3: `servers.bare` needs a `command` or a `url`",
        ]
    );
    let loaded = load(&files.1);
    assert!(!loaded.broken && loaded.bad_servers.len() == 2 && loaded.config.servers.len() == 3);
}

#[test]
fn a_file_that_cannot_be_trusted_is_broken() {
    for text in [
        "servers: [unclosed",
        "policy: {deny: {a: b}}",
        "- a list",
        "a: 1\na: 2",
        "version: 3",
        "servers:\n\ta: b",
    ] {
        let loaded = load(&Files::one(text).1);
        assert!(loaded.broken && loaded.diagnostics[0].line.is_some(), "{text}: {:?}", loaded.diagnostics);
    }
}

#[test]
fn secrets_keep_their_spelling_and_stay_out_of_errors() {
    let secrets = load_secrets(
        &Files::one("A: 0012\r\nB: 'x y'\r\nC: TRUE\r\nD:\r\nE: 123456789012345678901234567890").1,
    )
    .unwrap();
    assert_eq!(
        json!(secrets.plain),
        json!({"A": "0012", "B": "x y", "C": "TRUE", "E": "123456789012345678901234567890"})
    );
    for text in
        ["A=hunter2", "A: \"hunter2", "A: [hunter2]", "A: *hunter2", "A: hunter2: x", "A: !hunter2 x\nB: ["]
    {
        let problem = load_secrets(&Files::one(text).1).unwrap_err();
        assert!(!problem.message.contains("hunter2"), "{problem}");
    }
}

#[test]
fn a_switch_changes_only_its_own_line() {
    for (before, after) in [
        (
            "# top\nservers:\n  a:  # why\n    command: x # how\n# end\n",
            "# top\nservers:\n  a:  # why\n    command: x # how\n    enabled: false\n# end\n",
        ),
        (
            "\u{feff}servers:\r\n  a:\r\n    enabled: Yes # on\r\n    command: x\r\n",
            "\u{feff}servers:\r\n  a:\r\n    enabled: false # on\r\n    command: x\r\n",
        ),
        ("servers:\n  a: {command: x}  # flow\n", "servers:\n  a: {command: x, enabled: false}  # flow\n"),
        (
            "mcpServers:\n  a: {command: x, disabled: false}\n",
            "mcpServers:\n  a: {command: x, disabled: true}\n",
        ),
    ] {
        let files = Files::one(before);
        edit::set_server_enabled(&files.1, "a", false).unwrap();
        assert_eq!(files.text("main.yaml"), after);
    }
}

#[test]
fn a_switch_goes_to_the_file_that_defines_the_server() {
    let main = "include: [more.yaml, servers.yaml]\n";
    let files = Files::new(&[("main.yaml", main), ("more.yaml", "servers:\n  a:\n    command: x\n")]);
    edit::set_server_enabled(&files.1, "a", false).unwrap();
    assert_eq!((files.text("main.yaml").as_str(), files.config().servers["a"].enabled), (main, false));
    edit::set_server_enabled(&files.1, "github", true).unwrap();
    assert_eq!(files.text("main.yaml"), format!("{main}servers:\n  github:\n    enabled: true\n"));
}

#[cfg(unix)]
#[test]
fn an_edit_keeps_the_symlink_and_the_mode() {
    use std::os::unix::fs::PermissionsExt;
    let files = Files::one("servers: {a: {command: x}}\n");
    let link = files.0.path().join("link.yaml");
    std::os::unix::fs::symlink(&files.1, &link).unwrap();
    std::fs::set_permissions(&files.1, PermissionsExt::from_mode(0o640)).unwrap();
    edit::set_server_enabled(&link, "a", false).unwrap();
    assert!(link.is_symlink() && !files.config().servers["a"].enabled);
    assert_eq!(files.1.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn random_edits_keep_comments_and_other_values() {
    let layouts = [
        STARTER,
        "",
        "# nothing yet",
        "servers: {} # none\nalias: {a: b.c}",
        "servers: # mine\n    # first\n    a:\n        command: x   # c\n        args:\n        - one\n\n    # second\n    'b':\n        command: y\n        instructions: |\n            text\n# tail\n",
        "servers:\n  a: &base\n    command: x\n  b:\n    <<: *base # shared\n  c: *base\n",
        "{\n  \"mcpServers\": {\n    \"a\": {\n      \"command\": \"x\"\n    }\n  }\n}\n",
        "---\nservers:\n  a:\n    command: x",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for layout in layouts.iter().cycle().take(layouts.len() * 4) {
        let files = Files::one(layout);
        let mut expected = files.config();
        for _ in 0..8 {
            let name = ["a", "b", "c", "new one", "2fa", "yes"][random.usize(..6)];
            let before = files.text("main.yaml");
            let edited = match expected.servers.get_mut(name) {
                Some(server) if server.command.as_deref() == Some("added") && random.bool() => {
                    expected.servers.shift_remove(name);
                    edit::remove_server(&files.1, name)
                }
                Some(server) => {
                    server.enabled = !server.enabled;
                    edit::set_server_enabled(&files.1, name, server.enabled)
                }
                None => {
                    let definition = json!({"command": "added", "args": ["-y", "@a/b", "1.0", "x: y"], "env": {"K": "${V}"}});
                    expected.servers.insert(name.into(), serde_json::from_value(definition.clone()).unwrap());
                    edit::add_server(&files.1, name, definition)
                }
            };
            edited.unwrap_or_else(|error| panic!("{error}: {name} in\n{before}"));
            assert_eq!(files.config(), expected);
            let after = files.text("main.yaml");
            let mut comments = layout.lines().filter_map(|line| line.find('#').map(|start| &line[start..]));
            assert!(comments.all(|comment| after.contains(comment)), "{name} in\n{before}\nbecame\n{after}");
        }
    }
}

#[test]
fn the_published_schema_is_fresh() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs/config.schema.json");
    let fresh = format!("{:#}\n", editor_schema());
    if std::fs::read_to_string(&path).ok().as_ref() != Some(&fresh) {
        std::fs::write(&path, fresh).unwrap();
        panic!("{} was stale and has been rewritten; commit it", path.display());
    }
}
