//! The task that keeps one server in its desired state.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pegboard_api::{LogKind, ServerState};
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::connection::Connection;
use crate::fault::Fault;
use crate::handshake::is_stateless;
use crate::http::Origin;
use crate::inbox::Inbox;
use crate::process::Child;
use crate::upstream::{Common, Shared, Status};
use crate::wire::{Sse, Streamable, Wire, stdio};
use crate::{Desired, Endpoint, Launch, Remote};

/// The pauses between automatic restarts. After the last, only a call or the user starts it again.
const BACKOFF_MS: [u64; 6] = [250, 1000, 3000, 10_000, 30_000, 60_000];
/// A server that stayed up this long begins the backoff anew.
const HEALTHY_AFTER: Duration = Duration::from_secs(30);
/// A streamable server may hold a GET open without ever naming an endpoint.
const ENDPOINT_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Supervisor {
    pub common: Arc<Common>,
    pub shared: watch::Sender<Shared>,
    pub followed: watch::Sender<BTreeMap<String, usize>>,
    /// The folder that this instance serves.
    pub project: Option<PathBuf>,
    pub retired: CancellationToken,
}

/// What one attempt holds, and must release however it ends.
#[derive(Default)]
struct Session {
    child: Option<Child>,
    connection: Option<Arc<Connection>>,
}

pub(crate) enum End {
    /// Trying again cannot help until something changes.
    Lasting(String),
    Passing(String),
    NeedsLogin,
    Idle,
}

impl From<Fault> for End {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::NeedsLogin | Fault::NeedsScope => Self::NeedsLogin,
            _ => Self::Passing(fault.cause()),
        }
    }
}

impl Supervisor {
    pub async fn run(self) {
        while !self.retired.is_cancelled() {
            let (epoch, desired) = {
                let shared = self.shared.borrow();
                (shared.epoch, shared.desired.clone())
            };
            match desired {
                Desired::Running(launch) => self.keep_running(epoch, &launch).await,
                _ => self.superseded(epoch).await,
            }
        }
        self.common.host.owner.changed();
    }

    async fn superseded(&self, epoch: u64) {
        self.retired.run_until_cancelled(self.until(|shared| shared.epoch != epoch)).await;
    }

    async fn until(&self, holds: impl FnMut(&Shared) -> bool) {
        self.shared.subscribe().wait_for(holds).await.ok();
    }

    pub fn publish(&self, epoch: u64, change: impl FnOnce(&mut Shared)) {
        if self.shared.send_if_modified(|shared| (shared.epoch == epoch).then(|| change(shared)).is_some()) {
            self.common.host.owner.changed();
        }
    }

    async fn keep_running(&self, epoch: u64, launch: &Launch) {
        let (mut failures, mut pause) = (0, None::<Duration>);
        loop {
            tokio::select! {
                biased;
                () = self.superseded(epoch) => return,
                () = self.until(|shared| shared.status.state == ServerState::Starting) => {}
                () = tokio::time::sleep(pause.unwrap_or_default()), if pause.is_some() => {
                    self.publish(epoch, |shared| shared.status.state = ServerState::Starting);
                }
            }
            let (mut session, began) = (Session::default(), Instant::now());
            let end = tokio::select! {
                end = self.attempt(epoch, launch, failures, &mut session) => end,
                () = self.superseded(epoch) => {
                    // A restart is for a server that hangs, so it waits for no call.
                    let restarting = matches!(self.shared.borrow().desired, Desired::Running(_)) && !self.retired.is_cancelled();
                    return if restarting { session.end().await } else { self.end_when_idle(session) };
                }
            };
            let was_healthy = self.shared.borrow().connection.is_some() && began.elapsed() > HEALTHY_AFTER;
            failures = if was_healthy { 0 } else { failures };
            pause = BACKOFF_MS
                .get(failures)
                .filter(|_| matches!(end, End::Passing(_)) && !launch.is_lazy)
                .map(|ms| Duration::from_millis(*ms));
            failures += 1;
            let status = match end {
                End::Lasting(reason) | End::Passing(reason) => {
                    tracing::warn!(server = self.common.name, "failed: {reason}");
                    self.common.log.add(LogKind::Note, format!("Failed: {reason}").as_bytes());
                    Some(Status { state: ServerState::Failed, error: Some(reason), pid: None })
                }
                End::NeedsLogin => Some(Status { state: ServerState::NeedsLogin, error: None, pid: None }),
                // Published already, in one step with the check that nobody uses it.
                End::Idle => None,
            };
            if let Some(status) = status {
                self.publish(epoch, |shared| (shared.connection, shared.status) = (None, status));
            }
            // Over HTTP, the other calls in flight may still succeed.
            if session.child.is_some() { session.end().await } else { self.end_when_idle(session) }
        }
    }

    fn end_when_idle(&self, session: Session) {
        let host = &self.common.host;
        let shutdown = host.shutdown.clone();
        host.tasks.spawn(async move {
            if let Some(connection) = &session.connection {
                shutdown.run_until_cancelled(connection.idle()).await;
            }
            session.end().await;
        });
    }

    fn connection(&self, wire: Wire, inbox: Arc<Inbox>) -> Arc<Connection> {
        let root = |folder: &PathBuf| {
            let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
            Some(json!({"roots": [{"uri": url::Url::from_file_path(folder).ok()?.as_str(), "name": name}]}))
        };
        Arc::new(Connection::new(wire, inbox, self.project.as_ref().and_then(root)))
    }

