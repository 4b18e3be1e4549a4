//! What is stored, without the texts themselves.

use pegboard_api::text::clip;
use pegboard_api::{Error, Result, ResultRow};
use pegboard_store::now_ms;
use serde::Serialize;
use serde_json::{Value, json};

use super::outline::{self, measure};
use super::{Handle, READY, with_texts};
use crate::stored_texts::{Format, MAX_TEXT_BYTES, Measures, StoredTexts};
use crate::{Context, arguments};

const BYTES_PER_TOKEN: u64 = 4;

arguments! {
    /// Describe one handle.
    ///
    /// Returns: {handle, source, format, size_bytes, total_lines, status, created_at, access_count, toc_entries,
    /// ttl_remaining}
    ///
    /// Example: `ot_context.inspect(handle='...')`
    pub struct Inspect {
        handle: Handle,
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
    }

    /// Show this client's handles, newest first.
    ///
    /// Returns: A list of {handle, source, format, size_bytes, total_lines, status, command, ttl_remaining}
    ///
    /// Example: `ot_context.list(source='review')`
    pub struct List {
        /// A part of the label, in any case
        #[serde(default)]
        source: String,
        /// 'ready', which every handle is, or 'failed'
        #[serde(default)]
        status: String,
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
    }

    /// Add up this client's handles.
    ///
    /// Returns: {total_handles, handles_by_status, total_bytes_stored, estimated_tokens_saved}
    ///
    /// Example: `ot_context.stats()`
    pub struct Stats {
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
    }
}

#[derive(Serialize)]
pub struct Summary {
    handle: String,
    source: String,
    #[serde(flatten)]
    measures: Measures,
    status: &'static str,
}

impl Summary {
    pub fn new(handle: String, source: String, measures: Measures) -> Self {
        Self { handle, source, measures, status: READY }
    }
}

pub struct Filter {
    source: String,
    takes_ready: bool,
}

impl Filter {
    pub fn new(source: &str, status: &str) -> Result<Self> {
        if !["", READY, "failed"].contains(&status) {
            return Err(Error::invalid(format!("There is no status {}", clip(status, 40)))
                .hint("Use 'ready' or 'failed'."));
        }
        Ok(Self { source: source.to_lowercase(), takes_ready: status != "failed" })
    }

    pub fn passes(&self, row: &ResultRow) -> bool {
        self.takes_ready && row.command.to_lowercase().contains(&self.source)
    }
}

/// A text is read only the first time, and again once it has grown.
fn measures_of(texts: &dyn StoredTexts, row: &ResultRow) -> Result<Measures> {
    let noted = texts.notes().note(&row.handle).measures;
    if let Some(measures) = noted.filter(|measures| measures.size_bytes == row.size_bytes) {
        return Ok(measures);
    }
    if row.size_bytes > MAX_TEXT_BYTES {
        let format = if row.is_json { Format::Json } else { Format::Text };
        return Ok(Measures { format, size_bytes: row.size_bytes, total_lines: row.total_lines });
    }
    let measures = measure(&texts.read(&row.handle)?);
    texts.notes().note(&row.handle).measures = Some(measures);
    Ok(measures)
}

fn summary(texts: &dyn StoredTexts, row: &ResultRow) -> Result<Value> {
    Ok(json!(Summary::new(row.handle.clone(), row.command.clone(), measures_of(texts, row)?)))
}

/// None for a text that does not expire.
fn seconds_left(row: &ResultRow) -> Option<i64> {
    row.expires_at.map(|end| end.saturating_sub(now_ms()).max(0) / 1000)
}

/// What `ctx.read(mode='meta')` gives, and `ctx.inspect` adds to.
pub fn meta(texts: &dyn StoredTexts, row: &ResultRow) -> Result<Value> {
    let mut meta = summary(texts, row)?;
    meta["created_at"] = json!(row.created_at as f64 / 1000.0);
    meta["access_count"] = json!(texts.notes().note(&row.handle).reads);
    Ok(meta)
}

impl Inspect {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        with_texts(context, |texts| {
            let row = texts.row(self.handle.text())?;
            let mut reply = meta(texts, &row)?;
            let toc = outline::toc(&row.handle, &texts.read(&row.handle)?)?;
            reply["toc_entries"] = json!(pegboard_api::json::items(&toc["toc"]).len());
            reply["ttl_remaining"] = json!(seconds_left(&row));
            Ok(reply)
        })
        .await
    }
}

impl List {
    pub async fn call(self, context: &Context<'_>) -> Result<Vec<Value>> {
        let filter = Filter::new(&self.source, &self.status)?;
        with_texts(context, |texts| {
            let mut entries = Vec::new();
            for row in texts.own_rows()?.iter().filter(|row| filter.passes(row)) {
                let mut entry = summary(texts, row)?;
                entry["command"] = json!(format!("ctx.read('{}')", row.handle));
                entry["ttl_remaining"] = json!(seconds_left(row));
                entries.push(entry);
            }
            Ok(entries)
        })
        .await
    }
}

impl Stats {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let rows = with_texts(context, |texts| texts.own_rows()).await?;
        let bytes: u64 = rows.iter().map(|row| row.size_bytes).sum();
        let by_status = if rows.is_empty() { json!({}) } else { json!({READY: rows.len()}) };
        Ok(json!({
            "total_handles": rows.len(),
            "handles_by_status": by_status,
            "total_bytes_stored": bytes,
            "estimated_tokens_saved": bytes / BYTES_PER_TOKEN,
        }))
    }
}
