//! What importing each server that was found would add: its name, and its secrets.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use indexmap::IndexSet;
use pegboard_api::ImportCandidate;
use serde_json::json;

use super::identity::{Definition, Lookup, covers, identities, identity};
use super::import::{Entry, Found};
use super::table::CLIENTS;
use super::tokens::{replace_tokens, secret_references};
use crate::{Config, Server};

pub struct Candidate {
    pub view: ImportCandidate,
    pub as_written: Definition,
    /// With a reference in the place of each of `secrets`.
    pub with_references: Definition,
    pub secrets: BTreeMap<String, String>,
}

impl Found {
    pub(super) fn name_candidates(&mut self, config: &Config, lookup: Lookup) {
        let (existing, mut taken) =
            (identities(config, lookup), HashSet::<String>::from_iter(config.servers.keys().cloned()));
        let mut claimed = BTreeMap::<String, String>::new();
        for Entry { name, mut definition, sources, projects, notes } in std::mem::take(&mut self.entries) {
            let is_covered = |server: &Server| match &projects {
                Some(folders) => folders.iter().all(|folder| covers(server, Some(folder))),
                None => covers(server, None),
            };
            let present = existing
                .iter()
                .find(|(_, server, other)| *other == identity(&definition) && is_covered(server))
                .map(|(name, ..)| (*name).clone());
            let folder = projects.iter().flatten().find_map(|folder| Path::new(folder).file_name()?.to_str());
            let owner = CLIENTS.iter().find(|client| sources.contains(client.name)).map(|client| client.id);
            let suffixes = folder
                .into_iter()
                .chain(owner)
                .map(String::from)
                .chain((2..).map(|number: u32| number.to_string()));
            let mut names =
                std::iter::once(name.clone()).chain(suffixes.map(|suffix| format!("{name}-{suffix}")));
            let name =
                present.clone().or_else(|| names.find(|name| taken.insert(name.clone()))).unwrap_or_default();
            let projects = Vec::from_iter(projects.into_iter().flatten());
            definition.extend((!projects.is_empty()).then(|| ("projects".into(), json!(projects))));

            let (mut with_references, mut secrets) = (definition.clone(), BTreeMap::new());
            replace_tokens(&mut with_references, &mut |label, token| {
                let base = format!("{name}_{}", label.trim_start_matches('-'))
                    .to_uppercase()
                    .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
                let is_free = |key: &String| {
                    claimed.get(key).cloned().or_else(|| lookup(key)).is_none_or(|other| other == token)
                };
                let key = std::iter::once(base.clone())
                    .chain((2..).map(|number: u32| format!("{base}_{number}")))
                    .find(is_free)
                    .unwrap_or(base);
                claimed.insert(key.clone(), token.into());
                secrets.insert(key.clone(), token.to_owned());
                format!("${{keyring:{key}}}")
            });
            let text = json!(definition).to_string();
            let view = ImportCandidate {
                name,
                target: serde_json::from_value::<Server>(json!(with_references))
                    .map(|server| server.target())
                    .unwrap_or_default(),
                sources: sources.into_iter().collect(),
                enabled: !definition.contains_key("enabled"),
                projects,
                secrets: secrets.keys().cloned().collect(),
                needs: IndexSet::<&str>::from_iter(secret_references(&text))
                    .into_iter()
                    .filter(|name| lookup(name).is_none())
                    .map(String::from)
                    .collect(),
                notes,
                present: present.is_some(),
            };
            self.candidates.push(Candidate { view, as_written: definition, with_references, secrets });
        }
    }
}
