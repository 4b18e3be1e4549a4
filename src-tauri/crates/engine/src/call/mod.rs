//! The one call path: resolve the name, check policy, check the arguments, ask the user if need be, call, record.

mod alone;
mod approval;
mod entry;
mod policy;
mod resolve;

use std::sync::Arc;

pub use approval::visible;
use entry::Entry;
pub use entry::Verdict;
use pegboard_api::{Error, ErrorCode, PackKind, Result};
pub use policy::{Gate, forbidden};
pub use resolve::SETTLE_PATIENCE;
use serde_json::{Map, Value};

use crate::registry::{Invocation, Output, Pack, Tool};
use crate::run::Run;

const MAX_DEPTH: usize = 8;

tokio::task_local! {
    /// How many tools' calls this call is inside, in this engine and those that routed it here.
    pub static DEPTH: usize;
}

pub fn depth() -> usize {
    DEPTH.try_with(|depth| *depth).unwrap_or(0)
}

pub struct Call {
    pub name: String,
    /// A server's tools take none.
    pub positional: Vec<Value>,
    pub arguments: Map<String, Value>,
    pub raw: bool,
    pub validate: bool,
    /// The arguments go to the source exactly as they are.
    pub verbatim: bool,
    /// Set for a workflow's step.
    pub extra: Option<pegboard_openapi::Extra>,
    /// Says what would be sent.
    pub dry_run: bool,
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
        }
    }
}

impl Run {
    /// For a call that a tool makes.
    pub async fn call_nested(&self, call: Call) -> Result<Output> {
        if depth() >= MAX_DEPTH {
            return Err(Error::limit(format!("Tools call each other more than {MAX_DEPTH} deep"))
                .hint("Look for a tool that calls itself."));
        }
        DEPTH.scope(depth() + 1, Box::pin(self.call(call))).await
    }

    /// Dropping the future cancels the call.
    pub async fn call(&self, call: Call) -> Result<Output> {
        let snapshot = self.snapshot_for(&call.name).await;
        let (pack, tool) = self.resolve_to_call(&snapshot, &call.name).await?;
        let (is_relay, verdict) = (tool.is_relay(), Verdict::default());
        let mut entry =
            (!is_relay && !call.dry_run).then(|| Entry::begin(self, &verdict, pack, &tool, &call.arguments));
        let is_recorded = entry.is_some();
        let authorize = |tool: &Tool| {
            let refusal = self.authorize(&snapshot, pack, tool).map_err(|error| verdict.deny(error));
            refusal
                .inspect_err(|error| _ = (!is_recorded).then(|| self.audit_alone(&tool.ids[0], Some(error))))
        };
        let outcome = async {
            authorize(&tool)?;
            if !is_relay {
                self.count_call(snapshot.config().security.limits.max_calls)?;
            }
            // The tool may have come from the cached list of a server that was not up.
            pack.source.ready(&self.client).await?;
            let tool = match Arc::ptr_eq(&tool.listed_in, &pack.source.definitions()) {
                true => tool.clone(),
                false => self.resolve(&snapshot, &call.name).await.and_then(|(now, tool)| {
                    let moved = || Error::not_found(format!("{} no longer has that tool", pack.call_as));
                    authorize(&tool).and(std::ptr::eq(now, pack).then_some(tool).ok_or_else(moved))
                })?,
            };
            let arguments = match call.verbatim {
                true => call.arguments,
                false => {
                    tool.bind(with_positional(pack, &tool, call.positional, call.arguments)?, call.validate)?
                }
            };
            if !is_relay
                && !call.dry_run
                && self.approve_call(&tool, &arguments, call.extra.as_ref(), &verdict).await?
            {
                // The user may have forbidden it while it waited.
                authorize(&tool)?;
            }
            let invocation = Invocation {
                run: self,
                tool: &tool,
                arguments,
                raw: call.raw,
                extra: call.extra,
                verdict: &verdict,
            };
            if call.dry_run {
                pack.source.preview(invocation).await
            } else {
                // What a built-in tool refuses by Pegboard's own rules is a denial too. A web service's refusal has a status.
                let is_denial = |error: &Error| {
                    error.code == ErrorCode::NotAuthorized
                        && pack.source.kind() == PackKind::BuiltIn
                        && error.details.as_ref().is_none_or(|details| details.get("status").is_none())
                };
                let outcome = pack.source.call(invocation).await;
                outcome.map_err(|error| if is_denial(&error) { verdict.deny(error) } else { error })
            }
        };
        let outcome = outcome.await;
        if let Some(entry) = &mut entry {
            entry.end(&outcome);
        }
        outcome
    }
}

fn with_positional(
    pack: &Pack,
    tool: &Tool,
    positional: Vec<Value>,
    keywords: Map<String, Value>,
) -> Result<Map<String, Value>> {
    if positional.is_empty() {
        return Ok(keywords);
    }
    let names =
        tool.parameters().required_first().map(|parameter| parameter.name.clone()).take(positional.len());
    let (expected, mut arguments) =
        (positional.len() + keywords.len(), Map::from_iter(names.zip(positional)));
    arguments.extend(keywords);
    if pack.server.is_some() || arguments.len() < expected {
        return Err(Error::invalid(format!("{} takes keyword arguments only", tool.name))
            .hint(format!("Signature: {}", tool.signature())));
    }
    Ok(arguments)
}
