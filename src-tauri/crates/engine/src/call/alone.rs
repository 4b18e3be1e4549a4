//! A call without a script: it takes the one call path, and is recorded as a run of its own.

use std::time::Duration;

use pegboard_api::{Error, ErrorCode, Result, RunError};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::Call;
use crate::registry::{Output, Tool};
use crate::run::Run;

impl Run {
    pub async fn call_alone(
        &self,
        tool: &Tool,
        call: Call,
        cancel: &CancellationToken,
        limit: Duration,
    ) -> Result<Output> {
        let command =
            format!("import json\n{}(**json.loads({}))", tool.name, json!(json!(call.arguments).to_string()));
        let (is_real, is_raw) = (!call.dry_run, call.raw);
        let outcome = match cancel.run_until_cancelled(tokio::time::timeout(limit, self.call(call))).await {
            Some(Ok(outcome)) => outcome,
            Some(Err(_)) => {
                Err(Error::new(ErrorCode::Timeout, "The call took longer than security.limits.wall_seconds"))
            }
            None => Err(Error::new(ErrorCode::Cancelled, "The call was cancelled")),
        };
        let has_failed = outcome.is_err()
            || is_raw && self.ledger.lock().calls.last().is_some_and(|call| call.error.is_some());
        if is_real {
            let failure = has_failed.then(|| RunError { kind: "ToolError".into(), ..RunError::default() });
            let reply = outcome.as_ref().map_or_else(|error| &error.message, |output| &output.json);
            self.record(&command, failure.as_ref(), reply);
        }
        outcome
    }
}
