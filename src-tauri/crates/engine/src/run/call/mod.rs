//! The one call path: resolve, authorize, count and wait, bind, approve, invoke, record.
//!
//! Every call to a source takes it, whether from a script, another tool, a direct client, the command line or a chat.

mod alone;
mod approval;
mod asking_client;
mod context;
mod inner_rules;
mod record;
mod resolve;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use alone::call_alone;
pub use approval::Action;
pub use context::CallContext;
use pegboard_api::{Error, Result};
use pegboard_sandbox::Attachments;
use pegboard_tools::{CallFacts, Consent, Offer, Output, Tool, forbidden};
use record::{Recorder, Verdict};
pub use resolve::SETTLE_TIMEOUT;
use serde_json::{Map, Value};
use tracing::Instrument;

use super::{Invocation, Pack, Run, Snapshot};

const MAX_DEPTH: usize = 8;

tokio::task_local! {
    /// How many tools' calls this call is inside, in this engine and those that routed it here.
    pub static DEPTH: usize;
    /// What a script sent beside its arguments. The calls that a relay carries need it too.
    pub static ATTACHMENTS: Attachments;
}

pub fn depth() -> usize {
    DEPTH.try_with(|depth| *depth).unwrap_or(0)
}

pub struct Call {
    pub name: String,
    /// A server's tools take none.
    pub positional: Vec<Value>,
    pub arguments: Map<String, Value>,
    /// Return the source's whole result in place of its value.
    pub raw: bool,
    /// Check the arguments against the tool's schema.
    pub validate: bool,
    /// Skip binding: the arguments go to the source exactly as they are.
    pub verbatim: bool,
    /// What a workflow's step adds to the request.
    pub extra: Option<pegboard_openapi::Extra>,
    /// Say what would be sent, and send nothing.
    pub dry_run: bool,
    /// A tool makes it, so the script never sees its result.
    pub is_inner: bool,
}

impl Call {
    pub fn new(name: String, arguments: Map<String, Value>) -> Self {
        Self {
            name,
            positional: Vec::new(),
            arguments,
            raw: false,
            validate: true,
            verbatim: false,
            extra: None,
            dry_run: false,
            is_inner: false,
        }
    }
}

/// Every kind of call passes the gate. They differ in this:
///
/// | Kind         | Counts to `max_calls` | May need approval | Audit log           | History, with `stats.enabled` |
/// |--------------|-----------------------|-------------------|---------------------|-------------------------------|
/// | `Tool`       | yes                   | yes               | always              | yes                           |
/// | `Offer`      | no                    | yes               | always              | no                            |
/// | `Completion` | no                    | no                | always              | no                            |
/// | `DryRun`     | yes                   | no                | if denied           | no                            |
/// | `Relay`      | no                    | no                | if itself is denied | no                            |
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Tool,
    /// Reading a server's resource, or getting its prompt.
    Offer,
    /// Suggestions for an offer's argument, which a client asks for at every keystroke.
    Completion,
    /// It starts its source if need be, and then only says what it would send.
    DryRun,
    /// `ot.call`, `ot.parallel`, `ot.workflow` or `node.route`, which only carry other calls.
    /// Each of those takes this path, and is recorded, in its own right.
    Relay,
}

impl Kind {
    fn of(tool: &Tool, call: &Call) -> Self {
        if tool.is_relay() {
            Self::Relay
        } else if call.dry_run {
            Self::DryRun
        } else {
            Self::Tool
        }
    }

    fn counts_to_limit(self) -> bool {
        matches!(self, Self::Tool | Self::DryRun)
    }

    fn may_need_approval(self) -> bool {
        matches!(self, Self::Tool | Self::Offer)
    }
}

impl Run {
    /// Dropping the future cancels the call.
    pub async fn call(&self, call: Call) -> Result<Output> {
        let snapshot = self.snapshot_for(&call.name).await;
        let (pack, tool) = self.resolve_to_call(&snapshot, &call.name).await?;
        let kind = Kind::of(&tool, &call);
        Attempt::new(self, &snapshot, pack, kind).carry_out(tool, call).await
    }

    /// For a call that a tool makes.
    pub async fn call_nested(&self, call: Call) -> Result<Output> {
        if depth() >= MAX_DEPTH {
            return Err(Error::limit(format!("Tools call each other more than {MAX_DEPTH} deep"))
                .hint("Look for a tool that calls itself."));
        }
        DEPTH.scope(depth() + 1, Box::pin(self.call(call))).await
    }

