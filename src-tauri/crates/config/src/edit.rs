//! Edits that keep comments, order and layout. Each is checked by reading its own output before it is saved.

use std::io::Write;
use std::path::Path;
use std::str::FromStr;

use pegboard_api::{Error, ErrorCode, Result};
use serde_json::{Value, json};
use yaml_edit::{Document, Mapping, YamlFile, YamlNode};

use crate::node::{self, Node};
use crate::{Loaded, Server};

const BOM: &str = "\u{feff}";

/// Sets the value at a path of keys, or removes it when there is none.
struct Change<'a> {
    path: Vec<&'a str>,
    value: Option<Value>,
}

fn current(main_file: &Path) -> Result<Loaded> {
    let loaded = crate::load(main_file);
    match loaded.diagnostics.first().filter(|_| loaded.broken) {
        Some(problem) => {
            Err(Error::new(ErrorCode::Conflict, problem.to_string()).hint("Fix the config, then try again."))
        }
        None => Ok(loaded),
    }
}

fn known_server(loaded: &Loaded, name: &str) -> Result<()> {
    let servers = &loaded.config.servers;
    servers.get(name).map(drop).ok_or_else(|| {
        Error::not_found(format!("The config has no server named {name}"))
            .suggest(name, servers.keys().map(String::as_str))
    })
}

pub fn set_server_enabled(main_file: &Path, name: &str, enabled: bool) -> Result<()> {
    let loaded = current(main_file)?;
    known_server(&loaded, name)?;
    if loaded.config.servers[name].enabled == enabled {
        return Ok(());
    }
    // The strongest place that sets the switch, else where the server is first defined. A bundled one has none.
    let origins = loaded.server_origins.get(name).map(Vec::as_slice).unwrap_or_default();
    let origin = origins.iter().rfind(|origin| origin.switch.is_some()).or(origins.first());
    let (file, section) = origin.map_or((main_file, "servers"), |origin| (&origin.file, origin.section));
    let key = origin.and_then(|origin| origin.switch).unwrap_or("enabled");
    let switch = |server, enabled: bool| Change {
        path: vec![section, server, key],
        value: Some(json!(enabled == (key == "enabled"))),
    };
    rewrite(file, |text| {
        // Servers that share this one's anchor would follow it, so their switch is written out too.
        let before = read(text, file)?;
        let after = read(&apply(text, &[switch(name, enabled)])?, file)?;
        let others = loaded.config.servers.iter().filter(|(other, _)| *other != name);
        let followers = others.filter(|(other, _)| before[section][other][key] != after[section][other][key]);
        let changes: Vec<_> = followers
            .map(|(other, server)| switch(other, server.enabled))
            .chain([switch(name, enabled)])
            .collect();
        apply_checked(text, file, &changes)
    })
}

pub fn add_server(main_file: &Path, name: &str, mut definition: Value) -> Result<()> {
    if current(main_file)?.config.servers.contains_key(name) {
        return Err(Error::new(ErrorCode::Conflict, format!("The config already has a server named {name}"))
            .hint("Choose another name, or remove it first."));
    }
    if let Some(keys) = definition.as_object_mut() {
        keys.retain(|_, value| ![Value::Null, json!([]), json!({})].contains(value));
    }
    let server: Server =
        serde_json::from_value(definition.clone()).map_err(|error| Error::invalid(error.to_string()))?;
    if let Some(flaw) = server.flaw().or(name.trim().is_empty().then_some("needs a name")) {
        return Err(Error::invalid(format!("The server {flaw}")));
    }
    rewrite(main_file, |text| {
        apply_checked(text, main_file, &[Change { path: vec!["servers", name], value: Some(definition) }])
    })
}

pub fn remove_server(main_file: &Path, name: &str) -> Result<()> {
    let loaded = current(main_file)?;
    known_server(&loaded, name)?;
    let origins = loaded.server_origins.get(name).ok_or_else(|| {
        Error::invalid(format!("{name} comes with the bundled servers.yaml"))
            .hint("Disable it, or take servers.yaml out of `include`.")
    })?;
    origins.iter().try_for_each(|origin| {
        let removal = Change { path: vec![origin.section, name], value: None };
        rewrite(&origin.file, |text| apply_checked(text, &origin.file, &[removal]))
    })
}

