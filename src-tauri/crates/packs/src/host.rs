//! What the engine lends to a built-in tool for one call.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::PackSettings;
use pegboard_store::Store;
use pegboard_system::environment::EnvVars;
use pegboard_system::job::Job;
use pegboard_tools::built_in::Effect;
use serde_json::Value;
use tokio::process::Command;

use crate::new_pack::NewPack;
use crate::roots::Guard;
use crate::stored_texts::StoredTexts;
use crate::timer_state::Timers;

/// What a pack other than `file` does with a file.
#[derive(Clone, Copy)]
pub enum FileUse {
    Read,
    Slice,
    Write,
}

/// One request to the model of `ot_llm`.
pub struct ModelRequest<'a> {
    /// What to do with `data`.
    pub prompt: &'a str,
    pub data: &'a str,
    /// In place of the configured one, at the same provider.
    pub model: Option<&'a str>,
    pub wants_json: bool,
}

pub trait Host: Send + Sync {
    /// From the secrets file, the config's `env`, the environment or the secret store. Blocks.
    /// Fails if the value is encrypted.
    fn variable(&self, name: &str) -> Result<Option<String>>;
    /// For a program that runs as the user would run it.
    fn environment(&self) -> EnvVars;
    /// The calling client's roots.
    fn guard(&self) -> BoxFuture<'_, Result<Arc<Guard>>>;
    /// Asks the user whether this call may change `path`.
    fn approve_change<'a>(&'a self, path: &'a Path, reason: &'a str) -> BoxFuture<'a, Result<()>>;
    /// Applies the rules that deny or ask about `file:read` or `file:write` to this call.
    fn judge_as_file_tool<'a>(&'a self, file_use: FileUse, path: &'a str) -> BoxFuture<'a, Result<()>>;
    /// For a tool that is listed as reading, before a call of it changes something.
    /// A read-only profile refuses, and `policy.approve_destructive` asks if the effect is `Destroys`.
    fn judge_as_change(&self, effect: Effect) -> BoxFuture<'_, Result<()>>;
    /// Whether the client's profile is read-only.
    fn is_read_only(&self) -> bool;
    /// Asks the user whether this call may reach a database that the config does not name. `address` has no password.
    fn approve_connection<'a>(&'a self, address: &'a str) -> BoxFuture<'a, Result<()>>;
    /// The texts among the arguments that were dates or times in the script.
    fn dates_in_arguments(&self) -> HashSet<String>;
    /// The texts among the arguments that were a `Decimal` in the script, as often as each was.
    fn decimals_in_arguments(&self) -> Vec<String>;
    /// Masks this text from now on.
    fn keep_secret(&self, secret: &str);
    /// The `pegboard` command, which runs the workers.
    fn own_program(&self) -> PathBuf;
    /// Starts a job of the calling client's, and gives its id. `line` is how the window shows it.
    fn start_job(&self, command: Command, line: &str) -> Result<String>;
    /// One of the calling client's own jobs.
    fn job(&self, id: &str) -> Result<Arc<Job>>;
    /// The model's whole reply. The switch of `ot_llm` and the rules about `ot_llm:transform` hold.
    fn ask_model<'a>(&'a self, request: ModelRequest<'a>) -> BoxFuture<'a, Result<String>>;
    /// The result store, as the calling client may use it. The rules about `ot:result` hold.
    fn stored_texts(&self) -> BoxFuture<'_, Result<Box<dyn StoredTexts + '_>>>;
    /// The calling client's own.
    fn timers(&self) -> &Mutex<Timers>;
    fn store(&self) -> Result<&Store>;
    /// The meaning of a text; none without the search model. Blocks.
    fn embed(&self, text: &str, remember: bool) -> Option<Vec<f32>>;
    /// Those of the texts that `embed` has not remembered; none without the search model. Blocks.
    fn not_embedded(&self, texts: Vec<String>) -> Option<Vec<String>>;
    fn create_python_pack<'a>(&'a self, new: &'a NewPack) -> BoxFuture<'a, Result<PathBuf>>;
    /// The text of a file of `tools_dir`, which need not be inside the roots.
    fn python_pack_source(&self, path: &str) -> Option<Vec<u8>>;
    /// Reads the source without running it.
    fn check_python_pack(&self, source: Vec<u8>) -> BoxFuture<'_, Result<Value>>;
}

pub struct Context<'a> {
    pub host: &'a dyn Host,
    pub pack: &'static str,
    /// `tools.<pack>`, with its variables filled in.
    pub settings: PackSettings,
}

impl Context<'_> {
    /// The call's own, else the pack's setting, else `default`.
    pub(crate) fn timeout(&self, own: Option<f64>, default: f64) -> Duration {
        Duration::from_secs_f64(own.or(self.settings.timeout()).unwrap_or(default).clamp(0.001, 1e9))
    }

    pub(crate) fn late(&self, what: &str, limit: Duration) -> Error {
        Error::new(ErrorCode::Timeout, format!("{what} took longer than {} s", limit.as_secs_f64()))
            .hint(format!("Try again, or raise tools.{}.timeout.", self.pack))
    }

    pub(crate) fn variable(&self, name: &str) -> Result<Option<String>> {
        let value = tokio::task::block_in_place(|| self.host.variable(name))?;
        Ok(value.filter(|value| !value.trim().is_empty()))
    }

    pub(crate) fn key(&self, name: &str) -> Result<String> {
        let key = match self.settings.api_key() {
            Some(own) => Some(own.to_owned()),
            None => self.variable(name)?,
        };
        key.map(|key| key.trim().to_owned()).ok_or_else(|| {
            Error::new(ErrorCode::NotConfigured, format!("The {} pack needs the key {name}", self.pack)).hint(
                format!(
                    "The user can set it in Pegboard's Packs view, or with `pegboard secret set {name}`."
                ),
            )
        })
    }
}
