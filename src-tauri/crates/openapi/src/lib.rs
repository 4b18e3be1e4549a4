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

use pegboard_api::json::{entries, items, strings, text};
use serde_json::Value;

pub use auth::{Credential, Scheme};
pub use description::{Description, Sources};
pub use document::{MAX_DOCUMENT_BYTES, Reader, parse_shallow};
pub use operation::{Location, Operation, Parameter};
pub use request::{Extra, Request};
pub use response::Response;
pub use sending::Connection;

/// A guard that cannot be read must not count as off.
fn switch(object: &Value, key: &str) -> Result<Option<bool>, String> {
    match text(&object[key]).trim().to_lowercase().as_str() {
        _ if object[key].is_null() => Ok(None),
        "true" | "yes" | "on" | "1" => Ok(Some(true)),
        "false" | "no" | "off" | "0" => Ok(Some(false)),
        _ => Err(format!("its {key} must be true or false")),
    }
}
