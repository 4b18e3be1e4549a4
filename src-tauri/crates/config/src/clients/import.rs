//! Finding the servers in clients' files, in one file, or in pasted text.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use pegboard_api::{Error, ImportSource, Result, ServerEntry};
use serde_json::{Value, json};

use super::candidates::{Candidate, candidates};
use super::client::Client;
use super::connect::Records;
use super::document::{self, Syntax};
use super::entry::{Entry, Origin, normalize};
use super::listing::{Listed, has_root_key, is_on, listed_projects, servers_in};
use super::merge::merge;
use super::rules::{Limits, Settings};
use super::table::{CLIENTS, UNKNOWN, client};
use super::{ENTRY, Lookup, one_liners};
use crate::Config;
use crate::edit::definition;
use crate::edit::pasted::{check_size, read_pasted};
use crate::variables::{expand_home, resolve_path};

/// A YAML file with one of these is a config of Pegboard's or OneTool's.
const CONFIG_KEYS: [&str; 6] = ["servers", "include", "tools_dir", "snippets", "alias", "tools"];
const UNNAMED: &str = "server";

#[derive(Default)]
pub struct Found {
    pub candidates: Vec<Candidate>,
    pub problems: Vec<String>,
    pub onetool_configs: IndexSet<String>,
    entries: Vec<Entry>,
}

/// `records_folder` holds what `connect` has changed. Files are read as they were before that.
pub fn find(source: &ImportSource, config: &Config, records_folder: &Path, lookup: Lookup) -> Result<Found> {
    let mut found = Found::default();
    let project = source.project.as_ref().map(PathBuf::from);
    match (&source.file, &source.text) {
        (Some(file), _) => {
            let file = std::path::absolute(expand_home(file))
                .map_err(|error| Error::invalid(format!("{file}: {error}")))?;
            found.read_named_file(&file, project, records_folder)?;
        }
        (_, Some(text)) => found.read_text(text, UNNAMED)?,
        (None, None) => found.read_installed(project, config, records_folder),
    }
    found.candidates = candidates(merge(std::mem::take(&mut found.entries)), config, lookup);
    Ok(found)
}

/// The servers in pasted text, with their tokens as they are written. One that the text does not name has no name.
pub fn parse_servers(text: &str) -> Result<Vec<ServerEntry>> {
    let mut found = Found::default();
    found.read_text(text, "")?;
    if let Some(problem) = found.problems.first() {
        return Err(Error::invalid(problem));
    }
    let as_server = |mut entry: Entry| {
        entry.limits.write_to(&mut entry.definition);
        ServerEntry { name: entry.name, definition: entry.definition }
    };
    Ok(found.entries.into_iter().map(as_server).collect())
}

impl Found {
    fn read_installed(&mut self, project: Option<PathBuf>, config: &Config, records_folder: &Path) {
        let projects = known_projects(project, config);
        let mut seen = HashSet::new();
        let settings = CLIENTS.each_ref().map(|client| settings_of(client, &projects, records_folder));
        let of_user = settings
            .iter()
            .flat_map(|each| each.client.user_files().into_iter().map(move |file| (each, file, None)));
        let of_projects = projects.iter().flat_map(|folder| {
            settings.iter().flat_map(move |each| {
                each.client
                    .project_files(folder)
                    .into_iter()
                    .map(move |file| (each, file, Some(folder.as_path())))
            })
        });
        for (settings, file, project) in of_user.chain(of_projects) {
            if file.is_file()
                && seen.insert(dunce::canonicalize(&file).ok())
                && let Err(error) = self.read_clients_file(settings, &file, project, records_folder)
            {
                self.problems.push(error.message);
            }
        }
        let usual =
            dirs::home_dir().into_iter().chain(projects).map(|folder| folder.join(".onetool/onetool.yaml"));
        self.onetool_configs
            .extend(usual.filter(|file| file.is_file()).map(|file| file.display().to_string()));
    }

