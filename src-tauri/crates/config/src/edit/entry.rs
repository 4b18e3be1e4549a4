//! Creating, changing, renaming and deleting a named entry, in the files that hold it.

use super::change::{apply_checked, read};
use super::file::rewrite_together;
use super::rename::{Rename, files_of};
use std::path::PathBuf;

use pegboard_api::{Error, ErrorCode, Result};
use serde_json::Value;

use super::change::{Action, Change, save};
use crate::Loaded;
use crate::node::Node;

#[derive(Clone, Copy)]
pub enum Section {
    Servers,
    Snippets,
    Aliases,
    Services,
    Profiles,
}

pub struct Named {
    pub name: String,
    pub value: Value,
}

/// A file, and the top-level key under which it has the entry.
type Holder = (PathBuf, &'static str);

impl Section {
    pub fn key_and_noun(self) -> (&'static str, &'static str) {
        match self {
            Self::Services => ("services", "a service"),
            Self::Profiles => ("profiles", "a profile"),
            Self::Servers => ("servers", "a server"),
            Self::Snippets => ("snippets", "a snippet"),
            Self::Aliases => ("alias", "an alias"),
        }
    }

    /// Weakest first. A bundled entry has none.
    pub fn holders(self, loaded: &Loaded, name: &str) -> Vec<Holder> {
        let (key, _) = self.key_and_noun();
        if let Self::Servers = self {
            let origins = loaded.server_origins.get(name).into_iter().flatten();
            return origins.map(|origin| (origin.file.clone(), origin.section)).collect();
        }
        let holds = |file: &&PathBuf| {
            Node::read(file).is_ok_and(|tree| tree.get(key).is_some_and(|all| all.get(name).is_some()))
        };
        let mut files: Vec<_> = loaded.files.iter().filter(holds).collect();
        files.sort_by_key(|file| file.to_str() == loaded.file_of(key, name));
        files.into_iter().map(|file| (file.clone(), key)).collect()
    }

    /// Where a value has to be written to take effect.
    pub fn strongest_holder(self, loaded: &Loaded, name: &str) -> Holder {
        self.holders(loaded, name).pop().unwrap_or_else(|| (loaded.files[0].clone(), self.key_and_noun().0))
    }

    /// The caller has checked that the config still holds `before`.
    pub fn edit(self, loaded: &Loaded, before: Option<Named>, after: Option<Named>) -> Result<()> {
        self.edit_and_carry(loaded, before, after, None)
    }

    /// The same, and what the config says about a renamed pack follows it in the same edit.
    pub fn edit_and_carry(
        self,
        loaded: &Loaded,
        before: Option<Named>,
        after: Option<Named>,
        rename: Option<&Rename>,
    ) -> Result<()> {
        let (key, noun) = self.key_and_noun();
        let new_name = after.as_ref().map(|after| after.name.as_str());
        let new_name = new_name.filter(|name| before.as_ref().is_none_or(|before| before.name != *name));
        if let Some(name) = new_name.filter(|name| loaded.file_of(key, name).is_some()) {
            return Err(Error::new(
                ErrorCode::Conflict,
                format!("The config already has {noun} named {name}"),
            )
            .hint("Choose another name, or remove it first."));
        }
        let Some(before) = &before else {
            let Some(Named { name, value }) = &after else { return Ok(()) };
            return save(&loaded.files[0], &[Change::set(&[key, name], value.clone())]);
        };
        let mut holders = self.holders(loaded, &before.name);
        if holders.is_empty() && (after.is_none() || new_name.is_some()) {
            return Err(Error::invalid(format!("{} comes with the bundled {key}.yaml", before.name))
                .hint(format!("Change it, or take {key}.yaml out of `include`.")));
        }
        if holders.is_empty() {
            holders.push(self.strongest_holder(loaded, &before.name));
        }
        let mut own_changes = Vec::new();
        for (rank, (file, section)) in holders.iter().rev().enumerate() {
            let path = vec![*section, &before.name];
            let mut changes = match &after {
                Some(after) => Change::between(&path, &before.value, &after.value),
                None => vec![Change { path: path.clone(), action: Action::Remove }],
            };
            changes.retain(|change| rank == 0 || matches!(change.action, Action::Remove));
            changes.extend(new_name.map(|name| Change { path, action: Action::Rename(name) }));
            own_changes.push((dunce::canonicalize(file).unwrap_or_else(|_| file.clone()), changes));
        }
        let pack = before.value["alias"].as_str().unwrap_or(&before.name);
        let frees_built_in = after.is_none()
            && matches!(self, Self::Servers | Self::Services)
            && crate::packs::gives_way(pack);
        rewrite_together(&files_of(loaded), |file, text| {
            let own = own_changes
                .iter()
                .filter(|(holder, _)| holder == file)
                .flat_map(|(_, changes)| changes.clone());
            let text = apply_checked(text, file, &Vec::from_iter(own))?;
            if frees_built_in {
                let root = read(&text, file)?;
                return apply_checked(&text, file, &super::grants::without_grants(&root, pack));
            }
            let Some(rename) = rename else { return Ok(text) };
            let root = read(&text, file)?;
            apply_checked(&text, file, &rename.changes(&root))
        })
    }
}
