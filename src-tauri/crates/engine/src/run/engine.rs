//! What every run shares: the snapshot in force, and the parts of the state.

use pegboard_system::environment::EnvVars;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use pegboard_api::{Approval, ApprovalAnswer, EngineEvent, EngineHost, Error, Need, ReloadReport, Result};
use pegboard_config::edit::{self, Confinable};
use pegboard_ipc::{Paths, WriteLock};
use pegboard_sandbox::Interpreter;
use pegboard_secrets::{Filled, Redactor, Vault};
use pegboard_store::{Retention, Store, StoredResult, now_ms};
use pegboard_system::process::ChildRecords;
use pegboard_tools::{Tool, forbidden};
use pegboard_upstream::Host;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::{Gate, Pack, Readiness, Registry, Snapshot};
use crate::state::{
    Approvals, Client, Clients, Clock, Environment, Events, GivenProfiles, History, ModelDownload, Oversight,
    Pins, Problems, Questions, Search, SearchModel, ServersOwner, Shapes, Storage, WatchedFiles, WorkList,
};

/// Makes new snapshots. The methods that are not async block.
pub trait Reload: Send + Sync {
    /// Reads the files again.
    fn reload(&self, engine: &Engine) -> ReloadReport;
    /// For when variables or clients' switches have changed, and the files have not.
    fn rebuild(&self, engine: &Engine);
    /// Puts a pack under another until the engine stops. An empty parent is the top.
    fn move_pack(&self, engine: &Engine, call_as: &str, parent: &str);
    /// Looks again at what is not watched: installed packages, and descriptions on the web.
    fn refresh<'a>(&'a self, engine: &'a Engine) -> BoxFuture<'a, ()>;
}

pub struct Engine {
    paths: Paths,
    host: EngineHost,
    is_embedded: bool,
    snapshot: watch::Sender<Arc<Snapshot>>,
    reloader: Arc<dyn Reload>,
    approvals: Arc<Approvals>,
    clients: Clients,
    clock: Clock,
    given_profiles: GivenProfiles,
    environment: Arc<Environment>,
    events: Events,
    history: History,
    model_download: ModelDownload,
    oversight: Arc<Oversight>,
    pins: Pins,
    problems: Problems,
    questions: Arc<Questions>,
    search: Search,
    server_registry: pegboard_install::Registry,
    shapes: Shapes,
    storage: Arc<Storage>,
    watched: WatchedFiles,
    work: Arc<WorkList>,
    http_address: Mutex<Option<SocketAddr>>,
    interpreter: Arc<Interpreter>,
    redactor: &'static Redactor,
    servers_host: Arc<Host>,
    runs: TaskTracker,
    shutdown: CancellationToken,
}

impl Engine {
    /// An engine with no config loaded yet.
    pub fn new(
        paths: Paths,
        host: EngineHost,
        own_environment: EnvVars,
        reloader: Arc<dyn Reload>,
        redactor: &'static Redactor,
    ) -> Self {
        let events = Events::default();
        let problems = Problems::default();
        let shutdown = CancellationToken::new();
        let questions = Arc::new(Questions::new(events.clone()));
        let environment = Arc::new(Environment::new(own_environment, Vault::new(&paths), redactor));
        let storage = Arc::new(Storage::new(paths.data.clone(), events.clone()));
        problems.set("store", storage.open().err().map(|error| error.to_string()));
        let model = SearchModel::new(paths.model.clone(), storage.clone(), problems.clone());
        let search = Search::new(model, events.clone(), shutdown.clone());
        let approvals = Arc::new(Approvals::new(events.clone()));
        let watched = WatchedFiles::default();
        let oversight = Arc::new(Oversight::new(
            paths.clone(),
            watched.clone(),
            approvals.clone(),
            questions.clone(),
            events.clone(),
        ));
        let owner = ServersOwner {
            oversight: oversight.clone(),
            environment: environment.clone(),
            events: events.clone(),
            questions: questions.clone(),
        };
        let servers_host = Arc::new(Host {
            children: ChildRecords { engine_id: paths.id.clone(), folder: paths.data.join("children") },
            memory_folder: paths.server_memory(),
            owner: Box::new(owner),
            shutdown: shutdown.clone(),
            tasks: TaskTracker::new(),
        });
        let empty = Snapshot::new(
            Arc::default(),
            paths.config_folder().into(),
            Registry::new(Vec::new(), []),
            redactor.scope(),
        );
        Self {
            snapshot: watch::Sender::new(Arc::new(empty)),
            is_embedded: false,
            clients: Clients::new(events.clone()),
            history: History::new(storage.clone(), redactor, events.clone(), problems.clone()),
            model_download: ModelDownload::new(search.model().clone(), events.clone()),
            clock: Clock::open(
                paths.data.join("clock.json"),
                storage.newest_event().map_or_else(now_ms, |(_, time)| time),
            ),
            given_profiles: GivenProfiles::open(paths.data.join("given-profiles.json"), &problems),
            pins: Pins::new(storage.clone()),
            shapes: Shapes::open(paths.data.join("shapes.json")),
            server_registry: pegboard_install::Registry::new(paths.data.join("registry.json")),
            work: WorkList::new(events.clone()),
            http_address: Mutex::default(),
            interpreter: Interpreter::new(paths.interpreter()),
            runs: TaskTracker::new(),
            paths,
            host,
            reloader,
            approvals,
            oversight,
            watched,
            environment,
            events,
            problems,
            questions,
            search,
            storage,
            redactor,
            servers_host,
            shutdown,
        }
    }

