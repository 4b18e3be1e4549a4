//! What the tools of several packs share.

use futures::future::BoxFuture;
use pegboard_api::Result;
use pegboard_tools::built_in::BuiltInTool;
pub use pegboard_tools::built_in::{number, yes};
use pegboard_tools::{Output, arguments};
use serde_json::{Value, json};

use crate::Context;

pub type Function = for<'a> fn(&'a Context<'_>, Value) -> BoxFuture<'a, Result<Output>>;

pub struct Listed {
    pub names: &'static [&'static str],
    pub make: fn() -> Vec<BuiltInTool<Function>>,
}

/// Lists a pack's tools as `"name" Effect Struct`.
macro_rules! tools {
    ($($name:literal $effect:ident $arguments:ty),* $(,)?) => {
        $crate::tool::Listed {
            names: &[$($name),*],
            make: || pegboard_tools::tools![$crate::Context<'_>, $crate::tool::Function: $($name $effect $arguments),*],
        }
    };
}
pub(crate) use tools;

arguments! {
    /// One text, or a list of them.
    #[serde(untagged)]
    pub enum Texts { One(String), Many(Vec<String>) }
}

impl From<Texts> for Vec<String> {
    fn from(texts: Texts) -> Self {
        match texts {
            Texts::One(text) if text.is_empty() => Vec::new(),
            Texts::One(text) => vec![text],
            Texts::Many(texts) => texts,
        }
    }
}

pub fn listed(texts: Option<Texts>) -> Vec<String> {
    texts.map(Vec::from).unwrap_or_default()
}

/// For a batch, in which one failure spares the rest.
pub fn or_error(outcome: Result<impl serde::Serialize>) -> Value {
    outcome.map_or_else(|error| json!({"error": error.to_string(), "code": error.code}), |value| json!(value))
}

pub fn here() -> String {
    ".".into()
}
