//! The `ot` and `node` packs. A tool is a struct of arguments and a function; its schema and help come from the struct.

mod calling;
mod catalog;
mod help;
mod node;
mod notify;
mod packs;
mod passing;
mod security;
mod servers;
mod shortcuts;
mod skills;
mod statistics;
mod system;
mod tools;

use std::sync::{Arc, LazyLock};

use futures::future::BoxFuture;
use pegboard_api::{Error, PackKind, Result};
use pegboard_packs::{Effect, arguments, number};
use pegboard_upstream::{ToolDefinition, ToolList};
use schemars::JsonSchema;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use tools::{describe_tool, visible_tools};

use crate::registry::{Invocation, Output, Pack, ToolSource};
use crate::run::Run;

trait Builtin: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const RETURNS: &str;
    const EXAMPLE: &str;
    const EFFECT: Effect = Effect::Reads;

    fn call(self, run: &Run) -> impl Future<Output = Result<Output>> + Send;
}

type Function = fn(&Run, Value) -> BoxFuture<'_, Result<Output>>;

fn entry<T: Builtin>() -> (ToolDefinition, Function) {
    let mut definition = pegboard_packs::definition::<T>(T::NAME, T::EFFECT);
    definition.input_schema["x-example"] = T::EXAMPLE.into();
    definition.output_schema = Some(json!({"x-returns": T::RETURNS}));
    let function: Function = |run, arguments| {
        let arguments = serde_json::from_value::<T>(arguments)
            .map_err(|error| Error::invalid(format!("Invalid arguments for {}: {error}", T::NAME)));
        Box::pin(async { arguments?.call(run).await })
    };
    (definition, function)
}

struct Ot {
    description: &'static str,
    instructions: &'static str,
    definitions: ToolList,
    functions: Vec<Function>,
}

static OT: LazyLock<Arc<Ot>> = LazyLock::new(|| {
    let entries = [
        entry::<calling::CallByName>(),
        entry::<calling::Load>(),
        entry::<calling::Parallel>(),
        entry::<calling::ReadResult>(),
        entry::<catalog::Audit>(),
        entry::<catalog::Catalog>(),
        entry::<catalog::Explain>(),
        entry::<catalog::Schema>(),
        entry::<catalog::Workflow>(),
        entry::<help::Help>(),
        entry::<notify::Notify>(),
        entry::<packs::PackInfo>(),
        entry::<packs::Packs>(),
        entry::<passing::Prompt>(),
        entry::<passing::Resource>(),
        entry::<security::Security>(),
        entry::<servers::Server>(),
        entry::<servers::Servers>(),
        entry::<shortcuts::Aliases>(),
        entry::<shortcuts::SnippetInfo>(),
        entry::<shortcuts::Snippets>(),
        entry::<skills::Skills>(),
        entry::<statistics::Stats>(),
        entry::<system::Config>(),
        entry::<system::Debug>(),
        entry::<system::Health>(),
        entry::<system::Reload>(),
        entry::<system::Version>(),
        entry::<tools::Search>(),
        entry::<tools::ToolInfo>(),
        entry::<tools::Tools>(),
    ];
    let instructions =
        "Start with ot.help(query='what you need'). ot.skills(name='ot-ref') is the guide to `run`.";
    Ot::new("Pegboard's own tools: discovery, stored results, servers and statistics", instructions, entries)
});

static NODE: LazyLock<Arc<Ot>> = LazyLock::new(|| {
    let entries = [
        entry::<node::ChildRegister>(),
        entry::<node::Handshake>(),
        entry::<node::HelloWorld>(),
        entry::<node::IndexNetwork>(),
        entry::<node::Route>(),
        entry::<node::Stop>(),
        entry::<node::Whoami>(),
    ];
    Ot::new(
        "Packs as a tree of o:// addresses, other Pegboards included",
        "An address works wherever a tool's name does.",
        entries,
    )
});

impl Ot {
    fn new<const N: usize>(
        description: &'static str,
        instructions: &'static str,
        entries: [(ToolDefinition, Function); N],
    ) -> Arc<Self> {
        let (definitions, functions): (Vec<_>, _) = entries.into_iter().unzip();
        Arc::new(Self { description, instructions, definitions: definitions.into(), functions })
    }
}

pub fn packs() -> [Pack; 2] {
    [Pack::new("ot", OT.clone()), Pack::new("node", NODE.clone())]
}

impl ToolSource for Ot {
    fn kind(&self) -> PackKind {
        PackKind::BuiltIn
    }

    fn description(&self) -> String {
        self.description.into()
    }

    fn is_external(&self) -> bool {
        false
    }

    fn label(&self) -> String {
        "local".into()
    }

    fn definitions(&self) -> ToolList {
        self.definitions.clone()
    }

    fn instructions(&self) -> String {
        self.instructions.into()
    }

    fn call<'a>(
        &'a self,
        Invocation { run, tool, arguments, .. }: Invocation<'a>,
    ) -> BoxFuture<'a, Result<Output>> {
        Box::pin(async move {
            let mut known = self.definitions.iter().zip(&self.functions);
            let (_, function) = known
                .find(|(definition, _)| definition.name == tool.definition.name)
                .ok_or_else(|| Error::not_found(&tool.name))?;
            let mut output = function(run, arguments.into()).await?;
            run.engine.redactor.in_place(&mut output.json);
            Ok(output)
        })
    }
}

/// How much to say.
#[derive(Debug, Default, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Info {
    Min,
    #[default]
    Default,
    Full,
}

impl Info {
    /// The fields of `min`, and of the higher levels up to this one. A `min` that is only a name is dropped by them.
    pub fn select(self, min: Value, default: impl FnOnce() -> Value, full: impl FnOnce() -> Value) -> Value {
        if self == Self::Min {
            return min;
        }
        let levels = [Some(min), Some(default()), (self == Self::Full).then(full)].into_iter().flatten();
        Value::Object(
            levels
                .filter_map(|level| if let Value::Object(fields) = level { Some(fields) } else { None })
                .flatten()
                .collect(),
        )
    }
}

/// A `pattern` argument: a case-insensitive substring.
fn matches(pattern: &str, texts: &[&str]) -> bool {
    let pattern = pattern.to_lowercase();
    pattern.is_empty() || texts.iter().any(|text| text.to_lowercase().contains(&pattern))
}
