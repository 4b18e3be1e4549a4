//! Every config key. The doc comments become the editor schema, and the schema drives reading: see `conform`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::rules::Rules;
use crate::sections::sections;
use crate::{ChatConfig, Confine, OnToolChange, Profile, Service};

sections! {
    /// Pegboard's config file.
    #[schemars(extend(
        "x-ignored" = ["$schema", "telemetry", "direct", "log_*", "compact_max_length", "secrets_file", "x-*"],
    ))]
    pub struct Config {
        /// The config format. May be left out.
        #[schemars(range(min = 1, max = 2))]
        pub version: u32,
        /// Files to merge in, left to right. This file wins.
        pub include: Vec<String>,
        /// Variables given to every server process.
        pub env: IndexMap<String, String>,
        /// Globs of Python packs.
        pub tools_dir: Vec<String>,
        /// The CPython that runs Python packs, or its virtual environment. By default the one on PATH.
        pub python: Option<String>,
        /// Bare names for tools, such as `log: git.git_log`.
        #[schemars(extend("x-independent" = true))]
        pub alias: IndexMap<String, String>,
        /// Jinja templates of Python, run as `$name key=value`.
        #[schemars(extend("x-independent" = true))]
        pub snippets: IndexMap<String, Snippet>,
        /// MCP servers by name.
        #[schemars(extend("x-independent" = true))]
        pub servers: IndexMap<String, Server>,
        /// OpenAPI services by id.
        #[schemars(extend("x-independent" = true))]
        pub services: IndexMap<String, Service>,
        /// Skill manifests, which give guidance on any tool.
        pub skills: Vec<String>,
        /// Narrower views of the tools, for `--profile` and tokens.
        #[schemars(extend("x-independent" = true))]
        pub profiles: IndexMap<String, Profile>,
        pub prompts: Prompts,
        pub security: Security,
        pub policy: Policy,
        pub output: Output,
        pub stats: Stats,
        pub search: Search,
        pub discover: Discover,
        pub http: Http,
        pub chat: ChatConfig,
        /// OneTool's `base_url`, `model` and `max_tokens` for the `ot_llm` pack. `tools.ot_llm` wins over it.
        pub llm: Value,
        pub tools: ToolSettings,
        /// A headless engine that was started on demand exits after this long with no client.
        #[schemars(range(min = 0, max = 1e9))]
        pub idle_exit_seconds: f64,
    }

    #[schemars(extend("x-ignored" = ["source"]))]
    pub struct Server {
        /// Inferred from `command` or `url` when absent.
        #[serde(rename = "type")]
        #[schemars(extend("x-aliases" = {"streamable-http": "http"}))]
        pub transport: Option<Transport>,
        pub enabled: bool,
        /// With false, only the user can switch it on, whatever `policy.enable_servers` says.
        pub agents_may_enable: bool,
        /// Seconds for one call, renewed by progress.
        #[schemars(range(min = 0.001, max = 1e9))]
        pub timeout: f64,
        /// Seconds to start and list its tools.
        #[schemars(range(min = 0.001, max = 1e9))]
        pub startup_timeout: f64,
        /// The program to run, without its arguments.
        pub command: Option<String>,
        pub args: Vec<String>,
        pub env: IndexMap<String, String>,
        /// A file of `NAME=value` lines, which is read at each start. `env` wins over it.
        pub env_file: Option<String>,
        /// Pass the whole environment in place of a short list of harmless variables.
        pub inherit_env: bool,
        /// The working folder; by default the config's.
        pub cwd: Option<String>,
        pub url: Option<String>,
        pub headers: IndexMap<String, String>,
        pub auth: Option<Auth>,
        /// A PEM file with the certificate of its private authority, or its own.
        pub ca_file: Option<String>,
        /// Advice for agents, shown in this server's help.
        pub instructions: String,
        pub description: String,
        /// A prefix of its tool names that callers may leave out.
        pub tool_prefix: String,
        /// Names or globs of tools to hide and refuse.
        pub disabled_tools: Vec<String>,
        /// If set, names or globs of the only tools that can be called.
        pub enabled_tools: Option<Vec<String>>,
        /// Names or globs of tools that wait for the user's approval.
        pub ask_tools: Vec<String>,
        /// Only clients working inside these folders see the server; by default all do.
        pub projects: Vec<String>,
        /// `on_demand` starts it at its first call, and stops it when idle.
        pub start: Start,
        /// Seconds without a call after which an `on_demand` server stops.
        #[schemars(range(min = 0.001, max = 1e9))]
        pub idle_timeout: f64,
        /// Whether all clients share one copy, or each project folder or each client has its own.
        pub scope: Scope,
        /// The pack under which it stands in `o://` addresses.
        pub parent: Option<String>,
        pub confine: Option<Confine>,
        /// Set by `pegboard server install`: the folder of its package, among Pegboard's own.
        pub installed: Option<String>,
    }

    /// Where Discover searches besides the bundled catalogue.
    #[derive(Default)]
    pub struct Discover {
        /// The address of a registry with the MCP Registry's API. Without one, nothing is sent.
        pub registry: Option<String>,
    }

    /// MCP and the API over HTTP, for clients that have a token.
    pub struct Http {
        /// The address to listen on, such as `127.0.0.1:8931`. A port alone is on loopback.
        pub listen: Option<String>,
        /// Host names that clients may use besides loopback's.
        pub allowed_hosts: Vec<String>,
        /// Seconds after which a silent client's session ends.
        #[schemars(range(min = 0.1, max = 1e9))]
        pub session_timeout: f64,
    }

    #[derive(Default)]
    pub struct Auth {
        #[serde(rename = "type")]
        pub kind: AuthKind,
        pub token: Option<String>,
        pub scopes: Vec<String>,
        pub client_id: Option<String>,
        pub client_secret: Option<String>,
        pub callback_port: Option<u16>,
        /// The address on this machine that the client was registered with. It replaces `callback_port`.
        pub redirect_uri: Option<String>,
    }

    #[derive(Default)]
    pub struct Snippet {
        pub description: String,
        pub params: IndexMap<String, SnippetParam>,
        /// Python with Jinja in it. A value inside a string literal stays text.
        pub body: String,
        /// Inherit nothing from a bundled or included snippet of this name.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub replace: bool,
    }

    #[derive(Default)]
    pub struct SnippetParam {
        /// By default, a parameter is required unless it has a default.
        pub required: Option<bool>,
        #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        pub default: Option<Value>,
        pub description: String,
    }

    #[derive(Default)]
    #[schemars(extend("x-ignored" = ["templates"]))]
    pub struct Prompts {
        /// Replaces the server instructions. `{pack_summary}` stands for the list of packs.
        pub instructions: Option<String>,
        /// `run.description` replaces the tool's description.
        pub tools: IndexMap<String, ToolPrompt>,
        /// Advice for agents, by pack.
        pub packs: IndexMap<String, String>,
    }

    #[derive(Default)]
    #[schemars(extend("x-ignored" = ["examples"]))]
    pub struct ToolPrompt {
        pub description: Option<String>,
    }

    #[derive(Default)]
    #[schemars(extend("x-ignored" = ["enabled", "validate_code"]))]
    pub struct Security {
        #[serde(flatten)]
        pub rules: Rules,
        pub limits: Limits,
        pub sanitize: Sanitize,
    }

    /// What one run may use.
    pub struct Limits {
        /// Time spent computing. Waiting on tools and sleeping do not count.
        #[schemars(range(min = 0.001, max = 1e9))]
        pub cpu_seconds: f64,
        #[schemars(range(min = 0.001, max = 1e9))]
        pub wall_seconds: f64,
        #[schemars(range(min = 1))]
        pub memory_mb: usize,
        /// What all running scripts may use together, and at least `memory_mb`.
        #[schemars(range(min = 1))]
        pub total_memory_mb: usize,
        pub max_calls: usize,
        #[schemars(range(min = 1))]
        pub max_code_bytes: usize,
    }

    pub struct Sanitize {
        /// Wrap replies that hold outside content in a random boundary.
        pub enabled: bool,
    }

    pub struct Policy {
        /// The profile of clients that name none.
        pub default_profile: Option<String>,
        /// `block` keeps a tool whose definition has changed out of view until the user accepts it.
        pub on_tool_change: OnToolChange,
        /// Whether an agent may switch on, for itself, a server that the user has switched off.
        pub enable_servers: crate::EnableServers,
        /// Globs of `pack:tool` that nothing may call.
        pub deny: Vec<String>,
        /// Globs of `pack:tool` that wait for the user's approval. Brackets narrow one, as in `git:*(@client="codex")`.
        pub approval_required: Vec<String>,
        /// Also ask before tools that say they are destructive.
        pub approve_destructive: bool,
        /// What the user has allowed for good: globs of `pack:tool`, `shell:run(command="npm test")`, `path:FILE`, `enable:SERVER` or `connect:ADDRESS`.
        pub approved: Vec<String>,
        /// Seconds after which no answer is a denial.
        #[schemars(range(min = 0.001, max = 1e9))]
        pub approval_timeout: f64,
    }

    #[schemars(extend("x-ignored" = ["result_store_dir", "preview_*", "sessions_dir", "session_*", "compact*"]))]
    pub struct Output {
        /// A reply over this many bytes is stored and paged. 0 turns that off.
        pub max_inline_size: usize,
        /// Seconds to keep a stored result. 0 keeps it until the store is full.
        pub result_ttl: u64,
        #[schemars(range(min = 1))]
        pub max_store_mb: u64,
    }

    #[schemars(extend("x-ignored" = [
        "persist_*", "flush_interval_seconds", "context_per_call", "model", "cost_per_*", "chars_per_token", "telemetry",
    ]))]
    pub struct Stats {
        /// Record runs and calls.
        pub enabled: bool,
        /// Days to keep each run and call. Totals stay.
        pub retention_days: u64,
        /// What one model round trip is taken to cost.
        pub time_overhead_per_call_ms: u64,
    }

    #[derive(Default)]
    pub struct Search {
        /// A folder that holds all-MiniLM-L6-v2, in place of the one `pegboard model fetch` fills.
        pub model_dir: Option<String>,
    }

    /// Settings by pack.
    #[derive(Default)]
    pub struct ToolSettings {
        pub msg: Messages,
        #[serde(flatten)]
        pub packs: IndexMap<String, Value>,
    }

    #[derive(Default)]
    pub struct Messages {
        /// Where `ot.notify` writes. The first match wins.
        pub topics: Vec<Topic>,
    }

    #[derive(Default)]
    pub struct Topic {
        /// A glob of topic names.
        pub pattern: String,
        pub file: String,
        /// Also raise a desktop notification.
        pub desktop: bool,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    Stdio,
    Http,
    Sse,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AuthKind {
    #[default]
    Bearer,
    Oauth,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    Eager,
    OnDemand,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Shared,
    Project,
    Client,
}

/// Tells `default: null` from no default.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Config {
    /// Whether an agent may switch this server on for itself while the user has it off.
    pub fn enabling_of(&self, server: &str) -> crate::EnableServers {
        let is_locked = self.servers.get(server).is_some_and(|server| !server.agents_may_enable);
        if is_locked { crate::EnableServers::Never } else { self.policy.enable_servers }
    }
}

