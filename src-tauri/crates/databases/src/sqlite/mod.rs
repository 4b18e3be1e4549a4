//! Runs a statement on SQLite, off the async threads.

mod open;
mod rules;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use open::Mode;
use pegboard_api::{Error, ErrorCode, Result};
use rules::Verdict;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::{Value as SqlValue, ValueRef};
use serde_json::Value;

use crate::job::{Access, Job, Outcome, failed};
use crate::rows::{Json, MAX_RESULT_BYTES, Rows, Written};
use crate::statement::Parameter;

const LOCK_PATIENCE: Duration = Duration::from_secs(5);
const STEPS_BETWEEN_CHECKS: i32 = 1000;
/// For all of SQLite in this process, so that a statement fails before the engine runs out of memory.
const MAX_HEAP_BYTES: i64 = 2 << 30;

struct Work {
    job: Job,
    has_foreign_keys: bool,
    deadline: Instant,
    /// Gone once nobody waits for the work.
    caller: Weak<()>,
}

pub async fn run(file: Option<PathBuf>, has_foreign_keys: bool, job: Job) -> Result<Outcome> {
    in_thread(job, has_foreign_keys, move |work| work.run(file.as_deref())).await
}

/// Carries out `VACUUM INTO`, with a `target` that the caller has checked.
pub async fn copy(file: Option<PathBuf>, target: PathBuf, job: Job) -> Result<Outcome> {
    in_thread(job, false, move |work| {
        let target = target.to_str().ok_or_else(|| Error::invalid("The copy's path is not UTF-8"))?;
        let copied = work
            .connect(file.as_deref(), Mode::Read)
            .and_then(|source| source.execute("VACUUM INTO ?", [target]));
        copied.map_err(|error| work.explain(error))?;
        Ok(work.job.changed(0))
    })
    .await
}

async fn in_thread(
    job: Job,
    has_foreign_keys: bool,
    task: impl FnOnce(Work) -> Result<Outcome> + Send + 'static,
) -> Result<Outcome> {
    let waiting = Arc::new(());
    let deadline = Instant::now() + job.time_limit;
    let work = Work { job, has_foreign_keys, deadline, caller: Arc::downgrade(&waiting) };
    tokio::task::spawn_blocking(move || task(work)).await.map_err(Error::internal)?
}

impl Work {
    fn run(&self, file: Option<&Path>) -> Result<Outcome> {
        if self.job.access == Access::Write {
            return self.run_in(file, Mode::Write);
        }
        // The unlocked mode would report its own journal mode and not the file's, so that takes the ordinary way.
        let asks_for_mode = self.job.statement.sql.to_ascii_lowercase().contains("journal_mode");
        if let Some(path) = file.filter(|_| !asks_for_mode) {
            let before = open::stamp(path);
            if open::is_idle_with_wal(path) {
                let outcome = self.run_in(file, Mode::ReadUnlocked);
                if before.is_some() && open::stamp(path) == before {
                    return outcome;
                }
            }
        }
        self.run_in(file, Mode::Read)
    }