    fn read_named_file(
        &mut self,
        file: &Path,
        working_folder: Option<PathBuf>,
        records_folder: &Path,
    ) -> Result<()> {
        let (owner, project) = Client::of_file(file);
        if !owner.is_unknown() {
            let projects = known_projects(project.map(Into::into).or(working_folder), &Config::default());
            let mut settings = settings_of(owner, &projects, records_folder);
            // A copy in another place has its own rules too.
            settings.add(file.into(), project.map(Into::into), &document::read);
            return self.read_clients_file(&settings, file, project, records_folder);
        }
        let is_yaml = Syntax::of(file) == Syntax::Yaml;
        let root = document::read(file)?;
        let is_config = CONFIG_KEYS.iter().any(|key| root.get(key).is_some())
            || root["mcpServers"].is_object()
            || file.ends_with("onetool.yaml");
        if is_yaml && is_config {
            return self.read_config(file);
        }
        let root = with_root_key(root, UNNAMED).ok_or_else(|| {
            Error::invalid(format!("The format of {} is unknown", file.display())).hint(
                "It is no AI client's list of MCP servers, and no config of Pegboard's, OneTool's or ocli's.",
            )
        })?;
        self.read_unknown(&file.display().to_string(), file, &root);
        Ok(())
    }

    fn read_text(&mut self, text: &str, unnamed: &str) -> Result<()> {
        check_size(text)?;
        let text = text.trim_start_matches('\u{feff}');
        let whole_file =
            [Syntax::Json, Syntax::Toml, Syntax::Yaml].iter().find_map(|syntax| syntax.parse(text).ok());
        let whole_file = whole_file.filter(|root| !servers_in(&UNKNOWN, root).is_empty());
        let root = match (one_liners::read(text)?, whole_file) {
            (Some(servers), _) => servers,
            (None, Some(root)) => root,
            (None, None) => json!({"mcpServers": read_pasted(text, unnamed)?}),
        };
        self.read_unknown("Pasted text", Path::new(""), &root);
        Ok(())
    }

    fn read_clients_file(
        &mut self,
        settings: &Settings,
        file: &Path,
        project: Option<&Path>,
        records_folder: &Path,
    ) -> Result<()> {
        let client = settings.client;
        let records = Records::of(client, records_folder);
        let root = records.read_as_before_connect(file)?;
        let now = document::read(file)?;
        let on_now =
            Vec::from_iter(servers_in(client, &now).into_iter().filter(|listed| is_on(listed.entry)));
        let is_taken_out = |listed: &Listed| {
            records.took_out(file, &listed.path) && on_now.iter().all(|other| other.path != listed.path)
        };
        self.read_servers(
            &Origin { settings, source: client.name, file, root: &root, project },
            is_taken_out,
        );
        Ok(())
    }

    /// Three clients can be told by the layout of their files, and mean other things by the same keys.
    fn read_unknown(&mut self, source: &str, file: &Path, root: &Value) {
        let owner = if root.get("mcp_servers").is_some() {
            "codex"
        } else if root.get("extensions").is_some() {
            "goose"
        } else if root["mcpServers"].is_array() {
            "continue"
        } else {
            ""
        };
        let settings = Settings::of_text(client(owner).unwrap_or(&UNKNOWN), root);
        self.read_servers(&Origin { settings: &settings, source, file, root, project: None }, |_| false);
    }

    fn read_servers(&mut self, origin: &Origin, is_taken_out: impl Fn(&Listed) -> bool) {
        for listed in
            servers_in(origin.settings.client, origin.root).iter().filter(|listed| listed.name != ENTRY)
        {
            match Entry::read(origin, listed) {
                Ok(entry) => self.add(Entry { is_taken_out: is_taken_out(listed), ..entry }),
                Err(why) => self.problems.push(format!("{}: {why}", origin.source)),
            }
        }
    }

