//! Reading the files again, and bringing the servers in line with them. Everything here blocks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use pegboard_api::{Diagnostic, EngineEvent, ReloadReport, Severity};
use pegboard_config::{Config, Loaded, Secrets, load, load_secrets};
use pegboard_ipc::{Hello, Paths};
use pegboard_upstream::{Desired, Upstream};

use super::launch::{Launcher, learn_written_secrets};
use super::{Readiness, Snapshot, Variables, Watched};
use crate::registry::{McpServer, Registry, is_reserved, python_name};
use crate::{Engine, built_in, guidance, python, snippets, tree};

/// What snapshots are built from. Its lock makes changes happen one at a time.
#[derive(Default)]
pub struct Inputs {
    pub variables: Variables,
    pub installed: Option<python::Installed>,
    /// The packs that `node.child_register` moved.
    pub moved: tree::Parents,
    guide: Arc<guidance::Guide>,
    pack_files: python::Found,
    loaded: Arc<Loaded>,
    applied: bool,
    diagnostics: Vec<Diagnostic>,
}

impl Inputs {
    pub fn new(variables: Variables) -> Self {
        Self { variables, ..Self::default() }
    }
}

/// Adds the checks that need the engine's knowledge.
pub fn checked(mut loaded: Loaded) -> Loaded {
    let mut problems = Vec::new();
    for (name, snippet) in &loaded.config.snippets {
        let problem = snippets::check(snippet)
            .err()
            .and_then(|cause| loaded.warning_at("snippets", name, format!("`snippets.{name}`: {cause}")));
        problems.extend(
            problem.map(|problem| (name.clone(), Diagnostic { severity: Severity::Error, ..problem })),
        );
    }
    for (name, problem) in problems {
        loaded.config.snippets.shift_remove(&name);
        loaded.diagnostics.push(problem.clone());
        loaded.bad_snippets.insert(name, problem);
    }
    let mut warnings = Vec::new();
    for name in loaded.config.servers.keys().filter(|name| is_built_in(name)) {
        let message =
            format!("The server {name} has the name of a built-in pack, so code calls it as {name}_");
        warnings.push(loaded.warning_at("servers", name, message));
    }
    for (id, service) in &loaded.config.services {
        let name = service.alias.as_ref().unwrap_or(id);
        if is_built_in(name) || loaded.config.servers.contains_key(name) {
            warnings.push(loaded.warning_at("services", id, format!("Another pack is named {name}, so code calls this service {name}_; give it another `alias`")));
        }
    }
    for name in loaded.config.alias.keys().filter(|name| python_name(name) != **name || is_reserved(name)) {
        warnings.push(loaded.warning_at(
            "alias",
            name,
            format!("The alias {name} is not a free Python name, so only ot.call reaches it; rename it"),
        ));
    }
    if let Some(name) = loaded
        .config
        .policy
        .default_profile
        .as_ref()
        .filter(|name| !loaded.config.profiles.contains_key(*name))
    {
        let message = format!(
            "`policy.default_profile` is {name}, and no usable profile has that name, so clients can call nothing"
        );
        warnings.push(Some(in_file(&loaded.files[0], Severity::Error, message)));
    }
    loaded.diagnostics.extend(warnings.into_iter().flatten());
    loaded
}

fn is_built_in(name: &str) -> bool {
    name == "ot" || name == "node" || pegboard_config::BUILT_IN_PACKS.contains(&name)
}

fn in_file(file: &Path, severity: Severity, message: String) -> Diagnostic {
    Diagnostic { severity, file: file.display().to_string(), line: None, column: None, message }
}

fn pack_file_problems(found: &python::Found, config: &Config, main_file: &Path) -> Vec<Diagnostic> {
    let is_taken =
        |file: &&python::PackFile| is_built_in(&file.pack) || config.servers.contains_key(&file.pack);
    let clashes = found.files.iter().filter(is_taken).map(|file| {
        in_file(
            &file.path,
            Severity::Warning,
            format!("Another pack is named {}, and its tools come first; rename this one", file.pack),
        )
    });
    found
        .problems
        .iter()
        .map(|problem| in_file(main_file, Severity::Error, problem.clone()))
        .chain(clashes)
        .collect()
}

/// A secrets file may be absent only when nobody named it.
fn read_secrets(file: &Path, is_named: bool) -> Result<Secrets, Diagnostic> {
    if is_named || file.exists() { load_secrets(file) } else { Ok(Secrets::new()) }
}

/// What an engine would find wrong with these files.
pub fn check_files(paths: &Paths) -> Vec<Diagnostic> {
    let mut diagnostics = checked(load(&paths.config)).diagnostics;
    diagnostics.extend(read_secrets(&paths.secrets_file(), paths.secrets.is_some()).err());
    diagnostics
}

