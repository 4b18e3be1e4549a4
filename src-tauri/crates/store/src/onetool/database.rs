//! Reads OneTool's `mem.db` without changing it.

use std::collections::HashMap;
use std::error::Error as Cause;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use pegboard_api::{Error, Result};
use rusqlite::{Connection, Row};
use serde_json::Value;

use super::fields::{parse_time, source_in, usable_topic};
use crate::note::{DEFAULT_RELEVANCE, Note};

const MAX_DATABASE_BYTES: u64 = 2 << 30;
const COPY_ATTEMPTS: usize = 5;

type Fallible<T> = std::result::Result<T, Box<dyn Cause>>;

pub struct OneToolNote {
    pub note: Note,
    pub(super) content_hash: String,
    /// OneTool's topic, where it could not be kept as it was.
    pub former_topic: Option<String>,
}

/// `scratch` is a private folder, which holds a copy for a moment.
pub fn read_notes(file: &Path, scratch: &Path) -> Result<Vec<OneToolNote>> {
    read_copy(file, scratch).map_err(|cause| {
        Error::invalid(format!("OneTool's notes in {} cannot be read: {cause}", file.display()))
            .hint("None was brought. If OneTool can read them, use its mem.export, then mem.index here.")
    })
}

/// Even a read-only connection writes beside a database in WAL mode, so only a copy is opened.
fn read_copy(file: &Path, scratch: &Path) -> Fallible<Vec<OneToolNote>> {
    let folder = copy_at_rest(&fs::canonicalize(file)?, scratch)?;
    let database = Connection::open(folder.path().join("mem.db"))?;
    let mut earlier_texts = HashMap::<String, String>::new();
    // A later row replaces an earlier one.
    let mut history = database.prepare("SELECT memory_id, content FROM memory_history ORDER BY rowid")?;
    for row in history.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))? {
        let (id, content) = row?;
        earlier_texts.insert(id, content);
    }
    let mut notes = Vec::new();
    let mut memories = database.prepare("SELECT * FROM memories ORDER BY rowid")?;
    let mut rows = memories.query([])?;
    while let Some(row) = rows.next()? {
        let id: String = row.get("id")?;
        let mut theirs = note_of(row).map_err(|cause| format!("the note {id} is damaged: {cause}"))?;
        theirs.note.previous = earlier_texts.remove(&id);
        notes.push(theirs);
    }
    Ok(notes)
}

fn note_of(row: &Row) -> Fallible<OneToolNote> {
    let text = |column: &str| row.get::<_, Option<String>>(column);
    let number = |column: &str| row.get::<_, Option<i64>>(column);
    let time = |column: &str| -> Fallible<i64> {
        Ok(parse_time(&row.get::<_, String>(column)?).ok_or(format!("its {column} is no time"))?)
    };
    let topic: String = row.get("topic")?;
    let relevance = number("relevance")?.map_or(DEFAULT_RELEVANCE, |relevance| relevance.clamp(1, 10) as u8);
    let note = Note {
        id: row.get("id")?,
        topic: usable_topic(&topic),
        content: row.get("content")?,
        category: text("category")?.unwrap_or("note".into()),
        tags: serde_json::from_str(text("tags")?.as_deref().unwrap_or("[]"))?,
        relevance,
        given_relevance: relevance,
        reads: number("access_count")?.unwrap_or(0).try_into()?,
        has_toc: true,
        source: source_in(&Value::from(text("meta")?)),
        created_at: time("created_at")?,
        updated_at: time("updated_at")?,
        previous: None,
    };
    let former_topic = (topic != note.topic).then_some(topic);
    Ok(OneToolNote { note, content_hash: row.get("content_hash")?, former_topic })
}

/// Copies the database with its log, which may hold every note. OneTool may be running, so both must stand still.
fn copy_at_rest(file: &Path, scratch: &Path) -> Fallible<tempfile::TempDir> {
    let mut log = file.as_os_str().to_owned();
    log.push("-wal");
    let parts = [(PathBuf::from(file), "mem.db"), (PathBuf::from(log), "mem.db-wal")];
    let states = || parts.iter().map(|(path, _)| state_of(path)).collect::<io::Result<Vec<_>>>();
    for _ in 0..COPY_ATTEMPTS {
        let before = states()?;
        if before.iter().flatten().map(|(size, _)| size).sum::<u64>() > MAX_DATABASE_BYTES {
            return Err("it has over 2 GB".into());
        }
        let folder = tempfile::tempdir_in(scratch)?;
        for ((path, name), state) in parts.iter().zip(&before) {
            if state.is_some() {
                // `fs::copy` would keep a read-only mode, and SQLite has to write to the copy.
                io::copy(&mut fs::File::open(path)?, &mut fs::File::create(folder.path().join(name))?)?;
            }
        }
        if states()? == before {
            return Ok(folder);
        }
    }
    Err("it keeps changing; stop OneTool first".into())
}

/// The size and the time of a file that exists.
fn state_of(path: &Path) -> io::Result<Option<(u64, SystemTime)>> {
    match fs::metadata(path) {
        Ok(found) if found.is_file() => Ok(Some((found.len(), found.modified()?))),
        Ok(_) => Err(io::Error::other(format!("{} is not a regular file", path.display()))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}