    fn read_config(&mut self, file: &Path) -> Result<()> {
        let loaded = crate::load(file);
        if let Some(problem) = loaded.diagnostics.first().filter(|_| loaded.broken) {
            return Err(Error::invalid(problem.to_string()));
        }
        self.problems.extend(loaded.bad_servers.values().map(ToString::to_string));
        let secrets = crate::load_secrets(&file.with_file_name("secrets.yaml")).unwrap_or_default();
        let own_variables =
            IndexSet::<&String>::from_iter(secrets.plain.keys().chain(loaded.config.env.keys()));
        let is_own = |name: &String| {
            loaded.server_origins.contains_key(name) && !loaded.bad_servers.contains_key(name)
        };
        for (name, server) in loaded.config.servers.iter().filter(|(name, _)| is_own(name)) {
            let mut definition = definition(server);
            let text = json!(definition).to_string();
            let used = own_variables.iter().filter(|name| text.contains(&format!("${{{name}}}")));
            let mut notes: Vec<_> = used
                .map(|name| format!("It takes {name} from that config's secrets or `env`: add it to ours."))
                .collect();
            let is_used = |name: &&String| {
                text.contains(&format!("${{{name}}}")) || text.contains(&format!("${{{name}:-"))
            };
            notes.extend(secrets.encrypted.keys().filter(is_used).map(|name| {
                format!(
                    "It takes {name}, which is encrypted in that config's secrets and is not copied: \
                     run `pegboard secret set {name}`."
                )
            }));
            // Its relative paths start at its own config, which is not ours.
            let folder = file.parent().unwrap_or(file);
            let mut words = server.args.iter().chain(&server.command).chain(&server.cwd);
            let is_local = |word: &String| {
                !word.is_empty() && Path::new(word).is_relative() && folder.join(word).exists()
            };
            if words.any(is_local) && !definition.contains_key("scope") {
                definition.insert(
                    "cwd".into(),
                    json!(resolve_path(server.cwd.as_deref().unwrap_or_default(), folder)),
                );
            }
            self.add(Entry {
                name: name.clone(),
                definition: normalize(definition)?,
                limits: Limits::default(),
                project: None,
                client: &UNKNOWN,
                source: file.display().to_string(),
                file: file.into(),
                inputs: Vec::new(),
                notes,
                is_taken_out: false,
            });
        }
        Ok(())
    }

    /// Pegboard and OneTool are no servers to import. Pegboard runs OneTool's config instead.
    fn add(&mut self, entry: Entry) {
        let words = entry.words();
        let is_one_of = |word: &&str, programs: &[&str]| {
            Path::new(word).file_stem().is_some_and(|stem| programs.iter().any(|program| stem == *program))
        };
        let runs = |programs: &[&str]| words.first().is_some_and(|command| is_one_of(command, programs));
        let onetool = ["onetool", "onetool-mcp"];
        if runs(&onetool)
            || (runs(&["uvx", "uv", "pipx"]) && words.iter().any(|word| is_one_of(word, &onetool)))
        {
            let stated = words.windows(2).find(|pair| ["--config", "-c"].contains(&pair[0]));
            let config =
                stated.map(|pair| resolve_path(pair[1], entry.project.as_deref().unwrap_or(Path::new(""))));
            self.onetool_configs
                .extend(config.filter(|file| file.is_file()).map(|file| file.display().to_string()));
        } else if !runs(&["pegboard"]) {
            self.entries.push(entry);
        }
    }
}

/// What `connect` switched off is no restriction of the user's.
fn settings_of(client: &'static Client, projects: &IndexSet<PathBuf>, records_folder: &Path) -> Settings {
    let records = Records::of(client, records_folder);
    Settings::read(client, projects, &|file| records.read_as_before_connect(file))
}

/// A file of unknown origin may also be one server, or only the servers.
fn with_root_key(root: Value, unnamed: &str) -> Option<Value> {
    if has_root_key(&root) {
        return Some(root);
    }
    Some(json!({"mcpServers": read_pasted(&root.to_string(), unnamed).ok()?}))
}

/// The one given, those that Claude Code and Codex list, and those that the config names.
pub fn known_projects(given: Option<PathBuf>, config: &Config) -> IndexSet<PathBuf> {
    let mut projects = IndexSet::from_iter(given);
    for lister in ["claude-code", "codex"].into_iter().flat_map(client) {
        for root in lister.user_files().iter().flat_map(|file| document::read(file)) {
            projects.extend(listed_projects(&root).into_iter().map(PathBuf::from));
        }
    }
    projects.extend(
        config.servers.values().flat_map(super::identity::projects_of).filter(|folder| folder.is_absolute()),
    );
    projects
}
