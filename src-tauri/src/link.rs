//! The app's connection to the engine: its own if it wins the lock, else the one that runs.

use std::sync::Arc;
use std::time::Duration;

use pegboard_api::{EngineEvent, EngineHost, Error, NoParams, Result, StopRequest};
use pegboard_ipc::{ApiClient, Paths, Role, api_client, connect};
use tauri::{AppHandle, Emitter};
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

const RETRY_PAUSE: Duration = Duration::from_millis(50);
const FAILURE_PAUSE: Duration = Duration::from_secs(3);
/// Longer than our own engine takes to finish its runs and stop.
const ENGINE_PATIENCE: Duration = Duration::from_secs(40);

pub struct Link {
    /// The config that the window shows.
    paths: watch::Sender<Paths>,
    /// `None` between engines.
    client: watch::Sender<Option<Result<ApiClient>>>,
    /// Wakes the tray.
    pub changed: Notify,
    closing: CancellationToken,
    own_engine: TaskTracker,
}

impl Link {
    pub fn new(paths: Paths) -> Self {
        Self {
            paths: watch::Sender::new(paths),
            client: watch::Sender::default(),
            changed: Notify::new(),
            closing: CancellationToken::new(),
            own_engine: TaskTracker::new(),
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
        let connected = tokio::time::timeout(ENGINE_PATIENCE, clients.wait_for(Option::is_some)).await;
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
        let hosted = pegboard_engine::host(paths.clone(), EngineHost::App).await?;
        let is_ours = hosted.is_some();
        if let Some(hosted) = hosted {
            let (stopper, closing, leaving) = (hosted.stopper(), self.closing.clone(), leaving.clone());
            self.own_engine.spawn(hosted.serve(false));
            // Each ends the other: `pegboard stop` quits the app, and quitting stops the engine.
            tokio::spawn(async move {
                stopper.run_until_cancelled(closing.cancelled()).await;
                stopper.cancel();
                if !leaving.is_cancelled() {
                    closing.cancel();
                }
            });
        }
        let Some(connection) = connect(paths, Role::Window).await? else { return Ok(()) };
        let (client, mut events) = api_client(connection);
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
        // A process hosts one engine at a time. Agents of this one go on with a headless engine.
        if is_ours && leaving.is_cancelled() {
            self.client.send_replace(None);
            client.stop(StopRequest { drain: true }).await.ok();
            self.own_engine.close();
            self.own_engine.wait().await;
        }
        Ok(())
    }
}
