//! The handle to one server: say what it should be doing, read its state, call it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pegboard_api::{Error, Result, ServerState};
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

use crate::connection::Connection;
use crate::environment::Variables;
use crate::stdio::Log;
use crate::supervisor::Supervisor;
use crate::{Launch, OnProgress, ToolList};

/// What all the servers of an engine share.
pub struct Host {
    /// Marks our children, so that the next engine can find those that a killed one left.
    pub engine_id: String,
    /// Holds one empty file for each running child, named by its process id.
    pub children_folder: PathBuf,
    pub environment: Box<dyn Fn() -> Variables + Send + Sync>,
    pub on_change: Box<dyn Fn() + Send + Sync>,
    pub shutdown: CancellationToken,
    /// Empty once every child has ended.
    pub tasks: TaskTracker,
}

#[derive(Clone, PartialEq)]
pub enum Desired {
    Off,
    /// Will run, once its variables are known.
    Pending,
    /// Cannot run, for this reason.
    Broken(String),
    Running(Launch),
}

#[derive(Clone)]
pub struct Status {
    pub state: ServerState,
    pub error: Option<String>,
    /// The last list that it gave, kept through a crash.
    pub tools: ToolList,
    pub instructions: Option<Arc<str>>,
    pub pid: Option<u32>,
}

pub(crate) struct Shared {
    pub desired: Desired,
    /// Counts orders to start over. The supervisor drops what it was doing when this moves.
    pub epoch: u64,
    pub epoch_began: Instant,
    pub status: Status,
    pub connection: Option<Arc<Connection>>,
}

/// Dropping it lets the calls in flight finish, then ends the server.
pub struct Upstream {
    name: String,
    shared: watch::Sender<Shared>,
    log: Log,
    host: Arc<Host>,
    _retire_on_drop: DropGuard,
}

impl Upstream {
    pub fn new(name: &str, host: Arc<Host>) -> Self {
        let status = Status {
            state: ServerState::Disabled,
            error: None,
            tools: [].into(),
            instructions: None,
            pid: None,
        };
        let shared = watch::Sender::new(Shared {
            desired: Desired::Off,
            epoch: 0,
            epoch_began: Instant::now(),
            status,
            connection: None,
        });
        let (log, retired) = (Log::default(), host.shutdown.child_token());
        let supervisor = Supervisor {
            name: name.into(),
            shared: shared.clone(),
            log: log.clone(),
            host: host.clone(),
            retired: retired.clone(),
        };
        host.tasks.spawn(supervisor.run());
        Self { name: name.into(), shared, log, host, _retire_on_drop: retired.drop_guard() }
    }

    pub fn status(&self) -> Status {
        self.shared.borrow().status.clone()
    }

    pub fn tools(&self) -> ToolList {
        self.shared.borrow().status.tools.clone()
    }

    /// The end of its stderr, and of anything on its stdout that was not protocol.
    pub fn log(&self) -> String {
        self.log.text()
    }

    /// Whether it is running under another definition than this one.
    pub fn conflicts_with(&self, desired: &Desired) -> bool {
        matches!((&self.shared.borrow().desired, desired), (Desired::Running(old), Desired::Running(new)) if old != new)
    }

    pub fn set_desired(&self, desired: Desired) {
        if self.shared.borrow().desired != desired {
            self.start_over(|shared| shared.desired = desired);
        }
    }

    pub fn restart(&self) {
        self.start_over(|_| {});
    }

    fn start_over(&self, change: impl FnOnce(&mut Shared)) {
        self.shared.send_modify(|shared| {
            change(shared);
            shared.epoch += 1;
            shared.epoch_began = Instant::now();
            shared.connection = None;
            shared.status.pid = None;
            (shared.status.state, shared.status.error) = match &shared.desired {
                Desired::Off => (ServerState::Disabled, None),
                Desired::Broken(reason) => (ServerState::Failed, Some(reason.clone())),
                Desired::Pending | Desired::Running(_) => (ServerState::Starting, None),
            };
            if shared.desired == Desired::Off {
                shared.status.tools = [].into();
            }
        });
        (self.host.on_change)();
    }

    /// Waits while it starts, but not past `patience` after it was told to, so a hung server holds up no one for long.
    pub async fn settle(&self, patience: Duration) {
        let deadline = self.shared.borrow().epoch_began + patience;
        let mut changes = self.shared.subscribe();
        let settled = changes.wait_for(|shared| shared.status.state != ServerState::Starting);
        tokio::time::timeout_at(deadline.into(), settled).await.ok();
    }

    /// Waits for a server that is starting, and gives a failed one another try.
    pub async fn ready(&self) -> Result<()> {
        self.connection().await.map(drop)
    }

    async fn connection(&self) -> Result<Arc<Connection>> {
        let mut changes = self.shared.subscribe();
        let is_known =
            |shared: &Shared| shared.connection.as_ref().is_none_or(|connection| !connection.is_broken());
        changes.wait_for(is_known).await.ok();
        self.shared.send_if_modified(|shared| {
            let retry =
                shared.status.state == ServerState::Failed && matches!(shared.desired, Desired::Running(_));
            if retry {
                shared.status.state = ServerState::Starting;
            }
            retry
        });
        let shared = changes
            .wait_for(|shared| shared.status.state != ServerState::Starting)
            .await
            .map_err(Error::internal)?;
        shared.connection.clone().ok_or_else(|| match &shared.status.error {
            Some(reason) => self
                .with_log(Error::unavailable(format!("The server {} is down: {reason}", self.name)))
                .hint("Fix its entry in the config; the next call tries it again."),
            None => Error::unavailable(format!("The server {} is disabled", self.name)),
        })
    }

    fn with_log(&self, error: Error) -> Error {
        match self.log().trim() {
            "" => error,
            log => error.details(serde_json::json!({"stderr": pegboard_api::text::clip_start(log, 1000)})),
        }
    }

    /// The whole MCP result. Dropping the future cancels the call at the server.
    pub async fn call_tool(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        timeout: Duration,
        on_progress: OnProgress,
    ) -> Result<Value> {
        let connection = self.connection().await?;
        let result = connection.call_tool(tool, arguments, timeout, on_progress).await;
        result.map_err(|error| if connection.is_broken() { self.with_log(error) } else { error })
    }

    /// Every page of `resources` or `prompts`.
    pub async fn list(&self, kind: &str, timeout: Duration) -> Result<Vec<Value>> {
        self.connection().await?.list(kind, timeout).await
    }
}
