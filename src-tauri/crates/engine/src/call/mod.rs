//! The one call path: resolve the name, check policy, check the arguments, call, record.

mod approval;
mod policy;
mod resolve;

use std::time::Instant;

use pegboard_api::{CallSummary, Error, ErrorCode, Result};
use pegboard_store::{CallRecord, Record, now_ms};
pub use resolve::SETTLE_PATIENCE;
use serde_json::{Map, Value};

use crate::registry::{Invocation, Output, Pack, Tool};
use crate::run::Run;
use crate::stats::{PREVIEW_BYTES, estimate_tokens};

pub struct Call {
    pub name: String,
    /// A server's tools take none.
    pub positional: Vec<Value>,
    pub arguments: Map<String, Value>,
    pub raw: bool,
    pub validate: bool,
    /// The arguments go to the server exactly as they are.
    pub verbatim: bool,
}

impl Call {
    pub fn new(name: String, arguments: Map<String, Value>) -> Self {
        Self { name, positional: Vec::new(), arguments, raw: false, validate: true, verbatim: false }
    }
}

impl Run {
    /// Dropping the future cancels the call.
    pub async fn call(&self, call: Call) -> Result<Output> {
        let snapshot = self.snapshot_for(&call.name).await;
        let (pack, tool) = self.resolve(&snapshot, &call.name).await?;
        // These only carry other calls, which are checked and recorded in their own right.
        let is_relay = pack.is_ot() && matches!(tool.definition.name.as_str(), "call" | "parallel");
        let mut entry = (!is_relay).then(|| Entry::begin(self, pack, &tool, &call.arguments));
        let outcome = async {
            self.authorize(&snapshot, pack, &tool)?;
            if !is_relay {
                self.count_call(snapshot.config().security.limits.max_calls)?;
            }
            // The tool may have come from the cached list of a server that was not up.
            let listed = pack.source.definitions();
            pack.source.ready(&self.client).await?;
            let tool = match std::sync::Arc::ptr_eq(&listed, &pack.source.definitions()) {
                true => tool.clone(),
                false => self.resolve(&snapshot, &call.name).await?.1,
            };
            let arguments = match call.verbatim {
                true => call.arguments,
                false => {
                    tool.bind(with_positional(pack, &tool, call.positional, call.arguments)?, call.validate)?
                }
            };
            if !is_relay && self.approve_call(&tool, &arguments).await? {
                // The user may have forbidden it while it waited.
                self.authorize(&snapshot, pack, &tool)?;
            }
            pack.source.call(Invocation { run: self, tool: &tool, arguments, raw: call.raw }).await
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

/// Records a call when it is dropped, so that a cancelled one is recorded too.
struct Entry<'a> {
    run: &'a Run,
    record: CallRecord,
    error: Option<ErrorCode>,
    is_external: bool,
    began: Instant,
}

impl<'a> Entry<'a> {
    fn begin(run: &'a Run, pack: &Pack, tool: &Tool, arguments: &Map<String, Value>) -> Self {
        let record = CallRecord {
            run_id: run.id,
            started_at: now_ms(),
            offset_us: run.began.elapsed().as_micros() as i64,
            client: run.client.name(),
            tool: tool.name.clone(),
            arguments: run
                .engine
                .redactor
                .preview(&serde_json::to_string(arguments).unwrap_or_default(), PREVIEW_BYTES),
            ..CallRecord::default()
        };
        Self {
            run,
            record,
            error: Some(ErrorCode::Cancelled),
            is_external: pack.source.is_external(),
            began: Instant::now(),
        }
    }

    fn end(&mut self, outcome: &Result<Output>) {
        let text = outcome.as_ref().map_or_else(|error| &error.message, |output| &output.json);
        self.error = outcome.as_ref().err().map(|error| error.code);
        self.record.result = self.run.engine.redactor.preview(text, PREVIEW_BYTES);
        self.record.result_tokens = estimate_tokens(text);
    }
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let (elapsed, mut record) = (self.began.elapsed(), std::mem::take(&mut self.record));
        (record.duration_us, record.error) =
            (elapsed.as_micros() as i64, self.error.map(|code| code.to_string()));
        let arguments = pegboard_api::text::clip(&record.arguments, 200).into_owned();
        let summary = CallSummary {
            tool: record.tool.clone(),
            arguments,
            error: self.error,
            duration_ms: elapsed.as_secs_f64() * 1000.0,
        };
        self.run.ledger.lock().add(summary, self.is_external, record.result_tokens);
        self.run.engine.record(Record::Call(record));
    }
}
