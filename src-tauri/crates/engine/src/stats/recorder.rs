//! Takes records off the call path, and writes them in batches.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pegboard_store::{HOUR_MS, Record, now_ms};
use tokio::sync::Notify;
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::Engine;

const BATCH_PAUSE: Duration = Duration::from_millis(100);
/// Beyond this the store is not keeping up, and records are dropped.
const MAX_WAITING: usize = 100_000;

#[derive(Default)]
pub struct Recorder {
    waiting: Mutex<Vec<Record>>,
    /// Makes a reader wait for a batch that is being written.
    writing: Mutex<()>,
    has_work: Notify,
}

impl Engine {
    pub(crate) fn record(&self, record: Record) {
        if !matches!(record, Record::Audit(_)) && !self.snapshot().config().stats.enabled {
            return;
        }
        let mut waiting = self.recorder.waiting.lock();
        if waiting.len() == MAX_WAITING {
            let gap = "The store fell behind, so the history and the audit log lack some calls";
            return self.set_trouble("history", Some(gap.into()));
        }
        waiting.push(record);
        if waiting.len() == 1 {
            self.recorder.has_work.notify_one();
        }
    }

    /// Blocks until everything recorded so far is in the store.
    pub(crate) fn flush_history(&self) {
        let _writing = self.recorder.writing.lock();
        let batch = std::mem::take(&mut *self.recorder.waiting.lock());
        if !batch.is_empty() {
            self.set_trouble(
                "store",
                self.store().and_then(|store| store.record(&batch)).err().map(|error| error.to_string()),
            );
            self.announce(pegboard_api::EngineEvent::HistoryChanged);
        }
    }

    fn forget_the_expired(&self) -> pegboard_api::Result<()> {
        let (snapshot, now) = (self.snapshot(), now_ms());
        // The defaults that stand in for a broken config must not shorten the user's retention.
        if snapshot.applied {
            let kept_ms = snapshot.config().stats.retention_days.saturating_mul(24 * HOUR_MS as u64);
            self.store()?.forget_history_before(now.saturating_sub_unsigned(kept_ms))?;
            self.store()?.evict_results(snapshot.retention(), now)?;
            self.announce(pegboard_api::EngineEvent::ResultsChanged);
        }
        Ok(())
    }
}

pub async fn keep_history(engine: Arc<Engine>) {
    let write = async {
        loop {
            engine.recorder.has_work.notified().await;
            sleep(BATCH_PAUSE).await;
            let writing = engine.clone();
            spawn_blocking(move || writing.flush_history()).await.ok();
        }
    };
    let tidy = async {
        loop {
            // On a thread of its own, since writing must go on meanwhile.
            let tidying = engine.clone();
            if let Ok(Err(error)) = spawn_blocking(move || tidying.forget_the_expired()).await {
                engine.set_trouble("store", Some(error.to_string()));
            }
            sleep(Duration::from_millis(HOUR_MS as u64)).await;
        }
    };
    tokio::join!(write, tidy);
}