    /// Sends `resources/read`, `prompts/get` or `completion/complete` to a server, and gives its whole result.
    /// Rules know such a request as a call to `<server>:resources` or `<server>:prompts`.
    pub async fn request_offer(
        &self,
        snapshot: &Snapshot,
        server: &Pack,
        method: &str,
        params: Value,
    ) -> Result<Value> {
        let is_for_prompt = method == "prompts/get" || params["ref"]["type"] == "ref/prompt";
        let tool = Arc::new(server.offer(if is_for_prompt { Offer::Prompts } else { Offer::Resources }));
        let kind = if method == "completion/complete" { Kind::Completion } else { Kind::Offer };
        let arguments = Map::from_iter([("method".into(), method.into()), ("params".into(), params)]);
        let call = Call { verbatim: true, ..Call::new(tool.name.clone(), arguments) };
        let output = Attempt::new(self, snapshot, server, kind).carry_out(tool, call).await?;
        serde_json::from_str(&output.json).map_err(Error::internal)
    }
}

/// One call, from the moment that its name has been resolved.
struct Attempt<'a> {
    run: &'a Run,
    snapshot: &'a Snapshot,
    pack: &'a Pack,
    kind: Kind,
    verdict: Verdict,
    is_call_approved: AtomicBool,
}

impl<'a> Attempt<'a> {
    fn new(run: &'a Run, snapshot: &'a Snapshot, pack: &'a Pack, kind: Kind) -> Self {
        Self {
            run,
            snapshot,
            pack,
            kind,
            verdict: Verdict::default(),
            is_call_approved: AtomicBool::new(false),
        }
    }

    async fn carry_out(self, tool: Arc<Tool>, call: Call) -> Result<Output> {
        let span = tracing::info_span!(parent: self.run.span(), "call", tool = tool.id());
        // The recorder writes when it is dropped, so that a cancelled call is recorded too.
        let mut recorder = Recorder::begin(&self, &tool, &call.arguments, span.clone());
        let outcome = self.take_steps(tool, call).instrument(span).await.map_err(|error| self.masked(error));
        recorder.end(&outcome);
        outcome
    }

    async fn take_steps(&self, tool: Arc<Tool>, call: Call) -> Result<Output> {
        self.authorize(&tool)?;
        let number = self.count()?;
        let tool = self.wait_for_source(tool, &call.name).await?;
        let arguments = if call.verbatim {
            call.arguments
        } else {
            let texts = ATTACHMENTS.try_with(|sent| sent.texts.clone()).unwrap_or_default();
            tool.bind(call.positional, call.arguments, call.validate, &texts)?
        };
        self.approve(&tool, &arguments, call.extra.as_ref()).await?;
        let shapes = self.run.engine().shapes();
        let wants_shape = self.kind == Kind::Tool && !call.raw && shapes.wants_result_of(&tool);
        let arguments_text = wants_shape.then(|| serde_json::json!(arguments).to_string());
        let context = CallContext::of_call(self);
        let invocation = Invocation { context, tool: &tool, arguments, raw: call.raw, extra: call.extra };
        let mut output = self.invoke(invocation, call.dry_run).await?;
        self.mask(&mut output);
        if let Some(arguments) = arguments_text {
            shapes.learn(&tool, &arguments, &output.json, self.run.engine().redactor());
        }
        if !call.is_inner {
            self.keep_result(number, &tool, &mut output);
        }
        Ok(output)
    }

    /// For `ot.previous`. Pegboard's own functions cost nothing to call again.
    fn keep_result(&self, number: usize, tool: &Tool, output: &mut Output) {
        let has_script = !self.run.command().is_empty();
        if has_script && self.kind == Kind::Tool && !self.pack.is_ot() {
            self.run.ledger().results.add(number, &tool.name, output);
        }
    }

    async fn invoke(&self, invocation: Invocation<'_>, is_dry_run: bool) -> Result<Output> {
        let source = &self.pack.source;
        if is_dry_run {
            return source.preview(invocation).await;
        }
        record::note_sending(self, invocation.tool);
        source.call(invocation).await
    }

