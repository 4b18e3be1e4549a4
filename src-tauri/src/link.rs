//! The app's connection to the engine: the one that runs, else one that it starts as its child.

use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use pegboard_api::{EngineEvent, Error, NoParams, Result, StopRequest};
use pegboard_ipc::{ApiClient, Paths, api_client, connect_or_start_for_app, sibling_program};
use tauri::{AppHandle, Emitter};
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

const RETRY_PAUSE: Duration = Duration::from_millis(50);
const FAILURE_PAUSE: Duration = Duration::from_secs(3);
/// Longer than our own engine takes to finish its runs and stop.
const ENGINE_TIMEOUT: Duration = Duration::from_secs(40);

pub struct Link {
    /// The config that the window shows.
    paths: watch::Sender<Paths>,
    /// `None` between engines.
    client: watch::Sender<Option<Result<ApiClient>>>,
    /// Wakes the tray.
    pub changed: Notify,
    closing: CancellationToken,
    own_engine: TaskTracker,
    own_pid: AtomicU32,
}

impl Link {
    pub fn new(paths: Paths) -> Self {
        Self {
            paths: watch::Sender::new(paths),
            client: watch::Sender::default(),
            changed: Notify::new(),
            closing: CancellationToken::new(),
            own_engine: TaskTracker::new(),
            own_pid: AtomicU32::new(0),
        }
    }

    pub fn paths(&self) -> Paths {
        self.paths.borrow().clone()
    }

    pub fn switch_to(&self, paths: Paths) {
        if paths.id != self.paths().id {
            // From here on no command may reach the config that is being left.
            self.client.send_replace(None);
            self.paths.send_replace(paths);
        }
    }

    pub async fn client(&self) -> Result<ApiClient> {
        let mut clients = self.client.subscribe();
        let connected = tokio::time::timeout(ENGINE_TIMEOUT, clients.wait_for(Option::is_some)).await;
        let client = connected.ok().and_then(|client| client.ok()?.clone());
        client.unwrap_or_else(|| {
            Err(Error::unavailable("Pegboard's engine does not answer").hint("Run `pegboard doctor`."))
        })
    }

    /// Stops the engine if it is ours, and waits until its servers have ended.
    pub async fn close(&self) {
        self.closing.cancel();
        self.own_engine.close();
        self.own_engine.wait().await;
    }

    pub async fn maintain(self: Arc<Self>, app: AppHandle) {
        let stay_connected = async {
            while !self.closing.is_cancelled() {
                let failure = self.attach(&app).await.err();
                let pause = if failure.is_some() { FAILURE_PAUSE } else { RETRY_PAUSE };
                self.client.send_replace(failure.map(Err));
                tokio::time::sleep(pause).await;
            }
        };
        tokio::select! {
            () = stay_connected => {}
            () = self.closing.cancelled() => {}
            () = pegboard_ipc::platform::asked_to_end() => {}
        }
        app.exit(0);
    }

    /// Returns when the engine has gone, or another config is wanted.
    async fn attach(&self, app: &AppHandle) -> Result<()> {
        let mut wanted = self.paths.subscribe();
        let paths = &wanted.borrow_and_update().clone();
        let leaving = CancellationToken::new();
        let (connection, started) = connect_or_start_for_app(paths, &sibling_program("pegboard")).await?;
        let (client, mut events) = api_client(connection);
        let Ok(status) = client.status(NoParams {}).await else { return Ok(()) };
        if let Some(engine) = started {
            self.keep(engine, status.pid, leaving.clone());
        }
        self.client.send_replace(Some(Ok(client.clone())));
        let mut next = Some(EngineEvent::Resync);
        while let Some(event) = next {
            if matches!(
                event,
                EngineEvent::ServersChanged
                    | EngineEvent::ConfigChanged
                    | EngineEvent::ApprovalsChanged
                    | EngineEvent::Resync
            ) {
                self.changed.notify_one();
            }
            let awaits_user = match event {
                EngineEvent::QuestionsChanged => {
                    client.list_questions(NoParams {}).await.is_ok_and(|open| !open.is_empty())
                }
                EngineEvent::ApprovalsChanged => {
                    client.list_approvals(NoParams {}).await.is_ok_and(|open| !open.is_empty())
                }
                _ => false,
            };
            if awaits_user {
                crate::window::call_for_attention(app);
            }
            app.emit("engine-event", event).ok();
            next = tokio::select! {
                event = events.recv() => event,
                _ = wanted.changed() => {
                    leaving.cancel();
                    None
                }
            };
        }
        if self.is_own_engine(status.pid) {
            self.client.send_replace(None);
            // Agents of the config that is being left go on with a headless engine.
            if leaving.is_cancelled() {
                client.stop(StopRequest { drain: true }).await.ok();
            }
            // How it ends decides whether the app goes on.
            self.own_engine.close();
            tokio::time::timeout(ENGINE_TIMEOUT, self.own_engine.wait()).await.ok();
        }
        Ok(())
    }

    pub fn is_own_engine(&self, pid: u32) -> bool {
        self.own_pid.load(Relaxed) == pid
    }

    /// Each ends the other: quitting stops the engine, and `pegboard stop` quits the app. A crashed engine is replaced.
    fn keep(&self, mut engine: Child, pid_of_running: u32, leaving: CancellationToken) {
        // Another engine may have started in the same instant, and then ours exits at once.
        let has_won = engine.id() == pid_of_running;
        self.own_pid.store(engine.id(), Relaxed);
        let stdin = engine.stdin.take();
        let closing = self.closing.clone();
        self.own_engine.spawn(async move {
            let mut exit = tokio::task::spawn_blocking(move || engine.wait());
            match closing.run_until_cancelled(&mut exit).await {
                Some(Ok(Ok(status))) if status.success() && has_won && !leaving.is_cancelled() => {
                    closing.cancel()
                }
                Some(_) => {}
                None => {
                    drop(stdin);
                    // The app ends next, whatever the engine's exit code.
                    exit.await.ok();
                }
            }
        });
    }
}
