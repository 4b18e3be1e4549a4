//! The notebook.

use std::collections::HashMap;

use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use rusqlite::{Connection, OptionalExtension, Params, Row, TransactionBehavior, params};
use serde_json::json;

use crate::note::{Note, NoteSource};
use crate::{Store, storage_error};

const MAX_QUERY_WORDS: usize = 100;
const MAX_IDS_SHOWN: usize = 10;
/// Lists show this much of an id, and it is enough to name the note.
pub const SHORT_ID_LENGTH: usize = 8;
const COLUMNS: &str = "uuid, topic, content, category, tags, relevance, given_relevance, reads, has_toc, \
                       source_path, source_modified_at, created_at, updated_at, previous";

/// What is empty takes every note.
#[derive(Default)]
pub struct NoteFilter {
    pub topic: String,
    pub category: String,
    pub tags: Vec<String>,
}

fn note_of(row: &Row) -> rusqlite::Result<Note> {
    let source_path: Option<String> = row.get(9)?;
    let source = source_path.zip(row.get(10)?).map(|(path, modified_at)| NoteSource { path, modified_at });
    Ok(Note {
        id: row.get(0)?,
        topic: row.get(1)?,
        content: row.get(2)?,
        category: row.get(3)?,
        tags: serde_json::from_str(&row.get::<_, String>(4)?).unwrap_or_default(),
        relevance: row.get(5)?,
        given_relevance: row.get(6)?,
        reads: row.get(7)?,
        has_toc: row.get(8)?,
        source,
        created_at: row.get(11)?,
        updated_at: row.get(12)?,
        previous: row.get(13)?,
    })
}

/// The `mem` pack's notes.
pub struct Notes<'a> {
    pub(crate) store: &'a Store,
}

impl Notes<'_> {
    pub fn read<T>(&self, work: impl FnOnce(&Notebook) -> Result<T>) -> Result<T> {
        work(&Notebook { database: &self.store.database.lock() })
    }

    /// If `work` fails, none of its changes is kept.
    pub fn change<T>(&self, work: impl FnOnce(&Notebook) -> Result<T>) -> Result<T> {
        let mut database = self.store.database.lock();
        let transaction =
            database.transaction_with_behavior(TransactionBehavior::Immediate).map_err(storage_error)?;
        let outcome = work(&Notebook { database: &transaction })?;
        transaction.commit().map_err(storage_error)?;
        Ok(outcome)
    }
}

/// The notes, while nothing else in this process uses the store.
pub struct Notebook<'a> {
    pub(crate) database: &'a Connection,
}

