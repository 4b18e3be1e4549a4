//! The app's connection to the engine: its own if it wins the lock, else the one that runs.

use std::sync::Arc;
use std::time::Duration;

use pegboard_api::{EngineEvent, EngineHost, Error, Result};
use pegboard_ipc::{ApiClient, Paths, Role, api_client, connect};
use tauri::{AppHandle, Emitter};
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

const RETRY_PAUSE: Duration = Duration::from_millis(50);
const FAILURE_PAUSE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Link {
    /// `None` between engines.
    client: watch::Sender<Option<Result<ApiClient>>>,
    /// Wakes the tray.
    pub changed: Notify,
    closing: CancellationToken,
    own_engine: TaskTracker,
}

impl Link {
    pub async fn client(&self) -> Result<ApiClient> {
        let mut clients = self.client.subscribe();
        let connected = tokio::time::timeout(FAILURE_PAUSE * 5, clients.wait_for(Option::is_some)).await;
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

    pub async fn maintain(self: Arc<Self>, paths: Paths, app: AppHandle) {
        let stay_connected = async {
            while !self.closing.is_cancelled() {
                let failure = self.attach(&paths, &app).await.err();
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

    /// Returns when the engine has gone.
    async fn attach(&self, paths: &Paths, app: &AppHandle) -> Result<()> {
        if let Some(hosted) = pegboard_engine::host(paths.clone(), EngineHost::App).await? {
            let (stopper, closing) = (hosted.stopper(), self.closing.clone());
            self.own_engine.spawn(hosted.serve(false));
            // Each ends the other: `pegboard stop` quits the app, and quitting stops the engine.
            tokio::spawn(async move {
                stopper.run_until_cancelled(closing.cancelled()).await;
                stopper.cancel();
                closing.cancel();
            });
        }
        let Some(connection) = connect(paths, Role::Window).await? else { return Ok(()) };
        let (client, mut events) = api_client(connection);
        self.client.send_replace(Some(Ok(client)));
        let mut next = Some(EngineEvent::Resync);
        while let Some(event) = next {
            if !matches!(event, EngineEvent::RunProgress { .. }) {
                self.changed.notify_one();
            }
            app.emit("engine-event", event).ok();
            next = events.recv().await;
        }
        Ok(())
    }
}
