//! What a source may use while it serves a call.

use pegboard_api::{Error, Result};
use pegboard_tools::built_in::Effect;
use pegboard_tools::{Output, Tool};
use serde_json::{Map, Value};

use super::{Action, Attempt, Call, approval, inner_rules};
use crate::run::{Run, ServerCall};
use crate::state::Client;

#[derive(Clone, Copy)]
pub struct CallContext<'a> {
    run: &'a Run,
    /// `None` for a probe, which is no call.
    attempt: Option<&'a Attempt<'a>>,
}

impl<'a> CallContext<'a> {
    pub(super) fn of_call(attempt: &'a Attempt<'a>) -> Self {
        Self { run: attempt.run, attempt: Some(attempt) }
    }

    pub fn without_call(run: &'a Run) -> Self {
        Self { run, attempt: None }
    }

    /// Only for Pegboard's own tools, whose work is the engine itself. A test keeps other sources from it.
    pub fn whole_run(&self) -> &'a Run {
        self.run
    }

    pub fn client(&self) -> &'a Client {
        self.run.client()
    }

    /// Who hears a server's progress and answers its questions. `subject` is the tool, or else the method.
    pub fn caller(&self, server: &'a str, subject: &'a str) -> ServerCall<'a> {
        ServerCall { run: self.run, server, subject }
    }

    pub async fn call_nested(&self, call: Call) -> Result<Output> {
        self.run.call_nested(Call { is_inner: true, ..call }).await
    }

    /// A variable that is masked from now on. Blocks.
    pub fn secret(&self, name: &str) -> Option<String> {
        let secret = self.run.engine().variable(self.client(), name)?.text;
        self.keep_secret(&secret);
        Some(secret)
    }

    pub fn keep_secret(&self, secret: &str) {
        self.run.engine().environment().keep_secret(secret);
    }

    pub fn note_http_status(&self, status: u16) {
        if let Some(attempt) = self.attempt {
            attempt.verdict.note_http_status(status);
        }
    }

    /// For a result that says that the tool failed, and is passed on whole all the same.
    pub fn note_reported_failure(&self) {
        if let Some(attempt) = self.attempt {
            attempt.verdict.note_reported_failure();
        }
    }

    /// For a source that refuses by Pegboard's own rules, which the audit log shows as a denial.
    pub fn deny(&self, error: Error) -> Error {
        match self.attempt {
            Some(attempt) => attempt.verdict.deny(error),
            None => error,
        }
    }

    fn attempt(&self) -> Result<&'a Attempt<'a>> {
        self.attempt.ok_or_else(|| Error::internal("Only a call can ask for approval"))
    }

    /// For a call that does to a path what the `file` pack's tool of that name does.
    pub async fn judge_as_file_tool(
        &self,
        tool: &Tool,
        arguments: &Map<String, Value>,
        name: &str,
        spellings: &[String],
    ) -> Result<()> {
        inner_rules::judge_as_file_tool(self.attempt()?, tool, arguments, name, spellings).await
    }

    /// For a call that does what `other` does with `other_arguments`.
    pub async fn judge_as_tool(
        &self,
        tool: &Tool,
        arguments: &Map<String, Value>,
        other: &Tool,
        other_arguments: &Map<String, Value>,
    ) -> Result<()> {
        inner_rules::judge_as_tool(self.attempt()?, tool, arguments, other, other_arguments).await
    }

    /// `spelt` has a list of every spelling in place of each path.
    pub async fn judge_spellings(
        &self,
        tool: &Tool,
        arguments: &Map<String, Value>,
        spelt: &Map<String, Value>,
    ) -> Result<()> {
        inner_rules::judge_spellings(self.attempt()?, tool, arguments, spelt).await
    }

    /// For a call that changes something, of a tool that is listed as reading.
    pub async fn judge_as_change(
        &self,
        tool: &Tool,
        arguments: &Map<String, Value>,
        effect: Effect,
    ) -> Result<()> {
        inner_rules::judge_as_change(self.attempt()?, tool, arguments, effect).await
    }

    /// Asks the user whether this call may do that.
    pub async fn approve(
        &self,
        tool: &Tool,
        arguments: &Map<String, Value>,
        action: Action<'_>,
    ) -> Result<()> {
        let attempt = self.attempt()?;
        let snapshot = self.run.engine().snapshot();
        if let Some(rule) = action.approving_rule(snapshot.config()) {
            attempt.verdict.allow_by(&rule);
            return Ok(());
        }
        attempt.ask(tool, approval::Request::for_action(tool, arguments, &action)).await
    }
}
