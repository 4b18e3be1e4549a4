//! Renaming and removing servers and services, with all that is kept under their names. What is not async blocks.

use pegboard_api::{Edit, EntryEdit, EntryKind, Error, ErrorCode, Result, ServerEntry};
use pegboard_config::edit::{self, Rename};
use pegboard_store::{PastRename, now_ms};
use pegboard_tools::{is_reserved, python_name};
use pegboard_upstream::login_prefix;

use crate::run::{Engine, Pack};
use crate::serve::install::uninstall;
use crate::sources::{PackSource, Servers, move_home};

pub fn edit_server(engine: &Engine, change: Edit<ServerEntry>) -> Result<()> {
    let snapshot = engine.snapshot();
    let old = change.before.as_ref().and_then(|before| {
        snapshot.registry.servers().into_iter().find(|(pack, _)| pack.name == before.name)
    });
    let rename = match (old, &change.after) {
        (Some((pack, _)), Some(after)) => plan(engine, pack, after.name.trim(), after.name.trim())?,
        _ => None,
    };
    let added =
        change.after.as_ref().filter(|_| change.before.is_none()).map(|after| after.name.trim().to_owned());
    carry(engine, rename.as_ref(), |file| {
        edit::edit_server(file, change, rename.as_ref())?;
        // A namesake may have been removed in a text editor, and have left its home.
        if let Some(name) = &added {
            move_home(engine.paths(), name, None)?;
        }
        let Some(Rename { old_name, new_name, .. }) = &rename else { return Ok(()) };
        // The reload that starts it under its new name waits for this.
        engine.oversight().move_traffic(old_name, Some(new_name));
        let moved = move_home(engine.paths(), old_name, Some(new_name));
        engine.problems().set("homes", moved.err().map(|error| error.to_string()));
        Ok(())
    })
}

pub fn edit_entry(engine: &Engine, change: EntryEdit) -> Result<()> {
    let snapshot = engine.snapshot();
    let mut services = snapshot.registry.packs.iter().filter(|pack| pack.service().is_some());
    let old = change.before.as_ref().and_then(|before| services.find(|pack| pack.name == before.name));
    let rename = match (old, &change.after) {
        (Some(pack), Some(after)) if change.kind == EntryKind::Service => {
            let name = after.name.trim();
            let alias = after.definition.get("alias").and_then(|alias| alias.as_str());
            plan(engine, pack, name, alias.unwrap_or(name))?
        }
        _ => None,
    };
    carry(engine, rename.as_ref(), |file| edit::edit_entry(file, change, rename.as_ref()))
}

/// `None` when the pack keeps its names. `called` is what code is to call it.
fn plan(engine: &Engine, pack: &Pack, name: &str, called: &str) -> Result<Option<Rename>> {
    let snapshot = engine.snapshot();
    let old_called = snapshot.config().services.get(&pack.name).filter(|_| pack.service().is_some());
    let old_called = old_called.and_then(|service| service.alias.as_deref()).unwrap_or(&pack.name);
    if name.is_empty() || (name == pack.name && called == old_called) {
        return Ok(None);
    }
    let others =
        Vec::from_iter(snapshot.registry.lasting_packs().filter(|other| other.call_as != pack.call_as));
    let mut new_call_as = if called == old_called { pack.call_as.clone() } else { python_name(called) };
    if let Some(other) =
        others.iter().find(|other| other.call_as == new_call_as || (other.name == name && name != pack.name))
    {
        // Rules and pins go by name, so those of the two packs would be mixed up.
        let message = format!("The config already has a pack named {}", other.name);
        return Err(Error::new(ErrorCode::Conflict, message).hint("Choose another name, or remove it first."));
    }
    if is_reserved(&new_call_as) {
        new_call_as.push('_');
    }
    Ok(Some(Rename {
        is_old_name_shared: others.iter().any(|other| other.names().any(|own| own == pack.name)),
        old_name: pack.name.clone(),
        old_call_as: pack.call_as.clone(),
        new_name: name.into(),
        new_call_as,
    }))
}

/// Pins and logins are copied before the edit, and the old ones dropped after it, so a crash loses none.
fn carry(
    engine: &Engine,
    rename: Option<&Rename>,
    edit: impl FnOnce(&std::path::Path) -> Result<()>,
) -> Result<()> {
    let Some(rename) = rename else { return engine.edit_config(edit) };
    let Rename { old_name, new_name, .. } = rename;
    let changes_name = old_name != new_name;
    if changes_name {
        engine.pins().copy(Some(old_name), new_name)?;
        copy_logins(engine, old_name, new_name)?;
    }
    follow_in_clients_rules(engine, rename)?;
    let edited = engine.edit_config(edit);
    if changes_name {
        let unused_name = if edited.is_ok() { old_name } else { new_name };
        for (key, _) in logins_of(engine, unused_name)? {
            engine.environment().vault().put(&key, None)?;
        }
        if edited.is_err() || !rename.is_old_name_shared {
            engine.pins().copy(None, unused_name)?;
        }
    }
    edited?;
    engine.store()?.chats().rewrite_tool_rules(|rule| rename.rules_for(rule))?;
    engine.announce(pegboard_api::EngineEvent::ChatsChanged);
    Ok(())
}

/// It comes before the edit, so that no call gets through between the two.
fn follow_in_clients_rules(engine: &Engine, rename: &Rename) -> Result<()> {
    let Rename { old_name, old_call_as, new_name, new_call_as, .. } = rename.clone();
    let past = PastRename { renamed_at: now_ms(), old_name, old_call_as, new_name, new_call_as };
    engine.store()?.renames().add(&past)?;
    for client in engine.clients().all() {
        client.follow_renames(engine.storage());
    }
    Ok(())
}

/// Each login's name in the secret store, and the address that it is for.
fn logins_of(engine: &Engine, server: &str) -> Result<Vec<(String, url::Url)>> {
    let prefix = login_prefix(engine.servers_host(), server);
    let names = engine.environment().vault().names_starting_with(&format!("{prefix}http"))?;
    Ok(names
        .into_iter()
        .filter_map(|name| Some((name.clone(), name[prefix.len()..].parse().ok()?)))
        .collect())
}

fn copy_logins(engine: &Engine, from: &str, to: &str) -> Result<()> {
    let vault = engine.environment().vault();
    let [old_prefix, new_prefix] = [from, to].map(|server| login_prefix(engine.servers_host(), server));
    for (key, _) in logins_of(engine, from)? {
        vault.put(&key.replacen(&old_prefix, &new_prefix, 1), vault.get(&key).as_deref())?;
    }
    Ok(())
}

/// `edit` takes it out of the config. Its logins and its package go with it, and its home is set aside.
pub async fn remove_server(
    engine: &Engine,
    server: &str,
    edit: impl FnOnce(&std::path::Path) -> Result<()>,
) -> Result<()> {
    let logins = tokio::task::block_in_place(|| {
        let installed =
            engine.snapshot().config().servers.get(server).and_then(|entry| entry.installed.clone());
        engine.edit_config(edit)?;
        if let Some(id) = installed {
            uninstall(engine, &id);
        }
        engine.oversight().move_traffic(server, None);
        move_home(engine.paths(), server, None)?;
        logins_of(engine, server)
    })?;
    for (_, url) in logins {
        pegboard_upstream::remove_login(engine.servers_host().clone(), server, url).await?;
    }
    Ok(())
}
