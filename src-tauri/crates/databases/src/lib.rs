//! Queries SQLite, PostgreSQL and MySQL. Each statement has a connection of its own.
//!
//! A statement is first run with [`Access::Read`], under which the database refuses changes.
//! If the outcome is [`Outcome::Writes`], nothing has changed, and the caller decides about [`Access::Write`].

mod address;
pub mod catalog;
mod job;
mod lexer;
mod mysql;
mod postgres;
mod rows;
mod script_types;
mod server;
mod sqlite;
mod statement;
#[cfg(test)]
mod tests;
mod tls;

use std::path::PathBuf;

pub use address::{Address, SqliteAddress};
pub use job::{Access, Job, Outcome};
pub use lexer::Dialect;
use pegboard_api::Result;
pub use script_types::ScriptTypes;
pub use server::Server;
pub use sqlite::copy as copy_sqlite;
pub use statement::Statement;

/// An address whose files the caller has checked.
pub enum Database {
    /// Without a file, it is empty and in memory.
    Sqlite { file: Option<PathBuf>, has_foreign_keys: bool },
    /// `authorities` is the content of the server's `authority_file`.
    Server { server: Box<Server>, authorities: Option<Vec<u8>> },
}

impl Database {
    pub fn dialect(&self) -> Dialect {
        match self {
            Self::Sqlite { .. } => Dialect::Sqlite,
            Self::Server { server, .. } => server.dialect,
        }
    }

    /// Dropping the future stops the statement, on a server too.
    pub async fn run(&self, job: Job) -> Result<Outcome> {
        let (server, authorities) = match self {
            Self::Sqlite { file, has_foreign_keys } => {
                return sqlite::run(file.clone(), *has_foreign_keys, job).await;
            }
            Self::Server { server, authorities } => (server, authorities.as_deref()),
        };
        if job.access == Access::Read && !job.statement.may_be_query() {
            return Ok(Outcome::Writes);
        }
        let work = async {
            match server.dialect {
                Dialect::Postgres => Box::pin(postgres::run(server, authorities, &job)).await,
                _ => Box::pin(mysql::run(server, authorities, &job)).await,
            }
        };
        tokio::time::timeout(job.time_limit, work).await.map_err(|_| job.late())?
    }
}
