//! The model that turns text into vectors. It is loaded only once it is needed, since it takes about 100 MB.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use pegboard_api::Result;
use pegboard_search::{Embedder, model};
use sha2::{Digest, Sha256};
use tokio::sync::Notify;

use crate::state::{Problems, Storage};

pub struct SearchModel {
    default_folder: PathBuf,
    /// `search.model_dir`.
    configured_folder: Mutex<Option<PathBuf>>,
    /// The folder that was last tried, and what came of it.
    loaded: Mutex<Option<(PathBuf, Result<Arc<Embedder>>)>>,
    has_work: Notify,
    storage: Arc<Storage>,
    problems: Problems,
}

impl SearchModel {
    pub fn new(default_folder: PathBuf, storage: Arc<Storage>, problems: Problems) -> Self {
        Self {
            default_folder,
            configured_folder: Mutex::default(),
            loaded: Mutex::default(),
            has_work: Notify::new(),
            storage,
            problems,
        }
    }

    pub fn configure_folder(&self, folder: Option<PathBuf>) {
        *self.configured_folder.lock() = folder;
    }

    /// Where the model belongs, whether or not it is there.
    pub fn folder(&self) -> PathBuf {
        self.configured_folder.lock().clone().unwrap_or_else(|| self.default_folder.clone())
    }

    /// Wakes whoever embeds the tools in the background.
    pub(super) fn want_work(&self) {
        self.has_work.notify_one();
    }

    pub async fn has_work(&self) {
        self.has_work.notified().await;
    }

    /// Forgets that the model failed to load, since its files may have changed.
    pub fn retry(&self) {
        self.loaded.lock().take_if(|(_, loaded)| loaded.is_err());
        self.want_work();
    }

    /// Whether the model is there, and has not failed to load.
    pub(super) fn is_usable(&self) -> bool {
        let folder = self.folder();
        let is_present = model::is_present(&folder);
        let is_configured = self.configured_folder.lock().is_some();
        let problem = match &*self.loaded.lock() {
            Some((tried, Err(error))) if *tried == folder => Some(error.to_string()),
            _ if is_configured && !is_present => {
                Some(format!("search.model_dir ({}) does not hold the model", folder.display()))
            }
            _ => None,
        };
        let is_usable = is_present && problem.is_none();
        self.problems.set("search", problem);
        is_usable
    }

    /// `None` without a usable model. With `remember`, the store caches the vector.
    pub fn embed(&self, text: &str, remember: bool) -> Option<Vec<f32>> {
        if !self.is_usable() {
            return None;
        }
        if remember && let Some(vector) = self.remembered(text) {
            return Some(vector);
        }
        let vector = self.embedder()?.embed(text).ok()?;
        if remember
            && let Some(store) = self.storage.if_open()
            && let Err(error) = store.vectors().save_vector(&Sha256::digest(text), &vector)
        {
            tracing::debug!("a vector was not cached: {error}");
        }
        Some(vector)
    }

    /// The texts whose vectors the store lacks. `None` without a usable model.
    pub fn not_embedded(&self, mut texts: Vec<String>) -> Option<Vec<String>> {
        if !self.is_usable() {
            return None;
        }
        texts.retain(|text| self.remembered(text).is_none());
        Some(texts)
    }

    /// A cache that cannot be read only costs time, so that counts as a miss.
    pub(super) fn remembered(&self, text: &str) -> Option<Vec<f32>> {
        self.storage.if_open()?.vectors().vector(&Sha256::digest(text)).ok()?
    }

    /// `is_usable` reports a failure to load.
    fn embedder(&self) -> Option<Arc<Embedder>> {
        let folder = self.folder();
        let mut loaded = self.loaded.lock();
        loaded.take_if(|(tried, _)| *tried != folder);
        let (_, embedder) =
            loaded.get_or_insert_with(|| (folder.clone(), Embedder::load(&folder).map(Arc::new)));
        embedder.clone().ok()
    }
}
