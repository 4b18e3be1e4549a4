//! Runs a statement on PostgreSQL.

mod numbers;
mod parameters;
mod times;
mod values;

use std::error::Error as _;
use std::pin::pin;

use futures::{FutureExt, TryStreamExt};
use pegboard_api::{Error, Result};
use tokio_postgres::config::{ChannelBinding, SslMode};
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::job::{Access, Job, Outcome, Stopper, failed};
use crate::rows::{Rows, unreadable};
use crate::server::{Server, Tls};
use crate::tls;

enum Failure {
    Server(tokio_postgres::Error),
    Own(Error),
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Server(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Own(error)
    }
}

pub async fn run(server: &Server, authorities: Option<&[u8]>, job: &Job) -> Result<Outcome> {
    let tls = MakeRustlsConnect::new(tls::config(server.tls(), authorities)?);
    let connecting = async {
        config(server).connect(tls.clone()).await.map_err(|error| server.unreachable(&cause(&error)))
    };
    let (client, connection) = server.in_time(connecting).await?;
    let token = client.cancel_token();
    let stopper = Stopper::new(async move {
        token.cancel_query(tls).await.ok();
    });
    // The connection ends once the client is dropped, and the server then undoes what was not committed.
    let talking = async move { execute(&client, job).await };
    let mut connection = pin!(connection);
    let mut talking = pin!(talking);
    let outcome = tokio::select! {
        biased;
        outcome = &mut talking => {
            if outcome.is_ok() {
                stopper.dismiss();
                // Says goodbye, so that the server logs no lost connection.
                connection.now_or_never();
            }
            outcome
        }
        ended = &mut connection => match ended {
            Ok(()) => talking.await,
            Err(error) => Err(error.into()),
        },
    };
    match outcome {
        Ok(outcome) => Ok(outcome),
        Err(Failure::Own(error)) => Err(error),
        Err(Failure::Server(error)) => explain(&error, job),
    }
}

fn config(server: &Server) -> Config {
    let passed_on = |name: &str| server.passed_on.get(name).map(String::as_str);
    let mut config = Config::new();
    config.host(&server.host).port(server.port);
    config.application_name(passed_on("application_name").unwrap_or("pegboard"));
    config.ssl_mode(match server.tls() {
        Tls::Off => SslMode::Disable,
        Tls::Preferred => SslMode::Prefer,
        _ => SslMode::Require,
    });
    config.channel_binding(match passed_on("channel_binding") {
        Some("disable") => ChannelBinding::Disable,
        Some("require") => ChannelBinding::Require,
        _ => ChannelBinding::Prefer,
    });
    if let Some(user) = &server.user {
        config.user(user);
    }
    if let Some(password) = &server.password {
        config.password(password);
    }
    if let Some(database) = &server.database {
        config.dbname(database);
    }
    if let Some(options) = passed_on("options") {
        config.options(options);
    }
    config
}

async fn execute(client: &Client, job: &Job) -> Result<Outcome, Failure> {
    let statement = &job.statement;
    let begin = if job.access == Access::Read { "BEGIN READ ONLY" } else { "BEGIN" };
    // The server's own limit is for when our request to cancel is lost. A shorter one of the user's stays.
    let limit = (job.time_limit.as_millis() + 1000).min(i32::MAX as u128);
    let setup = format!(
        "{begin}; SET LOCAL standard_conforming_strings = on; \
         SELECT pg_catalog.set_config('statement_timeout', '{limit}', true) \
         WHERE pg_catalog.current_setting('statement_timeout') = '0'"
    );
    client.batch_execute(&setup).await?;
    let types = Vec::from_iter(statement.parameters.iter().map(parameters::type_of));
    let prepared = client.prepare_typed(&statement.sql, &types).await?;
    statement.check_parameter_count(prepared.params().len())?;
    if let Some(column) = prepared.columns().iter().find(|column| !values::is_known(column.type_())) {
        let why = format!("has the type {}, which can only be read as text", column.type_().name());
        return Err(unreadable(&format!("{:?}", column.name()), &why).into());
    }
    // VACUUM and others cannot run inside a transaction. Alone, a statement is still all or nothing.
    let runs_alone =
        job.access == Access::Write && prepared.columns().is_empty() && !statement.changes_rows();
    if runs_alone {
        client.batch_execute("ROLLBACK").await?;
        return fetch(client, &prepared, job).await;
    }
    let outcome = fetch(client, &prepared, job).await?;
    if job.access == Access::Write {
        client.batch_execute("COMMIT").await?;
        return Ok(outcome);
    }
    // A read-only transaction lets some writes through, such as lo_create. They give it an id.
    let check =
        client.query_typed_one("SELECT pg_catalog.txid_current_if_assigned() IS NOT NULL", &[]).await?;
    client.batch_execute("ROLLBACK").await?;
    Ok(if check.try_get(0)? { Outcome::Writes } else { outcome })
}

async fn fetch(client: &Client, prepared: &tokio_postgres::Statement, job: &Job) -> Result<Outcome, Failure> {
    let typed = job.statement.parameters.iter().zip(prepared.params());
    let bound: Vec<_> =
        typed.map(|(parameter, kind)| parameters::bound(parameter, kind)).collect::<Result<_>>()?;
    let columns = prepared.columns();
    let mut rows = Rows::new(job.max_chars);
    rows.set_columns(&Vec::from_iter(columns.iter().map(|column| column.name().to_owned())));
    let mut found = pin!(client.query_raw(prepared, bound).await?);
    while let Some(row) = found.try_next().await? {
        rows.add(|index, json| {
            let cell: Option<values::Raw> = row.try_get(index).map_err(|_| "is missing")?;
            values::write(columns[index].type_(), cell.map(|cell| cell.0), json)
        })?;
    }
    if columns.is_empty() {
        return Ok(job.changed(found.rows_affected().unwrap_or(0)));
    }
    Ok(rows.finish()?)
}

fn explain(error: &tokio_postgres::Error, job: &Job) -> Result<Outcome> {
    let Some(reported) = error.as_db_error() else {
        let lost = Error::unavailable(format!("PostgreSQL: {}", cause(error)));
        return Err(
            lost.hint("If the statement writes, check whether it took effect before you run it again.")
        );
    };
    if job.access == Access::Read && *reported.code() == SqlState::READ_ONLY_SQL_TRANSACTION {
        return Ok(Outcome::Writes);
    }
    let detail = reported.detail().map(|detail| format!(". {detail}")).unwrap_or_default();
    let error = failed(format!("PostgreSQL: {}{detail}", reported.message()));
    let error = error.details(serde_json::json!({"sqlstate": reported.code().code()}));
    Err(match reported.hint() {
        Some(hint) => error.hint(hint),
        None if *reported.code() == SqlState::INDETERMINATE_DATATYPE => {
            error.hint("State it, as in :name::text.")
        }
        None => error,
    })
}

/// The driver's own text only names the kind of error.
fn cause(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(reported), _) => reported.message().into(),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}
