//! What commands take and return, and the events an engine sends.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ErrorCode;

macro_rules! wire_types {
    ($($item:item)*) => { $(#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)] $item)* };
}

wire_types! {
    pub struct NoParams {}

    #[serde(tag = "type", rename_all = "snake_case")]
    pub enum EngineEvent {
        /// A server's switch, state or tools changed.
        ServersChanged,
        /// The config was read again, with or without success.
        ConfigChanged,
        ClientsChanged,
        /// Sent only to the client that started the run.
        RunProgress { run_id: String, tool: String, progress: f64, total: Option<f64>, message: Option<String> },
        /// Events were missed, or another engine took over: fetch everything again.
        Resync,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum EngineHost { App, Headless }

    pub struct EngineStatus {
        pub version: String,
        pub pid: u32,
        pub host: EngineHost,
        pub config_path: String,
        pub data_dir: String,
        /// The names of the connected AI clients.
        pub clients: Vec<String>,
        /// False while the file is broken and the last good config is in force.
        pub config_applied: bool,
        pub diagnostics: Vec<Diagnostic>,
    }

    pub struct StopRequest {
        /// Let runs in flight end first.
        #[serde(default)]
        pub drain: bool,
    }

    pub struct UiAddress { pub url: String }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Severity { Error, Warning }

    /// A problem in a config file. Lines and columns count from 1.
    pub struct Diagnostic {
        pub severity: Severity,
        pub file: String,
        pub line: Option<u32>,
        pub column: Option<u32>,
        pub message: String,
    }

    pub struct ReloadReport {
        /// False when the file is broken and the last good config stays in force.
        pub applied: bool,
        pub changes: Vec<String>,
        pub diagnostics: Vec<Diagnostic>,
    }

    /// One line of `pegboard doctor`. No severity means that all is well.
    pub struct Finding { pub subject: String, pub severity: Option<Severity>, pub message: String }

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

    pub struct ToolView {
        /// As Python code calls it: `pack.tool`.
        pub name: String,
        /// The server's or built-in pack's own name.
        pub pack: String,
        pub description: String,
        pub signature: String,
        pub parameters: Vec<String>,
    }

    pub struct RunRequest {
        pub command: String,
        /// Chosen by the caller, to cancel the run and to match its progress events.
        pub run_id: String,
        /// Larger output is stored, and `output` holds only its start. Without it, all of it is returned.
        pub max_bytes: Option<usize>,
    }

    pub struct RunId { pub run_id: String }

    pub struct RunReport {
        /// What the script printed.
        pub printed: String,
        /// The value as text; empty when there is none.
        pub output: String,
        /// Whether `output` is one whole JSON object or array.
        pub is_json: bool,
        pub media: Vec<Media>,
        pub error: Option<RunError>,
        pub calls: Vec<CallSummary>,
        pub duration_ms: f64,
        pub size_bytes: usize,
        /// An estimate.
        pub tokens: u64,
        /// Set when the output was over `max_bytes`; page it with `read_result`.
        pub handle: Option<String>,
    }

    /// An image or a sound, in base64.
    pub struct Media { pub mime_type: String, pub data: String }

    #[derive(Default)]
    pub struct RunError {
        /// The exception's type, such as `NameError` or `ToolError`.
        pub kind: String,
        pub message: String,
        pub code: Option<String>,
        /// A `ToolError`'s details, as JSON text.
        pub details: Option<String>,
        pub line: Option<u32>,
        pub source_line: Option<String>,
        pub hint: Option<String>,
        /// Present while `ot.debug` is on.
        pub traceback: Option<String>,
    }

    pub struct CallSummary {
        pub tool: String,
        /// The start of the arguments, as JSON text.
        pub arguments: String,
        pub error: Option<ErrorCode>,
        pub duration_ms: f64,
    }

    /// The arguments of `ot.result`.
    pub struct PageRequest {
        pub handle: String,
        pub offset: u64,
        pub limit: u64,
        pub search: String,
        pub fuzzy: bool,
        pub tail: u64,
        pub context: u64,
    }

    pub struct Page {
        pub handle: String,
        pub content: String,
        /// After the filter.
        pub total_lines: u64,
        pub returned: u64,
        pub offset: u64,
        pub has_more: bool,
        pub progress: String,
        pub total_size_bytes: u64,
        /// Present when the page ends inside a long line, so no newline belongs between it and the next.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub continues: Option<bool>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        pub next_query: Option<String>,
    }

    pub struct StatsRequest {
        /// `all`, `day`, `week` or `month`.
        pub period: String,
        /// A case-insensitive part of a tool's name; empty for all.
        pub tool: String,
    }
}

impl fmt::Display for ServerState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.file)?;
        for number in [self.line, self.column].into_iter().flatten() {
            write!(formatter, ":{number}")?;
        }
        write!(formatter, ": {}", self.message)
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.kind)?;
        if let Some(code) = &self.code {
            write!(formatter, " [{code}]")?;
        }
        if !self.message.is_empty() {
            write!(formatter, ": {}", self.message)?;
        }
        if let Some(line) = self.line {
            write!(formatter, "\n  line {line}: {}", self.source_line.as_deref().unwrap_or_default())?;
        }
        if let Some(details) = &self.details {
            write!(formatter, "\nDetails: {details}")?;
        }
        [&self.hint, &self.traceback].into_iter().flatten().try_for_each(|part| write!(formatter, "\n{part}"))
    }
}