/// A server or snippet that no longer loads goes on as it was, apart from the server's switch.
fn keep_last_good(loaded: &mut Loaded, old: &Loaded) {
    let Loaded { config, bad_servers, bad_snippets, .. } = loaded;
    bad_servers.retain(|name, _| {
        let good = old.config.servers.get(name).filter(|_| !old.bad_servers.contains_key(name));
        let kept = good
            .zip(config.servers.get_mut(name))
            .map(|(good, bad)| *bad = pegboard_config::Server { enabled: bad.enabled, ..good.clone() });
        kept.is_none()
    });
    config.snippets.extend(
        bad_snippets.keys().filter_map(|name| Some((name.clone(), old.config.snippets.get(name)?.clone()))),
    );
}

fn changes_in<T: PartialEq>(kind: &str, old: &IndexMap<String, T>, new: &IndexMap<String, T>) -> Vec<String> {
    let change = |name: &String| match (old.get(name), new.get(name)) {
        (None, _) => Some(format!("added {kind} {name}")),
        (_, None) => Some(format!("removed {kind} {name}")),
        (before, after) => (before != after).then(|| format!("changed {kind} {name}")),
    };
    BTreeSet::from_iter(old.keys().chain(new.keys())).into_iter().filter_map(change).collect()
}

fn changes(old: &Config, new: &Config) -> Vec<String> {
    let sections = |config| {
        let sections = serde_json::to_value(config)
            .and_then(serde_json::from_value::<IndexMap<String, serde_json::Value>>)
            .unwrap_or_default();
        sections
            .into_iter()
            .filter(|(key, _)| !["servers", "snippets", "alias"].contains(&key.as_str()))
            .collect()
    };
    [
        changes_in("server", &old.servers, &new.servers),
        changes_in("snippet", &old.snippets, &new.snippets),
        changes_in("alias", &old.alias, &new.alias),
        changes_in("section", &sections(old), &sections(new)),
    ]
    .concat()
}

impl Engine {
    pub(crate) fn reload(&self) -> ReloadReport {
        let inputs = &mut *self.inputs.lock();
        let mut loaded = checked(load(&self.paths.config));
        let (mut files, mut diagnostics, mut changed) =
            (loaded.files.clone(), loaded.diagnostics.clone(), Vec::new());

        let Variables { secrets, client_secrets, .. } = &mut inputs.variables;
        let own_file = self.paths.secrets_file();
        for (file, secrets) in std::iter::once((&own_file, secrets)).chain(client_secrets) {
            files.push(file.clone());
            match read_secrets(file, *file != own_file || self.paths.secrets.is_some()) {
                Ok(read) if read != *secrets => {
                    self.redactor.learn(read.values().map(String::as_str));
                    changed.push("changed secrets".to_owned());
                    *secrets = read;
                }
                Ok(_) => {}
                Err(problem) => diagnostics.push(problem),
            }
        }
        inputs.applied = !loaded.broken;
        if inputs.applied {
            learn_written_secrets(self.redactor, &loaded.config);
            keep_last_good(&mut loaded, &inputs.loaded);
            let (old, new) = (&inputs.loaded.config, &loaded.config);
            changed.extend(changes(old, new));
            self.drop_overrides(|name| {
                old.servers.get(name).map(|server| server.enabled)
                    != new.servers.get(name).map(|server| server.enabled)
            });
            inputs.loaded = Arc::new(loaded);
        } else {
            files.extend(inputs.loaded.files.clone());
        }
        let found = python::find(&inputs.loaded.config.tools_dir, self.paths.config_folder());
        diagnostics.extend(pack_file_problems(&found, &inputs.loaded.config, &self.paths.config));
        let versions = |found: &python::Found| {
            IndexMap::from_iter(
                found.files.iter().map(|file| (file.path.display().to_string(), file.hash.clone())),
            )
        };
        changed.extend(changes_in("file", &versions(&inputs.pack_files), &versions(&found)));
        let (manifests, mut guide) =
            (guidance::manifests(&inputs.loaded.config, self.paths.config_folder()), guidance::Guide::new());
        for file in &manifests {
            guidance::read(file).map_or_else(
                |cause| diagnostics.push(in_file(file, Severity::Error, cause)),
                |more| guide.extend(more),
            );
        }
        if guide != *inputs.guide {
            inputs.guide = Arc::new(guide);
        }
        self.watched.send_if_modified(|watched| {
            let documents = watched.documents.iter().cloned().chain(manifests).collect();
            std::mem::replace(watched, Watched { config: files, packs: found.watched.clone(), documents })
                != *watched
        });
        inputs.pack_files = found;
        diagnostics.iter_mut().for_each(|diagnostic| self.redactor.in_place(&mut diagnostic.message));
        if diagnostics != inputs.diagnostics {
            diagnostics.iter().for_each(|diagnostic| tracing::warn!("{diagnostic}"));
        }
        inputs.diagnostics = diagnostics.clone();
        self.publish(inputs);
        self.announce(EngineEvent::ConfigChanged);
        ReloadReport { applied: inputs.applied, changes: changed, diagnostics }
    }

    /// Also reads the secret store again.
    pub(crate) fn reload_with_secrets(&self) -> ReloadReport {
        self.inputs.lock().variables.keychain.clear();
        self.reload()
    }

