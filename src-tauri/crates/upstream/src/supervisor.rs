//! The task that keeps one server in its desired state.

use std::sync::Arc;
use std::time::{Duration, Instant};

use pegboard_api::ServerState;
use rmcp::RoleClient;
use rmcp::service::RunningService;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::connection::{Connection, Listener};
use crate::process::Child;
use crate::stdio::{self, Log};
use crate::upstream::{Desired, Host, Shared};
use crate::{Endpoint, Launch, ToolList, http};

/// The pauses between automatic restarts. After the last, only a call or the user starts it again.
const BACKOFF_MS: [u64; 6] = [250, 1000, 3000, 10_000, 30_000, 60_000];
/// A server that stayed up this long begins the backoff anew.
const HEALTHY_AFTER: Duration = Duration::from_secs(30);
const REFRESH_PAUSE: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(10));

pub(crate) struct Supervisor {
    pub name: String,
    pub shared: watch::Sender<Shared>,
    pub log: Log,
    pub host: Arc<Host>,
    pub retired: CancellationToken,
}

/// What one attempt holds, and must release however it ends.
#[derive(Default)]
struct Session {
    child: Option<Child>,
    link: Option<(Arc<Connection>, RunningService<RoleClient, Listener>)>,
}

enum Failure {
    /// Trying again cannot help until something changes.
    Lasting(String),
    Passing(String),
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
    }

    async fn superseded(&self, epoch: u64) {
        let mut changes = self.shared.subscribe();
        self.retired
            .run_until_cancelled(async { changes.wait_for(|shared| shared.epoch != epoch).await.is_ok() })
            .await;
    }

    fn publish(&self, epoch: u64, change: impl FnOnce(&mut Shared)) {
        if self.shared.send_if_modified(|shared| (shared.epoch == epoch).then(|| change(shared)).is_some()) {
            (self.host.on_change)();
        }
    }

    async fn keep_running(&self, epoch: u64, launch: &Launch) {
        let mut failures = 0;
        loop {
            let (mut session, began) = (Session::default(), Instant::now());
            let failure = tokio::select! {
                failure = self.attempt(epoch, launch, &mut session) => failure,
                () = self.superseded(epoch) => {
                    // A restart is for a server that hangs, so it waits for no call.
                    let restarting = matches!(self.shared.borrow().desired, Desired::Running(_)) && !self.retired.is_cancelled();
                    return if restarting { session.end().await } else { self.end_when_idle(session) };
                }
            };
            let was_healthy = session.link.is_some() && began.elapsed() > HEALTHY_AFTER;
            failures = if was_healthy { 0 } else { failures };
            let (reason, pause) = match failure {
                Failure::Lasting(reason) => (reason, None),
                Failure::Passing(reason) => {
                    (reason, BACKOFF_MS.get(failures).map(|ms| Duration::from_millis(*ms)))
                }
            };
            failures += 1;
            tracing::warn!(server = self.name, "failed: {reason}");
            self.publish(epoch, |shared| {
                shared.connection = None;
                (shared.status.state, shared.status.error, shared.status.pid) =
                    (ServerState::Failed, Some(reason), None);
            });
            // Over HTTP, the other calls in flight may still succeed.
            if session.child.is_some() {
                session.end().await
            } else {
                self.end_when_idle(session)
            }

            let mut changes = self.shared.subscribe();
            tokio::select! {
                biased;
                () = self.superseded(epoch) => return,
                _ = async { changes.wait_for(|shared| shared.status.state == ServerState::Starting).await.is_ok() } => {}
                () = tokio::time::sleep(pause.unwrap_or_default()), if pause.is_some() => {}
            }
            self.publish(epoch, |shared| shared.status.state = ServerState::Starting);
        }
    }

    fn end_when_idle(&self, session: Session) {
        let shutdown = self.host.shutdown.clone();
        self.host.tasks.spawn(async move {
            if let Some((connection, _)) = &session.link {
                shutdown.run_until_cancelled(connection.idle()).await;
            }
            session.end().await;
        });
    }

    /// Starts the server and serves it until it fails.
    async fn attempt(&self, epoch: u64, launch: &Launch, session: &mut Session) -> Failure {
        let Session { child, link } = session;
        let opening: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match &launch.endpoint {
            Endpoint::Stdio(program) => match stdio::spawn(program, &self.host, &self.log) {
                Ok((spawned, transport)) => {
                    self.publish(epoch, |shared| shared.status.pid = spawned.id());
                    *child = Some(spawned);
                    Box::pin(Connection::open(&self.name, transport))
                }
                Err(reason) => return Failure::Lasting(reason),
            },
            Endpoint::Http { url, headers } => match http::transport(url, headers) {
                Ok(transport) => Box::pin(Connection::open(&self.name, transport)),
                Err(reason) => return Failure::Lasting(reason),
            },
        };
        let serving = async {
            let starting = async {
                let (connection, service) = link.insert(opening.await?);
                let instructions =
                    service.peer_info().and_then(|info| info.instructions.as_deref().map(Arc::from));
                let tools = connection.tools(launch.startup_timeout).await.map_err(|error| error.message)?;
                Ok::<_, String>((connection.clone(), instructions, tools))
            };
            let seconds = launch.startup_timeout.as_secs_f64();
            let started = tokio::time::timeout(launch.startup_timeout, starting).await;
            let (connection, instructions, tools) = started
                .map_err(|_| format!("it did not answer within its startup_timeout of {seconds} s"))??;
            tracing::info!(server = self.name, tools = tools.len(), "connected");
            self.publish(epoch, |shared| {
                shared.connection = Some(connection.clone());
                (shared.status.state, shared.status.error, shared.status.instructions) =
                    (ServerState::Connected, None, instructions);
                replace_tools(shared, tools);
            });
            connection.broken.run_until_cancelled(self.follow_tool_changes(epoch, &connection, launch)).await;
            Err::<(), _>("the connection was lost".to_owned())
        };
        let Some(child) = child else { return Failure::Passing(serving.await.err().unwrap_or_default()) };
        let reason = tokio::select! {
            served = serving => served.err(),
            _ = child.wait() => None,
        };
        // The exit status and the last of stderr say more than a closed pipe does.
        let exit = tokio::time::timeout(Duration::from_millis(200), child.wait()).await;
        self.log.drained().await;
        Failure::Passing(match exit {
            Ok(Ok(status)) => format!("its process ended ({status})"),
            _ => reason.unwrap_or_default(),
        })
    }

    /// Keeps one refresh in flight, and slows down for a server that announces changes it does not make.
    async fn follow_tool_changes(&self, epoch: u64, connection: &Connection, launch: &Launch) {
        let mut pause = REFRESH_PAUSE.0;
        loop {
            connection.tools_changed.notified().await;
            match connection.tools(launch.startup_timeout).await {
                Ok(tools) if tools != self.shared.borrow().status.tools => {
                    self.publish(epoch, |shared| replace_tools(shared, tools));
                    pause = REFRESH_PAUSE.0;
                }
                _ => pause = (pause * 2).min(REFRESH_PAUSE.1),
            }
            tokio::time::sleep(pause).await;
        }
    }
}

fn replace_tools(shared: &mut Shared, tools: ToolList) {
    if shared.status.tools != tools {
        shared.status.tools = tools;
    }
}

impl Session {
    async fn end(self) {
        if let Some((connection, mut service)) = self.link {
            connection.broken.cancel();
            service.close_with_timeout(Duration::from_secs(1)).await.ok();
        }
        if let Some(child) = self.child {
            child.terminate().await;
        }
    }
}
