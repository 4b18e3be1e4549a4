//! Saving, finding and evicting stored results.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use pegboard_api::text::clip;
use pegboard_api::{Error, Result, ResultRow};
use rusqlite::{OptionalExtension, params};

use crate::bookmark::Bookmark;
use crate::lines::Lines;
use crate::{Store, private_file, storage_error};

/// The index holds the position of every this-many-th line. Stored data depends on it.
const INDEX_STRIDE: u64 = 256;

#[derive(Clone, Copy)]
pub struct Retention {
    /// 0 for no limit.
    pub ttl_seconds: u64,
    pub max_bytes: u64,
    /// How far the clock has jumped ahead of late. Nothing expires for that time yet.
    pub doubted_ms: u64,
}

impl Retention {
    fn oldest_kept(self, now: i64) -> i64 {
        if self.ttl_seconds == 0 {
            i64::MIN
        } else {
            now.saturating_sub_unsigned(self.ttl_seconds.saturating_mul(1000).saturating_add(self.doubted_ms))
        }
    }
}

#[derive(Default)]
pub struct NewResult<'a> {
    pub text: &'a str,
    pub is_json: bool,
    pub is_external: bool,
    pub client: &'a str,
    pub profile: Option<&'a str>,
    /// The start of the command that made it.
    pub command: &'a str,
    /// The handle of the result that this one lays out anew, which gives it its `unfolded_handle`.
    pub unfolds: Option<&'a str>,
}

pub struct StoredResult {
    pub handle: String,
    pub is_json: bool,
    /// Holds text from outside Pegboard.
    pub is_external: bool,
    pub size_bytes: u64,
    pub total_lines: u64,
    /// That of the client whose run made it.
    pub profile: Option<String>,
    line_index: Vec<u8>,
    file: PathBuf,
    is_abandoned: Arc<AtomicBool>,
    pub(crate) bookmark: Arc<Mutex<Option<Bookmark>>>,
}

/// Reading fails once nobody waits for the outcome, which ends a slow search.
pub(crate) struct ResultFile {
    file: File,
    is_abandoned: Arc<AtomicBool>,
}

impl io::Read for ResultFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_abandoned.load(Relaxed) {
            return Err(io::Error::other("the search was abandoned"));
        }
        self.file.read(buffer)
    }
}

/// Ends the reading of a stored result when it is dropped.
pub struct ReadingGuard(Arc<AtomicBool>);

impl Drop for ReadingGuard {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl StoredResult {
    pub fn reading_guard(&self) -> ReadingGuard {
        ReadingGuard(self.is_abandoned.clone())
    }

    pub fn text(&self) -> Result<String> {
        std::fs::read_to_string(&self.file).map_err(storage_error)
    }

    /// Reads on from the line with this index, counted from 0.
    pub(crate) fn lines_from(&self, index: u64) -> io::Result<Lines<ResultFile>> {
        let positions = self.line_index.as_chunks().0;
        let position = positions
            .get((index / INDEX_STRIDE) as usize)
            .map_or(self.size_bytes, |bytes| u64::from_le_bytes(*bytes));
        let mut file = File::open(&self.file)?;
        file.seek(SeekFrom::Start(position))?;
        let mut lines = Lines::new(ResultFile { file, is_abandoned: self.is_abandoned.clone() }, position);
        for _ in 0..index % INDEX_STRIDE {
            lines.next()?;
        }
        Ok(lines)
    }
}

/// The handle of the copy of a result in which long texts have their own lines.
pub fn unfolded_handle(handle: &str) -> String {
    format!("{}-text", handle.trim())
}

/// The number of lines, and the index of their positions.
fn index_lines(text: &str) -> Result<(u64, Vec<u8>)> {
    let (mut lines, mut total_lines, mut line_index) = (Lines::new(text.as_bytes(), 0), 0, Vec::new());
    while let Some(line) = lines.next().map_err(storage_error)? {
        if total_lines % INDEX_STRIDE == 0 {
            line_index.extend(line.position.to_le_bytes());
        }
        total_lines += 1;
    }
    Ok((total_lines, line_index))
}

fn check_size(size_bytes: u64, retention: Retention) -> Result<()> {
    if size_bytes > retention.max_bytes {
        return Err(Error::limit(format!(
            "The result ({size_bytes} bytes) is larger than output.max_store_mb"
        ))
        .hint("Return a part of it, or raise that limit."));
    }
    Ok(())
}

/// A longer text for a stored result.
pub struct Extended<'a> {
    /// It begins with the text that is stored.
    pub text: &'a str,
    pub is_json: bool,
    pub is_external: bool,
}

