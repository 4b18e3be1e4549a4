//! Edits whose path leads through a flow-style map, such as pasted JSON, or through an alias.

use std::str::FromStr;

use pegboard_api::Result;
use serde_json::{Value, json};
use yaml_edit::{Document, Mapping, YamlFile, YamlNode};

use super::cannot_edit;
use super::change::{Action, Change, nest};

pub fn apply(text: &str, change: &Change) -> Result<String> {
    let file = YamlFile::from_str(text).map_err(cannot_edit)?;
    let root = file.document().and_then(|document| document.as_mapping());
    apply_at(&root.ok_or_else(|| cannot_edit("the file is not a map"))?, &change.path, &change.action)?;
    Ok(file.to_string())
}

fn apply_at(mapping: &Mapping, path: &[&str], action: &Action) -> Result<()> {
    let Some((&key, rest)) = path.split_first() else { return Ok(()) };
    let replacement = match (mapping.get(key).filter(|_| !rest.is_empty()), action) {
        (Some(YamlNode::Mapping(inner)), _) => return apply_at(&inner, rest, action),
        (Some(YamlNode::Alias(alias)), Action::Set(value)) => {
            let own_keys = nest(rest, value).to_string();
            format!("{{<<: *{}, {}", alias.name(), &own_keys[1..])
        }
        (_, Action::Set(Value::Bool(flag))) if rest.is_empty() => {
            mapping.set(key, *flag);
            return Ok(());
        }
        (_, Action::Set(value)) => nest(rest, value).to_string(),
        (_, Action::Remove) if rest.is_empty() => {
            mapping.remove(key);
            return Ok(());
        }
        (_, Action::Rename(name)) if rest.is_empty() => {
            mapping.rename_key(key, *name);
            return Ok(());
        }
        _ => return Err(cannot_edit(format!("`{key}` is shared through an anchor"))),
    };
    let holder = Document::from_str(&format!("{{{}: {replacement}}}", json!(key))).map_err(cannot_edit)?;
    let node = holder.as_mapping().and_then(|holder| holder.values().next());
    mapping.set(key, node.ok_or_else(|| cannot_edit("the new value cannot be written"))?);
    Ok(())
}
