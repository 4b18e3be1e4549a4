//! A note as data: in a reply, and in the YAML files that OneTool reads and writes too.

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use pegboard_store::onetool::{format_time, meta_of, parse_time, source_in, usable_topic};
use pegboard_store::{DEFAULT_RELEVANCE, Note, Notebook, now_ms};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::rules::Rules;

const MAX_ID_BYTES: usize = 64;
const MAX_YAML_NODES: usize = 5_000_000;

pub fn time(milliseconds: i64) -> String {
    jiff::Timestamp::from_millisecond(milliseconds).map(|time| format!("{time:.0}")).unwrap_or_default()
}

pub fn whole(Note { topic, content, category, tags, created_at, updated_at, .. }: &Note) -> Value {
    json!({"topic": topic, "content": content, "category": category, "tags": tags, "created": time(*created_at), "updated": time(*updated_at)})
}

/// One entry of `memories`. An export has its `content`, and a snapshot's index names its `file`.
#[derive(Serialize, Deserialize)]
pub struct Record {
    id: Option<String>,
    pub topic: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    category: Option<String>,
    tags: Option<Vec<String>>,
    relevance: Option<u8>,
    access_count: Option<u32>,
    #[serde(alias = "created")]
    created_at: Option<String>,
    #[serde(alias = "updated")]
    updated_at: Option<String>,
    /// A map in a snapshot, and that map as JSON in an export.
    #[serde(default)]
    pub meta: Value,
    /// Only ours, and only when it is false.
    #[serde(skip_serializing_if = "Option::is_none")]
    toc: Option<bool>,
}

impl From<Note> for Record {
    fn from(note: Note) -> Self {
        Self {
            id: Some(note.id),
            topic: note.topic,
            content: Some(note.content),
            file: None,
            category: Some(note.category),
            tags: Some(note.tags),
            relevance: Some(note.relevance),
            access_count: Some(note.reads),
            created_at: Some(format_time(note.created_at)),
            updated_at: Some(format_time(note.updated_at)),
            meta: meta_of(note.source.as_ref()),
            toc: (!note.has_toc).then_some(false),
        }
    }
}

impl Record {
    /// An error names the topic.
    pub fn into_note(self, notebook: &Notebook, rules: &Rules) -> Result<Note> {
        let topic = usable_topic(&self.topic);
        let named = |error: Error| Error { message: format!("{topic}: {}", error.message), ..error };
        self.checked_note(&topic, notebook, rules).map_err(named)
    }

    fn checked_note(self, topic: &str, notebook: &Notebook, rules: &Rules) -> Result<Note> {
        let content = self.content.ok_or_else(|| Error::invalid("The entry has no content"))?;
        let mut note = Note::new(topic, rules.redacted(content), now_ms())?;
        if let Some(id) = self.id.filter(|id| (1..=MAX_ID_BYTES).contains(&id.len()))
            && notebook.with_id(&id)?.is_none()
        {
            note.id = id;
        }
        note.category = self.category.unwrap_or(note.category);
        note.tags = self.tags.unwrap_or_default();
        note.set_relevance(self.relevance.unwrap_or(DEFAULT_RELEVANCE));
        note.reads = self.access_count.unwrap_or(0);
        note.has_toc = self.toc.unwrap_or(true);
        note.source = source_in(&self.meta);
        note.created_at = stated_time(self.created_at)?.unwrap_or(note.created_at);
        note.updated_at = stated_time(self.updated_at)?.unwrap_or(note.updated_at);
        rules.check_tags(&note.tags)?;
        note.check()?;
        Ok(note)
    }

    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }
}

fn stated_time(text: Option<String>) -> Result<Option<i64>> {
    let Some(text) = text else { return Ok(None) };
    let time = parse_time(&text).ok_or_else(|| Error::invalid(format!("{} is no time", clip(&text, 100))))?;
    Ok(Some(time))
}

pub fn to_yaml(document: &impl Serialize) -> Result<String> {
    serde_saphyr::to_string(document).map_err(Error::internal)
}

pub fn from_yaml<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_events: 2 * MAX_YAML_NODES, max_nodes: MAX_YAML_NODES, },
    };
    serde_saphyr::from_slice_with_options(bytes, options).map_err(|error| {
        let cause = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        Error::invalid(format!("{name} is no list of notes: {}", clip(&cause, 500)))
            .hint("It must be YAML with a `memories` list, as mem.export and mem.snap write it.")
    })
}

/// A last line for an import, since such a topic no longer names one note.
pub fn crowding(notebook: &Notebook, mut topics: Vec<String>) -> Result<String> {
    topics.sort();
    topics.dedup();
    let mut crowded = Vec::new();
    for topic in topics {
        if notebook.ids_of(&topic)?.len() > 1 {
            crowded.push(topic);
        }
    }
    if crowded.is_empty() {
        return Ok(String::new());
    }
    Ok(format!("\nThese topics hold several notes, so a call names one by its id: {}", crowded.join(", ")))
}