    pub(crate) fn drop_overrides(&self, was_switched: impl Fn(&str) -> bool) {
        for client in self.clients.borrow().iter() {
            client.overrides.lock().retain(|name, _| !was_switched(name));
        }
    }

    /// For when variables or clients' switches have changed, and the files have not.
    pub(crate) fn reconcile(&self) {
        self.publish(&mut self.inputs.lock());
    }

    /// Takes from a client the variables and secrets that we lack.
    pub(crate) fn adopt(&self, hello: Hello) {
        let mut inputs = self.inputs.lock();
        let has_news = inputs.variables.adopt(hello.env);
        let is_new = |file: &PathBuf| {
            *file != self.paths.secrets_file() && !inputs.variables.client_secrets.contains_key(file)
        };
        if let Some(file) = hello.secrets.filter(is_new) {
            inputs.variables.client_secrets.insert(file, Secrets::new());
            drop(inputs);
            self.reload();
        } else if has_news {
            self.publish(&mut inputs);
        }
    }

    fn publish(&self, inputs: &mut Inputs) {
        let (old, loaded, folder) = (self.snapshot(), &inputs.loaded, self.paths.config_folder());
        let environment = inputs.variables.environment();
        let keys = loaded.config.chat.providers.values().filter_map(|provider| provider.api_key.as_deref());
        self.redactor.learn(keys.filter(|key| !key.contains("${")));
        // A model may read a file that holds another provider's key.
        let key_variables = pegboard_chat::BUILT_IN.iter().flat_map(|provider| provider.key_variables);
        self.redactor.learn(key_variables.filter_map(|name| environment.get(*name)).map(String::as_str));
        *self.child_environment.write() = environment;
        let login_read = inputs.variables.login_read;
        let mut launcher = Launcher {
            config: &loaded.config,
            folder,
            variables: &mut inputs.variables,
            redactor: self.redactor,
        };
        let mut servers = Vec::new();
        for (name, config) in &loaded.config.servers {
            let is_wanted = config.enabled
                || self
                    .clients
                    .borrow()
                    .iter()
                    .any(|client| client.overrides.lock().get(name) == Some(&true));
            let desired = match loaded.bad_servers.get(name) {
                _ if !is_wanted => Desired::Off,
                Some(problem) => Desired::Broken(problem.to_string()),
                None if !login_read => Desired::Pending,
                None => launcher.launch(config).map_or_else(Desired::Broken, Desired::Running),
            };
            let key = super::launch::memory_key(name, config);
            // Under a new definition the old process serves on, until the runs that hold the old snapshot end.
            let running = old
                .registry
                .servers()
                .map(|(_, server)| server)
                .find(|server| server.name == *name && server.upstream.suits(&key, &desired));
            let upstream = running.map_or_else(
                || Arc::new(Upstream::new(name, &key, self.servers_host.clone())),
                |server| server.upstream.clone(),
            );
            upstream.set_desired(desired);
            servers.push(Arc::new(McpServer { name: name.clone(), config: config.clone(), upstream }));
        }
        let configured =
            loaded.config.python.as_ref().map(|text| launcher.expand(text).unwrap_or_else(|_| text.clone()));
        let python = python::interpreter(configured.as_deref(), folder, &self.child_environment.read());
        let installed = inputs.installed.as_ref().filter(|installed| installed.python == python);
        let nothing = python::Installed::default();
        let sources = (&inputs.pack_files, installed.unwrap_or(&nothing));
        let python_packs = self.python_packs(&mut launcher, sources, python.as_ref(), &old);
        let registry = Registry::new(
            built_in::packs(&mut launcher),
            servers,
            self.services(&mut launcher, &old),
            python_packs,
        );
        registry.inherit_tools(&old.registry);
        let (parents, misplaced) = tree::parents(&loaded.config, &registry, &inputs.moved);
        // A parent may be an installed pack that has not been found yet.
        let misplaced = misplaced
            .into_iter()
            .chain(crate::tree::idle_rules(&loaded.config, &registry))
            .filter(|_| installed.is_some())
            .map(|problem| in_file(&self.paths.config, Severity::Warning, problem));
        let readiness = match installed {
            _ if self.is_embedded => Readiness::Complete,
            _ if !login_read => Readiness::AwaitsLoginShell,
            None => Readiness::AwaitsPython,
            Some(_) => Readiness::Complete,
        };
        let snapshot = Snapshot {
            applied: inputs.applied,
            diagnostics: inputs.diagnostics.iter().cloned().chain(misplaced).collect(),
            guide: inputs.guide.clone(),
            parents,
            shared_env: launcher.shared_env(),
            allowed_dirs: launcher.settings("file").map(|settings| settings.allowed_dirs),
            readiness,
            python,
            ..Snapshot::new(loaded.clone(), folder.into(), registry)
        };
        *self.snapshot.write() = Arc::new(snapshot);
        self.readiness.send_replace(readiness);
        self.announce(EngineEvent::ServersChanged);
    }
}
