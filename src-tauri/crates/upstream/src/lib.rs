//! MCP servers as supervised connections. Knows nothing of the config, naming or policy.

mod connection;
pub mod environment;
pub mod http;
pub mod process;
mod progress;
mod stdio;
mod supervisor;
mod upstream;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use progress::{OnProgress, Progress};
use serde_json::Value;
pub use upstream::{Desired, Host, Status, Upstream};

/// A server's definition with its variables filled in. A server restarts only when this changes.
#[derive(Clone, PartialEq)]
pub struct Launch {
    pub endpoint: Endpoint,
    pub startup_timeout: Duration,
}

#[derive(Clone, PartialEq)]
pub enum Endpoint {
    Stdio(Program),
    Http { url: String, headers: BTreeMap<String, String> },
}

#[derive(Clone, PartialEq)]
pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
    pub inherit_env: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolDefinition {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
    pub output_schema: Option<Value>,
    pub annotations: Option<Value>,
}

/// Replaced whole, so a new pointer means a new list.
pub type ToolList = Arc<[ToolDefinition]>;

impl ToolDefinition {
    /// Any entry with a name is usable.
    fn from_listing(mut entry: Value) -> Option<Self> {
        let fields = entry.as_object_mut()?;
        let mut object = |key| fields.remove(key).filter(Value::is_object);
        let (input_schema, output_schema, annotations) =
            (object("inputSchema"), object("outputSchema"), object("annotations"));
        let text = |key| {
            fields.get(key).and_then(Value::as_str).filter(|text| !text.trim().is_empty()).map(String::from)
        };
        Some(Self {
            name: text("name")?,
            description: text("description").or_else(|| text("title")).unwrap_or_default(),
            input_schema: input_schema.unwrap_or_else(|| serde_json::json!({"type": "object"})),
            output_schema,
            annotations,
        })
    }
}
