//! Adding Pegboard to a client's file, and the inverse edit.

use std::path::{Path, PathBuf};

use pegboard_api::{AiClient, ClientChange, Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::ENTRY;
use super::document::Syntax;
use super::identity::{Lookup, covers, identities, identity_of};
use super::import::blocks;
use super::table::Client;
use super::tokens::within_text;
use super::translate::is_on;
use crate::Config;
use crate::edit::{read_client_file, write_client_file, write_private};

pub struct Connector {
    /// Holds what each connection changed, and the backups. Only the user can open it.
    pub folder: PathBuf,
    pub command: String,
    pub args: Vec<String>,
    pub env: Map<String, Value>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Step {
    path: Vec<String>,
    before: Option<Value>,
    after: Option<Value>,
    /// An entry that was taken out, as it was written.
    source: Option<String>,
}

/// One `connect`: its steps, and the text on either side of them.
#[derive(Clone, Serialize, Deserialize)]
struct Record {
    file: PathBuf,
    steps: Vec<Step>,
    /// None when there was no file.
    before: Option<String>,
    after: String,
}

/// A change that has been worked out and not yet made.
pub struct Plan {
    pub change: ClientChange,
    file: PathBuf,
    /// None is no file.
    old: Option<String>,
    new: Option<String>,
    records: Vec<Record>,
    records_file: PathBuf,
}

fn at<'a>(root: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(root, |value, key| value.get(key))
}

struct File {
    path: PathBuf,
    syntax: Syntax,
    text: Option<String>,
}

impl File {
    fn open(path: PathBuf) -> Result<Self> {
        let text = path.exists().then(|| read_client_file(&path)).transpose()?;
        Ok(Self { syntax: Syntax::of(&path), path, text })
    }

    fn refusal(&self, why: &str) -> Error {
        Error::new(ErrorCode::Conflict, format!("{} {why}", self.path.display()))
            .hint("It is left untouched. Fix it, then try again.")
    }

    fn value(&self, text: Option<&str>) -> Result<Value> {
        self.syntax.parse(text.unwrap_or_default()).map_err(|why| self.refusal(&why))
    }

    fn set(&self, text: &str, path: &[String], value: Option<&Value>) -> Result<String> {
        let edited = self
            .syntax
            .set(text, path, value)
            .filter(|edited| self.syntax.parse(edited).is_ok_and(|root| at(&root, path) == value));
        edited.ok_or_else(|| {
            self.refusal(&format!(
                "has something other than an object at `{}`",
                path[..path.len() - 1].join(".")
            ))
        })
    }

    /// Undoes each step that the client or the user has not changed since.
    fn undo(&self, current: &str, record: &Record) -> Result<Option<String>> {
        let mut text = current.to_owned();
        for Step { path, before, after, source } in record.steps.iter().rev() {
            let root = self.value(Some(&text))?;
            let (now, is_ours) = (at(&root, path), path.len() == 2 && path[1] == ENTRY);
            if now != before.as_ref() && (now == after.as_ref() || is_ours) {
                let as_written =
                    source.as_ref().and_then(|source| self.syntax.set_source(&text, path, source));
                text = as_written.map_or_else(|| self.set(&text, path, before.as_ref()), Ok)?;
            }
        }
        // The same change made on the text itself also brings back the comments, order and spacing.
        let (original, meant) = (record.before.as_deref().unwrap_or_default(), self.value(Some(&text))?);
        let is_faithful = |merged: &String| {
            self.syntax.parse(merged).is_ok_and(|value| value == meant)
                && (!self.syntax.has_trailing_comma(merged) || self.syntax.has_trailing_comma(original))
        };
        let text = diffy::merge(&record.after, current, original).ok().filter(is_faithful).unwrap_or(text);
        Ok((record.before.is_some() || !text.is_empty()).then_some(text))
    }
}

impl Connector {
    pub fn describe(client: &Client) -> AiClient {
        let root = File::open(client.user_file()).and_then(|file| file.value(file.text.as_deref()));
        let all = root.iter().flat_map(|root| blocks(client, root)).flat_map(|(_, _, servers)| servers);
        AiClient {
            id: client.id.into(),
            name: client.name.into(),
            file: client.user_file().display().to_string(),
            installed: client.is_installed(),
            connected: root.as_ref().is_ok_and(|root| root[client.root_key].get(ENTRY).is_some()),
            profile: root.as_ref().ok().and_then(|root| {
                let entry = &root[client.root_key][ENTRY];
                let mut words = entry["args"].as_array().or(entry["command"].as_array())?.iter();
                words.find(|word| *word == "--profile").and(words.next())?.as_str().map(String::from)
            }),
            server_count: all.filter(|(name, entry)| *name != ENTRY && is_on(entry)).count(),
            problem: root.as_ref().err().map(|error| error.message.clone()),
        }
    }

    fn entry(&self, client: &Client) -> Value {
        let (mut entry, env_key) = match client.id {
            "opencode" => (
                json!({"type": "local", "command": ([std::slice::from_ref(&self.command), &self.args].concat())}),
                "environment",
            ),
            "claude-code" | "vscode" => {
                (json!({"type": "stdio", "command": self.command, "args": self.args}), "env")
            }
            _ => (json!({"command": self.command, "args": self.args}), "env"),
        };
        if !self.env.is_empty() {
            entry[env_key] = json!(self.env);
        }
        entry
    }

    /// The file that is connected, even if the client has another by now, and the records of it.
    fn open(&self, client: &Client) -> Result<(File, PathBuf, Vec<Record>)> {
        let file = self.folder.join(format!("{}.json", client.id));
        let records = std::fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let records: Vec<Record> = records.unwrap_or_default();
        Ok((
            File::open(records.first().map_or_else(|| client.user_file(), |record| record.file.clone()))?,
            file,
            records,
        ))
    }

    /// With `config`, also switches off the client's servers that it has and runs.
    pub fn connect(&self, client: &Client, config: Option<&Config>, lookup: Lookup) -> Result<Plan> {
        let (file, records_file, mut records) = self.open(client)?;
        let root = file.value(file.text.as_deref())?;
        let path = |keys: &[&str]| Vec::from_iter(keys.iter().map(|key| (*key).to_owned()));
        let mut wanted = Vec::from_iter(
            root.get(client.root_key).is_none().then(|| (path(&[client.root_key]), Some(json!({})))),
        );
        wanted.retain(|_| file.syntax == Syntax::Json);
        wanted.push((path(&[client.root_key, ENTRY]), Some(self.entry(client))));
        let (ours, mut servers) =
            (config.map(|config| identities(config, lookup)).unwrap_or_default(), Vec::new());
        for (block, project, entries) in blocks(client, &root) {
            for (name, entry) in entries.iter().filter(|(name, entry)| *name != ENTRY && is_on(entry)) {
                let identity = identity_of(client, entry, project.map(Path::new));
                if ours.iter().any(|(_, server, other)| {
                    server.enabled && covers(server, project) && Some(other) == identity.as_ref()
                }) {
                    servers.push(name.clone());
                    wanted.push(match client.off_switch {
                        Some((key, off)) => (path(&[&block[..], &[name, key]].concat()), Some(json!(off))),
                        None => (path(&[&block[..], &[name]].concat()), None),
                    });
                }
            }
        }
        let steps = wanted.into_iter().map(|(path, after)| {
            let source = file
                .text
                .as_ref()
                .filter(|_| after.is_none())
                .and_then(|text| file.syntax.source(text, &path));
            Step { before: at(&root, &path).cloned(), path, after, source }
        });
        let steps = Vec::from_iter(steps.filter(|step| step.before != step.after));
        let edit = |text: String, step: &Step| file.set(&text, &step.path, step.after.as_ref());
        let after = steps.iter().try_fold(file.text.clone().unwrap_or_default(), edit)?;
        records.extend((!steps.is_empty()).then(|| Record {
            file: file.path.clone(),
            steps,
            before: file.text.clone(),
            after: after.clone(),
        }));
        Plan::new(file, Some(after), servers, records, records_file)
    }

    pub fn disconnect(&self, client: &Client) -> Result<Plan> {
        let (file, records_file, records) = self.open(client)?;
        let mut text = file.text.clone();
        for record in records.iter().rev() {
            text = text.map(|text| file.undo(&text, record)).transpose()?.flatten();
        }
        // Also an entry that was added by hand.
        let own = [client.root_key, ENTRY].map(String::from);
        if records.is_empty() && at(&file.value(text.as_deref())?, &own).is_some() {
            text = Some(file.set(&text.unwrap_or_default(), &own, None)?);
        }
        let name = |step: &Step| step.path.iter().rev().nth(usize::from(step.after.is_some())).cloned();
        let others = records
            .iter()
            .flat_map(|record| &record.steps)
            .filter(|step| step.path.len() > 1 && step.path != own);
        Plan::new(file, text, others.filter_map(name).collect(), Vec::new(), records_file)
    }
}

impl Plan {
    fn new(
        file: File,
        new: Option<String>,
        servers: Vec<String>,
        records: Vec<Record>,
        records_file: PathBuf,
    ) -> Result<Self> {
        let masked = |text: &Option<String>| {
            within_text(text.as_deref().unwrap_or_default(), &mut |_, _| "••••••".into())
        };
        let patch = diffy::create_patch(&masked(&file.text), &masked(&new)).to_string();
        let diff = patch.find("@@").map_or("", |start| &patch[start..]).into();
        let change = ClientChange { file: file.path.display().to_string(), diff, servers, backup: None };
        Ok(Self { change, file: file.path, old: file.text, new, records, records_file })
    }

    pub fn apply(mut self) -> Result<ClientChange> {
        let (earlier, records) =
            (std::fs::read(&self.records_file).unwrap_or_default(), json!(self.records).to_string());
        if self.old == self.new {
            return write_private(&self.records_file, records.as_bytes()).map(|()| self.change);
        }
        if let Ok(bytes) = std::fs::read(&self.file) {
            let now = std::time::SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis());
            let backup = self.records_file.with_extension(format!("{now}.backup"));
            write_private(&backup, &bytes)?;
            self.change.backup = Some(backup.display().to_string());
        }
        // The record goes first, since an entry that is taken out must be somewhere.
        write_private(&self.records_file, records.as_bytes())?;
        match write_client_file(&self.file, self.old.as_deref(), self.new.as_deref()) {
            Ok(()) => Ok(self.change),
            Err(error) => write_private(&self.records_file, &earlier).and(Err(error)),
        }
    }
}
