//! Overlay 1.0 and 1.1.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value, json};
use serde_json_path::JsonPath;

use crate::{entries, items};

/// What the actions of one overlay may add to a document, since `copy` can double it each time.
const MAX_ADDED_VALUES: usize = 5_000_000;

type Check = fn(&Value) -> bool;

fn only_keys(value: &Value, place: &str, keys: &[(&str, Check)], required: &[&str]) -> Result<(), String> {
    if !value.is_object() {
        return Err(format!("{place} must be a map"));
    }
    for (key, entry) in entries(value).filter(|(key, _)| !key.starts_with("x-")) {
        let (_, fits) = keys
            .iter()
            .find(|(known, _)| known == key)
            .ok_or_else(|| format!("{place} has the unknown key `{key}`"))?;
        if !fits(entry) {
            return Err(format!("`{key}` of {place} has the wrong type"));
        }
    }
    required
        .iter()
        .find(|key| value.get(key).is_none())
        .map_or(Ok(()), |key| Err(format!("{place} needs `{key}`")))
}

/// Returns the warnings.
fn validate(overlay: &Value) -> Result<Vec<String>, String> {
    let (is_text, anything): (Check, Check) = (Value::is_string, |_| true);
    let keys = [("overlay", is_text), ("info", anything), ("extends", is_text), ("actions", Value::is_array)];
    only_keys(overlay, "the overlay", &keys, &["overlay", "actions"])?;
    let is_newer = match overlay["overlay"].as_str().and_then(|version| version.rsplit_once('.')) {
        Some((minor @ ("1.0" | "1.1"), patch)) if patch.parse::<u32>().is_ok() => minor == "1.1",
        _ => return Err("`overlay` must be a version such as 1.0.0 or 1.1.0".into()),
    };
    if let Some(info) = overlay.get("info") {
        let keys = [("title", is_text), ("version", is_text), ("description", is_text)];
        only_keys(info, "`info`", &keys[..2 + usize::from(is_newer)], &["title", "version"])?;
    }
    let actions = items(&overlay["actions"]);
    let mut seen = std::collections::HashSet::new();
    for (number, action) in (1..).zip(actions) {
        let keys = [
            ("target", is_text),
            ("description", is_text),
            ("update", anything),
            ("remove", Value::is_boolean),
            ("copy", is_text),
        ];
        only_keys(action, &format!("action {number}"), &keys[..4 + usize::from(is_newer)], &["target"])?;
        if !action["target"].as_str().is_some_and(|target| target.starts_with('$')) {
            return Err(format!("the target of action {number} must start with $"));
        }
        if !seen.insert(action) {
            return Err(format!("action {number} repeats an earlier one"));
        }
    }
    match actions.is_empty() {
        true => Err("`actions` is empty".into()),
        false => Ok(Vec::from_iter(overlay.get("info").is_none().then(|| "it has no `info`".into()))),
    }
}

/// RFC 9535, and names such as `.x-logo` or `.200`, which it forbids and the Overlay examples use.
pub fn json_path(text: &str) -> Result<JsonPath, String> {
    static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\d+\.\d+\b|(\.?)\.([\w][\w-]*)"#).ok()
    });
    let nesting = text.chars().scan(0i32, |depth, c| {
        Some(*depth + i32::from("[(".contains(c)) - i32::from("])".contains(c))).inspect(|now| *depth = *now)
    });
    if text.len() > 2000 || nesting.max().unwrap_or(0) > 8 {
        return Err("a JSONPath may have 2,000 bytes and 8 levels of brackets".into());
    }
    JsonPath::parse(text).or_else(|error| {
        let bracket = |found: &Captures| match found.get(2) {
            Some(name) => format!("{}['{}']", found[1].repeat(2), name.as_str()),
            None => found[0].to_owned(),
        };
        let mended = NAME.as_ref().and_then(|name| JsonPath::parse(&name.replace_all(text, bracket)).ok());
        mended.ok_or_else(|| format!("{text} is not a JSONPath: {error}"))
    })
}

fn merge(target: &mut Value, update: &Value) {
    match (target, update) {
        (Value::Object(own), Value::Object(given)) => {
            given.iter().for_each(|(key, value)| merge(own.entry(key).or_insert(Value::Null), value))
        }
        (Value::Array(own), Value::Array(given)) => own.extend(given.iter().cloned()),
        (own, given) => *own = given.clone(),
    }
}