impl Server {
    /// Whether it matters to this server in which folder a client works.
    pub fn depends_on_project(&self) -> bool {
        self.scope == Scope::Project || !self.projects.is_empty()
    }

    pub fn transport(&self) -> Transport {
        self.transport.unwrap_or(if self.url.is_some() && self.command.is_none() {
            Transport::Http
        } else {
            Transport::Stdio
        })
    }

    pub fn transport_name(&self) -> &'static str {
        match self.transport() {
            Transport::Stdio => "stdio",
            Transport::Http => "http",
            Transport::Sse => "sse",
        }
    }

    /// The command line or URL as written.
    pub fn target(&self) -> String {
        match self.transport() {
            Transport::Stdio => self.command.iter().chain(&self.args).cloned().collect::<Vec<_>>().join(" "),
            _ => self.url.clone().unwrap_or_default(),
        }
    }

    /// Why this definition cannot start, whatever the variables hold.
    pub(crate) fn flaw(&self) -> Option<&'static str> {
        let blank = |text: &Option<String>| text.as_deref().is_none_or(|text| text.trim().is_empty());
        match (self.transport, self.transport()) {
            (None, _) if self.command.is_some() && self.url.is_some() => {
                Some("has both `command` and `url`; keep one, or set `type`")
            }
            (None, _) if blank(&self.command) && blank(&self.url) => Some("needs a `command` or a `url`"),
            (_, Transport::Stdio) => blank(&self.command).then_some("needs a `command`"),
            _ if self.confine.is_some() => {
                Some("runs elsewhere, so `confine` cannot hold it; remove that key")
            }
            _ => blank(&self.url).then_some("needs a `url`"),
        }
    }
}

