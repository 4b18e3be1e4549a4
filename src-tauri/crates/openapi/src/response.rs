//! A service's reply as a value.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use indexmap::IndexMap;
use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode};
use reqwest::header::HeaderMap;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::body::{essence, is_json};
use crate::request::headers_to_json;
use crate::{Operation, strings};

const MAX_ERROR_BYTES: usize = 20_000;
const MAX_REDACTED_DEPTH: usize = 100;
const MASK: &str = "\"[REDACTED]\"";

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    /// The body as JSON text. One that was JSON stays as it came, so that its numbers stay exact.
    pub json: String,
}

fn decode(bytes: Vec<u8>, content_type: &str) -> String {
    let label =
        content_type.split(';').find_map(|part| part.trim().strip_prefix("charset=")).unwrap_or("utf-8");
    let encoding =
        encoding_rs::Encoding::for_label(label.trim_matches('"').as_bytes()).unwrap_or(encoding_rs::UTF_8);
    let ((text, _, is_damaged), essence) = (encoding.decode(&bytes), essence(content_type));
    let kind = essence.split('/').next().unwrap_or_default();
    let may_be_json = is_json(content_type) || text.trim_start().starts_with(['{', '[']);
    match kind {
        _ if bytes.is_empty() => "null".into(),
        "image" | "audio" if !essence.ends_with("+xml") => {
            json!({"type": kind, "data": STANDARD.encode(&bytes), "mimeType": essence}).to_string()
        }
        _ if may_be_json && serde_json::from_str::<IgnoredAny>(&text).is_ok() => text.trim().into(),
        _ if is_damaged && kind != "text" => {
            json!({"base64": STANDARD.encode(&bytes), "content_type": essence}).to_string()
        }
        _ => Value::from(text).to_string(),
    }
}

/// Each of `paths` starts at any depth and passes through lists; `begun` are the rests of those under way.
/// It works on the text, so that numbers stay exact.
fn redact(json: &str, paths: &[Vec<&str>], begun: &[&[&str]], depth: usize) -> String {
    if depth > MAX_REDACTED_DEPTH {
        return MASK.into();
    }
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json) {
        return format!(
            "[{}]",
            Vec::from_iter(items.iter().map(|item| redact(item.get(), paths, begun, depth + 1))).join(",")
        );
    }
    let Ok(entries) = serde_json::from_str::<IndexMap<String, &RawValue>>(json) else {
        return if json.starts_with('{') { MASK } else { json }.into();
    };
    let entry = |(key, value): (String, &RawValue)| {
        let all = paths.iter().map(Vec::as_slice).chain(begun.iter().copied());
        let rests = Vec::from_iter(
            all.filter_map(|path| path.split_first().filter(|(first, _)| **first == key))
                .map(|(_, rest)| rest),
        );
        let is_hit = rests.iter().any(|rest| rest.is_empty());
        format!(
            "{}:{}",
            json!(key),
            if is_hit { MASK.into() } else { redact(value.get(), paths, &rests, depth + 1) }
        )
    };
    format!("{{{}}}", Vec::from_iter(entries.into_iter().map(entry)).join(","))
}

impl Response {
    pub(crate) fn new(operation: &Operation, status: u16, headers: HeaderMap, bytes: Vec<u8>) -> Self {
        let content_type =
            headers.get("content-type").and_then(|value| value.to_str().ok()).unwrap_or_default();
        let mut response = Self { status, json: decode(bytes, &content_type.to_lowercase()), headers };
        let paths = Vec::from_iter(strings(&operation.output["redactions"]).map(|redaction| {
            Vec::from_iter(
                redaction.split(['.', '/', '[', ']']).filter(|part| !["", "$", "*"].contains(part)),
            )
        }));
        if !paths.is_empty() {
            response.json = redact(&response.json, &paths, &[], 0);
        }
        response
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    /// `{status, headers, body, url}` as JSON text. A session cookie is a secret.
    pub fn whole(mut self, url: &str) -> String {
        self.headers.remove("set-cookie");
        format!(
            r#"{{"status":{},"headers":{},"body":{},"url":{}}}"#,
            self.status,
            headers_to_json(&self.headers),
            self.json,
            json!(url)
        )
    }

    pub fn failure(&self, operation: &Operation) -> Option<Error> {
        let code = match self.status {
            200..300 | 304 => return None,
            401 | 403 => ErrorCode::NotAuthorized,
            429 | 502..=504 => ErrorCode::Unavailable,
            _ => ErrorCode::ToolFailed,
        };
        let body = if self.json.len() > MAX_ERROR_BYTES {
            clip(&self.json, MAX_ERROR_BYTES).into()
        } else {
            self.value()
        };
        let mut details = json!({"status": self.status, "body": body});
        for name in ["location", "retry-after"] {
            if let Some(value) = self.headers.get(name).and_then(|value| value.to_str().ok()) {
                details[name.replace('-', "_")] = value.into();
            }
        }
        let reason =
            reqwest::StatusCode::from_u16(self.status).ok().and_then(|status| status.canonical_reason());
        let message = format!(
            "{} {} answered HTTP {} {}",
            operation.method,
            operation.path,
            self.status,
            reason.unwrap_or_default()
        );
        Some(Error::new(code, message.trim()).details(details))
    }

    /// For `x-cli-pagination`: at its `cursorField`, else where services usually put it.
    pub fn next_cursor(&self, operation: &Operation) -> Option<Value> {
        let (body, name) = (self.value(), operation.pagination["cursorParam"].as_str()?);
        if let Some(field) = operation.pagination["cursorField"].as_str() {
            return Some(field.split('.').fold(&body, |value, key| &value[key]).clone())
                .filter(|cursor| !cursor.is_null() && cursor != "");
        }
        let levels = Vec::from_iter([&body].into_iter().chain(crate::entries(&body).map(|(_, inner)| inner)));
        let at = |key: String| {
            levels
                .iter()
                .flat_map(|level| crate::entries(level))
                .find(|(own, _)| pegboard_api::text::fold(own) == pegboard_api::text::fold(&key))
        };
        let (_, cursor) = [format!("next{name}"), "nextcursor".into(), "nextpagetoken".into(), name.into()]
            .into_iter()
            .find_map(at)?;
        Some(cursor.clone())
            .filter(|cursor| cursor.is_number() || cursor.as_str().is_some_and(|text| !text.is_empty()))
    }
}
