//! The conversation with a worker while its script runs.

use std::io;
use std::time::{Duration, Instant};

use pegboard_api::text::{did_you_mean, fold};
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::Limits;
use pegboard_ipc::Role;
use pegboard_sandbox_protocol::{FromWorker, MODULES, ToWorker};

use super::worker::Worker;
use super::{Finished, Run};
use crate::call::Call;
use crate::registry::{Output, absent_pack};

impl Run {
    /// Dropping the future kills the worker and cancels its calls.
    pub(super) async fn run_script(&self, code: &str, limits: &Limits) -> Result<Finished> {
        let workers = &self.client.workers;
        let (mut worker, _turn) = workers.take().await?;
        let finished = match self.converse(&mut worker, code, limits).await {
            Ok(Some(finished)) if !finished.outcome.spent => {
                workers.put_back(worker);
                return Ok(self.explained(finished));
            }
            Ok(Some(finished)) => Ok(self.explained(finished)),
            Ok(None) => Err(Error::new(
                ErrorCode::Timeout,
                format!("The script computed for longer than its limit of {} s", limits.cpu_seconds),
            )
            .hint("Look for an endless loop, or raise security.limits.cpu_seconds.")),
            Err(cause) => Err(worker.post_mortem(cause, limits.memory_mb).await),
        };
        if self.client.role != Role::Cli {
            workers.warm();
        }
        finished
    }

    /// `None` when the script has used up its time.
    async fn converse(
        &self,
        worker: &mut Worker,
        code: &str,
        limits: &Limits,
    ) -> io::Result<Option<Finished>> {
        let about = worker.prepare(&self.snapshot().worker_setup).await?;
        *self.worker.lock() = about;
        let (debugging, lines) = *self.client.tracebacks.lock();
        worker.send(&ToWorker::Run { traceback_lines: debugging.then_some(lines) }, code).await?;
        let mut time_left = Duration::from_secs_f64(limits.cpu_seconds);
        loop {
            let computing = Instant::now();
            let Ok(message) = tokio::time::timeout(time_left, worker.receive()).await else {
                return Ok(None);
            };
            let Some(left) = time_left.checked_sub(computing.elapsed()) else { return Ok(None) };
            time_left = left;
            let answer = match message? {
                (FromWorker::Call { name }, body) => self.call_from_script(name, body).await,
                (FromWorker::IsTool { name }, _) => {
                    Ok(Output::from(serde_json::json!(self.is_tool(&name).await)))
                }
                (FromWorker::Sleep { seconds }, _) => {
                    tokio::time::sleep(
                        Duration::try_from_secs_f64(seconds.min(limits.wall_seconds)).unwrap_or_default(),
                    )
                    .await;
                    Ok(Output::default())
                }
                (FromWorker::Done(outcome), mut text) if text.is_char_boundary(outcome.printed_bytes) => {
                    let printed = text.drain(..outcome.printed_bytes).collect();
                    return Ok(Some(Finished { printed, text, outcome: *outcome }));
                }
                _ => return Err(io::Error::other("it sent a message out of turn")),
            };
            match answer {
                Ok(Output { json, failures }) => worker.send(&ToWorker::Reply { failures }, &json).await?,
                Err(error) => worker.send(&ToWorker::Failed(error), "").await?,
            }
        }
    }

    async fn call_from_script(&self, name: String, body: String) -> Result<Output> {
        let (positional, arguments) = serde_json::from_str(&body)
            .map_err(|error| Error::invalid(format!("The arguments cannot be sent: {error}")))?;
        drop(body);
        self.call(Call { positional, ..Call::new(name, arguments) }).await
    }

    /// A dotted name is asked about for a module's attribute, which must not wait for a server.
    async fn is_tool(&self, name: &str) -> bool {
        // It may have been found since the worker was told the packs.
        if let Some(pack) = name.strip_suffix('.') {
            return self.snapshot_for(pack).await.registry.packs.iter().any(|known| known.call_as == pack);
        }
        if name.contains('.') {
            return self
                .snapshot()
                .registry
                .packs
                .iter()
                .any(|pack| pack.tools().all.iter().any(|tool| tool.name == name));
        }

        let snapshot = self.snapshot_for(name).await;
        !matches!(self.resolve(&snapshot, name).await, Err(Error { code: ErrorCode::NotFound, .. }))
    }

    /// Logs the warnings, and adds what the engine knows about a name that the script did not.
    fn explained(&self, mut finished: Finished) -> Finished {
        let outcome = &mut finished.outcome;
        outcome.warnings.iter().for_each(|warning| tracing::warn!(client = self.client.name(), "{warning}"));
        if let Some((name, error)) = outcome.unknown_name.as_deref().zip(outcome.error.as_mut()) {
            let hints: Vec<_> = error.hint.take().into_iter().chain(self.advice_on(name)).collect();
            error.hint = Some(hints.join(" "));
        }
        finished
    }

    fn advice_on(&self, name: &str) -> Vec<String> {
        if MODULES.split_whitespace().any(|module| module.split('.').next() == Some(name)) {
            return vec![format!("Add `import {name}`.")];
        }
        if let Some(literal) =
            [("true", "True"), ("false", "False"), ("null", "None")].iter().find(|(json, _)| *json == name)
        {
            return vec![format!("Python spells it {}.", literal.1)];
        }
        let snapshot = self.snapshot();
        let packs = self.packs(&snapshot);
        let tools: Vec<_> = packs.iter().flat_map(|pack| self.gate(&snapshot).tools(pack)).collect();
        let aliases = self.gate(&snapshot).aliases();
        let pack_names = packs.iter().map(|pack| &pack.call_as).chain(aliases.keys()).map(String::as_str);
        // `chrome-devtools.click()` reads as a subtraction from `chrome`.
        let hyphenated = packs.iter().find(|pack| {
            pack.name.split(['-', '.', ' ']).next().is_some_and(|start| fold(start) == fold(name))
        });
        let near = absent_pack(name)
            .or_else(|| {
                hyphenated.map(|pack| match pack.call_as == name {
                    true => format!("The pack {name} is new, so the next run can call it."),
                    false => format!("Code calls the server {} as {}.", pack.name, pack.call_as),
                })
            })
            .or_else(|| {
                snapshot
                    .config()
                    .snippets
                    .contains_key(name)
                    .then(|| format!("To run the snippet, send ${name} as the whole command."))
            })
            .or_else(|| did_you_mean(name, pack_names.clone()))
            .or_else(|| did_you_mean(name, tools.iter().map(|tool| tool.name.as_str())));
        let broken = snapshot
            .diagnostics
            .first()
            .filter(|_| !snapshot.applied)
            .map(|problem| format!("The config is broken: {problem}."));
        near.into_iter()
            .chain(broken)
            .chain(["Each run starts with fresh variables; ot.packs() lists the packs.".into()])
            .collect()
    }
}