    /// Masking only the reply would let a script write a repeated credential to a file.
    fn mask(&self, output: &mut Output) {
        if self.pack.source.gets_credentials() {
            let redactor = self.run.engine().redactor();
            redactor.json(&mut output.json);
            output.extras.iter_mut().for_each(|block| redactor.value(block));
        }
    }

    fn masked(&self, mut error: Error) -> Error {
        if self.pack.source.gets_credentials() {
            self.run.engine().redactor().error(&mut error);
        }
        error
    }

    fn authorize(&self, tool: &Tool) -> Result<()> {
        self.check_rules(tool).map_err(|error| self.verdict.deny(error))
    }

    /// A run keeps its snapshot, but what the user has forbidden since then is forbidden at once.
    fn check_rules(&self, tool: &Tool) -> Result<()> {
        self.run.check_switch(self.pack)?;
        if self.pack.source.depends_on_project() {
            self.run.check_same_project()?;
        }
        let mut refusal = self.run.gate(self.snapshot).refusal(tool);
        let current = self.run.engine().snapshot();
        if refusal.is_none() && current.generation != self.snapshot.generation {
            refusal = self.run.gate(&current).refusal(tool);
        }
        let Some(reason) = refusal else { return Ok(()) };
        let error = forbidden(tool.shown_name(), &reason);
        Err(match current.broken_config_note() {
            Some(note) => error.hint(note),
            None => error,
        })
    }

    /// Gives the call's place among those that count.
    fn count(&self) -> Result<usize> {
        if !self.kind.counts_to_limit() {
            return Ok(0);
        }
        self.run.count_call(self.snapshot.config().security.limits.max_calls)
    }

    /// A start can take minutes, so the call is authorized again after it.
    async fn wait_for_source(&self, mut tool: Arc<Tool>, name: &str) -> Result<Arc<Tool>> {
        self.verdict.waiting_for(self.pack.source.ready(self.run.client())).await?;
        self.authorize(&tool)?;
        // The tool may have come from the cached list of a server that now lists its tools differently.
        let is_outdated = !tool.is_offer && !Arc::ptr_eq(&tool.listed_in, &self.pack.source.definitions());
        if is_outdated {
            let pack;
            (pack, tool) = self.run.resolve(self.snapshot, name).await?;
            self.authorize(&tool)?;
            if pack.call_as != self.pack.call_as {
                return Err(Error::not_found(format!("{} no longer has that tool", self.pack.call_as)));
            }
        }
        Ok(tool)
    }

    /// Waits for the user if the config in force now says so.
    async fn approve(
        &self,
        tool: &Tool,
        arguments: &Map<String, Value>,
        extra: Option<&pegboard_openapi::Extra>,
    ) -> Result<()> {
        if !self.kind.may_need_approval() {
            return Ok(());
        }
        let snapshot = self.run.engine().snapshot();
        if !snapshot.policy().may_need_consent(tool) {
            return Ok(());
        }
        // The rules and the user must also see the parameters that a workflow's step adds.
        let added = extra.iter().flat_map(|extra| &extra.parameters);
        let mut all = Map::from_iter(added.map(|(_, name, value)| (name.clone(), value.clone())));
        all.extend(arguments.clone());
        let client = self.run.client();
        let facts = CallFacts { arguments: &all, client: &client.name(), token: client.token_name() };
        let reason = match snapshot.policy().consent_for(tool, facts) {
            Consent::NotNeeded => return Ok(()),
            Consent::Given { rule } => {
                self.verdict.allow_by(&rule);
                return Ok(());
            }
            Consent::ToAsk { reason } => reason,
        };
        self.ask_about_call(tool, arguments, all, reason).await
    }

    async fn ask_about_call(
        &self,
        tool: &Tool,
        arguments: &Map<String, Value>,
        shown: Map<String, Value>,
        reason: String,
    ) -> Result<()> {
        let folder = self.pack.source.folder(CallContext::of_call(self), arguments).await;
        self.ask(tool, approval::Request::for_call(tool, shown, reason, folder)).await?;
        self.is_call_approved.store(true, Relaxed);
        Ok(())
    }

    async fn ask(&self, tool: &Tool, request: approval::Request<'_>) -> Result<()> {
        self.verdict.waiting_for(request.wait(self.run, &self.verdict)).await?;
        // The user may have forbidden the tool while the call waited.
        self.authorize(tool)
    }
}
