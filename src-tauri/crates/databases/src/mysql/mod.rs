//! Runs a statement on MySQL or MariaDB. It is always prepared, which admits only one.

mod values;

use mysql_async::prelude::Queryable;
use mysql_async::{Conn, DriverError, OptsBuilder, SslOpts};
use pegboard_api::{Error, Result};

use crate::job::{Access, Job, Outcome, Stopper, failed};
use crate::rows::Rows;
use crate::server::{Server, Tls};
use crate::tls;

const READ_ONLY_TRANSACTION: u16 = 1792;
/// The driver looks for `:name` too, and would replace one in a string that follows `-` or `/`.
/// It refuses instead once it has seen a `?`. To the server, this is a comment.
const DRIVER_GUARD: &str = "/*+ ? */ ";

enum Failure {
    Server(mysql_async::Error),
    Own(Error),
}

impl From<mysql_async::Error> for Failure {
    fn from(error: mysql_async::Error) -> Self {
        Self::Server(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Own(error)
    }
}

pub async fn run(server: &Server, authorities: Option<&[u8]>, job: &Job) -> Result<Outcome> {
    let mut connection = server.in_time(connect(server, authorities)).await?;
    let options = connection.opts().clone();
    let kill = format!("KILL {}", connection.id());
    let stopper = Stopper::new(async move {
        if let Ok(mut other) = Conn::new(options).await {
            other.query_drop(kill).await.ok();
            other.disconnect().await.ok();
        }
    });
    let outcome = execute(&mut connection, job).await;
    // After a failure of our own, the server may still be sending rows.
    if !matches!(outcome, Err(Failure::Own(_))) {
        stopper.dismiss();
    }
    // Dropping the connection closes it, and the server then undoes what was not committed.
    match outcome {
        Ok(outcome) => Ok(outcome),
        Err(Failure::Own(error)) => Err(error),
        Err(Failure::Server(error)) => explain(error, job),
    }
}

/// The driver has no handler for LOCAL INFILE, so it sends no file whatever the server asks.
async fn connect(server: &Server, authorities: Option<&[u8]>) -> Result<Conn> {
    let plain = OptsBuilder::default()
        .ip_or_hostname(if server.is_socket() { "localhost" } else { &server.host })
        .tcp_port(server.port)
        .socket(server.is_socket().then_some(&server.host))
        // Otherwise the server could send the driver, with the password, to any socket of this machine.
        .prefer_socket(false)
        .user(server.user.as_ref())
        .pass(server.password.as_ref())
        .db_name(server.database.as_ref())
        .client_found_rows(true);
    let connected = match Conn::new(plain.clone().ssl_opts(tls_options(server.tls(), authorities))).await {
        Err(mysql_async::Error::Driver(DriverError::NoClientSslFlagFromServer))
            if server.tls() == Tls::Preferred =>
        {
            Conn::new(plain).await
        }
        other => other,
    };
    connected.map_err(|error| server.unreachable(&cause(&error)))
}

fn tls_options(mode: Tls, authorities: Option<&[u8]>) -> Option<SslOpts> {
    // The driver takes the process's provider.
    tls::provider().install_default().ok();
    // Where the driver checks the authority, it checks the name too: its switch for that has no effect with rustls.
    let options = SslOpts::default()
        .with_root_certs(Vec::from_iter(authorities.map(|pem| pem.to_vec().into())))
        .with_disable_built_in_roots(authorities.is_some())
        .with_danger_accept_invalid_certs(mode < Tls::VerifiedAuthority);
    (mode != Tls::Off).then_some(options)
}

async fn execute(connection: &mut Conn, job: &Job) -> Result<Outcome, Failure> {
    let statement = &job.statement;
    let parameters: Vec<_> = statement.parameters.iter().map(values::bound).collect::<Result<_>>()?;
    if job.access == Access::Read {
        // This outlasts an implicit commit, which would end a read-only transaction.
        connection.query_drop("SET SESSION TRANSACTION READ ONLY").await?;
    }
    connection.query_drop("START TRANSACTION").await?;
    let prepared = connection.prep(format!("{DRIVER_GUARD}{}", statement.sql)).await?;
    statement.check_parameter_count(prepared.num_params().into())?;
    // A read-only transaction permits SELECT INTO OUTFILE, which the server prepares without columns.
    let lowered = statement.sql.to_ascii_lowercase();
    let may_write_file =
        prepared.num_columns() == 0 && (lowered.contains("outfile") || lowered.contains("dumpfile"));
    if job.access == Access::Read && may_write_file {
        return Ok(Outcome::Writes);
    }
    let mut found = connection.exec_iter(&prepared, parameters).await?;
    let mut rows = Rows::new(job.max_chars);
    let mut has_columns = false;
    // A procedure may give several sets of rows. They follow each other in the one list.
    while let Some(columns) = found.columns() {
        has_columns |= !columns.is_empty();
        rows.set_columns(&Vec::from_iter(columns.iter().map(|column| column.name_str().into_owned())));
        while let Some(row) = found.next().await? {
            rows.add(|index, json| {
                values::write(&columns[index], row.as_ref(index).ok_or("is missing")?, json)
            })?;
        }
    }
    let count = found.affected_rows();
    // An error that follows the last set of rows comes out here.
    found.drop_result().await?;
    connection.query_drop(if job.access == Access::Write { "COMMIT" } else { "ROLLBACK" }).await?;
    Ok(if has_columns { rows.finish()? } else { job.changed(count) })
}

fn explain(error: mysql_async::Error, job: &Job) -> Result<Outcome> {
    match error {
        mysql_async::Error::Server(reported)
            if reported.code == READ_ONLY_TRANSACTION && job.access == Access::Read =>
        {
            Ok(Outcome::Writes)
        }
        mysql_async::Error::Server(reported) => Err(failed(format!("MySQL: {}", reported.message))
            .details(serde_json::json!({"sqlstate": reported.state}))),
        mysql_async::Error::Driver(DriverError::MixedParams) => {
            Err(Error::invalid("MySQL's driver takes a colon in this statement for a parameter")
                .hint("Put a space after the colon or before its string, or pass the text in params."))
        }
        other => Err(Error::unavailable(format!("MySQL: {other}"))
            .hint("If the statement writes, check whether it took effect before you run it again.")),
    }
}

/// Without the layers of the driver's own words.
fn cause(error: &mysql_async::Error) -> String {
    if let mysql_async::Error::Server(reported) = error {
        return reported.message.clone();
    }
    let mut innermost: &dyn std::error::Error = error;
    while let Some(source) = innermost.source() {
        innermost = source;
    }
    innermost.to_string()
}
