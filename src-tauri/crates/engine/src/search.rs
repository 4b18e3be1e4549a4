//! The search index of every tool, and the background work of embedding them.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use pegboard_api::text::clip;
use pegboard_api::{EngineEvent, Result};
use pegboard_config::variables::resolve_path;
use pegboard_search::{Document, Embedder, Lexical, cosine, model, rank};
use pegboard_upstream::ToolList;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tokio::sync::Notify;

use crate::Engine;
use crate::registry::Tool;

/// Agents learn the `ot` functions from the instructions, so a search is more likely to be for something else.
const OWN_TOOLS_WEIGHT: f32 = 0.7;
/// Between two tools that fit, the one that the user attached is the likelier.
const BUILT_IN_WEIGHT: f32 = 0.85;

#[derive(Default)]
pub struct Searcher {
    index: Mutex<Option<Arc<Index>>>,
    /// Loaded only once it is needed, since it takes about 100 MB.
    embedder: Mutex<Option<(PathBuf, Result<Arc<Embedder>>)>>,
    has_work: Notify,
}

struct Index {
    built_from: Vec<(String, ToolList)>,
    guide: Arc<crate::guidance::Guide>,
    entries: Vec<Entry>,
    lexical: Lexical,
}

struct Entry {
    tool: Arc<Tool>,
    passage: String,
    vector: OnceLock<Vec<f32>>,
}

#[derive(Serialize)]
pub struct SearchStatus {
    pub mode: &'static str,
    pub pending: usize,
}

fn document(tool: &Tool, guidance: Option<&pegboard_api::Guidance>) -> Document {
    let uses = guidance
        .iter()
        .flat_map(|each| each.when_to_use.iter().chain(each.examples.iter().map(|example| &example.goal)));
    let description =
        Vec::from_iter(uses.chain([&tool.definition.description]).map(String::as_str)).join("\n");
    let pack =
        if tool.operation.is_some() { tool.name.split('.').next().unwrap_or_default() } else { &tool.pack };
    let parameters = tool.parameters().all.iter().flat_map(|parameter| {
        [&parameter.name, parameter.schema["description"].as_str().unwrap_or_default()]
    });
    let details = clip(&parameters.collect::<Vec<_>>().join(" "), 4000).into_owned();
    Document {
        name: format!(
            "{pack} {}",
            tool.operation.as_ref().map_or(&tool.definition.name, |operation| &operation.spelling)
        ),
        description: clip(&description, 8000).into_owned(),
        details,
        is_built_in: tool.source == "local",
    }
}

/// Every method blocks.
impl Engine {
    fn index(&self) -> Arc<Index> {
        let (mut cached, snapshot) = (self.searcher.index.lock(), self.snapshot());
        let packs = &snapshot.registry.packs;
        let built_from: Vec<_> = packs
            .iter()
            .map(|pack| (pack.call_as.clone(), pack.source.definitions()))
            .filter(|(_, list)| !list.is_empty())
            .collect();
        let identity = |lists: &[(String, ToolList)]| {
            lists.iter().map(|(name, list)| (name.clone(), list.as_ptr())).collect::<Vec<_>>()
        };
        if let Some(index) = cached.as_ref().filter(|index| {
            identity(&index.built_from) == identity(&built_from) && Arc::ptr_eq(&index.guide, &snapshot.guide)
        }) {
            return index.clone();
        }
        let tools: Vec<_> = packs.iter().flat_map(|pack| pack.tools().all.clone()).collect();
        let documents: Vec<_> = tools.iter().map(|tool| document(tool, snapshot.guidance(tool))).collect();
        let entries = tools.into_iter().zip(&documents).map(|(tool, document)| Entry {
            tool,
            passage: document.passage(),
            vector: OnceLock::new(),
        });
        let index = Arc::new(Index {
            built_from,
            guide: snapshot.guide.clone(),
            entries: entries.collect(),
            lexical: Lexical::new(&documents),
        });
        if self.model_folder().is_some()
            && let Ok(store) = self.store()
        {
            for entry in &index.entries {
                store
                    .vector(&Sha256::digest(&entry.passage))
                    .ok()
                    .flatten()
                    .map(|vector| entry.vector.set(vector));
            }
        }
        cached.insert(index).clone()
    }

    /// Where the model belongs, and whether the config says so.
    pub(crate) fn wanted_model_folder(&self) -> (PathBuf, bool) {
        let snapshot = self.snapshot();
        match &snapshot.config().search.model_dir {
            Some(folder) => (resolve_path(folder, &snapshot.folder), true),
            None => (self.paths.model.clone(), false),
        }
    }

