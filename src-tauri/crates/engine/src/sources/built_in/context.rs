//! What the engine lends to a built-in pack for one call.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::future::BoxFuture;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::variables::resolve_path;
use pegboard_packs::roots::Guard;
use pegboard_packs::stored_texts::StoredTexts;
use pegboard_packs::timer_state::Timers;
use pegboard_packs::{FileUse, Host, ModelRequest, NewPack};
use pegboard_store::Store;
use pegboard_system::environment::EnvVars;
use pegboard_system::job::Job;
use pegboard_tools::Tool;
use pegboard_tools::built_in::Effect;
use serde_json::{Map, Value};
use tokio::process::Command;
use tokio::task::block_in_place;

use super::{jobs, model, reach, stored_texts};
use crate::run::Run;
use crate::run::call::{ATTACHMENTS, Action, CallContext};
use crate::sources::python;

const PATH_PARAMETERS: [&str; 9] =
    ["path", "source", "dest", "file", "filepath", "in_file", "out_file", "output", "output_dir"];

pub struct PackContext<'a> {
    context: CallContext<'a>,
    run: &'a Run,
    /// What the user is shown when a path needs approval. Without it, such a path is refused.
    call: Option<(&'a Tool, &'a Map<String, Value>)>,
}

impl<'a> PackContext<'a> {
    pub fn new(context: CallContext<'a>, call: Option<(&'a Tool, &'a Map<String, Value>)>) -> Self {
        Self { context, run: context.whole_run(), call }
    }

    fn call(&self) -> Result<(&'a Tool, &'a Map<String, Value>)> {
        self.call.ok_or_else(|| Error::internal("Only a call can ask for approval"))
    }

    /// As it was given, from the project, and whole. The guard refuses a path that has no others once it is used.
    async fn spellings_of(&self, path: &str) -> Vec<String> {
        let mut spellings = vec![path.to_owned()];
        if let Ok(place) = self.guard().await.and_then(|guard| guard.find(path)) {
            spellings.extend([place.shown, place.real.display().to_string()]);
        }
        spellings
    }

    /// A rule that asks about a path holds however the call spells it.
    pub async fn judge_paths(&self) -> Result<()> {
        let (tool, arguments) = self.call()?;
        if !self.run.engine().snapshot().policy().may_need_consent(tool) {
            return Ok(());
        }
        let mut spelt = arguments.clone();
        for name in PATH_PARAMETERS {
            if let Some(path) = arguments.get(name).and_then(Value::as_str) {
                spelt.insert(name.into(), self.spellings_of(path).await.into());
            }
        }
        if spelt == *arguments { Ok(()) } else { self.context.judge_spellings(tool, arguments, &spelt).await }
    }

    /// A key that seems to be unset may be in a file that cannot be read.
    pub fn with_real_cause(&self, error: Error) -> Error {
        if error.code != ErrorCode::NotConfigured {
            return error;
        }
        match block_in_place(|| self.run.engine().environment().problem()) {
            Some(problem) => error.hint(problem),
            None => error,
        }
    }
}

