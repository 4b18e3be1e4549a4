//! MCP servers.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

wire_types! {
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ServerState { Disabled, Starting, Connected, Failed }

    pub struct ServerView {
        pub name: String,
        /// The name that Python code uses.
        pub call_as: String,
        /// `stdio`, `http` or `sse`.
        pub transport: String,
        /// The command line or URL as the config has it, variables unexpanded.
        pub target: String,
        pub description: String,
        /// The user's switch, as saved in the config.
        pub enabled: bool,
        pub state: ServerState,
        pub error: Option<String>,
        /// The end of what it wrote to stderr.
        pub stderr: String,
        pub tool_count: usize,
        pub pid: Option<u32>,
        /// Agents that switched it for themselves with `ot.server`.
        pub overrides: Vec<ServerOverride>,
    }

    pub struct ServerOverride { pub client: String, pub enabled: bool }

    pub struct ServerName { pub name: String }

    pub struct ServerSwitch { pub name: String, pub enabled: bool }

    /// A stdio server has `command`, an HTTP server `url`.
    pub struct NewServer {
        pub name: String,
        pub command: Option<String>,
        pub args: Vec<String>,
        pub env: BTreeMap<String, String>,
        pub url: Option<String>,
        pub headers: BTreeMap<String, String>,
    }

    pub struct ServerEntry {
        pub name: String,
        /// Its config keys that differ from their defaults, variables unexpanded.
        pub definition: Map<String, Value>,
    }

    /// JSON or YAML as a server's README gives it.
    pub struct PastedServers { pub text: String }
}

impl fmt::Display for ServerState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