impl Store {
    pub fn save_result(
        &self,
        NewResult { text, is_json, is_external, client, profile, command, unfolds }: NewResult,
        retention: Retention,
        now: i64,
    ) -> Result<StoredResult> {
        let size_bytes = text.len() as u64;
        check_size(size_bytes, retention)?;
        self.evict_results(Retention { max_bytes: retention.max_bytes - size_bytes, ..retention }, now)?;

        let (total_lines, line_index) = index_lines(text)?;
        let mut random = [0; 6];
        getrandom::fill(&mut random).map_err(Error::internal)?;
        let handle = unfolds.map_or_else(|| hex::encode(random), unfolded_handle);
        let file = self.results_folder.join(&handle);
        // The row comes first, so that eviction finds every file, even one that a crash cut short.
        let row = params![
            handle,
            now,
            is_json,
            is_external,
            size_bytes as i64,
            total_lines as i64,
            client,
            command,
            line_index,
            profile
        ];
        self.database
            .lock()
            .execute("INSERT INTO results VALUES (?, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?, 0)", row)
            .map_err(storage_error)?;
        self.result_bytes.fetch_add(size_bytes, Relaxed);
        let written = std::fs::create_dir_all(&self.results_folder)
            .and_then(|()| private_file().create_new(true).open(&file)?.write_all(text.as_bytes()));
        if let Err(error) = written {
            self.delete_result(&handle).ok();
            return Err(storage_error(error));
        }
        let profile = profile.map(String::from);
        Ok(StoredResult {
            handle,
            is_json,
            is_external,
            size_bytes,
            total_lines,
            profile,
            line_index,
            file,
            is_abandoned: Arc::default(),
            bookmark: self.bookmark.clone(),
        })
    }

    /// The result keeps its handle, and gets a whole lifetime. Callers must not extend one result at the same time.
    pub fn extend_result(
        &self,
        result: &StoredResult,
        Extended { text, is_json, is_external }: Extended,
        retention: Retention,
        now: i64,
    ) -> Result<()> {
        let size_bytes = text.len() as u64;
        check_size(size_bytes, retention)?;
        let added =
            text.get(result.size_bytes as usize..).ok_or_else(|| storage_error("a result is damaged"))?;
        let (total_lines, line_index) = index_lines(text)?;
        // `ot.result` would go on searching the copy, which lacks the new text.
        self.delete_result(&unfolded_handle(&result.handle))?;

        let mut file = File::options().write(true).open(&result.file).map_err(storage_error)?;
        file.seek(SeekFrom::Start(result.size_bytes)).map_err(storage_error)?;
        let update = "UPDATE results SET is_json = ?, is_external = ?, size_bytes = ?, total_lines = ?,
            line_index = ?, unpinned_at = ? WHERE handle = ?";
        let row = params![
            is_json,
            is_external,
            size_bytes as i64,
            total_lines as i64,
            line_index,
            now,
            result.handle
        ];
        let written = file.write_all(added.as_bytes()).map_err(storage_error);
        let updated = written.and_then(|()| self.database.lock().execute(update, row).map_err(storage_error));
        match updated {
            Ok(0) => {
                return Err(Error::not_found(format!("The result {} has just been removed", result.handle)));
            }
            Ok(_) => {}
            Err(error) => {
                file.set_len(result.size_bytes).ok();
                return Err(error);
            }
        }
        self.result_bytes.fetch_add(added.len() as u64, Relaxed);
        // It holds the number of lines that a search found.
        *self.bookmark.lock() = None;
        self.evict_results(retention, now)
    }

    pub fn result(&self, handle: &str, retention: Retention, now: i64) -> Result<StoredResult> {
        let find =
            "SELECT handle, is_json, is_external, size_bytes, total_lines, line_index, profile FROM results
            WHERE handle = ? AND (pinned OR kept_since >= ?)";
        let found =
            self.database.lock().query_row(find, params![handle.trim(), retention.oldest_kept(now)], |row| {
                let handle: String = row.get(0)?;
                let (size_bytes, total_lines) = (row.get::<_, i64>(3)? as u64, row.get::<_, i64>(4)? as u64);
                let file = self.results_folder.join(&handle);
                Ok(StoredResult {
                    handle,
                    is_json: row.get(1)?,
                    is_external: row.get(2)?,
                    size_bytes,
                    total_lines,
                    line_index: row.get(5)?,
                    profile: row.get(6)?,
                    file,
                    is_abandoned: Arc::default(),
                    bookmark: self.bookmark.clone(),
                })
            });
        found.optional().map_err(storage_error)?.ok_or_else(|| {
            Error::not_found(format!("No stored result has the handle {}", clip(handle, 80)))
                .hint("It may have expired (see output.result_ttl). Run the command again.")
        })
    }

