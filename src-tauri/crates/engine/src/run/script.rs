//! Runs or checks a command's Python in the client's sandbox, and explains the names that it got wrong.

use futures::future::BoxFuture;
use pegboard_api::text::{did_you_mean, fold};
use pegboard_api::{CodeProblem, Error, ErrorCode, Result};
use pegboard_config::rules::MODULES;
use pegboard_ipc::Role;
use pegboard_sandbox::{Attachments, Finished, Reply, Script, Tools};
use pegboard_store::now_ms;
use pegboard_tools::{Output, Texts, absent_pack};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::call::{ATTACHMENTS, Call};
use super::{Run, Snapshot, command, snippets};

/// Dropping the future stops the script and cancels its calls.
pub async fn run(run: &Run, command: &str) -> Result<Finished> {
    let snapshot = run.snapshot();
    let code = to_python(command, &snapshot)?;
    let mut finished = run.client().sandbox().run(&script(run, &code, &snapshot)).await;
    let outcome = &mut finished.outcome;
    for warning in &outcome.warnings {
        tracing::warn!("{warning}");
    }
    if let (Some(name), Some(error)) = (&outcome.unknown_name, &mut outcome.error) {
        let mut hints = Vec::from_iter(error.hint.take());
        hints.extend(advice_on(run, name));
        error.hint = Some(hints.join(" "));
    }
    run.client().belongings().kept.lock().note_assigned(std::mem::take(&mut outcome.assigned_names));
    Ok(finished)
}

impl Run {
    /// Finds a command's faults without running it, for the editors.
    pub async fn check(&self, command: &str) -> Result<Option<CodeProblem>> {
        let snapshot = self.snapshot();
        let code = match to_python(command, &snapshot) {
            Ok(code) => code,
            Err(_) if command.trim().is_empty() => return Ok(None),
            Err(error) => return Ok(Some(CodeProblem { line: None, message: error.to_string() })),
        };
        let Some(error) = self.client().sandbox().check(&script(self, &code, &snapshot)).await? else {
            return Ok(None);
        };
        // A snippet's lines are not the command's, and cleaning may have dropped a fence from the top.
        let first_line = code.trim_start().lines().next().unwrap_or_default();
        let dropped = command.trim_start().lines().position(|line| line.contains(first_line));
        let line = error.line.zip(dropped).map(|(line, dropped)| line + dropped as u32);
        let message = match error.hint {
            Some(hint) => format!("{}. {hint}", error.message),
            None => error.message,
        };
        Ok(Some(CodeProblem { line, message }))
    }
}

/// The Python that a command stands for.
fn to_python(command: &str, snapshot: &Snapshot) -> Result<String> {
    let limit = snapshot.config().security.limits.max_code_bytes;
    let within_limit = |code: String| {
        if code.len() > limit {
            return Err(Error::limit(format!("The code is over the limit of {limit} bytes"))
                .hint("Load large data through a tool, or raise security.limits.max_code_bytes."));
        }
        Ok(code)
    };
    let code = within_limit(command::clean(command)?)?;
    if code.starts_with('$') {
        return within_limit(snippets::expand(&code, &snapshot.loaded)?);
    }
    // The blank lines at its top go back, so that an error's line is the one in the editor.
    let blank_lines = command.lines().take_while(|line| line.trim().is_empty()).count();
    within_limit("\n".repeat(blank_lines) + &code)
}

fn script<'a>(run: &'a Run, code: &'a str, snapshot: &'a Snapshot) -> Script<'a> {
    let tracebacks = *run.client().tracebacks();
    Script {
        code,
        setup: &snapshot.script_setup,
        limits: &snapshot.config().security.limits,
        tools: run,
        printout: run.control().printout.clone(),
        traceback_lines: tracebacks.enabled.then_some(tracebacks.line_limit),
    }
}

