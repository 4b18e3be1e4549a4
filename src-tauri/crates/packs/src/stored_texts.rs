//! What the engine lends to `ot_context`: the result store, and what one client knows of its handles.

use indexmap::IndexMap;
use parking_lot::MutexGuard;
use pegboard_api::{Error, Result, ResultRow};
use pegboard_tools::arguments;
use serde::Serialize;
use serde_json::value::RawValue;

pub const MAX_TEXT_BYTES: u64 = 64 << 20;
/// The oldest note makes way after this many. Its text can still be read.
const MAX_NOTES: usize = 100_000;

arguments! {
    /// A handle, or the dict that holds one.
    #[serde(untagged)]
    pub enum Handle { Text(String), Holder { handle: String } }
}

impl Handle {
    pub fn text(&self) -> &str {
        let (Self::Text(handle) | Self::Holder { handle }) = self;
        handle.trim()
    }
}

/// Every method blocks.
pub trait StoredTexts: Send + Sync {
    /// Any text that `ot.result` would give this client.
    fn read(&self, handle: &str) -> Result<String>;
    /// Its `command` is empty unless this client stored it.
    fn row(&self, handle: &str) -> Result<ResultRow>;
    /// What this client has stored, newest first.
    fn own_rows(&self) -> Result<Vec<ResultRow>>;
    /// Masks the secrets, and gives the handle. JSON must come compact, and is stored indented.
    fn write(&self, text: String, source: &str) -> Result<String>;
    /// Adds on a new line, to a text of this client's.
    fn append(&self, handle: &str, addition: &str) -> Result<()>;
    /// Removes a text of this client's.
    fn delete(&self, handle: &str) -> Result<()>;
    fn notes(&self) -> MutexGuard<'_, HandleNotes>;
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Json,
    Markdown,
    Yaml,
    Text,
}

/// What takes a whole text to find out.
#[derive(Clone, Copy, Serialize)]
pub struct Measures {
    pub format: Format,
    pub size_bytes: u64,
    pub total_lines: u64,
}

#[derive(Default)]
pub struct HandleNote {
    /// The store knows a client only by its name, which two clients may share.
    pub is_own: bool,
    pub reads: u64,
    pub measures: Option<Measures>,
}

#[derive(Default)]
pub struct HandleNotes(IndexMap<String, HandleNote>);

impl HandleNotes {
    pub fn note(&mut self, handle: &str) -> &mut HandleNote {
        if self.0.len() >= MAX_NOTES && !self.0.contains_key(handle) {
            self.0.shift_remove_index(0);
        }
        self.0.entry(handle.into()).or_default()
    }

    pub fn is_own(&self, handle: &str) -> bool {
        self.0.get(handle).is_some_and(|note| note.is_own)
    }

    pub fn forget(&mut self, handle: &str) {
        self.0.shift_remove(handle);
    }
}

pub fn check_size(size_bytes: u64) -> Result<()> {
    if size_bytes > MAX_TEXT_BYTES {
        return Err(Error::limit(format!(
            "The text has {size_bytes} bytes, over the limit of 64 MB for ctx"
        ))
        .hint("Store it in parts. ot.result reads and searches a stored reply of any size."));
    }
    Ok(())
}

pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_ok()
}
