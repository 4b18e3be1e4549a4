//! One call's trace in the history and in the audit log.

use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;
use pegboard_api::text::clip;
use pegboard_api::{CallSummary, Error, ErrorCode, Result};
use pegboard_store::{AuditRecord, CallRecord, Record, now_ms};
use serde_json::{Map, Value};

use crate::registry::{Output, Pack, Tool};
use crate::run::Run;
use crate::stats::{PREVIEW_BYTES, estimate_tokens};

/// What the gate and the source have to say of a call while it goes on.
#[derive(Default)]
pub struct Verdict {
    /// `approved` or `denied`, and why. None is `allowed`.
    decision: Mutex<Option<(&'static str, String)>>,
    pub http_status: AtomicU16,
    /// The result says that the tool failed, and is passed on whole all the same.
    pub is_failure: AtomicBool,
}

impl Verdict {
    /// A run that is cancelled while it waits was not approved.
    pub async fn follow(&self, reason: &str, approval: impl Future<Output = Result<()>>) -> Result<()> {
        self.decide("denied", "the run ended while it waited for approval");
        approval.await.map(|()| self.decide("approved", reason)).map_err(|error| self.deny(error))
    }

    fn decide(&self, decision: &'static str, reason: &str) {
        *self.decision.lock() = Some((decision, reason.into()));
    }

    pub fn deny(&self, error: Error) -> Error {
        self.decide("denied", &error.message);
        error
    }
}

/// Records a call when it is dropped, so that a cancelled one is recorded too.
pub struct Entry<'a> {
    run: &'a Run,
    verdict: &'a Verdict,
    tool_id: String,
    record: CallRecord,
    error: Option<ErrorCode>,
    is_external: bool,
    began: Instant,
}

impl<'a> Entry<'a> {
    pub fn begin(
        run: &'a Run,
        verdict: &'a Verdict,
        pack: &Pack,
        tool: &Tool,
        arguments: &Map<String, Value>,
    ) -> Self {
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
            verdict,
            tool_id: tool.ids[0].clone(),
            record,
            error: Some(ErrorCode::Cancelled),
            is_external: pack.source.is_external(),
            began: Instant::now(),
        }
    }

    pub fn end(&mut self, outcome: &Result<Output>) {
        let text = outcome.as_ref().map_or_else(|error| &error.message, |output| &output.json);
        let reported = self.verdict.is_failure.load(Relaxed).then_some(ErrorCode::ToolFailed);
        self.error = outcome.as_ref().err().map(|error| error.code).or(reported);
        self.record.result = self.run.engine.redactor.preview(text, PREVIEW_BYTES);
        self.record.result_tokens = estimate_tokens(text);
    }
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let (elapsed, mut record) = (self.began.elapsed(), std::mem::take(&mut self.record));
        (record.duration_us, record.error) =
            (elapsed.as_micros() as i64, self.error.map(|code| code.to_string()));
        let summary = CallSummary {
            tool: record.tool.clone(),
            arguments: clip(&record.arguments, 200).into_owned(),
            error: self.error,
            duration_ms: elapsed.as_secs_f64() * 1000.0,
        };
        self.run.ledger.lock().add(summary, self.is_external, record.result_tokens);
        let (decision, reason) = self.verdict.decision.lock().take().unzip();
        self.run.audit(AuditRecord {
            started_at: record.started_at,
            tool_id: std::mem::take(&mut self.tool_id),
            tool: record.tool.clone(),
            decision: decision.unwrap_or("allowed"),
            error: record.error.clone(),
            http_status: Some(self.verdict.http_status.load(Relaxed)).filter(|status| *status > 0),
            duration_us: record.duration_us,
            reason,
            ..AuditRecord::default()
        });
        self.run.engine.record(Record::Call(record));
    }
}

impl Run {
    fn audit(&self, event: AuditRecord) {
        let (profile, reason) = (self.client.profile(self.snapshot().config()), event.reason.as_deref());
        let reason = reason.map(|reason| self.engine.redactor.preview(reason, 1000));
        self.engine.record(Record::Audit(AuditRecord {
            client: self.client.name(),
            profile,
            reason,
            ..event
        }));
    }

    /// For what the gate decides without a call: a relay, a pack that is off, a resource or a prompt.
    pub fn audit_alone(&self, name: &str, refusal: Option<&Error>) {
        let name = self.engine.redactor.preview(name, 200);
        self.audit(AuditRecord {
            started_at: now_ms(),
            tool_id: if name.contains(':') { name.clone() } else { name.replacen('.', ":", 1) },
            tool: name,
            decision: if refusal.is_some() { "denied" } else { "allowed" },
            reason: refusal.map(|error| error.message.clone()),
            error: refusal.map(|error| error.code.to_string()),
            ..AuditRecord::default()
        });
    }
}
