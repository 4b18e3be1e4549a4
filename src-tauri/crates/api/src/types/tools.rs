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
        pub kind: PackKind,
        pub short_name: Option<String>,
        pub enabled: bool,
        /// What it lacks now.
        pub needs: Vec<Need>,
        /// Why some or all of its tools are missing or fail, such as a traceback.
        pub problem: Option<String>,
        /// Those of a Python pack.
        pub files: Vec<String>,
        /// Its `o://` address, which shows its parents.
        pub address: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum PackKind { BuiltIn, Server, Python, Service }

    /// `link` is where to get it. A key is set with `set_secret`, under `name`.
    pub struct Need { pub kind: NeedKind, pub name: String, pub link: String }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum NeedKind { Key, Program }

    pub struct PackName { pub name: String }

    pub struct PackSwitch { pub name: String, pub enabled: bool }

    pub struct ToolRow { pub name: String, pub summary: String, pub safety: Safety, pub enabled: bool }

    /// What a server says of its tool; null where it says nothing.
    pub struct Safety { pub read_only: Option<bool>, pub destructive: Option<bool>, pub idempotent: Option<bool>, pub requires_approval: Option<bool> }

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
        /// Why each call waits for the user, if it does.
        pub approval: Option<String>,
        /// What policy calls it.
        pub id: String,
        /// An operation's method and path.
        pub request_line: Option<String>,
        pub guidance: Option<crate::Guidance>,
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

impl std::fmt::Display for Need {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, link, .. } = self;
        match self.kind {
            NeedKind::Key => write!(
                formatter,
                "needs the key {name} from {link}; set it with `pegboard secret set {name}`"
            ),
            NeedKind::Program => write!(formatter, "needs {name} on PATH; get it from {link}"),
        }
    }
}