    /// An embedded engine lives for one command that reads the catalog, and starts no process.
    pub fn embedded(self) -> Self {
        Self { is_embedded: true, ..self }
    }
}

/// The config in force, and changing it.
impl Engine {
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.borrow().clone()
    }

    pub fn publish(&self, snapshot: Snapshot) {
        self.snapshot.send_replace(Arc::new(snapshot));
        self.announce(EngineEvent::ServersChanged);
    }

    pub async fn reach(&self, readiness: Readiness) {
        let mut snapshots = self.snapshot.subscribe();
        // Waiting fails only when the sender is gone, and `self` holds it.
        snapshots.wait_for(|snapshot| snapshot.readiness == readiness).await.ok();
    }

    /// Waits until the snapshot has every pack, with its settings.
    pub async fn settled(&self) {
        self.reach(Readiness::Complete).await;
    }

    pub fn reload(&self) -> ReloadReport {
        self.reloader.reload(self)
    }

    /// Also reads the secret store again.
    pub fn reload_with_secrets(&self) -> ReloadReport {
        self.environment.keychain().outdate_all();
        self.reload()
    }

    pub fn rebuild(&self) {
        self.reloader.rebuild(self);
    }

    pub fn move_pack(&self, call_as: &str, parent: &str) {
        self.reloader.move_pack(self, call_as, parent);
    }

    pub async fn refresh_packs(&self) {
        self.reloader.refresh(self).await;
    }

    /// Runs `write` under the lock that the command line takes too. Blocks.
    pub fn with_write_lock<T>(&self, write: impl FnOnce(&WriteLock) -> Result<T>) -> Result<T> {
        write(&WriteLock::take(&self.paths)?)
    }

    /// Reloads at once, so that the change is in force when the caller hears of it. Blocks.
    pub fn edit_config<T>(&self, edit: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let edited = self.with_write_lock(|_| {
            edit::require_no_lost_file(&self.paths.config, &self.snapshot().loaded.sources)?;
            edit(&self.paths.config)
        })?;
        self.reload();
        Ok(edited)
    }
}

/// Questions that need both the snapshot and a part of the state.
impl Engine {
    pub fn gate<'a>(&self, snapshot: &'a Snapshot, client: &'a Client) -> Gate<'a> {
        Gate::new(snapshot.policy(), client.viewer(snapshot.config()), self.pins.hashes())
    }

    /// A client that works elsewhere now may have other servers.
    pub fn note_new_project(&self, client: &Client) {
        client.release_project_instances();
        client.note_new_view();
        self.announce(EngineEvent::ClientsChanged);
        self.announce(EngineEvent::ServersChanged);
    }

    /// The client's own switch for a pack, else the user's as it stands now.
    pub fn is_on_for(&self, client: &Client, pack: &Pack) -> bool {
        if client.has_stopped(&pack.call_as) {
            return false;
        }
        pack.source.switch_of(client).unwrap_or_else(|| self.snapshot().is_enabled(pack))
    }

    /// Blocks, as do all the methods below.
    pub fn answer_approval(&self, answer: ApprovalAnswer) -> Result<()> {
        let save_rule = |approval: &Approval, rule: &str| match &approval.host {
            Some(host) => self.allow_host(&approval.client, host),
            None => self.edit_config(|file| {
                edit::add_to_list(file, &["policy", "approved"], |config| config.policy.approved, rule)
            }),
        };
        self.approvals.answer(answer, now_ms(), save_rule)
    }

    fn allow_host(&self, name: &str, host: &str) -> Result<()> {
        if self.oversight.allow_newcomer(name, host) {
            return Ok(());
        }
        let snapshot = self.snapshot();
        let config = snapshot.config();
        let is_server = config.servers.get(name).is_some_and(|server| server.confine.is_some());
        let is_pack = config.confine_of_pack(name).is_ok_and(|confine| confine.is_some());
        let kind = match (is_server, is_pack) {
            (true, true) => {
                return Err(Error::invalid(format!("A server and a Python pack are both named {name}")));
            }
            (false, true) => Confinable::PythonPack,
            (_, false) => Confinable::Server,
        };
        self.edit_config(|file| edit::allow_host(file, kind, name, host))
    }