/// Replaces the file atomically, through any symlink, keeping its mode, line endings and BOM.
fn rewrite(file: &Path, edit: impl FnOnce(&str) -> Result<String>) -> Result<()> {
    let failed = |error: std::io::Error| {
        Error::new(ErrorCode::Storage, format!("{} cannot be saved: {error}", file.display()))
            .hint("It is unchanged. Check its permissions and the free space.")
    };
    let unreadable = |problem: pegboard_api::Diagnostic| Error::invalid(problem.to_string());
    let target = dunce::canonicalize(file).map_err(failed)?;
    let original = node::read_bytes(&target).map_err(unreadable)?;
    let text = node::decode(&original, file).map_err(unreadable)?;
    let only_crlf = text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
    let mut edited =
        if only_crlf { edit(&text.replace("\r\n", "\n"))?.replace('\n', "\r\n") } else { edit(&text)? };
    if original.starts_with(BOM.as_bytes()) {
        edited.insert_str(0, BOM);
    }

    let permissions = target.metadata().map_err(failed)?.permissions();
    if permissions.readonly() {
        return Err(failed(std::io::ErrorKind::PermissionDenied.into()));
    }
    let mut draft = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target)).map_err(failed)?;
    draft.write_all(edited.as_bytes()).map_err(failed)?;
    draft.as_file().set_permissions(permissions).and_then(|()| draft.as_file().sync_all()).map_err(failed)?;
    if node::read_bytes(&target).map_err(unreadable)? != original {
        return Err(Error::new(ErrorCode::Conflict, format!("{} changed during the edit", file.display()))
            .hint("Try again."));
    }
    draft.persist(&target).map(drop).map_err(|error| failed(error.error))
}

fn cannot_edit(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Conflict, format!("The edit cannot be made safely: {cause}"))
        .hint("The file is unchanged. Make this change in a text editor.")
}

/// The file's value, where an empty section and a null one are the same.
fn read(text: &str, file: &Path) -> Result<Value> {
    Ok(without_empty_sections(Node::parse(text, file).map_err(cannot_edit)?.to_value()))
}

fn without_empty_sections(value: Value) -> Value {
    let sections = if let Value::Object(sections) = value { sections } else { Default::default() };
    sections.into_iter().filter(|(_, section)| !section.is_null() && *section != json!({})).collect()
}

fn apply_checked(text: &str, file: &Path, changes: &[Change]) -> Result<String> {
    let mut intended = read(text, file)?;
    for Change { path, value } in changes {
        let Some((last, parents)) = path.split_last() else { continue };
        let mut parent = &mut intended;
        for key in parents {
            parent = &mut parent[key];
            if !parent.is_object() && !parent.is_null() {
                return Err(cannot_edit(format!("`{key}` is not a map")));
            }
        }
        match value {
            Some(value) => parent[last] = value.clone(),
            None => drop(parent.as_object_mut().map(|entries| entries.shift_remove(*last))),
        }
    }
    let edited = apply(text, changes)?;
    if read(&edited, file)? != without_empty_sections(intended) {
        return Err(cannot_edit("it would change other values too"));
    }
    let removes = changes.iter().any(|change| change.value.is_none());
    if !removes && edited.matches('#').count() < text.matches('#').count() {
        return Err(cannot_edit("it would drop a comment"));
    }
    Ok(edited)
}

fn apply(text: &str, changes: &[Change]) -> Result<String> {
    changes.iter().try_fold(text.to_owned(), |text, change| {
        let file = YamlFile::from_str(&text).map_err(cannot_edit)?;
        match (file.document().and_then(|document| document.as_mapping()), &change.value) {
            (Some(root), value) => apply_at(&root, &change.path, value.as_ref()).map(|()| file.to_string()),
            (None, Some(value)) => {
                let separator = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
                Ok(format!(
                    "{text}{separator}{}",
                    serde_saphyr::to_string(&nest(&change.path, value)).map_err(cannot_edit)?
                ))
            }
            (None, None) => Ok(text),
        }
    })
}

fn nest(path: &[&str], value: &Value) -> Value {
    path.iter().rfold(value.clone(), |inner, key| json!({ *key: inner }))
}

fn apply_at(mapping: &Mapping, path: &[&str], value: Option<&Value>) -> Result<()> {
    let Some((&key, rest)) = path.split_first() else { return Ok(()) };
    let existing = mapping.get(key).filter(|_| !rest.is_empty());
    let replacement = match (existing, value) {
        (Some(YamlNode::Mapping(inner)), _) => return apply_at(&inner, rest, value),
        (Some(YamlNode::Alias(alias)), Some(value)) => {
            let own_keys = nest(rest, value).to_string();
            format!("{{<<: *{}, {}", alias.name(), &own_keys[1..])
        }
        (_, None) => {
            mapping.remove(key);
            return Ok(());
        }
        (_, Some(Value::Bool(flag))) if rest.is_empty() => {
            mapping.set(key, *flag);
            return Ok(());
        }
        (_, Some(value)) if mapping.is_flow_style() => nest(rest, value).to_string(),
        (_, Some(value)) => serde_saphyr::to_string(&nest(rest, value)).map_err(cannot_edit)?,
    };
    let parsed = Document::from_str(&replacement).map_err(cannot_edit)?;
    mapping.set(key, parsed.as_mapping().ok_or_else(|| cannot_edit("the new value is not a map"))?);
    Ok(())
}