impl SnippetParam {
    pub fn is_required(&self) -> bool {
        self.required.unwrap_or(self.default.is_none())
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            version: 2,
            include: Vec::new(),
            env: IndexMap::new(),
            tools_dir: Vec::new(),
            python: None,
            alias: IndexMap::new(),
            snippets: IndexMap::new(),
            servers: IndexMap::new(),
            services: IndexMap::new(),
            skills: Vec::new(),
            profiles: IndexMap::new(),
            prompts: Prompts::default(),
            security: Security::default(),
            policy: Policy::default(),
            output: Output::default(),
            stats: Stats::default(),
            search: Search::default(),
            discover: Discover::default(),
            http: Http::default(),
            chat: ChatConfig::default(),
            llm: Value::Null,
            tools: ToolSettings::default(),
            idle_exit_seconds: 600.0,
        }
    }
}

impl Default for Server {
    fn default() -> Self {
        Self {
            transport: None,
            enabled: true,
            agents_may_enable: true,
            timeout: 30.0,
            startup_timeout: 120.0,
            command: None,
            args: Vec::new(),
            env: IndexMap::new(),
            env_file: None,
            inherit_env: false,
            cwd: None,
            url: None,
            headers: IndexMap::new(),
            auth: None,
            ca_file: None,
            instructions: String::new(),
            description: String::new(),
            tool_prefix: String::new(),
            disabled_tools: Vec::new(),
            enabled_tools: None,
            ask_tools: Vec::new(),
            projects: Vec::new(),
            start: Start::Eager,
            idle_timeout: 300.0,
            scope: Scope::Shared,
            parent: None,
            confine: None,
            installed: None,
        }
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            default_profile: None,
            on_tool_change: OnToolChange::Warn,
            enable_servers: crate::EnableServers::Allow,
            deny: Vec::new(),
            approval_required: vec!["shell:*".into()],
            approve_destructive: false,
            approved: Vec::new(),
            approval_timeout: 50.0,
        }
    }
}

impl Default for Http {
    fn default() -> Self {
        Self { listen: None, allowed_hosts: Vec::new(), session_timeout: 3600.0 }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            cpu_seconds: 30.0,
            wall_seconds: 900.0,
            memory_mb: 1024,
            total_memory_mb: 4096,
            max_calls: 10_000,
            max_code_bytes: 1 << 20,
        }
    }
}

impl Default for Sanitize {
    fn default() -> Self {
        Self { enabled: true }
    }
}

impl Default for Output {
    fn default() -> Self {
        Self { max_inline_size: 5000, result_ttl: 7 * 24 * 3600, max_store_mb: 1024 }
    }
}

impl Default for Stats {
    fn default() -> Self {
        Self { enabled: true, retention_days: 30, time_overhead_per_call_ms: 4000 }
    }
}
