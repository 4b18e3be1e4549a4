//! Telling which keys and files of a config restrict something, so that none of them is lost by accident.

use pegboard_api::text::fold;

use crate::node::Node;

/// Keys that restrict, at any level, with those that AI clients use for the same.
const KEYS: &str = "policy security confine profiles include deny approval_required approve_destructive \
    default_profile on_tool_change enable_servers read_only enabled disabled disabled_tools projects \
    enabled_tools ask_tools agents_may_enable include_tools exclude_tools";

/// Whether an unknown key is a restriction that is misspelt, or indented to the wrong place.
pub fn may_be_restriction(key: &str) -> bool {
    let key = fold(key);
    KEYS.split_whitespace().map(fold).any(|known| {
        let typos = if known.len() < 6 { 1 } else { 2 };
        strsim::osa_distance(&key, &known) <= typos
    })
}

/// The restriction that is indented into an entry of a map whose keys are free. `map` is the path of that.
pub fn stray_key<'a>(map: &str, key: &'a str, entry: &'a Node) -> Option<&'a str> {
    let is_rule_list = ["deny", "approval_required"].contains(&key) && entry.to_value().is_array();
    if is_rule_list || is_section(key, entry) {
        return Some(key);
    }
    // A pack's settings are free too.
    let mut settings = entry.entries().filter(|_| map == "tools");
    settings.find(|(key, setting)| is_section(key, setting)).map(|(key, _)| key.as_str())
}

/// Whether this is a whole `policy` or `security` section.
fn is_section(key: &str, entry: &Node) -> bool {
    let has_any = |keys: &[&str]| keys.iter().any(|key| entry.get(key).is_some());
    match key {
        "policy" => has_any(&[
            "deny",
            "approval_required",
            "approve_destructive",
            "default_profile",
            "on_tool_change",
        ]),
        "security" => has_any(&["builtins", "imports", "calls", "dunders", "limits"]),
        _ => false,
    }
}

/// Whether one file, apart from what it includes, restricts anything.
pub fn restricts(file: &Node) -> bool {
    let has_section = ["policy", "security", "profiles"]
        .iter()
        .any(|key| file.get(key).is_some_and(|section| section.entries().next().is_some()));
    let mut entries = ["servers", "mcpServers", "services", "tools"]
        .into_iter()
        .filter_map(|section| file.get(section))
        .flat_map(Node::entries);
    let is_limited = |entry: &Node| {
        entry.get("enabled").is_some_and(|switch| switch.to_value() != true)
            || [
                "confine",
                "connections",
                "disabled",
                "disabled_tools",
                "enabled_tools",
                "ask_tools",
                "projects",
                "overlays",
                "max_file_size",
                "max_length",
            ]
            .iter()
            .any(|key| entry.get(key).is_some())
    };
    has_section || entries.any(|(_, entry)| is_limited(entry))
}

#[test]
fn a_key_is_doubted_only_when_it_is_near_a_restriction() {
    for key in
        ["polcy", "Policy", "denny", "secuirty", "confine", "disabledTools", "enabeld", "includ", "profile"]
    {
        assert!(may_be_restriction(key), "{key}");
    }
    for key in ["timout", "colour", "description", "autoApprove", "env", "name", "theme"] {
        assert!(!may_be_restriction(key), "{key}");
    }
}
