//! One change to a YAML text, and the proof that it changed nothing else.

use std::path::Path;

use pegboard_api::Result;
use serde_json::{Value, json};

use super::file::rewrite;
use super::{block, cannot_edit, flow};
use crate::node::Node;

#[derive(Clone)]
pub struct Change<'a> {
    pub path: Vec<&'a str>,
    pub action: Action<'a>,
}

#[derive(Clone)]
pub enum Action<'a> {
    Set(Value),
    Remove,
    Rename(&'a str),
}

impl<'a> Change<'a> {
    pub fn set(path: &[&'a str], value: Value) -> Self {
        Self { path: path.into(), action: Action::Set(value) }
    }

    /// The smallest changes that turn `before` into `after`, keys in order.
    pub fn between(path: &[&'a str], before: &'a Value, after: &'a Value) -> Vec<Self> {
        let (Value::Object(old), Value::Object(new)) = (before, after) else {
            return Vec::from_iter((before != after).then(|| Self::set(path, after.clone())));
        };
        // A snippet's parameters are the only keys whose order has a meaning.
        let kept_then_added = old
            .keys()
            .filter(|key| new.contains_key(*key))
            .chain(new.keys().filter(|key| !old.contains_key(*key)));
        if path.len() == 3 && path[2] == "params" && !kept_then_added.eq(new.keys()) {
            return vec![Self::set(path, after.clone())];
        }
        let within = |key: &'a String| [path, &[key.as_str()]].concat();
        let sets = new.iter().flat_map(|(key, value)| match old.get(key) {
            Some(earlier) => Self::between(&within(key), earlier, value),
            None => vec![Self::set(&within(key), value.clone())],
        });
        let gone = old.keys().filter(|key| !new.contains_key(*key));
        sets.chain(gone.map(|key| Self { path: within(key), action: Action::Remove })).collect()
    }

    /// Does to a value what `apply` does to a text. False when there was nothing to change.
    fn perform(&self, root: &mut Value) -> Result<bool> {
        let Some((last, parents)) = self.path.split_last() else { return Ok(false) };
        let is_present = self.path.iter().try_fold(&*root, |value, key| value.get(key)).is_some();
        if !is_present && !matches!(self.action, Action::Set(_)) {
            return Ok(false);
        }
        let mut parent = root;
        for key in parents {
            parent = &mut parent[key];
            if !parent.is_object() && !parent.is_null() {
                return Err(cannot_edit(format!("`{key}` is not a map")));
            }
        }
        let taken = parent.as_object_mut().and_then(|entries| entries.shift_remove(*last));
        match &self.action {
            Action::Set(value) => parent[last] = value.clone(),
            Action::Rename(name) => parent[name] = taken.unwrap_or_default(),
            Action::Remove => {}
        }
        Ok(true)
    }
}

/// The file's value, where an empty map and a null are the same.
pub fn read(text: &str, file: &Path) -> Result<Value> {
    Ok(Node::parse(text, file).map_err(cannot_edit)?.to_value())
}

/// With each empty map as a null, which the config reads alike.
fn plain(value: Value) -> Value {
    match value {
        Value::Object(entries) if entries.is_empty() => Value::Null,
        Value::Object(entries) => entries.into_iter().map(|(key, value)| (key, plain(value))).collect(),
        other => other,
    }
}

pub fn nest(path: &[&str], value: &Value) -> Value {
    path.iter().rfold(value.clone(), |inner, key| json!({ *key: inner }))
}

pub fn apply(text: &str, change: &Change) -> Result<String> {
    block::apply(text, change).map_or_else(|| flow::apply(text, change), Ok)
}

pub fn apply_checked(text: &str, file: &Path, changes: &[Change]) -> Result<String> {
    let (mut intended, mut edited) = (read(text, file)?, text.to_owned());
    if !intended.is_object() && !intended.is_null() {
        return Err(cannot_edit("the file is not a map"));
    }
    for change in changes {
        if change.perform(&mut intended)? {
            edited = apply(&edited, change)?;
        }
    }
    if plain(read(&edited, file)?) != plain(intended) {
        return Err(cannot_edit("a value is shared through an anchor, or written in an unusual way"));
    }
    Ok(edited)
}

pub fn save(file: &Path, changes: &[Change]) -> Result<()> {
    rewrite(file, |text| apply_checked(text, file, changes))
}
