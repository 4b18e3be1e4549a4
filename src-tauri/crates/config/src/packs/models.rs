//! The settings of `ot_llm`, and of `ot_context`, which asks its model.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Config;

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Llm {
    /// The name of a chat provider.
    pub provider: Option<String>,
    /// An OpenAI-compatible address, in place of `provider`.
    pub base_url: Option<String>,
    /// For `base_url`.
    pub api_key: Option<String>,
    pub model: Option<String>,
    #[schemars(range(min = 1, max = 1e9))]
    pub max_tokens: Option<u32>,
    pub max_file_size: Option<u64>,
}

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Ctx {
    /// Seconds for which every stored result lasts, in place of `output.result_ttl`.
    pub ttl: Option<u64>,
    /// Where `read` and `grep` cut a line; 0 for nowhere.
    pub max_line_chars: Option<usize>,
    /// The largest text that `ask` sends to the model.
    pub ask_max_bytes: Option<usize>,
}

/// `tools.ot_llm` as it is written, with what the top-level `llm` adds to it.
pub fn llm_section(config: &Config) -> Value {
    let mut section =
        config.tools.packs.get("ot_llm").and_then(Value::as_object).cloned().unwrap_or_default();
    section.retain(|_, value| !value.is_null());
    add_missing(&mut section, &config.llm, "model");
    add_missing(&mut section, &config.llm, "max_tokens");
    if !section.contains_key("provider") {
        add_missing(&mut section, &config.llm, "base_url");
    }
    section.into()
}

fn add_missing(section: &mut Map<String, Value>, weaker: &Value, key: &str) {
    if let Some(value) = weaker.get(key) {
        section.entry(key).or_insert_with(|| value.clone());
    }
}
