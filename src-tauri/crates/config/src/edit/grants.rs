//! When a pack that had a built-in pack's name is removed, that comes back, and must not get the other's grants.

use pegboard_api::json::entries;
use serde_json::Value;

use super::change::Change;

/// The changes to one file, whose value is `root`. Rules that restrict stay.
pub(super) fn without_grants<'a>(root: &'a Value, pack: &str) -> Vec<Change<'a>> {
    let mut paths = vec![vec!["policy", "approved"]];
    paths.extend(entries(&root["profiles"]).map(|(name, _)| vec!["profiles", name, "allow"]));
    let mut changes = Vec::new();
    for path in paths {
        let list = path.iter().fold(root, |value, key| &value[key]);
        let rules = flattened(list);
        let kept =
            Vec::from_iter(rules.iter().filter(|rule| !is_about(rule, pack)).map(|rule| (*rule).clone()));
        if kept.len() < rules.len() {
            changes.push(Change::set(&path, kept.into()));
        }
    }
    changes
}

/// A lone rule counts as a list of one, and lists may be nested.
fn flattened(list: &Value) -> Vec<&Value> {
    match list {
        Value::Array(items) => items.iter().flat_map(flattened).collect(),
        rule => vec![rule],
    }
}

fn is_about(rule: &Value, pack: &str) -> bool {
    let rule = rule.as_str().unwrap_or_default().trim_start_matches("o://");
    rule.split([':', '.', '/']).next() == Some(pack)
}
