//! Downloading the search model.

use std::sync::Arc;
use std::time::Duration;

use pegboard_api::{EngineEvent, Error, ModelStatus, Result};
use pegboard_search::model;

use crate::Engine;

/// The window hears of the progress once for this many bytes.
const STEP_BYTES: u64 = 1 << 20;
const STALL_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Default, Clone)]
pub enum Download {
    #[default]
    Idle,
    Fetched(u64),
    Failed(Error),
}

impl Engine {
    /// Blocks.
    pub(crate) fn model_status(&self) -> ModelStatus {
        let (search, download) = (self.search_status(), self.model_download.lock().clone());
        ModelStatus {
            folder: self.wanted_model_folder().0.display().to_string(),
            in_use: search.mode == "hybrid",
            pending: search.pending,
            size_bytes: model::total_bytes(),
            fetched_bytes: if let Download::Fetched(bytes) = download { Some(bytes) } else { None },
            problem: match download {
                Download::Failed(error) => Some(error.to_string()),
                _ => self.troubles.lock().get("search").cloned(),
            },
        }
    }

    pub(crate) fn start_model_download(self: &Arc<Self>) {
        let mut download = self.model_download.lock();
        if matches!(*download, Download::Fetched(_)) {
            return;
        }
        *download = Download::Fetched(0);
        self.announce(EngineEvent::SearchChanged);
        let engine = self.clone();
        tokio::spawn(async move {
            let outcome = engine.download_model().await;
            *engine.model_download.lock() = outcome.map_or_else(Download::Failed, |()| Download::Idle);
            tokio::task::block_in_place(|| engine.retry_model());
            engine.announce(EngineEvent::SearchChanged);
        });
    }

    async fn download_model(&self) -> Result<()> {
        let mut total = 0;
        let progress = |bytes| {
            total += bytes;
            *self.model_download.lock() = Download::Fetched(total);
            if total / STEP_BYTES != (total - bytes) / STEP_BYTES {
                self.announce(EngineEvent::SearchChanged);
            }
        };
        fetch_model(&self.wanted_model_folder().0, progress).await
    }
}

pub async fn fetch_model(folder: &std::path::Path, on_bytes: impl FnMut(u64)) -> Result<()> {
    let hub = model::hub();
    let url = url::Url::parse(&hub)
        .map_err(|error| Error::invalid(format!("HF_ENDPOINT is not an address: {error}")))?;
    let client = pegboard_upstream::http::client_builder(&url).read_timeout(STALL_PATIENCE).build();
    model::fetch(&client.map_err(Error::internal)?, &hub, folder, on_bytes).await
}