    /// A key or setting for one of this client's calls.
    pub fn variable(&self, client: &Client, name: &str) -> Option<Filled> {
        let snapshot = self.snapshot();
        self.environment.variable(name, snapshot.config(), client.environment(), &snapshot.secrets)
    }

    /// Why `variable` gives nothing for a name that the user has set.
    pub fn why_encrypted(&self, name: &str) -> Option<String> {
        self.environment.variables().why_encrypted(name, Some(self.snapshot().config()))
    }

    /// A text of the config, with its variables filled in.
    pub fn expand(&self, text: &str) -> Result<Filled, String> {
        let snapshot = self.snapshot();
        self.environment.expand(text, snapshot.config(), &snapshot.secrets)
    }

    pub fn retention(&self) -> Retention {
        let snapshot = self.snapshot();
        let output = &snapshot.config().output;
        // The defaults that stand in for an unknown config must not expire anything.
        let doubted_ms = if snapshot.is_locked { u64::MAX } else { self.clock.doubted_ms(now_ms()) };
        let max_bytes =
            if snapshot.is_locked { u64::MAX } else { output.max_store_mb.saturating_mul(1 << 20) };
        Retention { ttl_seconds: snapshot.result_ttl(), max_bytes, doubted_ms }
    }

    pub fn needs_of(&self, client: &Client, pack: &Pack) -> Vec<Need> {
        pack.source.needs(&self.environment, self.snapshot().config(), client)
    }

    pub fn changed_tools(&self) -> Vec<Arc<Tool>> {
        let snapshot = self.snapshot();
        self.pins.changed(&snapshot.pinned_tools(), snapshot.blocks_changed_tools())
    }

    /// A client with a profile reads only what was stored under that profile.
    pub fn stored_result(&self, client: &Client, handle: &str) -> Result<StoredResult> {
        let snapshot = self.snapshot();
        let stored = self.store()?.result(handle, self.retention(), now_ms())?;
        if client.profile(snapshot.config()).is_some_and(|own| stored.profile != Some(own)) {
            return Err(forbidden("That result", "it was stored outside this client's profile"));
        }
        Ok(stored)
    }
}

/// The parts.
impl Engine {
    pub fn announce(&self, event: EngineEvent) {
        self.events.announce(event);
    }

    pub fn store(&self) -> Result<&Store> {
        self.storage.open()
    }

    pub fn http_address(&self) -> Option<SocketAddr> {
        *self.http_address.lock()
    }

    pub fn set_http_address(&self, address: Option<SocketAddr>) {
        *self.http_address.lock() = address;
    }

    pub fn paths(&self) -> &Paths {
        &self.paths
    }

    pub fn host(&self) -> EngineHost {
        self.host
    }

    pub fn is_embedded(&self) -> bool {
        self.is_embedded
    }

    pub fn approvals(&self) -> &Approvals {
        &self.approvals
    }

    pub fn clients(&self) -> &Clients {
        &self.clients
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn given_profiles(&self) -> &GivenProfiles {
        &self.given_profiles
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn events(&self) -> &Events {
        &self.events
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn model_download(&self) -> &ModelDownload {
        &self.model_download
    }

    pub fn oversight(&self) -> &Arc<Oversight> {
        &self.oversight
    }

    /// The copy of the MCP Registry, or of another with its API.
    pub fn server_registry(&self) -> &pegboard_install::Registry {
        &self.server_registry
    }

    pub fn pins(&self) -> &Pins {
        &self.pins
    }

    pub fn problems(&self) -> &Problems {
        &self.problems
    }

    pub fn questions(&self) -> &Questions {
        &self.questions
    }

    pub fn search(&self) -> &Search {
        &self.search
    }

    pub fn shapes(&self) -> &Shapes {
        &self.shapes
    }

    pub fn work(&self) -> &Arc<WorkList> {
        &self.work
    }

    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    pub fn watched(&self) -> &WatchedFiles {
        &self.watched
    }

    pub fn interpreter(&self) -> &Arc<Interpreter> {
        &self.interpreter
    }

    pub fn redactor(&self) -> &'static Redactor {
        self.redactor
    }

    pub fn servers_host(&self) -> &Arc<Host> {
        &self.servers_host
    }

    pub fn runs(&self) -> &TaskTracker {
        &self.runs
    }

    pub fn shutdown(&self) -> &CancellationToken {
        &self.shutdown
    }
}
