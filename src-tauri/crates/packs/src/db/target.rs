//! The database of one call, and the rules for reaching it and for changing it.

use std::path::PathBuf;

use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::packs::db::secrets_in;
use pegboard_config::variables::expand_home;
use pegboard_databases::{Address, Database, Job, Outcome, Server, SqliteAddress, copy_sqlite};
use pegboard_tools::built_in::Effect;

use super::connections::{Connections, Named};
use crate::roots::Place;
use crate::{Context, FileUse};

/// SQLite applies such a file to the database beside it.
const JOURNAL_ENDINGS: [&str; 3] = ["-journal", "-wal", "-shm"];

pub struct Target {
    pub database: Database,
    connections: Connections,
    named: Option<Named>,
    /// Empty for a server.
    sqlite: SqliteAddress,
    /// The path of a SQLite file that does not exist yet.
    missing: Option<String>,
}

impl Target {
    pub async fn find(context: &Context<'_>, db_url: &str) -> Result<Self> {
        let connections = Connections::of(context)?;
        let (address, named) = connections.resolve(db_url)?;
        match address {
            Address::Server(server) => {
                permit_connection(context, &server, named.as_ref()).await?;
                keep_passwords(context, db_url);
                let authorities = read_authorities(context, &server, named.is_some()).await?;
                let database = Database::Server { server, authorities };
                Ok(Self { database, connections, named, sqlite: SqliteAddress::default(), missing: None })
            }
            Address::Sqlite(sqlite) => {
                let place = match &sqlite.path {
                    Some(path) => Some(readable_place(context, path).await?),
                    None => None,
                };
                let missing =
                    place.as_ref().filter(|place| !place.real.exists()).map(|place| place.shown.clone());
                let file = place.map(|place| place.real);
                let database = Database::Sqlite { file, has_foreign_keys: sqlite.has_foreign_keys };
                Ok(Self { database, connections, named, sqlite, missing })
            }
        }
    }

    pub fn check_exists(&self) -> Result<()> {
        let Some(path) = &self.missing else { return Ok(()) };
        Err(Error::not_found(format!("{path} does not exist"))
            .hint("A relative path starts in the project. CREATE TABLE makes a new database."))
    }

    pub async fn read(&self, job: Job) -> Result<Outcome> {
        if self.missing.is_none() {
            return self.database.run(job).await;
        }
        // Only a statement that writes to an empty database may create the file.
        let may_create = !self.sqlite.must_exist && job.statement.copy_target.is_none();
        let outcome = Database::Sqlite { file: None, has_foreign_keys: false }.run(job).await;
        match outcome {
            Ok(Outcome::Writes) if may_create => outcome,
            Err(ref error) if !error.message.contains("no such table") => outcome,
            _ => self.check_exists().and(outcome),
        }
    }

    pub async fn write(&self, context: &Context<'_>, job: Job) -> Result<Outcome> {
        self.check_mark(context).await?;
        context.host.judge_as_change(Effect::Destroys).await?;
        if let Database::Sqlite { file, .. } = &self.database {
            if let Some(path) = &job.statement.copy_target {
                let copy = self.writable_file(context, path).await?;
                return copy_sqlite(file.clone(), copy, job).await;
            }
            if let Some(path) = &self.sqlite.path
                && Some(self.writable_file(context, path).await?) != *file
            {
                return Err(Error::new(ErrorCode::Conflict, format!("{path} now leads to another file"))
                    .hint("Try again."));
            }
        }
        self.database.run(job).await
    }

    async fn check_mark(&self, context: &Context<'_>) -> Result<()> {
        if self.sqlite.is_read_only {
            return Err(Error::new(
                ErrorCode::NotAuthorized,
                "The statement writes, and the address has mode=ro",
            ));
        }
        let mark = match (&self.named, &self.database) {
            (Some(named), _) => named.is_read_only.then_some(named.name.as_str()),
            (None, Database::Server { server, .. }) => self.connections.mark_on_server(server).await?,
            (None, Database::Sqlite { file: Some(file), .. }) => {
                self.connections.mark_on_file(file, context.host.guard().await?.project())?
            }
            (None, Database::Sqlite { file: None, .. }) => None,
        };
        mark.map_or(Ok(()), |name| Err(marked(name)))
    }

    async fn writable_file(&self, context: &Context<'_>, path: &str) -> Result<PathBuf> {
        let owned = path.to_owned();
        let permitted = context.write_files(path, move |files| {
            let place = files.guard.find(&owned)?;
            files.permit(&place)?;
            check_regular(&place)?;
            Ok(place.real)
        });
        let file = permitted.await?;
        let name = file.to_string_lossy().to_lowercase();
        if JOURNAL_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            return Err(Error::invalid(format!("{path} has the name of a database's journal"))
                .hint("Choose another."));
        }
        Ok(file)
    }
}

fn marked(name: &str) -> Error {
    let message =
        format!("The statement is more than a query, and the connection {name} is marked read-only");
    Error::new(ErrorCode::NotAuthorized, message)
        .hint("The mark covers its file or server under any address that tools.db.connections does not name.")
}

async fn permit_connection(context: &Context<'_>, server: &Server, named: Option<&Named>) -> Result<()> {
    let check_profile = || {
        if context.host.is_read_only() && !named.is_some_and(|named| named.is_read_only) {
            let message =
                "A read-only profile can use only SQLite and the connections that are marked read-only";
            return Err(Error::new(ErrorCode::NotAuthorized, message)
                .hint("The user can add one to tools.db.connections, with read_only: true."));
        }
        Ok(())
    };
    check_profile()?;
    if named.is_some() {
        return Ok(());
    }
    // The driver would log in under the name of the user's account.
    if server.user.is_none() {
        return Err(
            Error::invalid("The address names no user").hint("Write it as scheme://user:password@host/name.")
        );
    }
    context.host.approve_connection(&server.shown()).await?;
    check_profile()
}

/// A script must not hide a command from the user's approvals by calling it a password.
/// So this waits until the address is permitted, and leaves out what a shell would act on.
fn keep_passwords(context: &Context<'_>, db_url: &str) {
    let is_inert = |secret: &&str| !secret.contains(|c: char| c.is_whitespace() || ";|&`<>()".contains(c));
    for secret in secrets_in(db_url).into_iter().filter(is_inert) {
        context.host.keep_secret(secret);
    }
}

/// A file that the config names may be anywhere. One that an agent names passes the guard.
async fn read_authorities(context: &Context<'_>, server: &Server, is_named: bool) -> Result<Option<Vec<u8>>> {
    let Some(path) = &server.authority_file else { return Ok(None) };
    let expanded = PathBuf::from(expand_home(path));
    if !is_named || expanded.is_relative() {
        return Ok(Some(context.read_file(path).await?.1));
    }
    let unreadable = |error| Error::new(ErrorCode::NotConfigured, format!("{path} cannot be read: {error}"));
    tokio::fs::read(expanded).await.map(Some).map_err(unreadable)
}

async fn readable_place(context: &Context<'_>, path: &str) -> Result<Place> {
    context.host.judge_as_file_tool(FileUse::Read, path).await?;
    let path = path.to_owned();
    let found = context.read_files(move |files| {
        let place = files.guard.find(&path)?;
        check_regular(&place)?;
        Ok(place)
    });
    found.await
}

/// Opening a pipe or a device could block for ever.
fn check_regular(place: &Place) -> Result<()> {
    if place.real.exists() && !place.real.is_file() {
        return Err(Error::invalid(format!("{} is not a regular file", place.shown)));
    }
    Ok(())
}
