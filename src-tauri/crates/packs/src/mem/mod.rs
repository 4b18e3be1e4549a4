//! The `mem` pack: one notebook for all of a config's clients.

mod batch;
mod change;
mod export;
mod file_names;
mod find;
mod list;
mod meaning;
mod notebook;
mod read;
mod record;
mod rules;
mod sections;
mod snapshot;
mod sources;
mod upkeep;

use crate::Pack;
use crate::tool::tools;

pub fn pack() -> Pack {
    let tools = tools![
        "write" Changes change::Write,
        "read" Reads read::Read,
        "append" Changes change::Append,
        "update" Changes change::Update,
        "delete" Destroys change::Delete,
        "list" Reads list::List,
        "count" Reads list::Count,
        "grep" Reads find::Grep,
        "search" Reads find::Search,
        "export" Reads export::Export,
        "read_batch" Reads read::ReadBatch,
        "context" Reads read::MostRead,
        "inspect" Reads read::Inspect,
        "query" Reads read::Query,
        "ask" Reads read::Ask,
        "toc" Reads sections::Toc,
        "slice" Reads sections::Slice,
        "slice_batch" Reads sections::SliceBatch,
        "write_batch" Changes batch::WriteBatch,
        "update_batch" Changes batch::UpdateBatch,
        "stale" Reads sources::Stale,
        "refresh" Changes sources::Refresh,
        "index" Changes export::Index,
        "snap" Changes snapshot::Snap,
        "restore" Changes snapshot::Restore,
        "stats" Reads upkeep::Stats,
        "decay" Changes upkeep::Decay,
        "reindex" Changes meaning::Reindex,
        "flush" Reads meaning::Flush,
    ];
    Pack::new("mem", "A notebook that lasts, shared by all clients", tools)
}
