//! One note of the notebook, and its limits.

use pegboard_api::{Error, Result};
use serde_json::json;

pub const DEFAULT_RELEVANCE: u8 = 5;
pub(crate) const MAX_TOPIC_BYTES: usize = 500;
const MAX_NOTE_BYTES: usize = 4 << 20;
const MAX_LABEL_BYTES: usize = 10_000;

#[derive(Clone)]
pub struct Note {
    /// A UUID.
    pub id: String,
    /// Only an import puts several notes on one topic.
    pub topic: String,
    pub content: String,
    pub category: String,
    pub tags: Vec<String>,
    /// From 1 to 10.
    pub relevance: u8,
    /// Decay always starts from this, so that running it twice changes nothing more.
    pub given_relevance: u8,
    pub reads: u32,
    /// Whether its headings divide it into sections.
    pub has_toc: bool,
    pub source: Option<NoteSource>,
    pub created_at: i64,
    pub updated_at: i64,
    /// The content before it was last replaced.
    pub previous: Option<String>,
}

/// The file that a note was made from.
#[derive(Clone)]
pub struct NoteSource {
    pub path: String,
    /// The file's time when it was read.
    pub modified_at: i64,
}

impl Note {
    pub fn new(topic: &str, content: String, now: i64) -> Result<Self> {
        Ok(Self {
            id: new_id()?,
            topic: topic.trim().into(),
            content,
            category: "note".into(),
            tags: Vec::new(),
            relevance: DEFAULT_RELEVANCE,
            given_relevance: DEFAULT_RELEVANCE,
            reads: 0,
            has_toc: true,
            source: None,
            created_at: now,
            updated_at: now,
            previous: None,
        })
    }

    pub fn replace_content(&mut self, content: String) {
        if content != self.content {
            self.previous = Some(std::mem::replace(&mut self.content, content));
        }
    }

    pub fn set_relevance(&mut self, relevance: u8) {
        self.relevance = relevance;
        self.given_relevance = relevance;
    }

    pub fn check(&self) -> Result<()> {
        let topic = &self.topic;
        if topic.is_empty() || topic.len() > MAX_TOPIC_BYTES || topic.contains(char::is_control) {
            return Err(Error::invalid("A topic is one line of 1 to 500 bytes"));
        }
        if !(1..=10).contains(&self.relevance) {
            return Err(Error::invalid("A relevance is from 1 to 10"));
        }
        if json!(self.tags).to_string().len() + self.category.len() > MAX_LABEL_BYTES {
            return Err(too_large());
        }
        Self::check_size(self.content.len())
    }

    pub fn check_size(content_bytes: usize) -> Result<()> {
        if content_bytes > MAX_NOTE_BYTES { Err(too_large()) } else { Ok(()) }
    }
}

fn too_large() -> Error {
    Error::limit("A note holds 4 MB at most, and 10,000 bytes of category and tags")
        .hint("It is unchanged. Split it into several topics.")
}

/// A random UUID, of version 4.
pub(crate) fn new_id() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    let hex = hex::encode(bytes);
    Ok(format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..]))
}