    fn run_in(&self, file: Option<&Path>, mode: Mode) -> Result<Outcome> {
        let mut connection = self.connect(file, mode).map_err(|error| self.explain(error))?;
        let objection = Arc::new(OnceLock::new());
        let noted = objection.clone();
        let authorize = move |context: AuthContext<'_>| match rules::judge(context.action) {
            Verdict::Allowed => Authorization::Allow,
            Verdict::Writes if mode == Mode::Write => Authorization::Allow,
            verdict => {
                noted.set(verdict).ok();
                Authorization::Deny
            }
        };
        connection.authorizer(Some(authorize)).map_err(Error::internal)?;
        let outcome = self.execute(&connection);
        match objection.get() {
            Some(Verdict::Refused(error)) if outcome.is_err() => Err(error.clone()),
            Some(Verdict::Writes) => Ok(Outcome::Writes),
            _ => outcome,
        }
    }

    fn connect(&self, file: Option<&Path>, mode: Mode) -> rusqlite::Result<Connection> {
        let mut connection = open::open(file, mode)?;
        connection.busy_timeout(self.job.time_limit.min(LOCK_PATIENCE))?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_RESULT_BYTES as i32)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, self.has_foreign_keys)?;
        connection.pragma_update_and_check(None, "hard_heap_limit", MAX_HEAP_BYTES, |_| Ok(()))?;
        let deadline = self.deadline;
        let caller = self.caller.clone();
        let must_stop = move || caller.strong_count() == 0 || Instant::now() > deadline;
        connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(must_stop))?;
        Ok(connection)
    }

    fn execute(&self, connection: &Connection) -> Result<Outcome> {
        let explain = |error| self.explain(error);
        let statement = &self.job.statement;
        let mut prepared = connection.prepare(&statement.sql).map_err(explain)?;
        statement.check_parameter_count(prepared.parameter_count())?;
        for (index, parameter) in statement.parameters.iter().enumerate() {
            prepared.raw_bind_parameter(index + 1, bound(parameter)?).map_err(explain)?;
        }
        if self.job.access == Access::Read {
            // The authorizer has judged a pragma.
            let reads = prepared.readonly() || prepared.is_explain() > 0 || statement.verb == "pragma";
            return if reads { self.step(connection, &mut prepared) } else { Ok(Outcome::Writes) };
        }
        if ["pragma", "vacuum"].contains(&statement.verb.as_str()) {
            return self.step(connection, &mut prepared);
        }
        // After a failure, closing the connection undoes everything.
        connection.execute_batch("BEGIN IMMEDIATE").map_err(explain)?;
        let outcome = self.step(connection, &mut prepared)?;
        connection.execute_batch("COMMIT").map_err(explain)?;
        Ok(outcome)
    }

    fn step(&self, connection: &Connection, prepared: &mut rusqlite::Statement) -> Result<Outcome> {
        let names = Vec::from_iter(prepared.column_names().map(String::from));
        let mut rows = Rows::new(self.job.max_chars);
        rows.set_columns(&names);
        let mut found = prepared.raw_query();
        while let Some(row) = found.next().map_err(|error| self.explain(error))? {
            rows.add(|index, json| write(row.get_ref(index).map_err(|_| "is missing")?, json))?;
        }
        // ALTER TABLE has a column for its own checks.
        if !names.is_empty() && self.job.statement.verb != "alter" {
            return rows.finish();
        }
        Ok(self.job.changed(if self.job.statement.changes_rows() { connection.changes() } else { 0 }))
    }

    fn explain(&self, error: rusqlite::Error) -> Error {
        match (&error, error.sqlite_error_code()) {
            (_, Some(rusqlite::ErrorCode::OperationInterrupted)) => self.job.late(),
            (_, Some(rusqlite::ErrorCode::DatabaseBusy)) => {
                Error::new(ErrorCode::Conflict, "SQLite: the database is locked")
                    .hint("Nothing was changed. Try again.")
            }
            (rusqlite::Error::MultipleStatement, _) => {
                failed("SQLite: sql holds more than one statement").hint("Make a call for each.")
            }
            // Its own text repeats the whole statement.
            (rusqlite::Error::SqlInputError { msg, .. }, _) => failed(format!("SQLite: {msg}")),
            _ => failed(format!("SQLite: {error}")),
        }
    }
}

fn bound(parameter: &Parameter) -> Result<SqlValue> {
    let too_large =
        || Error::invalid(format!("The parameter :{} is too large for SQLite's integers", parameter.name));
    Ok(match &parameter.value {
        Value::Null => SqlValue::Null,
        Value::Bool(flag) => SqlValue::Integer((*flag).into()),
        Value::Number(number) if number.is_f64() => SqlValue::Real(number.as_f64().ok_or_else(too_large)?),
        Value::Number(number) => SqlValue::Integer(number.as_i64().ok_or_else(too_large)?),
        Value::String(text) => SqlValue::Text(text.clone()),
        Value::Array(_) | Value::Object(_) => return Err(parameter.not_single()),
    })
}

fn write(value: ValueRef, json: &mut Json) -> Written {
    match value {
        ValueRef::Null => json.raw("null"),
        ValueRef::Integer(integer) => json.value(integer),
        ValueRef::Real(float) => json.float(float),
        ValueRef::Text(bytes) => json.text(bytes)?,
        ValueRef::Blob(bytes) => json.bytes(bytes),
    }
    Ok(())
}
