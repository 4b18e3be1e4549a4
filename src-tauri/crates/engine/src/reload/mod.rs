//! From the config's files to a snapshot, and bringing the servers in line with it.
//!
//! Everything here that is not async blocks.

mod changes;
mod checks;
mod last_good;
mod manifests;
mod starter;
#[cfg(test)]
mod tests;
mod watch;

use pegboard_ipc::{Paths, WriteLock};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use checks::{check_files, checked};
use checks::{in_file, pack_file_problems, read_secrets};
use futures::future::BoxFuture;
use last_good::LastGood;
pub use last_good::{config_in_force, require_no_lost_file};
use parking_lot::Mutex;
use pegboard_api::{Diagnostic, EngineEvent, ReloadReport, Severity};
use pegboard_config::variables::resolve_path;
use pegboard_config::{Config, EnableServers, Loaded, load};
use pegboard_secrets::{Redactor, SecretScope, learn_config_secrets};
use pegboard_system::environment::EnvVars;
use pegboard_tools::Parents;
pub use starter::create_starter_config;
use tokio::task::block_in_place;
pub use watch::watch_files;

use crate::run::{Engine, Readiness, Reload, Snapshot};
use crate::sources::{self, Launcher, PackSource, python};
use crate::state::guidance::Guide;

/// How long a reload waits for an edit of several files to be whole.
const EDIT_TIMEOUT: Duration = Duration::from_secs(1);

/// The fields of a stored result's summary and pages, which reach a client as text.
const FIELDS_IN_TEXT: &str = "total_lines size_bytes content_type next_query has_more total_size_bytes";

pub struct Reloader {
    last_good: LastGood,
    /// This lock makes changes happen one at a time.
    inputs: Mutex<Inputs>,
}

/// What snapshots are built from, besides the variables.
#[derive(Default)]
struct Inputs {
    /// The last config that was not broken, or else the defaults.
    loaded: Arc<Loaded>,
    has_good_config: bool,
    has_started: bool,
    applied: bool,
    diagnostics: Vec<Diagnostic>,
    guide: Arc<Guide>,
    pack_files: python::Found,
    installed: Option<python::Installed>,
    /// The packs that `node.child_register` moved.
    moved: Parents,
}

impl Reload for Reloader {
    fn reload(&self, engine: &Engine) -> ReloadReport {
        self.inputs.lock().reload(engine, &self.last_good)
    }

    fn rebuild(&self, engine: &Engine) {
        self.inputs.lock().publish(engine);
    }

    fn move_pack(&self, engine: &Engine, call_as: &str, parent: &str) {
        let mut inputs = self.inputs.lock();
        inputs.moved.insert(call_as.into(), parent.into());
        inputs.publish(engine);
    }

    fn refresh<'a>(&'a self, engine: &'a Engine) -> BoxFuture<'a, ()> {
        for pack in &engine.snapshot().registry.packs {
            if let Some(service) = pack.service() {
                service.outdate();
            }
            if let Some(python_pack) = pack.python() {
                python_pack.restart_if_faulty();
            }
        }
        Box::pin(async {
            engine.settled().await;
            self.find_installed_packs(engine).await;
        })
    }
}

impl Reloader {
    /// Call it before the engine is made.
    pub fn new(paths: &Paths) -> Self {
        Self { last_good: LastGood::of(paths), inputs: Mutex::default() }
    }

    pub fn last_good(&self) -> &LastGood {
        &self.last_good
    }

    /// Takes from a client the variables and secrets that we lack.
    pub fn adopt(&self, engine: &Engine, variables: &EnvVars, secrets_file: Option<PathBuf>) {
        let mut inputs = self.inputs.lock();
        let has_new_variables = engine.environment().adopt(variables);
        let has_new_file = match secrets_file {
            Some(file) if file != engine.paths().secrets_file() => {
                engine.environment().variables().add_secrets_file(file)
            }
            _ => false,
        };
        if has_new_file {
            inputs.reload(engine, &self.last_good);
        } else if has_new_variables {
            inputs.publish(engine);
        }
    }

    pub async fn find_installed_packs(&self, engine: &Engine) {
        let installed = python::find_installed(engine).await;
        block_in_place(|| {
            let mut inputs = self.inputs.lock();
            inputs.installed = Some(installed);
            inputs.publish(engine);
        });
    }
}

