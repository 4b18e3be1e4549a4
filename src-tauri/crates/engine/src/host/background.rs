//! The work that goes on for as long as the engine does. Each task sleeps until an event wakes it.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use pegboard_api::{EngineEvent, Result};
use pegboard_store::{HOUR_MS, now_ms};
use pegboard_system::environment::EnvVars;
use tokio::sync::broadcast::Receiver;
use tokio::task::{JoinHandle, block_in_place, spawn_blocking};
use tokio::time::{sleep, timeout};

use crate::reload::{Reloader, watch_files};
use crate::run::{Engine, Readiness};

const HISTORY_BATCH_PAUSE: Duration = Duration::from_millis(100);
const HISTORY_RETRY_PAUSE: Duration = Duration::from_secs(1);
const QUIET_BEFORE_SHRINKING: Duration = Duration::from_secs(2);

type Login = JoinHandle<Result<EnvVars, String>>;

pub fn start(engine: &Arc<Engine>, reloader: &Arc<Reloader>, login: Login) {
    let tasks: [BoxFuture<'static, ()>; 11] = [
        Box::pin(sweep_installs(engine.clone())),
        Box::pin(watch_files(engine.clone())),
        Box::pin(write_history(engine.clone())),
        Box::pin(expire_history(engine.clone())),
        Box::pin(embed_tools(engine.clone())),
        Box::pin(find_installed_packs(engine.clone(), reloader.clone())),
        Box::pin(pin_new_tools(engine.clone())),
        Box::pin(save_shapes(engine.clone())),
        Box::pin(shrink_when_quiet(engine.clone())),
        Box::pin(take_keychain_answers(engine.clone())),
        Box::pin(take_login_variables(engine.clone(), login)),
    ];
    for task in tasks {
        // They are tracked, since one may have a child to end before this process does.
        engine.servers_host().tasks.spawn(engine.shutdown().clone().run_until_cancelled_owned(task));
    }
}

/// Runs `work` on a thread of its own, so that a stopping engine need not wait for it.
async fn on_own_thread(engine: &Arc<Engine>, work: impl FnOnce(&Engine) + Send + 'static) {
    let engine = engine.clone();
    if let Err(error) = spawn_blocking(move || work(&engine)).await {
        tracing::warn!("background work failed: {error}");
    }
}

async fn take_login_variables(engine: Arc<Engine>, login: Login) {
    let login = login.await.unwrap_or_else(|error| Err(error.to_string()));
    engine.problems().set("environment", login.as_ref().err().cloned());
    block_in_place(|| {
        engine.environment().set_login(login.unwrap_or_default());
        engine.rebuild();
    });
}

async fn sweep_installs(engine: Arc<Engine>) {
    on_own_thread(&engine, |engine| pegboard_install::Installs::new(engine.paths().installs()).sweep()).await;
}

async fn take_keychain_answers(engine: Arc<Engine>) {
    loop {
        engine.environment().keychain_answered().await;
        block_in_place(|| engine.rebuild());
    }
}

async fn find_installed_packs(engine: Arc<Engine>, reloader: Arc<Reloader>) {
    loop {
        engine.reach(Readiness::AwaitsPython).await;
        reloader.find_installed_packs(&engine).await;
    }
}

async fn write_history(engine: Arc<Engine>) {
    loop {
        engine.history().has_work().await;
        sleep(HISTORY_BATCH_PAUSE).await;
        let writing = engine.clone();
        if !spawn_blocking(move || writing.history().flush()).await.unwrap_or(false) {
            sleep(HISTORY_RETRY_PAUSE).await;
        }
    }
}

async fn save_shapes(engine: Arc<Engine>) {
    loop {
        engine.shapes().has_changed().await;
        on_own_thread(&engine, |engine| engine.shapes().save()).await;
        sleep(HISTORY_BATCH_PAUSE).await;
    }
}

async fn expire_history(engine: Arc<Engine>) {
    loop {
        let expire = |engine: &Engine| {
            if let Err(error) = forget_the_expired(engine) {
                engine.problems().set("store", Some(error.to_string()));
            }
        };
        on_own_thread(&engine, expire).await;
        sleep(Duration::from_millis(HOUR_MS as u64)).await;
    }
}

fn forget_the_expired(engine: &Engine) -> Result<()> {
    let snapshot = engine.snapshot();
    let retention = engine.retention();
    engine.clock().save();
    // The user may be about to mend the config to a longer retention.
    if !snapshot.applied {
        return Ok(());
    }
    let now = now_ms();
    let kept_ms = snapshot.config().stats.retention_days.saturating_mul(24 * HOUR_MS as u64);
    engine
        .store()?
        .forget_history_before(now.saturating_sub_unsigned(kept_ms.saturating_add(retention.doubted_ms)))?;
    engine.store()?.evict_results(retention, now)?;
    engine.announce(EngineEvent::ResultsChanged);
    Ok(())
}

async fn embed_tools(engine: Arc<Engine>) {
    let mut events = engine.events().subscribe();
    loop {
        let embed = |engine: &Engine| {
            // Making the corpus makes the definitions of every pack.
            if engine.search().knows_meaning() {
                engine.search().embed_pending(&engine.snapshot().corpus());
            }
        };
        on_own_thread(&engine, embed).await;
        tokio::select! {
            () = engine.search().model().has_work() => {}
            event = next_of(&mut events, &[EngineEvent::ConfigChanged, EngineEvent::ServersChanged]) => {
                if event == EngineEvent::ConfigChanged {
                    block_in_place(|| engine.search().model().retry());
                }
            }
        }
    }
}

async fn pin_new_tools(engine: Arc<Engine>) {
    let mut events = engine.events().subscribe();
    loop {
        block_in_place(|| {
            let snapshot = engine.snapshot();
            for tools in snapshot.pinned_tools() {
                if let Err(error) = engine.pins().pin_new(&tools, snapshot.blocks_changed_tools()) {
                    engine.problems().set("store", Some(error.to_string()));
                }
            }
        });
        next_of(&mut events, &[EngineEvent::ServersChanged]).await;
        // One look covers all the changes so far.
        events = events.resubscribe();
    }
}

/// Once after each spell of work, so that the busiest minute does not set the memory for the day.
async fn shrink_when_quiet(engine: Arc<Engine>) {
    let mut events = engine.events().subscribe();
    loop {
        // Missed events are a sign of work too.
        events.recv().await.ok();
        while timeout(QUIET_BEFORE_SHRINKING, events.recv()).await.is_ok() {}
        on_own_thread(&engine, shrink).await;
    }
}

fn shrink(engine: &Engine) {
    if let Some(store) = engine.storage().if_open() {
        store.drop_caches();
    }
    pegboard_ipc::platform::give_back_spare_memory();
}

/// Gives `Resync` after falling behind, since a wanted event may be among those that were missed.
async fn next_of(events: &mut Receiver<EngineEvent>, wanted: &[EngineEvent]) -> EngineEvent {
    loop {
        match events.recv().await {
            Ok(event) if wanted.contains(&event) => return event,
            Ok(_) => {}
            Err(_) => return EngineEvent::Resync,
        }
    }
}
