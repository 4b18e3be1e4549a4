//! How OneTool writes a note's fields, in its database and in its YAML files.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::note::{MAX_TOPIC_BYTES, NoteSource};

/// As `2026-12-31 05:34:51`, in UTC.
pub fn format_time(milliseconds: i64) -> String {
    let time = Timestamp::from_millisecond(milliseconds);
    time.map(|time| time.strftime("%Y-%m-%d %H:%M:%S").to_string()).unwrap_or_default()
}

/// A time without an offset is in UTC.
pub fn parse_time(text: &str) -> Option<i64> {
    if let Ok(time) = text.parse::<Timestamp>() {
        return Some(time.as_millisecond());
    }
    let time: DateTime = text.parse().ok()?;
    Some(TimeZone::UTC.to_timestamp(time).ok()?.as_millisecond())
}

/// `meta` is a map of texts, or that map as JSON.
pub fn source_in(meta: &Value) -> Option<NoteSource> {
    let parsed: Option<Value> = meta.as_str().and_then(|text| serde_json::from_str(text).ok());
    let meta = parsed.as_ref().unwrap_or(meta);
    let seconds: f64 = meta["source_mtime"].as_str()?.parse().ok()?;
    Some(NoteSource { path: meta["source"].as_str()?.into(), modified_at: (seconds * 1000.0).round() as i64 })
}

pub fn meta_of(source: Option<&NoteSource>) -> Value {
    let Some(NoteSource { path, modified_at }) = source else { return json!({}) };
    json!({"source": path, "source_mtime": (*modified_at as f64 / 1000.0).to_string()})
}

/// OneTool takes any text as a topic, and ours is one line of limited length.
pub fn usable_topic(topic: &str) -> String {
    let line = topic.replace(char::is_control, " ");
    let line = line.trim();
    let line = line[..line.floor_char_boundary(MAX_TOPIC_BYTES)].trim_end();
    if line.is_empty() { "untitled".into() } else { line.into() }
}
