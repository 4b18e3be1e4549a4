//! Searching tools by words and by meaning. Every method that is not async blocks.

mod download;
mod index;
mod model;

use std::sync::Arc;

pub use download::{ModelDownload, fetch_model};
use index::Index;
pub use index::{Corpus, SearchedPack};
pub use model::SearchModel;
use parking_lot::Mutex;
use pegboard_api::EngineEvent;
use pegboard_search::{cosine, rank};
use pegboard_tools::Tool;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::Events;

/// Agents learn the `ot` functions from the instructions, so a search is more likely to be for something else.
const OT_WEIGHT: f32 = 0.7;
/// Between two tools that fit, the one that the user attached is the likelier.
const BUILT_IN_WEIGHT: f32 = 0.85;
/// A later built-in tool goes ahead of all the user's tools only if theirs score under this share of its score.
const CLEAR_LEAD: f32 = 0.6;
/// Otherwise it comes after this many other hits, which is as far as an agent reads.
const RESERVED_PLACES: usize = 5;
/// The window hears of the progress once for this many tools.
const PROGRESS_STEP: usize = 25;

/// A tool, with its score.
type Hit = (Arc<Tool>, f32);

pub struct Search {
    index: Mutex<Option<Arc<Index>>>,
    model: Arc<SearchModel>,
    events: Events,
    shutdown: CancellationToken,
}

#[derive(Serialize)]
pub struct SearchStatus {
    pub mode: &'static str,
    /// The number of tools that are not embedded yet.
    pub pending: usize,
}

impl Search {
    pub fn new(model: SearchModel, events: Events, shutdown: CancellationToken) -> Self {
        Self { index: Mutex::default(), model: Arc::new(model), events, shutdown }
    }

    pub fn model(&self) -> &Arc<SearchModel> {
        &self.model
    }

    /// The index is built again only when the tools or their guidance have changed.
    fn index(&self, corpus: &Corpus) -> Arc<Index> {
        let mut cached = self.index.lock();
        if let Some(index) = cached.as_ref().filter(|index| index.corpus.is_same_as(corpus)) {
            return index.clone();
        }
        let index = Index::new(corpus.clone());
        if self.model.is_usable() {
            for entry in &index.entries {
                if let Some(vector) = self.model.remembered(&entry.passage) {
                    entry.vector.get_or_init(|| vector);
                }
            }
        }
        cached.insert(Arc::new(index)).clone()
    }

    pub fn knows_meaning(&self) -> bool {
        self.model.is_usable()
    }

    /// The packs that English words find badly, each with its language.
    pub fn other_languages(&self, corpus: &Corpus) -> Vec<(String, &'static str)> {
        self.index(corpus).languages.clone().into_iter().collect()
    }

    pub fn status(&self, corpus: &Corpus) -> SearchStatus {
        if !self.model.is_usable() {
            return SearchStatus { mode: "lexical", pending: 0 };
        }
        self.model.want_work();
        SearchStatus { mode: "hybrid", pending: self.index(corpus).pending().len() }
    }

    /// The best `limit` tools of those that are visible, with their scores.
    pub fn find(
        &self,
        corpus: &Corpus,
        query: &str,
        limit: usize,
        is_visible: impl Fn(&Tool) -> bool,
    ) -> Vec<Hit> {
        let index = self.index(corpus);
        let meaning = if query.trim().is_empty() { None } else { self.model.embed(query, false) };
        let cosines: Vec<_> = match meaning {
            Some(meaning) => {
                index.entries.iter().map(|entry| Some(cosine(&meaning, entry.vector.get()?))).collect()
            }
            None => Vec::new(),
        };
        if cosines.contains(&None) {
            self.model.want_work();
        }
        let mut hits = rank(&index.lexical.scores(query), &cosines);
        for (at, score) in &mut hits {
            *score *= weight(&index.entries[*at].tool);
        }
        hits.sort_by(|a, b| b.1.total_cmp(&a.1));
        let tools = hits.into_iter().map(|(at, score)| (index.entries[at].tool.clone(), score));
        let visible = tools.filter(|(tool, _)| is_visible(tool));
        with_users_tools_first(visible, limit)
    }

    pub fn index_now(&self, corpus: &Corpus) -> SearchStatus {
        self.index(corpus);
        self.embed_pending(corpus);
        self.status(corpus)
    }

    pub fn embed_pending(&self, corpus: &Corpus) {
        if !self.model.is_usable() {
            return;
        }
        let index = self.index(corpus);
        let pending = index.pending();
        for (left, entry) in (0..pending.len()).rev().zip(pending) {
            if self.shutdown.is_cancelled() {
                return;
            }
            let Some(vector) = self.model.embed(&entry.passage, true) else { return };
            entry.vector.get_or_init(|| vector);
            if left % PROGRESS_STEP == 0 {
                self.events.announce(EngineEvent::SearchChanged);
            }
        }
    }
}

fn weight(tool: &Tool) -> f32 {
    if tool.traits.is_attached {
        1.0
    } else if tool.pack == "ot" {
        OT_WEIGHT
    } else {
        BUILT_IN_WEIGHT
    }
}

/// The later built-in tools are many and do common things, so on their scores alone they would crowd the first places.
fn with_users_tools_first(ranked: impl Iterator<Item = Hit>, limit: usize) -> Vec<Hit> {
    let mut hits = Vec::new();
    let mut later = Vec::new();
    for hit in ranked {
        if hits.len() == limit {
            break;
        }
        if hit.0.gives_way() { later.push(hit) } else { hits.push(hit) }
    }
    let best_own = hits.iter().find(|(tool, _)| tool.traits.is_attached).map(|(_, score)| *score);
    let last_own = hits.iter().take(RESERVED_PLACES).rposition(|(tool, _)| tool.traits.is_attached);
    let mut rest = hits.split_off(last_own.map_or(0, |place| place + 1));
    if later.first().zip(best_own).is_some_and(|((_, score), own)| own < score * CLEAR_LEAD) {
        hits.push(later.remove(0));
        hits.sort_by(|a, b| b.1.total_cmp(&a.1));
    }
    rest.append(&mut later);
    rest.sort_by(|a, b| b.1.total_cmp(&a.1));
    hits.append(&mut rest);
    hits.truncate(limit);
    hits
}