    /// Starts the server and serves it until it ends.
    async fn attempt(&self, epoch: u64, launch: &Launch, failures: usize, session: &mut Session) -> End {
        let (Session { child, connection }, revision) =
            (session, self.common.memory.known().revision.clone());
        let (inbox, unclaimed) = Inbox::new(self.common.log.clone());
        let (timeout, was_stateless) = (launch.startup_timeout, revision.as_deref().map(is_stateless));
        let program = match &launch.endpoint {
            Endpoint::Stdio(program) => program.within(self.project.as_ref().unwrap_or(&launch.folder)),
            Endpoint::Http(remote) => {
                let opening =
                    self.open_http(remote, inbox, was_stateless.unwrap_or(true), timeout, connection);
                return self.start_and_serve(epoch, launch, opening, unclaimed).await;
            }
        };
        let (spawned, pipes) = match stdio::spawn(&program, &self.common.host, &inbox) {
            Ok(started) => started,
            Err(reason) => return End::Lasting(reason),
        };
        self.publish(epoch, |shared| shared.status.pid = spawned.id());
        let (child, connection) =
            (child.insert(spawned), connection.insert(self.connection(Wire::Stdio(pipes), inbox)));
        // Some programs exit unless `initialize` comes first, so the probe leads only after that has failed.
        let probe_first =
            was_stateless.unwrap_or(false) != (failures % 2 == 1 && was_stateless != Some(false));
        let opening = async {
            connection.greet(probe_first, timeout).await.map(|()| connection.clone()).map_err(End::from)
        };
        let end = tokio::select! {
            end = self.start_and_serve(epoch, launch, opening, unclaimed) => end,
            _ = child.wait() => End::Passing(String::new()),
        };
        let End::Passing(reason) = end else { return end };
        // The exit status and the last of stderr say more than a closed pipe does.
        let exit = tokio::time::timeout(Duration::from_millis(200), child.wait()).await;
        if let Wire::Stdio(pipes) = &connection.wire {
            pipes.drained().await;
        }
        End::Passing(if let Ok(Ok(status)) = exit { format!("its process ended ({status})") } else { reason })
    }

    /// Either transport falls back on the other when its first request gets 400, 404 or 405.
    async fn open_http(
        &self,
        remote: &Remote,
        inbox: Arc<Inbox>,
        probe_first: bool,
        timeout: Duration,
        held: &mut Option<Arc<Connection>>,
    ) -> Result<Arc<Connection>, End> {
        let authorizer = self.common.authorizer.lock().clone();
        let origin = Origin::new(remote, &self.common.host.mark(), authorizer).map_err(End::Lasting)?;
        let mut first_fault = None;
        for is_sse in [remote.is_sse, !remote.is_sse] {
            let open = async {
                let wire = if is_sse {
                    let patience = if first_fault.is_some() { ENDPOINT_PATIENCE } else { timeout };
                    let opened =
                        tokio::time::timeout(patience, Sse::open(origin.clone(), inbox.clone())).await;
                    Wire::Sse(opened.map_err(|_| Fault::Timeout(patience))??)
                } else {
                    Wire::Streamable(Streamable::new(origin.clone(), inbox.clone()))
                };
                let connection = held.insert(self.connection(wire, inbox.clone())).clone();
                connection.greet(probe_first && !is_sse, timeout).await.map(|()| connection)
            };
            match open.await {
                Ok(connection) => return Ok(connection),
                Err(fault @ Fault::NeedsLogin) => return Err(fault.into()),
                Err(fault) if first_fault.is_none() && matches!(fault.status(), Some(400 | 404 | 405)) => {
                    first_fault = Some(fault)
                }
                Err(fault) => return Err(first_fault.unwrap_or(fault).into()),
            }
        }
        Err(End::Passing(String::new()))
    }

    async fn start_and_serve(
        &self,
        epoch: u64,
        launch: &Launch,
        opening: impl Future<Output = Result<Arc<Connection>, End>>,
        unclaimed: mpsc::Receiver<Value>,
    ) -> End {
        let deadline = tokio::time::Instant::now() + launch.startup_timeout;
        let seconds = launch.startup_timeout.as_secs_f64();
        let late = || End::Passing(format!("it did not answer within its startup_timeout of {seconds} s"));
        let connection = match tokio::time::timeout_at(deadline, opening).await {
            Ok(Ok(connection)) => connection,
            Ok(Err(end)) => return end,
            Err(_) => return late(),
        };
        let tools_changed = tokio::sync::Notify::new();
        let serving = async {
            match tokio::time::timeout_at(deadline, self.refresh_tools(&connection, launch)).await {
                Ok(Ok(_)) => {}
                Ok(Err(fault)) => return fault.into(),
                Err(_) => return late(),
            }
            tracing::info!(server = self.common.name, revision = connection.greeting().revision, "connected");
            self.publish(epoch, |shared| {
                shared.connection = Some(connection.clone());
                (shared.status.state, shared.status.error) = (ServerState::Connected, None);
            });
            self.keep_up(epoch, launch, &connection, &tools_changed).await
        };
        // A server may want an answer of ours before it lists its tools.
        tokio::select! {
            end = serving => end,
            end = self.attend(&connection, unclaimed, &tools_changed) => end,
        }
    }
}

impl Session {
    async fn end(self) {
        if let Some(connection) = self.connection {
            connection.inbox.closed.cancel();
            connection.wire.close(&connection.greeting().revision).await;
        }
        if let Some(child) = self.child {
            child.terminate().await;
        }
    }
}