/// A call's arguments, as a script sends them.
#[derive(Deserialize)]
struct Sent(Vec<Value>, Map<String, Value>, #[serde(default)] Attachments);

/// How a script reaches the call path.
impl Tools for Run {
    fn call(&self, name: String, arguments: Vec<u8>) -> BoxFuture<'_, Result<Reply>> {
        Box::pin(async move {
            let Sent(positional, keywords, attachments) = serde_json::from_slice(&arguments)
                .map_err(|error| Error::invalid(format!("The arguments cannot be sent: {error}")))?;
            drop(arguments);
            let call = self.call(Call { positional, ..Call::new(name, keywords) });
            let Output { json, failures, texts, .. } = ATTACHMENTS.scope(attachments, call).await?;
            let is_text = texts == Texts::Whole;
            let text_items = if let Texts::Items(items) = texts { items } else { Vec::new() };
            Ok(Reply { json, failures, is_text, text_items })
        })
    }

    /// A pack or alias that was added since wins over a kept name.
    fn is_kept(&self, name: &str) -> bool {
        let has_value = self.client().belongings().kept.lock().get(name, now_ms()).is_some();
        has_value && !self.snapshot().script_setup.is_taken(name)
    }

    fn kept(&self, name: &str) -> Result<Reply> {
        let mut kept = self.client().belongings().kept.lock();
        let value =
            kept.get(name, now_ms()).ok_or_else(|| Error::not_found("That value is no longer kept"))?;
        let mut ledger = self.ledger();
        ledger.is_external |= value.is_external;
        ledger.has_loaded = true;
        Ok(Reply { json: value.stored.clone(), ..Reply::default() })
    }

    /// The console and the terminal show a run as it goes, and wait for its end.
    fn go_to_background(&self) -> Result<()> {
        if self.client().role() == Role::Agent {
            self.control().take_slot(self.client()).map_err(|error| error.hint("Nothing ran."))?;
            self.control().ask_for_background();
        }
        Ok(())
    }

    /// `name` is `pack.`, `pack.tool`, or a bare name.
    fn exists<'a>(&'a self, name: &'a str) -> BoxFuture<'a, bool> {
        Box::pin(async move {
            // The pack may have been found since the run took its snapshot.
            if let Some(pack) = name.strip_suffix('.') {
                return self.snapshot_for(pack).await.registry.pack_called(pack).is_some();
            }
            // A dotted name is asked about for a module's attribute, which must not wait for a server.
            if let Some((pack, _)) = name.split_once('.') {
                let tools = self.snapshot().registry.pack_called(pack).map(|pack| pack.tools());
                return tools.is_some_and(|tools| tools.all.iter().any(|tool| tool.name == name));
            }
            let snapshot = self.snapshot_for(name).await;
            !matches!(self.resolve(&snapshot, name).await, Err(Error { code: ErrorCode::NotFound, .. }))
        })
    }
}

/// What the engine knows about a name that the script did not.
fn advice_on(run: &Run, name: &str) -> Vec<String> {
    if MODULES.split_whitespace().any(|module| module == name) {
        return vec![format!("Add `import {name}`.")];
    }
    let literals = [("true", "True"), ("false", "False"), ("null", "None")];
    if let Some((_, python)) = literals.iter().find(|(json, _)| *json == name) {
        return vec![format!("Python spells it {python}.")];
    }
    if run.client().belongings().kept.lock().was_assigned(name) {
        return vec![format!(
            "An earlier run set {name}, but each run starts with fresh variables. ot.keep({name}={name}) keeps one \
             for a day, and ot.previous() gives the results of the last run."
        )];
    }
    let snapshot = run.snapshot();
    let mut advice = Vec::from_iter(likely_meaning(run, &snapshot, name));
    advice.push("Each run starts with fresh variables; ot.packs() lists the packs.".into());
    advice
}

fn likely_meaning(run: &Run, snapshot: &Snapshot, name: &str) -> Option<String> {
    let packs = run.packs(snapshot);
    // `chrome-devtools.click()` reads as a subtraction from `chrome`.
    let starts_with_name =
        |pack: &str| pack.split(['-', '.', ' ']).next().is_some_and(|start| fold(start) == fold(name));
    if let Some(pack) = packs.iter().find(|pack| starts_with_name(&pack.name)) {
        return Some(if pack.call_as == name {
            format!("The pack {name} is new, so the next run can call it.")
        } else {
            format!("Code calls the server {} as {}.", pack.name, pack.call_as)
        });
    }
    if snapshot.config().snippets.contains_key(name) {
        return Some(format!("To run the snippet, send ${name} as the whole command."));
    }
    if let Some(explanation) = absent_pack(name) {
        return Some(explanation);
    }
    let gate = run.gate(snapshot);
    let aliases = gate.aliases();
    let top_level_names = packs.iter().map(|pack| &pack.call_as).chain(aliases.keys());
    did_you_mean(name, top_level_names.map(String::as_str)).or_else(|| {
        let tools = Vec::from_iter(packs.iter().flat_map(|pack| gate.tools(pack)));
        did_you_mean(name, tools.iter().map(|tool| tool.name.as_str()))
    })
}
