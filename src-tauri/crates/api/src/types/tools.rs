//! Packs, their tools, and searching them.

use serde_json::Value;

use crate::ServerState;

wire_types! {
    pub struct ToolView {
        /// As Python code calls it: `pack.tool`.
        pub name: String,
        /// The server's or built-in pack's own name.
        pub pack: String,
        pub description: String,
        pub signature: String,
        pub parameters: Vec<String>,
    }

    pub struct PackView {
        pub name: String,
        pub call_as: String,
        pub description: String,
        pub instructions: String,
        /// None for a built-in pack.
        pub state: Option<ServerState>,
        /// Also those that are switched off.
        pub tools: Vec<ToolRow>,
    }

    pub struct ToolRow { pub name: String, pub summary: String, pub safety: Safety, pub enabled: bool }

    /// What a server says of its tool; null where it says nothing.
    pub struct Safety { pub read_only: Option<bool>, pub destructive: Option<bool>, pub idempotent: Option<bool> }

    pub struct ToolName { pub name: String }

    pub struct ToolSwitch { pub name: String, pub enabled: bool }

    pub struct ToolDetail {
        pub name: String,
        /// As its server names it.
        pub wire_name: String,
        pub pack: String,
        pub description: String,
        pub signature: String,
        pub safety: Safety,
        /// The required ones first.
        pub parameters: Vec<ParameterView>,
        pub input_schema: Value,
        pub output_schema: Option<Value>,
        /// The rule that forbids it, in words.
        pub refusal: Option<String>,
    }

    pub struct ParameterView {
        /// The key in `input_schema`.
        pub name: String,
        /// The Python keyword.
        pub call_as: String,
        pub required: bool,
        pub schema: Value,
    }

    pub struct ToolQuery { pub query: String, pub limit: usize }

    pub struct ModelStatus {
        pub folder: String,
        /// Whether search ranks by meaning as well as by words.
        pub in_use: bool,
        /// Tools that wait to be embedded.
        pub pending: usize,
        pub size_bytes: u64,
        /// Set during a download.
        pub fetched_bytes: Option<u64>,
        pub problem: Option<String>,
    }
}
