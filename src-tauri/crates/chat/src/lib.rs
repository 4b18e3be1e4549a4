//! Model providers, and the loop in which a model calls tools. The engine lends it the tools and the store.

mod completion;
mod draft;
mod fallback;
mod markdown;
mod models;
mod protocol;
mod provider;
mod sentences;
pub mod speech;
mod streaming;
mod summary;
mod turn;

pub use completion::Completion;
use fallback::Fallback;
pub use markdown::to_markdown;
pub use models::ModelFacts;
use pegboard_api::{ChatMessage, ChatResult, Result};
pub use provider::{BUILT_IN, Provider, VariableSource};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
pub use summary::Summary;
pub use turn::Turn;

/// A tool as the model is told of it.
#[derive(Serialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub parameters: Value,
    /// For people.
    #[serde(skip)]
    pub label: String,
}

#[derive(Clone, Default)]
pub struct Step {
    pub message: ChatMessage,
    pub unseen: Unseen,
}

/// What is stored with a message, but not shown.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Unseen {
    /// The provider, protocol and model that wrote it.
    pub author: String,
    /// A whole reply in its provider's own form, which only its author gets back.
    pub content: Vec<Value>,
    /// The provider's count of the request's tokens, over our estimate.
    pub token_ratio: Option<f64>,
    /// How the request had to be changed before its author took it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) fallbacks: Vec<Fallback>,
}

/// What one request needs.
pub trait Sender: Sync {
    /// Masks the secrets in every string.
    fn mask(&self, value: &mut Value);
    /// Called at a steady beat, also when nothing has come.
    fn streamed(&self, _thoughts: &str, _text: &str) {}
    fn set_status(&self, _status: Option<String>) {}
}

/// What a chat needs besides.
pub trait Host: Sender {
    /// Makes this the chat's last message.
    fn save(&self, position: usize, step: &Step) -> Result<()>;
    fn call(&self, tool: &ToolSpec, arguments: Map<String, Value>)
    -> impl Future<Output = ChatResult> + Send;
    fn estimate_tokens(&self, text: &str) -> u64;
}