impl Inputs {
    fn reload(&mut self, engine: &Engine, last_good: &LastGood) -> ReloadReport {
        engine.environment().keychain().outdate_unset();
        let loaded = self.read_files(engine, last_good);
        let mut watched = loaded.files.clone();
        let mut report = ReloadReport {
            applied: !loaded.broken,
            changes: Vec::new(),
            diagnostics: loaded.diagnostics.clone(),
        };
        watched.extend(read_secrets_files(engine, &mut report));
        if report.applied {
            self.apply(engine, loaded, &mut report);
        } else {
            // The last good config stays in force, so its files stay watched.
            watched.extend(self.loaded.files.clone());
        }
        if !engine.is_embedded() {
            let saved = last_good.save(self.has_good_config.then_some(&self.loaded.sources));
            engine.problems().set("last good config", saved.err().map(|error| error.to_string()));
        }
        self.find_pack_files(engine, &mut report);
        self.read_manifests(engine, &mut report);
        engine.watched().replace(watched, self.pack_files.watched.clone());
        self.note_outcome(engine.redactor(), &mut report);
        self.publish(engine);
        engine.announce(EngineEvent::ConfigChanged);
        report
    }

    fn read_files(&mut self, engine: &Engine, last_good: &LastGood) -> Loaded {
        let lock = WriteLock::take_within(engine.paths(), EDIT_TIMEOUT);
        let mut loaded = checked(load(&engine.paths().config));
        drop(lock);
        if !self.has_started {
            self.has_started = true;
            if let Some(copy) = last_good.load(&loaded) {
                self.loaded = Arc::new(checked(copy));
                self.has_good_config = true;
            }
        }
        if !loaded.broken
            && let Some(loss) = loaded.lost_restrictions(&self.loaded.sources)
        {
            loaded.broken = true;
            loaded.diagnostics.insert(0, loss);
        }
        loaded
    }

    fn apply(&mut self, engine: &Engine, mut loaded: Loaded, report: &mut ReloadReport) {
        changes::keep_last_good(&mut loaded, &self.loaded);
        report.changes.extend(changes::between(&self.loaded.config, &loaded.config));
        let switch = |config: &Config, name: &str| config.servers.get(name).map(|server| server.enabled);
        let is_stricter = |name: &str| {
            let rule = loaded.config.enabling_of(name);
            rule != EnableServers::Allow && rule != self.loaded.config.enabling_of(name)
        };
        engine.clients().forget_server_switches(|name, is_on| {
            switch(&self.loaded.config, name) != switch(&loaded.config, name) || (is_on && is_stricter(name))
        });
        self.has_good_config = true;
        self.loaded = Arc::new(loaded);
    }

    fn find_pack_files(&mut self, engine: &Engine, report: &mut ReloadReport) {
        let config = &self.loaded.config;
        let found = python::find(&config.tools_dir, engine.paths().config_folder());
        report.diagnostics.extend(pack_file_problems(&found, config, &engine.paths().config));
        report.changes.extend(changes::in_pack_files(&self.pack_files, &found));
        self.pack_files = found;
    }

    fn read_manifests(&mut self, engine: &Engine, report: &mut ReloadReport) {
        let mut guide = Guide::new();
        for file in manifests::named_in(&self.loaded.config, engine.paths().config_folder()) {
            engine.watched().add_document(&file);
            match manifests::read(&file) {
                Ok(more) => guide.extend(more),
                Err(cause) => report.diagnostics.push(in_file(&file, Severity::Error, cause)),
            }
        }
        // A new pointer would make the search index be built again.
        if guide != *self.guide {
            self.guide = Arc::new(guide);
        }
    }

    fn note_outcome(&mut self, redactor: &Redactor, report: &mut ReloadReport) {
        for diagnostic in &mut report.diagnostics {
            redactor.in_place(&mut diagnostic.message);
        }
        if report.diagnostics != self.diagnostics {
            for diagnostic in &report.diagnostics {
                tracing::warn!("{diagnostic}");
            }
        }
        if !report.changes.is_empty() {
            tracing::info!(
                changes = pegboard_api::text::clip(&report.changes.join(", "), 1000).as_ref(),
                "reloaded"
            );
        }
        self.applied = report.applied;
        self.diagnostics = report.diagnostics.clone();
    }

