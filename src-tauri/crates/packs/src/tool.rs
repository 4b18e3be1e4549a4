//! A built-in tool: a struct of arguments, whose doc comments are its help, and that struct's `call`.

use futures::future::BoxFuture;
use pegboard_api::Result;
use pegboard_upstream::ToolDefinition;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::Context;

/// Declares argument structs. A doc comment may end in a `Returns:` and an `Example:` paragraph.
#[macro_export]
macro_rules! arguments {
    ($($item:item)*) => { $(#[derive(serde::Deserialize, schemars::JsonSchema)] $item)* };
}

/// Lists a pack's tools as `"name" Effect Struct`.
macro_rules! tools {
    ($($name:literal $effect:ident $arguments:ty),* $(,)?) => {
        vec![$($crate::Tool {
            definition: $crate::definition::<$arguments>($name, $crate::Effect::$effect),
            function: |context, arguments| Box::pin(async move {
                let invalid = |error| pegboard_api::Error::invalid(format!("Invalid arguments: {error}"));
                let value = serde_json::from_value::<$arguments>(arguments).map_err(invalid)?.call(context).await?;
                serde_json::to_value(value).map_err(pegboard_api::Error::internal)
            }),
        }),*]
    };
}
pub(crate) use tools;

pub struct Tool {
    pub definition: ToolDefinition,
    pub function: for<'a> fn(&'a Context<'a>, Value) -> BoxFuture<'a, Result<Value>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    Changes,
    /// What `policy.approve_destructive` asks about.
    Destroys,
}

pub fn definition<T: JsonSchema>(name: &str, effect: Effect) -> ToolDefinition {
    let generator =
        SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut input_schema = generator.into_root_schema_for::<T>().to_value();
    let help = std::mem::replace(&mut input_schema["description"], "".into());
    let (mut description, mut output_schema) = (Vec::new(), None);
    for paragraph in help.as_str().unwrap_or_default().split("\n\n").map(|text| text.replace('\n', " ")) {
        match paragraph.split_once(": ") {
            Some(("Returns", text)) => output_schema = Some(json!({"x-returns": text})),
            Some(("Example", code)) => input_schema["x-example"] = code.trim_matches('`').into(),
            _ => description.push(paragraph),
        }
    }
    let annotations =
        json!({"readOnlyHint": effect == Effect::Reads, "destructiveHint": effect == Effect::Destroys});
    ToolDefinition {
        name: name.into(),
        description: description.join("\n\n"),
        input_schema,
        output_schema,
        annotations: Some(annotations),
        ..Default::default()
    }
}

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

pub fn number<const N: u64>() -> u64 {
    N
}

pub fn yes() -> bool {
    true
}

pub fn here() -> String {
    ".".into()
}