/// How many values it holds, and how deep.
fn measure(value: &Value) -> (usize, usize) {
    let inner = items(value).iter().chain(entries(value).map(|(_, entry)| entry)).map(measure);
    inner.fold((1, 1), |(count, depth), (more, below)| (count + more, depth.max(below + 1)))
}

fn remove(document: &mut Value, mut pointers: Vec<String>) {
    // The deepest and the last go first, so that no removal moves what another points at.
    pointers.sort_by_cached_key(|pointer| {
        let index = pointer.rsplit('/').next().and_then(|last| last.parse::<usize>().ok());
        std::cmp::Reverse((pointer.matches('/').count(), index, pointer.clone()))
    });
    pointers.dedup();
    for (parent, last) in pointers.iter().filter_map(|pointer| pointer.rsplit_once('/')) {
        match (document.pointer_mut(parent), last.parse()) {
            (Some(Value::Array(values)), Ok(at)) if at < values.len() => drop(values.remove(at)),
            (Some(Value::Object(entries)), _) => {
                drop(entries.shift_remove(&last.replace("~1", "/").replace("~0", "~")))
            }
            _ => {}
        }
    }
}

/// Returns the warnings.
pub fn apply(overlay: &Value, document: &mut Value) -> Result<Vec<String>, String> {
    let (mut warnings, mut added) = (validate(overlay)?, 0);
    for (number, action) in (1..).zip(items(&overlay["actions"])) {
        let target = action["target"].as_str().unwrap_or_default();
        let pointers = Vec::from_iter(
            json_path(target)?.query_located(document).locations().map(|at| at.to_json_pointer()),
        );
        if pointers.is_empty() {
            warnings.push(format!("action {number} matches nothing: {target}"));
        }
        let copied = action["copy"].as_str().map(|source| {
            json_path(source)?
                .query(document)
                .exactly_one()
                .cloned()
                .map_err(|_| format!("`copy` of action {number} must match exactly one value"))
        });
        let copied = copied.transpose()?;
        match copied.as_ref().or(action.get("update")) {
            _ if action["remove"] == true => remove(document, pointers),
            None => {}
            Some(update) => {
                let (size, depth) = measure(update);
                added += size * pointers.len();
                if added > MAX_ADDED_VALUES
                    || pointers.iter().any(|pointer| pointer.matches('/').count() + depth > 128)
                {
                    return Err(format!("action {number} makes the description too large or too deep"));
                }
                for pointer in pointers {
                    match document.pointer_mut(&pointer) {
                        Some(list @ Value::Array(_)) if !update.is_array() => merge(list, &json!([update])),
                        Some(Value::Object(_)) if !update.is_object() => {
                            return Err(format!("action {number} targets a map, so its update must be one"));
                        }
                        Some(other) => merge(other, update),
                        None => {}
                    }
                }
            }
        }
    }
    Ok(warnings)
}

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};

    use super::*;

    fn official(folder: &str) -> Vec<PathBuf> {
        let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data/overlay").join(folder);
        std::fs::read_dir(data).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    fn read(file: PathBuf) -> Value {
        crate::document::parse(&std::fs::read(file).unwrap()).unwrap()
    }

    #[test]
    #[ignore = "needs the Overlay Specification's test data"]
    fn the_official_sets_give_their_output_and_documents_are_told_apart() {
        assert_eq!(official("compliant-sets").len(), 8);
        for set in official("compliant-sets") {
            let mut document = read(set.join("openapi.yaml"));
            apply(&read(set.join("overlay.yaml")), &mut document).unwrap();
            assert_eq!(document, read(set.join("output.yaml")), "{set:?}");
        }
        for (folder, is_valid) in
            [("v1.0/pass", true), ("v1.1/pass", true), ("v1.0/fail", false), ("v1.1/fail", false)]
        {
            for file in official(&format!("tests/{folder}")) {
                assert_eq!(validate(&read(file.clone())).is_ok(), is_valid, "{file:?}");
            }
        }
    }

    #[test]
    fn removes_copies_and_replaces() {
        let mut document = json!({"list": Vec::from_iter(0..12), "x-a": {"200": 1}, "to": {}});
        let actions = json!([
            {"target": "$.list[?@ > 1 && @ < 11]", "remove": true},
            {"target": "$.x-a.200", "update": 2},
            {"target": "$.to", "copy": "$['x-a']"},
        ]);
        assert_eq!(
            apply(&json!({"overlay": "1.1.0", "actions": actions}), &mut document).unwrap(),
            ["it has no `info`"]
        );
        assert_eq!(document, json!({"list": [0, 1, 11], "x-a": {"200": 2}, "to": {"200": 2}}));
    }
}
