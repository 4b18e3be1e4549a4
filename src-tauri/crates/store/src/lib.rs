//! One config's stored data: SQLite for history and indexes, and a file for each stored result.
//!
//! Every method blocks. The engine calls them off its async threads.

mod audit;
mod bookmark;
mod chats;
mod history;
mod latency;
mod lines;
mod matcher;
mod note;
mod notes;
pub mod onetool;
mod paging;
mod renames;
mod results;
mod runs;
mod totals;
mod vectors;
mod viewing;
mod window_state;

use std::any::Any;
use std::fmt::Display;
use std::fs::OpenOptions;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, SystemTime};

pub use audit::{Audit, AuditRecord};
pub use chats::Chats;
pub use history::{CallRecord, Record, RunRecord, ToolShare};
pub use latency::Latencies;
pub use note::{DEFAULT_RELEVANCE, Note, NoteSource};
pub use notes::{NoteFilter, Notebook, Notes, SHORT_ID_LENGTH};
use parking_lot::Mutex;
use pegboard_api::{Error, ErrorCode, Result};
pub use renames::{PastRename, Renames};
pub use results::{Extended, NewResult, Retention, StoredResult, unfolded_handle};
use rusqlite::Connection;
pub use totals::{CallTotals, HOUR_MS, RunTotals, hour_of, start_of_hour};
pub use vectors::Vectors;
pub use window_state::WindowState;

/// Forward only. A released entry never changes; `user_version` counts those applied.
const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/001_initial.sql"),
    include_str!("../migrations/002_notes.sql"),
    include_str!("../migrations/003_audit.sql"),
    include_str!("../migrations/004_chats.sql"),
    include_str!("../migrations/005_tool_sets.sql"),
    include_str!("../migrations/006_run_settings.sql"),
    include_str!("../migrations/007_note_ids.sql"),
];

pub struct Store {
    database: Mutex<Connection>,
    /// For reports over the history, which may take long and must not hold up a write.
    reader: Mutex<Connection>,
    results_folder: PathBuf,
    /// The size of all stored results.
    result_bytes: AtomicU64,
    bookmark: Arc<Mutex<Option<bookmark::Bookmark>>>,
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("pegboard.db");
        private_file().create(true).truncate(false).open(&path).map_err(|error| unusable(&path, error))?;
        let unusable = |error| unusable(&path, error);
        let mut database = Connection::open(&path).map_err(unusable)?;
        let version: u32 =
            database.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(unusable)?;
        let Some(missing) = MIGRATIONS.get(version as usize..) else {
            let message = format!(
                "The database {} was written by a newer Pegboard (format {version}; this one reads {})",
                path.display(),
                MIGRATIONS.len()
            );
            return Err(Error::new(ErrorCode::Storage, message)
                .hint("It is left untouched. Upgrade Pegboard to use it."));
        };
        migrate(&mut database, missing).map_err(unusable)?;
        // If that table is damaged, the others are still of use.
        let result_bytes: i64 = database
            .query_row("SELECT sum(size_bytes) FROM results", [], |row| row.get(0))
            .unwrap_or_default();
        Ok(Self {
            database: Mutex::new(database),
            reader: Mutex::new(Connection::open(&path).map_err(unusable)?),
            results_folder: folder.join("results"),
            result_bytes: AtomicU64::new(result_bytes as u64),
            bookmark: Arc::default(),
        })
    }

    /// Whether `open` would migrate a database that is there.
    pub fn has_older_format(folder: &Path) -> bool {
        let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY;
        let version = Connection::open_with_flags(folder.join("pegboard.db"), flags).and_then(|database| {
            database.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
        });
        version.is_ok_and(|version| (1..MIGRATIONS.len()).contains(&(version as usize)))
    }

    pub fn notes(&self) -> Notes<'_> {
        Notes { store: self }
    }

    pub fn chats(&self) -> Chats<'_> {
        Chats { store: self }
    }

    pub fn vectors(&self) -> Vectors<'_> {
        Vectors { store: self }
    }

    pub fn renames(&self) -> Renames<'_> {
        Renames { store: self }
    }

    pub fn window_state(&self) -> WindowState<'_> {
        WindowState { store: self }
    }

    pub fn audit(&self) -> Audit<'_> {
        Audit { store: self }
    }

    /// Frees SQLite's page caches. A connection that is in use keeps its own.
    pub fn drop_caches(&self) {
        for connection in [&self.reader, &self.database].into_iter().filter_map(Mutex::try_lock) {
            // A failure only leaves the cache as it is.
            connection.execute_batch("PRAGMA shrink_memory").ok();
        }
    }

    /// Leaves everything in `pegboard.db` itself, and lets go of it. Any later use fails.
    pub fn close(&self) -> Result<()> {
        for connection in [&self.reader, &self.database] {
            *connection.lock() = Connection::open_in_memory().map_err(storage_error)?;
        }
        Ok(())
    }
}

fn migrate(database: &mut Connection, missing: &[&str]) -> rusqlite::Result<()> {
    database.busy_timeout(Duration::from_secs(5))?;
    database
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")?;
    if !missing.is_empty() {
        let transaction = database.transaction()?;
        missing.iter().try_for_each(|migration| transaction.execute_batch(migration))?;
        transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
        transaction.commit()?;
    }
    Ok(())
}

fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

fn unusable(path: &Path, cause: impl Display + Any) -> Error {
    Error {
        message: format!("The database {} cannot be opened: {cause}", path.display()),
        ..storage_error(cause)
    }
}

fn storage_error(cause: impl Display + Any) -> Error {
    let code = (&cause as &dyn Any).downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    Error::new(ErrorCode::Storage, format!("Pegboard's store failed: {cause}")).hint(match code {
        Some(rusqlite::ErrorCode::DatabaseCorrupt | rusqlite::ErrorCode::NotADatabase) => {
            "pegboard.db is damaged. Run `pegboard stop`, then move it out of the data folder to start an empty one."
        }
        _ => "Check the free space and the permissions of its data folder.",
    })
}

/// Milliseconds since 1970, the unit of every stored time.
pub fn now_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_millis() as i64)
}

#[cfg(test)]
fn temporary() -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    (folder, store)
}

#[test]
fn a_newer_database_is_refused_and_left_alone() {
    let (folder, store) = temporary();
    store.database.lock().pragma_update(None, "user_version", 99).unwrap();
    drop(store);
    let before = std::fs::read(folder.path().join("pegboard.db")).unwrap();
    assert!(Store::open(folder.path()).err().unwrap().message.contains("newer Pegboard (format 99"));
    assert_eq!(std::fs::read(folder.path().join("pegboard.db")).unwrap(), before);
}
