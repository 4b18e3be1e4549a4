//! The one way to write a built-in tool: a struct of arguments, whose doc comments are its help, and its `call`.
//!
//! A new field goes last in its struct, because callers rely on positions and on prefixes such as `p=`.
//!
//! ```ignore
//! arguments! {
//!     /// Think a step through.
//!     ///
//!     /// Returns: The thought
//!     ///
//!     /// Example: `util.think(thought='Check the tests first')`
//!     struct Think { thought: String }
//! }
//!
//! impl Think {
//!     async fn call(self, _: &Context<'_>) -> Result<String> { Ok(self.thought) }
//! }
//!
//! tools![Context<'_>, Function: "think" Reads Think]
//! ```

pub use futures::future::BoxFuture;
use pegboard_api::{Error, Result};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Output, ToolDefinition};

/// Declares argument structs. A doc comment ends in a `Returns:` and an `Example:` paragraph.
#[macro_export]
macro_rules! arguments {
    ($($item:item)*) => { $(#[derive(serde::Deserialize, schemars::JsonSchema)] $item)* };
}

/// Lists a pack's tools as `"name" Effect Struct`, after the type that each `call` gets and that of the function.
#[macro_export]
macro_rules! tools {
    ($context:ty, $function:ty: $($name:literal $effect:ident $arguments:ty),* $(,)?) => {
        vec![$({
            use $crate::built_in::{self, BoxFuture, IntoOutput};

            fn function<'a>(
                context: &'a $context,
                arguments: serde_json::Value,
            ) -> BoxFuture<'a, pegboard_api::Result<$crate::Output>> {
                Box::pin(async move {
                    built_in::parse::<$arguments>($name, arguments)?.call(context).await?.into_output()
                })
            }
            let definition = built_in::definition::<$arguments>($name, built_in::Effect::$effect);
            built_in::BuiltInTool { definition, function: function as $function }
        }),*]
    };
}

pub struct BuiltInTool<F> {
    pub definition: ToolDefinition,
    pub function: F,
}

/// What a `call` may return.
pub trait IntoOutput {
    fn into_output(self) -> Result<Output>;
}

impl<T: Serialize> IntoOutput for T {
    fn into_output(self) -> Result<Output> {
        serde_json::to_value(self).map(Output::from).map_err(Error::internal)
    }
}

impl IntoOutput for Output {
    fn into_output(self) -> Result<Output> {
        Ok(self)
    }
}

pub fn parse<T: DeserializeOwned>(name: &str, arguments: Value) -> Result<T> {
    serde_json::from_value(arguments)
        .map_err(|error| Error::invalid(format!("Invalid arguments for {name}: {error}")))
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

/// A default for a field.
pub fn number<const N: u64>() -> u64 {
    N
}

pub fn yes() -> bool {
    true
}