    /// Builds a snapshot and puts it in force.
    fn publish(&self, engine: &Engine) {
        let config = &self.loaded.config;
        let folder = engine.paths().config_folder();
        let mut variables = engine.environment().variables();
        let environment = variables.environment();
        let has_read_login = variables.has_read_login();
        let secrets = engine.redactor().scope();
        variables.learn_all(&secrets);
        learn_config_secrets(&secrets, config);
        learn_provider_keys(&secrets, config);
        let mut launcher =
            Launcher { config, folder, paths: engine.paths(), variables: &mut variables, secrets: &secrets };

        // A `python` that cannot be filled in is reported as not found.
        let configured =
            config.python.as_ref().map(|text| launcher.expand(text).unwrap_or_else(|_| text.clone()));
        let python = python::interpreter(configured.as_deref(), folder, &environment);
        let installed = self.installed.as_ref().filter(|installed| installed.python == python);
        let python_inputs = python::Inputs { python: python.as_ref(), files: &self.pack_files, installed };
        let own_code = python::code_folders(config, folder, python.as_deref());
        engine.oversight().configure(own_code, Duration::from_secs_f64(config.policy.approval_timeout));
        let old = engine.snapshot();
        let mut registry =
            sources::build_registry(engine, &mut launcher, &self.loaded, &python_inputs, &old.registry);

        let misplaced = registry.arrange(&self.moved);
        let mut diagnostics = self.diagnostics.clone();
        // Until the installed packs are known, a parent or a rule may mean one of them.
        if installed.is_some() {
            let warnings = misplaced.into_iter().chain(registry.idle_rules(config));
            diagnostics
                .extend(warnings.map(|warning| in_file(&engine.paths().config, Severity::Warning, warning)));
        }
        let readiness = match installed {
            _ if engine.is_embedded() => Readiness::Complete,
            _ if !has_read_login => Readiness::AwaitsLoginShell,
            None => Readiness::AwaitsPython,
            Some(_) => Readiness::Complete,
        };
        let model_folder = config.search.model_dir.as_ref().map(|stated| resolve_path(stated, folder));
        engine.search().model().configure_folder(model_folder);
        let shared_env = launcher.shared_env();
        let file_settings = launcher
            .settings("file")
            .and_then(|settings| settings.own::<pegboard_config::packs::files::File>());
        let allowed_dirs = file_settings.map(|settings| settings.allowed_dirs);
        let ctx_settings = sources::ctx_settings(&mut launcher, &registry);
        engine.redactor().set_own_names(own_names(config, &registry));
        engine.publish(Snapshot {
            applied: self.applied,
            is_locked: !self.has_good_config,
            diagnostics,
            guide: self.guide.clone(),
            shared_env,
            allowed_dirs,
            ctx_settings,
            readiness,
            python,
            ..Snapshot::new(self.loaded.clone(), folder.into(), registry, secrets)
        });
    }
}

/// Reads the engine's own secrets file and those of its clients, and gives their paths.
/// One that cannot be read keeps its last secrets.
fn read_secrets_files(engine: &Engine, report: &mut ReloadReport) -> Vec<PathBuf> {
    let mut variables = engine.environment().variables();
    let own_file = engine.paths().secrets_file();
    let mut files = vec![own_file.clone()];
    files.extend(variables.client_secrets_files());
    let mut problems = Vec::new();
    let mut is_own_file_unread = false;
    for file in &files {
        let is_clients = *file != own_file;
        match read_secrets(file, is_clients || engine.paths().secrets.is_some()) {
            Ok(secrets) => {
                let client_file = is_clients.then_some(file.as_path());
                variables.set_encrypted(client_file, &secrets.encrypted);
                report.diagnostics.extend(secrets.encrypted.into_values());
                if variables.set_secrets(client_file, secrets.plain) {
                    report.changes.push("changed secrets".into());
                }
            }
            Err(problem) => {
                is_own_file_unread |= !is_clients && file.exists();
                problems.push(problem);
            }
        }
    }
    variables.set_file_problems(problems.iter().map(ToString::to_string).collect(), is_own_file_unread);
    variables.set_store_problem(engine.environment().vault().problem().map(|error| error.message));
    variables.set_stored_names(engine.environment().vault().names());
    report.diagnostics.extend(problems);
    files
}

/// A model may read a file that holds another provider's key, so all of them are masked from the start.
fn learn_provider_keys(secrets: &SecretScope, config: &Config) {
    for (name, provider) in &config.chat.providers {
        if let Some(key) = provider.api_key.as_ref().filter(|key| !key.contains("${")) {
            secrets.learn(&format!("chat.providers.{name}.api_key"), key);
        }
    }
}

/// The names that the user or Pegboard gave. A server chooses its tools' names itself, so those are not among them.
fn own_names(config: &Config, registry: &crate::run::Registry) -> BTreeSet<String> {
    let of_config = config
        .alias
        .keys()
        .chain(config.profiles.keys())
        .chain(config.snippets.keys())
        .chain(config.chat.providers.keys());
    let mut names = BTreeSet::from_iter(of_config.cloned());
    names.extend(FIELDS_IN_TEXT.split_whitespace().map(String::from));
    for pack in &registry.packs {
        names.extend(pack.names().map(String::from));
        if !pack.source.traits().is_attached {
            names.extend(pack.source.tool_names().iter().map(|name| format!("{}.{name}", pack.call_as)));
        }
    }
    names
}
