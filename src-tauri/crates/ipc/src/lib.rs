//! How processes find, start and talk to the engine of a config.
//!
//! A connection is lines of JSON over a local socket: a [`Hello`], a [`Welcome`], then MCP or API messages.

mod client;
pub mod command_path;
mod connect;
mod identity;
mod known;
mod paths;
pub mod platform;
mod write_lock;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use client::{ApiClient, ApiConnection, Connection, api_client};
pub use connect::{connect, connect_or_start, connect_or_start_for_app, engine_is_running, wait_for_exit};
pub use paths::{Paths, sibling_program};
use pegboard_api::{EngineEvent, EngineHost, Error, Os, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use write_lock::WriteLock;

/// Raised only when an older peer could no longer understand a newer one.
pub const PROTOCOL: u32 = 1;
/// The longest message that an engine reads from a client.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;
/// The most requests of one connection that the engine works on, or holds replies to. It reads no more until then.
pub const MAX_UNANSWERED: usize = 64;
/// The most messages in one JSON-RPC batch.
pub const MAX_BATCH: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// An AI client behind a bridge. It speaks MCP; the others speak the API.
    Agent,
    Cli,
    Window,
}

/// What an AI client is shown.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exposure {
    /// The one `run` tool.
    #[default]
    Run,
    /// Every server's own tools, resources and prompts.
    Direct,
    /// One server, under its own names.
    Server(String),
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProfileChoice {
    /// `policy.default_profile`, if there is one.
    #[default]
    Default,
    /// The same, and an error if there is none.
    Curated,
    /// No profile. Only the user's own window and terminal can choose this.
    Discover,
    Named(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Hello {
    #[serde(default)]
    pub profile: ProfileChoice,
    #[serde(default)]
    pub exposure: Exposure,
    /// A run that takes longer answers that it goes on in the background.
    #[serde(default)]
    pub reply_within: Option<std::time::Duration>,
    /// The same for every connection of one process, so that a new engine knows a bridge again.
    #[serde(default)]
    pub session: Option<String>,
    pub protocol: u32,
    pub role: Role,
    pub cwd: Option<PathBuf>,
    pub secrets: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
}

/// A process id comes round again, but not at the same instant.
static SESSION: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
    let now = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("{}-{}", std::process::id(), now.as_nanos())
});

impl Hello {
    /// Describes this process.
    pub fn new(role: Role, paths: &Paths) -> Self {
        let cwd = std::env::current_dir().ok().filter(|cwd| cwd.to_str().is_some());
        Self {
            protocol: PROTOCOL,
            session: Some(SESSION.clone()),
            exposure: paths.exposure.clone(),
            profile: paths.profile.clone(),
            reply_within: paths.reply_within,
            role,
            cwd,
            secrets: paths.secrets.clone(),
            env: own_environment(),
        }
    }
}

/// This process's variables, less any that are not Unicode.
pub fn own_environment() -> BTreeMap<String, String> {
    std::env::vars_os()
        .filter_map(|(name, value)| {
            Some((Os::CURRENT.variable_name(name.to_str()?), value.into_string().ok()?))
        })
        .collect()
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub version: String,
    pub host: EngineHost,
    /// The engine closes the connection after sending a refusal.
    pub refusal: Option<Error>,
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub id: u64,
    pub command: String,
    #[serde(default)]
    pub params: Value,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    Reply { id: u64, result: Result<Value> },
    Event(EngineEvent),
}

/// A message with its newline.
pub fn to_line(message: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