impl Notebook<'_> {
    /// The note with that id or, without an id, the one note of that topic.
    pub fn note(&self, topic: &str, id: Option<&str>) -> Result<Note> {
        let (found, wanted) = match id {
            Some(id) => (self.with_short_id(id)?, format!("the id {}", clip(id, 200))),
            None => (self.only_note_of(topic)?, format!("the topic {}", clip(topic, 200))),
        };
        found.ok_or_else(|| {
            Error::not_found(format!("No note has {wanted}")).hint("See mem.list() or mem.search(query=...).")
        })
    }

    pub fn with_id(&self, id: &str) -> Result<Option<Note>> {
        let query = format!("SELECT {COLUMNS} FROM notes WHERE uuid = ?");
        let mut statement = self.database.prepare_cached(&query).map_err(storage_error)?;
        statement.query_row([id], note_of).optional().map_err(storage_error)
    }

    fn with_short_id(&self, id: &str) -> Result<Option<Note>> {
        if id.len() != SHORT_ID_LENGTH {
            return self.with_id(id);
        }
        let ids = self.ids("uuid >= ?1 AND uuid < ?1 || '~'", [id])?;
        self.only(&ids, &format!("an id that starts with {id}"))
    }

    /// Fails if the topic holds several.
    pub fn only_note_of(&self, topic: &str) -> Result<Option<Note>> {
        self.only(&self.ids_of(topic)?, &format!("the topic {}", topic.trim()))
    }

    fn only(&self, ids: &[String], shared: &str) -> Result<Option<Note>> {
        match ids {
            [] => Ok(None),
            [id] => self.with_id(id),
            _ => {
                let shown = ids[..ids.len().min(MAX_IDS_SHOWN)].join(", ");
                let hint = format!(
                    "Name one with id=, in mem.update if you meant to write. The oldest are {shown}. \
                     mem.read_batch(topic=..., meta=True) shows them all."
                );
                Err(Error::new(ErrorCode::Conflict, format!("{} notes have {shared}", ids.len())).hint(hint))
            }
        }
    }

    pub fn ids_of(&self, topic: &str) -> Result<Vec<String>> {
        self.ids("topic = ?", [topic.trim()])
    }

    /// Those of the notes that have the topic and the text of this one.
    pub fn ids_of_twins(&self, note: &Note) -> Result<Vec<String>> {
        self.ids("topic = ?1 AND length(content) = length(?2) AND content = ?2", [&note.topic, &note.content])
    }

    /// Oldest first.
    fn ids(&self, condition: &str, values: impl Params) -> Result<Vec<String>> {
        let query = format!("SELECT uuid FROM notes WHERE {condition} ORDER BY created_at, id");
        let mut statement = self.database.prepare_cached(&query).map_err(storage_error)?;
        statement.query_map(values, |row| row.get(0)).and_then(Iterator::collect).map_err(storage_error)
    }

    /// In order of topic, then of age.
    pub fn each_note(&self, filter: &NoteFilter, mut visit: impl FnMut(Note) -> Result<()>) -> Result<()> {
        let query = format!(
            "SELECT {COLUMNS} FROM notes \
             WHERE (?1 = '' OR topic = ?1 OR topic GLOB ?1 OR instr(topic, rtrim(?1, '/') || '/') = 1) \
             AND (?2 = '' OR category = ?2) \
             AND (?3 = '[]' OR EXISTS (SELECT 1 FROM json_each(tags) WHERE value IN (SELECT value FROM json_each(?3)))) \
             ORDER BY topic, created_at, id"
        );
        let mut statement = self.database.prepare_cached(&query).map_err(storage_error)?;
        let values = params![filter.topic.trim(), filter.category, json!(filter.tags).to_string()];
        for note in statement.query_map(values, note_of).map_err(storage_error)? {
            visit(note.map_err(storage_error)?)?;
        }
        Ok(())
    }

    /// BM25 by id, for the notes that have any of the words.
    pub fn score_notes(&self, text: &str) -> Result<HashMap<String, f32>> {
        // Quoted, so that no word is FTS syntax.
        let words =
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(MAX_QUERY_WORDS);
        let query = Vec::from_iter(words.map(|word| format!("\"{word}\""))).join(" OR ");
        if query.is_empty() {
            return Ok(HashMap::new());
        }
        let scoring = "SELECT uuid, -bm25(note_words, 3, 2, 1) \
                       FROM note_words JOIN notes ON notes.id = note_words.rowid WHERE note_words MATCH ?";
        let mut statement = self.database.prepare_cached(scoring).map_err(storage_error)?;
        statement
            .query_map([query], |row| Ok((row.get(0)?, row.get(1)?)))
            .and_then(Iterator::collect)
            .map_err(storage_error)
    }

    /// Adds the note, or replaces the one with its id.
    pub fn save(&self, note: &Note) -> Result<()> {
        note.check()?;
        self.save_unchecked(note)
    }

    pub(crate) fn save_unchecked(&self, note: &Note) -> Result<()> {
        let statement = format!(
            "INSERT INTO notes ({COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14) \
             ON CONFLICT (uuid) DO UPDATE SET topic = ?2, content = ?3, category = ?4, tags = ?5, relevance = ?6, \
             given_relevance = ?7, reads = ?8, has_toc = ?9, source_path = ?10, source_modified_at = ?11, \
             updated_at = ?13, previous = ?14"
        );
        let source = note.source.as_ref();
        let values = params![
            note.id,
            note.topic,
            note.content,
            note.category,
            json!(note.tags).to_string(),
            note.relevance,
            note.given_relevance,
            note.reads,
            note.has_toc,
            source.map(|source| &source.path),
            source.map(|source| source.modified_at),
            note.created_at,
            note.updated_at,
            note.previous,
        ];
        self.execute(&statement, values).map(drop)
    }

    pub fn delete(&self, ids: &[String]) -> Result<usize> {
        let statement = "DELETE FROM notes WHERE uuid IN (SELECT value FROM json_each(?))";
        self.execute(statement, [json!(ids).to_string()])
    }

    pub fn count_read(&self, id: &str) -> Result<()> {
        let statement = "UPDATE notes SET reads = min(reads + 1, ?) WHERE uuid = ?";
        self.execute(statement, params![u32::MAX, id]).map(drop)
    }

    /// The relevance that it was given stays.
    pub fn set_decayed_relevance(&self, id: &str, relevance: u8) -> Result<()> {
        self.execute("UPDATE notes SET relevance = ? WHERE uuid = ?", params![relevance, id]).map(drop)
    }

    pub(crate) fn execute(&self, statement: &str, values: impl Params) -> Result<usize> {
        let mut statement = self.database.prepare_cached(statement).map_err(storage_error)?;
        statement.execute(values).map_err(storage_error)
    }
}