impl Host for PackContext<'_> {
    fn variable(&self, name: &str) -> Result<Option<String>> {
        let engine = self.run.engine();
        if let Some(cause) = engine.why_encrypted(name) {
            return Err(Error::new(ErrorCode::NotConfigured, cause));
        }
        Ok(engine.variable(self.run.client(), name).map(|found| found.text))
    }

    fn environment(&self) -> EnvVars {
        let mut environment = self.run.engine().environment().for_call_of(self.run.client());
        environment.extend(self.run.snapshot().shared_env.clone());
        environment
    }

    fn guard(&self) -> BoxFuture<'_, Result<Arc<Guard>>> {
        Box::pin(reach::guard(self.run))
    }

    fn approve_change<'a>(&'a self, path: &'a Path, reason: &'a str) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let refused = || {
                Error::new(
                    ErrorCode::NotAuthorized,
                    format!("{} cannot be changed: {reason}", path.display()),
                )
            };
            let (tool, arguments) = self.call.ok_or_else(refused)?;
            self.context.approve(tool, arguments, Action::ChangeFile { path, reason }).await
        })
    }

    fn judge_as_file_tool<'a>(&'a self, file_use: FileUse, path: &'a str) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let (tool, arguments) = self.call()?;
            let name = match file_use {
                FileUse::Read => "read",
                FileUse::Slice => "slice",
                FileUse::Write => "write",
            };
            let spellings = self.spellings_of(path).await;
            self.context.judge_as_file_tool(tool, arguments, name, &spellings).await
        })
    }

    fn judge_as_change(&self, effect: Effect) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            let (tool, arguments) = self.call()?;
            self.context.judge_as_change(tool, arguments, effect).await
        })
    }

    fn is_read_only(&self) -> bool {
        let is_under = |snapshot| self.run.gate(snapshot).read_only_profile().is_some();
        let snapshots = [self.run.snapshot(), self.run.engine().snapshot()];
        snapshots.iter().any(|snapshot| is_under(snapshot))
    }

    fn approve_connection<'a>(&'a self, address: &'a str) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let (tool, arguments) = self.call()?;
            self.context.approve(tool, arguments, Action::Connect(address)).await
        })
    }

    fn dates_in_arguments(&self) -> HashSet<String> {
        ATTACHMENTS.try_with(|sent| sent.dates.iter().cloned().collect()).unwrap_or_default()
    }

    fn decimals_in_arguments(&self) -> Vec<String> {
        ATTACHMENTS.try_with(|sent| sent.decimals.clone()).unwrap_or_default()
    }

    fn keep_secret(&self, secret: &str) {
        self.context.keep_secret(secret);
    }

    fn own_program(&self) -> PathBuf {
        pegboard_ipc::sibling_program("pegboard")
    }

    fn start_job(&self, command: Command, line: &str) -> Result<String> {
        jobs::start(self.run, command, line)
    }

    fn job(&self, id: &str) -> Result<Arc<Job>> {
        self.run.client().belongings().jobs.lock().get(id)
    }

    fn ask_model<'a>(&'a self, request: ModelRequest<'a>) -> BoxFuture<'a, Result<String>> {
        Box::pin(async move { model::ask(self.context, self.call()?, request).await })
    }

    fn stored_texts(&self) -> BoxFuture<'_, Result<Box<dyn StoredTexts + '_>>> {
        Box::pin(async move { stored_texts::lend(self.context, self.call()?).await })
    }

    fn timers(&self) -> &parking_lot::Mutex<Timers> {
        &self.run.client().belongings().timers
    }

    fn store(&self) -> Result<&Store> {
        self.run.engine().store()
    }

    fn embed(&self, text: &str, remember: bool) -> Option<Vec<f32>> {
        self.run.engine().search().model().embed(text, remember)
    }

    fn not_embedded(&self, texts: Vec<String>) -> Option<Vec<String>> {
        self.run.engine().search().model().not_embedded(texts)
    }

    fn create_python_pack<'a>(&'a self, new: &'a NewPack) -> BoxFuture<'a, Result<PathBuf>> {
        Box::pin(async move {
            let path = python::plan_pack(self.run.engine(), new)?.path;
            self.approve_change(&path, "Pegboard loads tools from there").await?;
            let path = block_in_place(|| python::create_pack(self.run.engine(), new))?;
            self.run.renew_snapshot();
            Ok(path)
        })
    }

    fn python_pack_source(&self, path: &str) -> Option<Vec<u8>> {
        let snapshot = self.run.engine().snapshot();
        let path = resolve_path(path, &snapshot.folder);
        let is_pack_file = snapshot.registry.packs.iter().any(|pack| pack.source.files().contains(&path));
        if is_pack_file { std::fs::read(&path).ok() } else { None }
    }

    fn check_python_pack(&self, source: Vec<u8>) -> BoxFuture<'_, Result<Value>> {
        Box::pin(async move {
            let missing = || {
                Error::new(ErrorCode::NotConfigured, "No Python was found")
                    .hint("Install it, or set `python` in the config.")
            };
            let python = self.run.snapshot().python.clone().ok_or_else(missing)?;
            python::ask(self.run.engine(), &python, "check", &source).await
        })
    }
}
