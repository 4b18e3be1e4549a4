//! What naming and policy need to know of whatever has tools.

use std::any::Any;
use std::sync::Arc;

use crate::{Project, ToolList};

/// The ways in which sources' tools are treated differently.
#[derive(Debug, Default, Clone, Copy)]
pub struct Traits {
    /// The user attached it. Such tools rank first in a search, and are what direct exposure lists.
    pub is_attached: bool,
    /// Its definitions can change without the user's doing, so they are pinned.
    pub is_pinned: bool,
    /// It speaks MCP: it has resources and prompts, takes keywords only, and its results can be passed on whole.
    pub is_mcp: bool,
}

/// The HTTP operation behind a tool.
#[derive(Clone)]
pub struct Endpoint {
    pub method: String,
    pub path: String,
    /// What code should call it.
    pub spelling: String,
    pub aliases: Vec<String>,
    /// Without an operationId, rules can name it as `service:method:path`.
    pub has_id: bool,
    /// It can be called, and is left out of lists.
    pub is_hidden: bool,
    /// The servers and token endpoints that its description names.
    pub destination: Arc<str>,
    /// The source's own description of it, which stays with the tool while the source loads a new one.
    pub operation: Arc<dyn Any + Send + Sync>,
}

pub trait Listing {
    fn traits(&self) -> Traits;

    /// `local`, `mcp:<server>`, `openapi:<service>` or `python:<pack>`.
    fn label(&self) -> String;

    fn definitions(&self) -> ToolList;

    /// A source may know these without making its definitions.
    fn tool_names(&self) -> Vec<String> {
        self.definitions().iter().map(|tool| tool.name.clone()).collect()
    }

    fn endpoint(&self, _tool: &str) -> Option<Endpoint> {
        None
    }

    /// What callers may leave off the start of its tools' names.
    fn tool_prefix(&self) -> &str {
        ""
    }

    /// Whether code calls it by a name that the user chose in place of its own.
    fn has_alias(&self) -> bool {
        false
    }

    /// What it says of itself to a model, as against what the user wrote about it.
    fn own_instructions(&self) -> String {
        String::new()
    }

    /// Whether an agent that works in this project has it.
    fn is_for_project(&self, _project: &Project) -> bool {
        true
    }

    /// Whether it is another Pegboard, whose own tools are reached through it.
    fn is_pegboard(&self) -> bool {
        false
    }
}
