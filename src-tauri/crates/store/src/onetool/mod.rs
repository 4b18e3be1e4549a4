//! Brings the notes of OneTool's `mem.db` into the notebook.

mod database;
mod fields;

pub use database::{OneToolNote, read_notes};
pub use fields::{format_time, meta_of, parse_time, source_in, usable_topic};
use pegboard_api::Result;
use rusqlite::{OptionalExtension, params};

use crate::note::new_id;
use crate::notes::Notebook;
use crate::storage_error;

/// The text's hash and the time of change, as they were when a note was last brought.
fn last_brought(notebook: &Notebook, id: &str) -> Result<Option<(String, i64)>> {
    let query = "SELECT content_hash, updated_at FROM onetool_notes WHERE uuid = ?";
    let mut statement = notebook.database.prepare_cached(query).map_err(storage_error)?;
    statement.query_row([id], |row| Ok((row.get(0)?, row.get(1)?))).optional().map_err(storage_error)
}

/// Keeps the notes that were never brought, or have changed in OneTool since.
pub fn not_brought(notebook: &Notebook, notes: Vec<OneToolNote>) -> Result<Vec<OneToolNote>> {
    let mut left = Vec::new();
    for theirs in notes {
        if last_brought(notebook, &theirs.note.id)?.is_none_or(|(hash, _)| hash != theirs.content_hash) {
            left.push(theirs);
        }
    }
    Ok(left)
}

/// Never replaces a text that was written here. Returns the topics that now hold several notes.
pub fn bring(notebook: &Notebook, notes: Vec<OneToolNote>) -> Result<Vec<String>> {
    let mut topics = std::collections::BTreeSet::new();
    for theirs in not_brought(notebook, notes)? {
        let OneToolNote { mut note, content_hash, .. } = theirs;
        let their_id = note.id.clone();
        let brought_at = last_brought(notebook, &their_id)?.map(|(_, updated_at)| updated_at);
        let mut is_here = false;
        match notebook.with_id(&their_id)? {
            Some(ours) if ours.content == note.content => is_here = true,
            Some(ours) if brought_at == Some(ours.updated_at) => note.previous = Some(ours.content),
            // Both sides have changed it, so both texts are kept.
            Some(_) => note.id = new_id()?,
            None => {
                for twin in notebook.ids_of_twins(&note)? {
                    is_here |= last_brought(notebook, &twin)?.is_none();
                }
            }
        }
        if !is_here {
            // A note over the limit of size is still better kept than lost.
            notebook.save_unchecked(&note)?;
        }
        let record = "INSERT OR REPLACE INTO onetool_notes VALUES (?, ?, ?)";
        notebook.execute(record, params![their_id, content_hash, note.updated_at])?;
        topics.insert(note.topic);
    }
    let mut crowded = Vec::new();
    for topic in topics {
        if notebook.ids_of(&topic)?.len() > 1 {
            crowded.push(topic);
        }
    }
    Ok(crowded)
}
