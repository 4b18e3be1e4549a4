//! The notes' embeddings, by which `search` finds them by meaning.

use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_store::Note;
use tokio::task::block_in_place;

use super::notebook::{Filter, gather};
use crate::tool::{number, yes};
use crate::{Context, arguments};

arguments! {
    /// Embed the notes that have no embedding yet, which mem.search would otherwise do.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `mem.reindex(dry_run=False)`
    pub struct Reindex {
        topic: Option<String>,
        /// Notes at most
        #[serde(default = "number::<100>")]
        limit: u64,
        #[serde(default = "yes")]
        dry_run: bool,
    }

    /// Wait for notes' embeddings. None is made in the background here, so this returns at once.
    ///
    /// Returns: A sentence
    ///
    /// Example: `mem.flush()`
    pub struct Flush {}
}

/// What the model reads of a note.
pub fn passage(note: &Note) -> String {
    format!("{}: {}", note.topic.replace('/', " "), clip(&note.content, 2000))
}

pub fn no_model(what: &str) -> Error {
    Error::new(ErrorCode::NotConfigured, format!("{what} needs the search model"))
}

pub const HOW_TO_GET_MODEL: &str = "The user can get the model in Settings, or with `pegboard model fetch`.";

/// The passages that have no embedding; none without the search model.
pub fn not_embedded(context: &Context, passages: Vec<String>) -> Option<Vec<String>> {
    block_in_place(|| context.host.not_embedded(passages))
}

impl Reindex {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let needs_model = || no_model("Embedding notes").hint(HOW_TO_GET_MODEL);
        let passages = gather(context, Filter::by_topic(self.topic.as_deref()), |note| passage(&note))?;
        let lacking = not_embedded(context, passages).ok_or_else(needs_model)?;
        if lacking.is_empty() {
            return Ok("All memories already have embeddings".into());
        }
        let (total, count) = (lacking.len(), lacking.len().min(self.limit as usize));
        if self.dry_run {
            return Ok(format!("Dry run: would embed {count} of {total} memories without embeddings"));
        }
        for text in &lacking[..count] {
            block_in_place(|| context.host.embed(text, true)).ok_or_else(needs_model)?;
            // The caller may want to cancel.
            tokio::task::yield_now().await;
        }
        Ok(format!("Embedded {count} of {total} memories without embeddings"))
    }
}

impl Flush {
    pub async fn call(self, _: &Context<'_>) -> Result<&'static str> {
        Ok("No background embeddings pending")
    }
}