    /// Forgets that the model failed to load, since its files may have changed.
    pub(crate) fn retry_model(&self) {
        self.searcher.embedder.lock().take_if(|(_, loaded)| loaded.is_err());
        self.searcher.has_work.notify_one();
    }

    /// The model's folder, unless the model is not there or has failed to load.
    fn model_folder(&self) -> Option<PathBuf> {
        let (folder, is_configured) = self.wanted_model_folder();
        let trouble = match &*self.searcher.embedder.lock() {
            Some((tried, Err(error))) if *tried == folder => Some(error.to_string()),
            _ if is_configured && !model::is_present(&folder) => {
                Some(format!("search.model_dir ({}) does not hold the model", folder.display()))
            }
            _ => None,
        };
        let is_usable = trouble.is_none() && model::is_present(&folder);
        self.set_trouble("search", trouble);
        is_usable.then_some(folder)
    }

    fn embedder(&self) -> Option<Arc<Embedder>> {
        let (folder, mut loaded) = (self.model_folder()?, self.searcher.embedder.lock());
        loaded.take_if(|(tried, _)| *tried != folder);
        loaded.get_or_insert_with(|| (folder.clone(), Embedder::load(&folder).map(Arc::new))).1.clone().ok()
    }

    pub(crate) fn search_status(&self) -> SearchStatus {
        if self.model_folder().is_none() {
            return SearchStatus { mode: "lexical", pending: 0 };
        }
        self.searcher.has_work.notify_one();
        SearchStatus {
            mode: "hybrid",
            pending: self.index().entries.iter().filter(|entry| entry.vector.get().is_none()).count(),
        }
    }

    /// The best `limit` tools of those that are `visible`.
    pub(crate) fn search(
        &self,
        query: &str,
        limit: usize,
        visible: impl Fn(&Tool) -> bool,
    ) -> Vec<(Arc<Tool>, f32)> {
        let index = self.index();
        let meaning = self
            .embedder()
            .filter(|_| !query.trim().is_empty())
            .and_then(|embedder| embedder.embed(query).ok());
        let cosines = meaning
            .iter()
            .flat_map(|meaning| index.entries.iter().map(|entry| Some(cosine(meaning, entry.vector.get()?))));
        let cosines: Vec<_> = cosines.collect();
        if cosines.contains(&None) {
            self.searcher.has_work.notify_one();
        }
        let mut hits = rank(&index.lexical.scores(query), &cosines);
        for (at, score) in hits.iter_mut().filter(|(at, _)| index.entries[*at].tool.source == "local") {
            *score *= if index.entries[*at].tool.pack == "ot" { OWN_TOOLS_WEIGHT } else { BUILT_IN_WEIGHT };
        }
        hits.sort_by(|a, b| b.1.total_cmp(&a.1));
        let tools = hits.into_iter().map(|(at, score)| (index.entries[at].tool.clone(), score));
        tools.filter(|(tool, _)| visible(tool)).take(limit).collect()
    }

    pub(crate) fn index_now(&self) -> SearchStatus {
        self.index();
        self.embed_pending();
        self.search_status()
    }

    /// With `remember`, through the store's cache.
    pub(crate) fn embed(&self, text: &str, remember: bool) -> Option<Vec<f32>> {
        self.model_folder()?;
        let (hash, store) = (Sha256::digest(text), self.store().ok().filter(|_| remember));
        store.and_then(|store| store.vector(&hash).ok()?).or_else(|| {
            let vector = self.embedder()?.embed(text).ok()?;
            store.map(|store| store.save_vector(&hash, &vector));
            Some(vector)
        })
    }

    fn embed_pending(&self) -> Option<()> {
        self.model_folder()?;
        let index = self.index();
        let pending: Vec<_> = index.entries.iter().filter(|entry| entry.vector.get().is_none()).collect();
        for (left, entry) in
            (0..pending.len()).rev().zip(pending).take_while(|_| !self.shutdown.is_cancelled())
        {
            entry.vector.set(self.embed(&entry.passage, true)?).ok();
            if left % 25 == 0 {
                self.announce(EngineEvent::SearchChanged);
            }
        }
        Some(())
    }
}

pub async fn keep_indexed(engine: Arc<Engine>) {
    let mut events = engine.events.subscribe();
    loop {
        let working = engine.clone();
        tokio::task::spawn_blocking(move || working.embed_pending()).await.ok();
        let tools_may_have_changed = async {
            loop {
                match events.recv().await {
                    Ok(EngineEvent::ConfigChanged) => {
                        return tokio::task::block_in_place(|| engine.retry_model());
                    }
                    Ok(EngineEvent::ServersChanged) | Err(_) => return,
                    Ok(_) => {}
                }
            }
        };
        tokio::select! {
            () = engine.searcher.has_work.notified() => {}
            () = tools_may_have_changed => {}
        }
    }
}
