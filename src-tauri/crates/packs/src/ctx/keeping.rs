//! Storing, extending and removing texts.

use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result, ResultRow};
use pegboard_store::now_ms;
use serde_json::{Value, json};

use super::listing::{Filter, Summary};
use super::outline::measure;
use super::query::compact;
use super::{Handle, READY, with_texts};
use crate::stored_texts::{check_size, is_json};
use crate::tool::number;
use crate::{Context, arguments};

const MAX_SOURCE_BYTES: usize = 200;
const PREVIEW_LINES: usize = 5;
const PREVIEW_LINE_BYTES: usize = 500;

arguments! {
    /// Store a text under a handle, to read it in parts later.
    ///
    /// Returns: {handle, source, format, size_bytes, total_lines, status}
    ///
    /// Example: `ot_context.write(content='# Notes', source='review')`
    pub struct Write {
        /// Text, or a dict with a handle, whose text is copied
        content: Content,
        /// A label, for ctx.list
        #[serde(default)]
        source: String,
        /// Add the first five lines as `preview`
        #[serde(default)]
        verbose: bool,
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
        /// Has no meaning here
        #[serde(rename = "config")]
        _config: Option<Value>,
    }

    #[serde(untagged)]
    enum Content { Text(String), Holder { handle: String } }

    /// Add lines to a handle that this client stored.
    ///
    /// Returns: {handle, status, format, size_bytes, total_lines}
    ///
    /// Example: `ot_context.append(handle='...', content='Done')`
    pub struct Append {
        handle: Handle,
        content: String,
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
    }

    /// Drop a handle that this client stored.
    ///
    /// Returns: {deleted}
    ///
    /// Example: `ot_context.delete(handle='...')`
    pub struct Delete {
        handle: Handle,
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
    }

    /// Drop this client's older handles, except those that the user pinned.
    ///
    /// Returns: {deleted, bytes_freed}
    ///
    /// Example: `ot_context.purge(minutes=60)`
    pub struct Purge {
        /// Whatever their age; `source` and `status` still apply
        #[serde(default)]
        delete_all: bool,
        /// Only those older than this
        #[serde(default = "number::<15>")]
        #[schemars(range(min = 1))]
        minutes: u64,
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
}

fn refuse_if_pinned(row: &ResultRow) -> Result<()> {
    if row.pinned {
        return Err(Error::new(ErrorCode::NotAuthorized, format!("The user has pinned {}", row.handle))
            .hint("It stays as it is until they unpin it."));
    }
    Ok(())
}

impl Write {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        if self.source.len() > MAX_SOURCE_BYTES {
            return Err(Error::limit(format!("The source is over the limit of {MAX_SOURCE_BYTES} bytes"))
                .hint("It is a label; the text goes in `content`."));
        }
        with_texts(context, |texts| {
            let text = match self.content {
                Content::Text(text) => text,
                Content::Holder { handle } => texts.read(&handle)?,
            };
            check_size(text.len() as u64)?;
            let text = if is_json(&text) { compact(&text) } else { text };
            let handle = texts.write(text, &self.source)?;
            // Masking and indenting have changed it.
            let stored = texts.read(&handle)?;
            let measures = measure(&stored);
            texts.notes().note(&handle).measures = Some(measures);
            let mut reply = json!(Summary::new(handle, self.source, measures));
            if self.verbose {
                let start = stored.lines().take(PREVIEW_LINES).map(|line| clip(line, PREVIEW_LINE_BYTES));
                reply["preview"] = Vec::from_iter(start).join("\n").into();
            }
            Ok(reply)
        })
        .await
    }
}

impl Append {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let handle = self.handle.text();
        with_texts(context, |texts| {
            refuse_if_pinned(&texts.row(handle)?)?;
            texts.append(handle, &self.content)?;
            let measures = measure(&texts.read(handle)?);
            texts.notes().note(handle).measures = Some(measures);
            Ok(json!({
                "handle": handle,
                "status": READY,
                "format": measures.format,
                "size_bytes": measures.size_bytes,
                "total_lines": measures.total_lines,
            }))
        })
        .await
    }
}

impl Delete {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let handle = self.handle.text();
        with_texts(context, |texts| {
            refuse_if_pinned(&texts.row(handle)?)?;
            texts.delete(handle)?;
            Ok(json!({"deleted": handle}))
        })
        .await
    }
}

impl Purge {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let filter = Filter::new(&self.source, &self.status)?;
        let newest = now_ms().saturating_sub_unsigned(self.minutes.saturating_mul(60_000));
        with_texts(context, |texts| {
            let mut rows = texts.own_rows()?;
            rows.retain(|row| {
                !row.pinned && filter.passes(row) && (self.delete_all || row.created_at < newest)
            });
            for row in &rows {
                texts.delete(&row.handle)?;
            }
            let bytes_freed: u64 = rows.iter().map(|row| row.size_bytes).sum();
            Ok(json!({"deleted": rows.len(), "bytes_freed": bytes_freed}))
        })
        .await
    }
}
