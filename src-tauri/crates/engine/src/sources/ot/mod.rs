//! The `ot` and `node` packs. They are written like any built-in tool, but their work is the engine itself,
//! so each gets the whole run.

mod calling;
mod catalog;
mod debug;
mod help;
mod help_search;
mod keeping;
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
mod waiting;

use std::sync::{Arc, LazyLock};

pub use calling::read_stored;
use futures::future::BoxFuture;
use pegboard_api::{Error, PackKind, Result};
use pegboard_config::Config;
use pegboard_tools::built_in::BuiltInTool;
use pegboard_tools::{Listing, Output, ToolList, Traits};
use serde_json::Value;
pub use tools::{describe_tool, visible_tools};

use super::built_in::mark_denial;
use super::configured_pack;
use crate::run::{Invocation, Pack, Provenance, Run, ToolSource};

type Function = fn(&Run, Value) -> BoxFuture<'_, Result<Output>>;

struct OwnPack {
    name: &'static str,
    description: &'static str,
    instructions: &'static str,
    definitions: ToolList,
    /// In the order of `definitions`.
    functions: Vec<Function>,
}

static OT: LazyLock<Arc<OwnPack>> = LazyLock::new(|| {
    let tools = pegboard_tools::tools![Run, Function:
        "call" Changes calling::CallByName,
        "load" Reads calling::Load,
        "parallel" Changes calling::Parallel,
        "result" Reads calling::ReadResult,
        "audit" Reads catalog::Audit,
        "catalog" Reads catalog::Catalog,
        "explain" Reads catalog::Explain,
        "schema" Reads catalog::Schema,
        "workflow" Changes catalog::Workflow,
        "help" Reads help::Help,
        "keep" Reads keeping::Keep,
        "previous" Reads keeping::Previous,
        "notify" Changes notify::Notify,
        "pack_info" Reads packs::PackInfo,
        "packs" Reads packs::Packs,
        "prompt" Reads passing::Prompt,
        "resource" Reads passing::Resource,
        "security" Reads security::Security,
        "server" Changes servers::Server,
        "servers" Reads servers::Servers,
        "aliases" Reads shortcuts::Aliases,
        "snippet_info" Reads shortcuts::SnippetInfo,
        "snippets" Reads shortcuts::Snippets,
        "skills" Reads skills::Skills,
        "stats" Reads statistics::Stats,
        "config" Reads system::Config,
        "debug" Reads debug::Debug,
        "health" Reads system::Health,
        "reload" Reads system::Reload,
        "version" Reads system::Version,
        "search" Reads tools::Search,
        "tool_info" Reads tools::ToolInfo,
        "tools" Reads tools::Tools,
        // Like `keep`, these touch only the client's own runs, so a read-only profile has them too.
        "cancel" Reads waiting::Cancel,
        "wait" Reads waiting::Wait,
    ];
    let description = "Pegboard's own tools: discovery, stored results, servers and statistics";
    let instructions =
        "Start with ot.help(query='what you need'). ot.skills(name='ot-ref') is the guide to `run`.";
    OwnPack::new("ot", description, instructions, tools)
});

static NODE: LazyLock<Arc<OwnPack>> = LazyLock::new(|| {
    let tools = pegboard_tools::tools![Run, Function:
        "child_register" Changes node::ChildRegister,
        "handshake" Reads node::Handshake,
        "hello_world" Reads node::HelloWorld,
        "index_network" Reads node::IndexNetwork,
        "route" Changes node::Route,
        "stop" Changes node::Stop,
        "whoami" Reads node::Whoami,
    ];
    let description = "Packs as a tree of o:// addresses, other Pegboards included";
    OwnPack::new("node", description, "An address works wherever a tool's name does.", tools)
});

pub(super) fn packs(config: &Config) -> [Pack; 2] {
    [&OT, &NODE].map(|own| configured_pack(own.name, Arc::<OwnPack>::clone(own), config))
}

impl OwnPack {
    fn new(
        name: &'static str,
        description: &'static str,
        instructions: &'static str,
        tools: Vec<BuiltInTool<Function>>,
    ) -> Arc<Self> {
        let functions = tools.iter().map(|tool| tool.function).collect();
        let definitions = tools.into_iter().map(|tool| tool.definition).collect();
        Arc::new(Self { name, description, instructions, definitions, functions })
    }
}

impl Listing for OwnPack {
    fn traits(&self) -> Traits {
        Traits::default()
    }

    fn label(&self) -> String {
        "local".into()
    }

    fn definitions(&self) -> ToolList {
        self.definitions.clone()
    }
}

impl ToolSource for OwnPack {
    fn call<'a>(
        &'a self,
        Invocation { context, tool, arguments, .. }: Invocation<'a>,
    ) -> BoxFuture<'a, Result<Output>> {
        Box::pin(async move {
            let at = self.definitions.iter().position(|definition| definition.name == tool.definition.name);
            let function = self.functions[at.ok_or_else(|| Error::not_found(&tool.name))?];
            let run = context.whole_run();
            if tool.name == "ot.server" {
                servers::check_enabling(context, tool, &arguments).await?;
            }
            let mut output = match function(run, arguments.into()).await {
                Ok(output) => output,
                // A relay passes on the refusal of the call that it carried, and that call has its own record.
                Err(error) if tool.is_relay() => return Err(error),
                Err(error) => return Err(mark_denial(context, error)),
            };
            run.engine().redactor().json(&mut output.json);
            Ok(output)
        })
    }

    fn is_external(&self) -> bool {
        false
    }

    /// Without `ot`, an agent could not even ask for help.
    fn is_enabled(&self, config: &Config) -> bool {
        self.name == "ot" || config.is_pack_enabled(self.name)
    }

    fn kind(&self) -> PackKind {
        PackKind::BuiltIn
    }

    fn noun(&self) -> &'static str {
        "Built-in pack"
    }

    fn description(&self) -> String {
        self.description.into()
    }

    fn instructions(&self) -> String {
        self.instructions.into()
    }

    fn provenance(&self) -> Provenance {
        Provenance { kind: "builtin", method: "builtin", ..Provenance::default() }
    }
}

/// A `pattern` argument: a case-insensitive substring.
fn matches(pattern: &str, texts: &[&str]) -> bool {
    let pattern = pattern.to_lowercase();
    pattern.is_empty() || texts.iter().any(|text| text.to_lowercase().contains(&pattern))
}
