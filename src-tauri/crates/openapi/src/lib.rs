//! OpenAPI descriptions as operations, operations as requests, and Arazzo workflows over them.
//! Knows nothing of the config or of policy.

mod auth;
mod body;
mod description;
mod document;
#[cfg(test)]
mod fuzzing;
mod operation;
mod overlay;
mod references;
mod request;
mod response;
mod schema;
mod sending;
mod styles;
pub mod workflow;

pub use auth::{Credential, Scheme};
pub use description::{Description, Sources};
pub use document::{MAX_DOCUMENT_BYTES, Reader, parse, parse_shallow};
pub use operation::{Location, Operation, Parameter};
pub use request::{Extra, Request};
pub use response::Response;
pub use sending::Connection;
use serde_json::Value;

fn items(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

/// A lone text counts as a list of one.
fn strings(list: &Value) -> impl Iterator<Item = &str> {
    items(list).iter().chain([list]).filter_map(Value::as_str)
}

/// A guard that cannot be read must not count as off.
fn switch(object: &Value, key: &str) -> Result<Option<bool>, String> {
    match text(&object[key]).trim().to_lowercase().as_str() {
        _ if object[key].is_null() => Ok(None),
        "true" | "yes" | "on" | "1" => Ok(Some(true)),
        "false" | "no" | "off" | "0" => Ok(Some(false)),
        _ => Err(format!("its {key} must be true or false")),
    }
}

/// A value as it stands in a URL, a header or a form.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