    /// Removes what has expired, then the oldest until the rest fit. Pinned results stay.
    pub fn evict_results(&self, retention: Retention, now: i64) -> Result<()> {
        let oldest =
            "SELECT handle, kept_since FROM results WHERE NOT pinned ORDER BY kept_since, rowid LIMIT 1";
        loop {
            let found: rusqlite::Result<(String, i64)> = self
                .database
                .lock()
                .prepare_cached(oldest)
                .and_then(|mut oldest| oldest.query_row([], |row| row.try_into()));
            match found.optional().map_err(storage_error)? {
                Some((handle, kept_since))
                    if kept_since < retention.oldest_kept(now)
                        || self.result_bytes.load(Relaxed) > retention.max_bytes =>
                {
                    self.delete_result(&handle)?
                }
                _ => return Ok(()),
            }
        }
    }

    /// Newest first.
    pub fn results(&self, retention: Retention, now: i64) -> Result<Vec<ResultRow>> {
        let alive =
            "SELECT handle, created_at, client, command, is_json, pinned, size_bytes, total_lines, kept_since
            FROM results WHERE pinned OR kept_since >= ? ORDER BY created_at DESC, rowid DESC";
        let row = |columns: &rusqlite::Row| {
            let pinned: bool = columns.get(5)?;
            let kept_since: i64 = columns.get(8)?;
            Ok(ResultRow {
                handle: columns.get(0)?,
                created_at: columns.get(1)?,
                expires_at: (!pinned && retention.ttl_seconds > 0)
                    .then(|| kept_since.saturating_add_unsigned(retention.ttl_seconds.saturating_mul(1000))),
                client: columns.get(2)?,
                command: columns.get(3)?,
                is_json: columns.get(4)?,
                pinned,
                size_bytes: columns.get::<_, i64>(6)? as u64,
                total_lines: columns.get::<_, i64>(7)? as u64,
            })
        };
        let database = self.database.lock();
        let rows = database
            .prepare_cached(alive)
            .and_then(|mut rows| rows.query_map([retention.oldest_kept(now)], row)?.collect());
        rows.map_err(storage_error)
    }

    /// A result that is unpinned gets a whole lifetime, however old it is.
    pub fn pin(&self, result: &StoredResult, pinned: bool, now: i64) -> Result<()> {
        let update = "UPDATE results SET pinned = ?1, unpinned_at = ?2 WHERE handle = ?3 AND pinned != ?1";
        self.database
            .lock()
            .execute(update, params![pinned, now, result.handle])
            .map(drop)
            .map_err(storage_error)
    }

    pub fn delete(&self, result: StoredResult) -> Result<()> {
        self.delete_result(&result.handle)
    }

    /// `handle` names a file, so it must come from the database.
    fn delete_result(&self, handle: &str) -> Result<()> {
        std::fs::remove_file(self.results_folder.join(handle)).ok();
        let database = self.database.lock();
        let size =
            database.query_row("SELECT size_bytes FROM results WHERE handle = ?", [handle], |row| row.get(0));
        let size: i64 = size.optional().map_err(storage_error)?.unwrap_or_default();
        database.execute("DELETE FROM results WHERE handle = ?", [handle]).map_err(storage_error)?;
        self.result_bytes
            .fetch_update(Relaxed, Relaxed, |total| Some(total.saturating_sub(size as u64)))
            .ok();
        Ok(())
    }
}

#[test]
fn eviction_takes_the_oldest_and_spares_the_pinned() {
    let (folder, store) = crate::temporary();
    let retention = Retention { ttl_seconds: 10, max_bytes: 30, doubted_ms: 0 };
    let save = |now| {
        store
            .save_result(NewResult { text: "0123456789", ..Default::default() }, retention, now)
            .unwrap()
            .handle
    };
    let pinned = save(0);
    store.database.lock().execute("UPDATE results SET pinned = 1", []).unwrap();
    let handles = [pinned, save(1), save(2), save(3)];
    let alive = |now| handles.each_ref().map(|handle| store.result(handle, retention, now).is_ok());
    assert_eq!(alive(3), [true, false, true, true]);
    assert_eq!(alive(10_003), [true, false, false, true]);
    assert_eq!(std::fs::read_dir(folder.path().join("results")).unwrap().count(), 3);
    assert_eq!(
        Store::open(folder.path()).unwrap().result_bytes.into_inner(),
        store.result_bytes.load(Relaxed)
    );
}
