//! The `ot_context` pack: a face on the store that holds large replies.

mod keeping;
mod lines;
mod listing;
mod outline;
pub mod query;
mod questions;

use pegboard_api::{Error, Result};

use crate::stored_texts::{Handle, StoredTexts};
use crate::tool::tools;
use crate::{Context, Pack};

/// Parsing and querying recurse as deep as their limits allow. Only what is used takes memory.
const STACK_BYTES: usize = 64 << 20;
/// A text is stored whole or not at all, so no handle has another status.
const READY: &str = "ready";

pub fn pack() -> Pack {
    let tools = tools![
        "write" Changes keeping::Write,
        "append" Changes keeping::Append,
        "read" Reads lines::Read,
        "grep" Reads lines::Grep,
        "toc" Reads outline::Toc,
        "slice" Reads lines::Slice,
        "query" Reads questions::Query,
        "ask" Reads questions::Ask,
        "inspect" Reads listing::Inspect,
        "list" Reads listing::List,
        "stats" Reads listing::Stats,
        "delete" Changes keeping::Delete,
        "purge" Changes keeping::Purge,
    ];
    let pack = Pack::new("ot_context", "Store large text, and read it in parts", tools).short("ctx");
    // The store knows of each text whether it came from outside.
    Pack { is_external: false, ..pack }
}

/// Does a call's work off the async threads.
async fn with_texts<T: Send>(
    context: &Context<'_>,
    work: impl FnOnce(&dyn StoredTexts) -> Result<T> + Send,
) -> Result<T> {
    let texts = context.host.stored_texts().await?;
    tokio::task::block_in_place(|| {
        std::thread::scope(|scope| {
            let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
            let thread = builder.spawn_scoped(scope, || work(&*texts)).map_err(Error::internal)?;
            thread.join().map_err(|_| Error::internal("The work on a stored text stopped"))?
        })
    })
}

/// Reads a text for the agent, which `ctx.inspect` counts.
fn read_counted(texts: &dyn StoredTexts, handle: &str) -> Result<String> {
    let text = texts.read(handle)?;
    texts.notes().note(handle).reads += 1;
    Ok(text)
}
