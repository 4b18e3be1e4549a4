//! One client's way to run scripts.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::sync::{Arc, LazyLock};

use pegboard_api::text::{clip, did_you_mean};
use pegboard_api::{Error, Result, RunError};
use pegboard_config::Limits;
use tokio::sync::Semaphore;

use crate::conversation::Conversation;
use crate::outcome::{Finished, Outcome, run_error};
use crate::plan::{Admitted, Goal, Plan, Refusal, Setup};
use crate::pool::Pool;
use crate::{Interpreter, Printout, Tools};

/// A client's further runs wait their turn.
const MAX_RUNS_AT_ONCE: usize = 16;
/// Code up to this size cannot nest deeply enough, or take long enough to parse, to trouble the engine.
const MAX_SMALL_CODE_BYTES: usize = 1024;
/// Room to walk and drop the deepest tree that CPython accepts.
const PARSER_STACK_BYTES: usize = 64 << 20;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

pub struct Sandbox {
    interpreter: Arc<Interpreter>,
    pool: Pool,
    runs: Semaphore,
    /// One for each core, so that a client with many runs gets no more of the machine than one with few.
    threads: Semaphore,
}

/// A script, and what it runs with.
pub struct Script<'a> {
    pub code: &'a str,
    pub setup: &'a Arc<Setup>,
    pub limits: &'a Limits,
    pub tools: &'a dyn Tools,
    pub printout: Printout,
    /// How many frames an error shows, if any.
    pub traceback_lines: Option<usize>,
}

impl Sandbox {
    pub fn new(interpreter: Arc<Interpreter>) -> Self {
        Self {
            interpreter,
            pool: Pool::default(),
            runs: Semaphore::new(MAX_RUNS_AT_ONCE),
            threads: Semaphore::new(*CORES),
        }
    }

    /// Dropping the future stops the script and cancels its calls.
    pub async fn run(&self, script: &Script<'_>) -> Finished {
        self.perform(script, Goal::Run).await.unwrap_or_else(Finished::failed)
    }

    /// Finds what would stop the script before its first line. An `Err` means that it could not be checked.
    pub async fn check(&self, script: &Script<'_>) -> Result<Option<RunError>> {
        Ok(self.perform(script, Goal::Compile).await?.outcome.error)
    }

    async fn perform(&self, script: &Script<'_>, goal: Goal) -> Result<Finished> {
        let _turn = self.runs.acquire().await.map_err(Error::internal)?;
        let runtime = self.interpreter.runtime().await?;
        let Script { limits, tools, printout, .. } = script;
        let mut conversation =
            Conversation::new(runtime, self.pool.take(), limits, *tools, &self.threads, printout.clone());

        let mut may_have_changed_modules = false;
        let mut outcome = match admit(&mut conversation, script).await {
            Ok(admitted) => {
                may_have_changed_modules = admitted.may_change_modules && matches!(goal, Goal::Run);
                follow_plan(&mut conversation, script, admitted, goal).await
            }
            Err(error) => Outcome::failed(*error),
        };
        add_context(&mut outcome, script.code);
        let (printed, mut text) = conversation.take_output();
        if outcome.error.is_some() {
            text = String::new();
        }

        if !may_have_changed_modules
            && !outcome.has_used_a_module
            && let Some(instance) = conversation.into_light_instance()
        {
            self.pool.put_back(instance);
        }
        Ok(Finished { printed, text, outcome })
    }
}

/// Checks the script against the allowlists. This is done here, since a script can change anything in the guest.
async fn admit(conversation: &mut Conversation<'_>, script: &Script<'_>) -> Result<Admitted, Box<RunError>> {
    let admitted = if script.code.len() <= MAX_SMALL_CODE_BYTES {
        script.setup.admit(script.code)
    } else {
        // Our parser has no limit on nesting, so CPython's goes first, within the script's own limits.
        if let Some(error) = conversation.perform(script.code, &Plan::default()).await.error {
            return Err(error.into());
        }
        let setup = script.setup.clone();
        let code = script.code.to_owned();
        let parse = move || stacker::grow(PARSER_STACK_BYTES, || setup.admit(&code));
        tokio::task::spawn_blocking(parse).await.map_err(|error| run_error(Error::internal(error)))?
    };
    match admitted.map_err(|refusal| *refusal) {
        Ok(admitted) => Ok(admitted),
        Err(Refusal::Rule(error)) => Err(error.into()),
        Err(Refusal::Syntax(error)) => {
            let of_cpython = conversation.perform(script.code, &Plan::default()).await.error;
            Err(of_cpython.unwrap_or(error).into())
        }
    }
}

async fn follow_plan(
    conversation: &mut Conversation<'_>,
    script: &Script<'_>,
    admitted: Admitted,
    goal: Goal,
) -> Outcome {
    let Admitted {
        mut plan,
        unknown_names,
        lone_arguments,
        warnings,
        read_names,
        assigned_names,
        wants_background,
        ..
    } = admitted;
    plan.goal = goal;
    plan.traceback_lines = script.traceback_lines;
    if matches!(goal, Goal::Run) {
        if wants_background && let Err(error) = script.tools.go_to_background() {
            return Outcome::failed(run_error(error));
        }
        let names = BTreeSet::from_iter(read_names.iter().chain(&assigned_names));
        plan.kept = names.into_iter().filter(|name| script.tools.is_kept(name)).cloned().collect();
        plan.packs.retain(|name| !plan.kept.contains(name));
        plan.tools.retain(|name| !plan.kept.contains(name));
        for (name, asked) in unknown_names {
            if !plan.kept.contains(&name) && script.tools.exists(&asked).await {
                plan.tools.push(name);
            }
        }
    }
    let code = lone_arguments.as_deref().unwrap_or(script.code);
    Outcome { warnings, assigned_names, ..conversation.perform(code, &plan).await }
}

/// Adds the failed line's text, and the variable that a misspelt name may have meant.
fn add_context(outcome: &mut Outcome, code: &str) {
    let Some(error) = &mut outcome.error else { return };
    let source_line = error.line.and_then(|line| code.lines().nth((line as usize).checked_sub(1)?));
    error.source_line = source_line.map(|line| clip(line.trim(), 300).into_owned());
    if let Some(name) = &outcome.unknown_name {
        error.hint = did_you_mean(name, outcome.known_names.iter().map(String::as_str));
    }
}
