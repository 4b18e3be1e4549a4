//! One run of a statement: what it may do, and how it ends.

use std::sync::Arc;
use std::time::Duration;

use pegboard_api::{Error, ErrorCode};
use serde_json::json;

use crate::statement::Statement;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone)]
pub struct Job {
    pub statement: Arc<Statement>,
    pub access: Access,
    pub time_limit: Duration,
    /// The rows that would take the result past this are only counted.
    pub max_chars: Option<usize>,
}

pub enum Outcome {
    /// The result, as JSON text.
    Done(String),
    /// The statement needs [`Access::Write`]. It has changed nothing.
    Writes,
}

impl Job {
    pub(crate) fn late(&self) -> Error {
        let message =
            format!("The statement took longer than {} s, and was stopped", self.time_limit.as_secs_f64());
        let hint = match self.access {
            Access::Read => "Narrow the query, or pass a longer timeout.",
            Access::Write => "Check whether it took effect before you run it again with a longer timeout.",
        };
        Error::new(ErrorCode::Timeout, message).hint(hint)
    }

    /// The result of a statement without rows. As in Python's drivers, -1 stands for one that counts none.
    pub(crate) fn changed(&self, count: u64) -> Outcome {
        let has_count = count > 0 || self.statement.changes_rows();
        let count = if has_count { i128::from(count) } else { -1 };
        let result =
            json!({"success": true, "rows_affected": count, "message": format!("{count} rows affected")});
        Outcome::Done(result.to_string())
    }
}

/// What a database said about a statement.
pub(crate) fn failed(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::ToolFailed, message)
}

/// Stops a statement on its server, unless the statement has ended by the time this is dropped.
pub(crate) struct Stopper(Option<futures::future::BoxFuture<'static, ()>>);

impl Stopper {
    const PATIENCE: Duration = Duration::from_secs(10);

    pub(crate) fn new(stop: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(Some(Box::pin(stop)))
    }

    pub(crate) fn dismiss(mut self) {
        self.0 = None;
    }
}

impl Drop for Stopper {
    fn drop(&mut self) {
        if let Some(stop) = self.0.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(async { tokio::time::timeout(Self::PATIENCE, stop).await });
        }
    }
}
