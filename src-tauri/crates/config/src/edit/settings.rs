//! Changing single settings. They go into the main file, which wins over its includes.

use std::path::Path;

use pegboard_api::json::entries;
use pegboard_api::{Permissions, PermissionsEdit, Result};
use serde_json::{Value, json};

use super::change::{Change, save};
use super::{changed_meanwhile, current};
use crate::{Config, PackSettings};

pub fn set_pack_enabled(main_file: &Path, pack: &str, enabled: bool) -> Result<()> {
    if current(main_file)?.config.is_pack_enabled(pack) == enabled {
        return Ok(());
    }
    save(main_file, &[Change::set(&["tools", pack, "enabled"], enabled.into())])
}

/// An empty address switches it off, also where an included file names one.
pub fn set_registry(main_file: &Path, url: Option<&str>) -> Result<()> {
    if current(main_file)?.config.discover.registry.as_deref().filter(|url| !url.is_empty()) == url {
        return Ok(());
    }
    save(main_file, &[Change::set(&["discover", "registry"], url.unwrap_or_default().into())])
}

/// `list` picks the list that stands at `path`.
pub fn add_to_list(
    main_file: &Path,
    path: &[&str],
    list: fn(Config) -> Vec<String>,
    item: &str,
) -> Result<()> {
    let mut items = list(current(main_file)?.config);
    if items.iter().any(|other| other == item) {
        return Ok(());
    }
    items.push(item.into());
    save(main_file, &[Change::set(path, json!(items))])
}

pub fn read_permissions(config: &Config) -> Permissions {
    let folders = config.tools.packs.get("file").and_then(|section| section.get("allowed_dirs"));
    Permissions {
        allowed_dirs: PackSettings::read("file", &json!({"allowed_dirs": folders}))
            .unwrap_or_default()
            .own::<crate::packs::files::File>()
            .unwrap_or_default()
            .allowed_dirs,
        approval_required: config.policy.approval_required.clone(),
        approve_destructive: config.policy.approve_destructive,
        approved: config.policy.approved.clone(),
        deny: config.policy.deny.clone(),
        approval_timeout: config.policy.approval_timeout,
        enable_servers: json!(config.policy.enable_servers).as_str().map(String::from),
    }
}

pub fn edit_permissions(main_file: &Path, PermissionsEdit { before, after }: PermissionsEdit) -> Result<()> {
    let is_new = |rule: &&String| !before.approval_required.contains(rule) && !before.deny.contains(rule);
    if !(0.001..=1e9).contains(&after.approval_timeout) {
        return Err(pegboard_api::Error::invalid("The time to answer must be a number of seconds above 0"));
    }
    if !matches!(after.enable_servers.as_deref(), None | Some("allow" | "ask" | "never")) {
        return Err(pegboard_api::Error::invalid("enable_servers is allow, ask or never"));
    }
    if let Some(bad) = after
        .approval_required
        .iter()
        .chain(&after.deny)
        .filter(is_new)
        .find(|rule| glob::Pattern::new(rule.split('(').next().unwrap_or_default()).is_err())
    {
        return Err(pegboard_api::Error::invalid(format!("{bad} is not a glob"))
            .hint("Write it as pack:tool, with * for any text."));
    }
    let (now, before, after) =
        (json!(read_permissions(&current(main_file)?.config)), json!(before), json!(after));
    let mut changes = Vec::new();
    for (key, value) in entries(&after).filter(|(key, value)| before[key] != **value) {
        if now[key] != before[key] {
            return Err(changed_meanwhile(key));
        }
        let section: &[&str] = if key == "allowed_dirs" { &["tools", "file"] } else { &["policy"] };
        changes.push(Change::set(&[section, &[key]].concat(), Value::clone(value)));
    }
    save(main_file, &changes)
}
