//! What `tools.db.connections` says about an address.

use std::collections::BTreeMap;
use std::path::Path;

use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::packs::db::{Connection, Db};
use pegboard_config::variables::expand_home;
use pegboard_databases::{Address, Server, SqliteAddress};

use crate::Context;

pub struct Connections(BTreeMap<String, Connection>);

/// The connection that a call asked for, by its name or by its address.
pub struct Named {
    pub name: String,
    pub is_read_only: bool,
}

impl Connections {
    pub fn of(context: &Context<'_>) -> Result<Self> {
        Ok(Self(context.settings.own::<Db>()?.connections))
    }

    pub fn resolve(&self, db_url: &str) -> Result<(Address, Option<Named>)> {
        if let Some(connection) = self.0.get(db_url) {
            return Ok((address_of(db_url, connection)?, Some(named(db_url, connection))));
        }
        if !db_url.contains("://") {
            let names = Vec::from_iter(self.0.keys().map(String::as_str)).join(", ");
            let choice = if names.is_empty() { String::new() } else { format!(", or one of: {names}") };
            return Err(Error::invalid("db_url is neither a URL nor the name of a connection").hint(
                format!("Pass a URL such as sqlite:///file.db or postgresql://user@host/name{choice}."),
            ));
        }
        let address = Address::parse(db_url)?;
        let named = match &address {
            Address::Server(server) => self.with_address(server),
            Address::Sqlite(_) => None,
        };
        Ok((address, named))
    }

    /// Of two with one address, the read-only one.
    fn with_address(&self, server: &Server) -> Option<Named> {
        let has_it = |connection: &Connection| matches!(Address::parse(&connection.url), Ok(Address::Server(own)) if own.shown() == server.shown());
        let same = self.0.iter().filter(|(_, connection)| has_it(connection));
        same.map(|(name, connection)| named(name, connection)).max_by_key(|named| named.is_read_only)
    }

    /// A mark whose address cannot be read might be about any database, so that is an error.
    fn marked(&self) -> Result<Vec<(&str, Address)>> {
        let marked = self.0.iter().filter(|(_, connection)| connection.read_only);
        marked.map(|(name, connection)| Ok((name.as_str(), address_of(name, connection)?))).collect()
    }

    /// The mark covers the whole server, since a statement can reach beyond its own database.
    pub async fn mark_on_server(&self, server: &Server) -> Result<Option<&str>> {
        for (name, address) in self.marked()? {
            let Address::Server(marked) = address else { continue };
            let unknown = |error: Error| {
                Error::unavailable(format!(
                    "This may be the server of the read-only connection {name}. {}",
                    error.message
                ))
                .hint("The user can name this database in tools.db.connections.")
            };
            if server.may_be_same_as(&marked).await.map_err(unknown)? {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    pub fn mark_on_file(&self, file: &Path, project: &Path) -> Result<Option<&str>> {
        for (name, address) in self.marked()? {
            if let Address::Sqlite(SqliteAddress { path: Some(path), .. }) = address
                && (is_same_file(file, &project.join(expand_home(&path))) || is_in_any_project(file, &path))
            {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}

fn named(name: &str, connection: &Connection) -> Named {
    Named { name: name.into(), is_read_only: connection.read_only }
}

fn address_of(name: &str, connection: &Connection) -> Result<Address> {
    Address::parse(&connection.url).map_err(|error| Error {
        code: ErrorCode::NotConfigured,
        message: format!("tools.db.connections.{name}: {}", error.message),
        ..error
    })
}

/// A relative path names a file in each client's project, and the others can reach that by its whole path.
fn is_in_any_project(file: &Path, marked: &str) -> bool {
    let marked = Path::new(marked);
    file.ends_with(marked.strip_prefix(".").unwrap_or(marked))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || identity(one).is_some_and(|found| Some(found) == identity(other))
}

/// The same for every link to a file.
#[cfg(unix)]
fn identity(file: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    file.metadata().ok().map(|found| (found.dev(), found.ino()))
}

#[cfg(not(unix))]
fn identity(file: &Path) -> Option<std::path::PathBuf> {
    file.canonicalize().ok()
}
