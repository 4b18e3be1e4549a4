//! Reads SQLAlchemy's URL forms. No error repeats the URL, which may hold a password.

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use percent_encoding::percent_decode_str;

use crate::lexer::Dialect;
use crate::server::{Server, flag, unknown_option};

const MAX_URL_BYTES: usize = 4096;
const FORMS: &str = "Write sqlite:///file.db, postgresql://user:password@host/name or mysql://user:password@host/name. \
    In a password, write @ as %40.";

#[derive(Clone)]
pub enum Address {
    Sqlite(SqliteAddress),
    Server(Box<Server>),
}

#[derive(Clone, Default)]
pub struct SqliteAddress {
    /// None for a database in memory.
    pub path: Option<String>,
    pub is_read_only: bool,
    pub must_exist: bool,
    pub has_foreign_keys: bool,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self> {
        if url.len() > MAX_URL_BYTES {
            return Err(Error::limit(format!("An address has {MAX_URL_BYTES} bytes at most")));
        }
        let (scheme, rest) = url.trim().split_once("://").ok_or_else(|| malformed("it is not a URL"))?;
        // What follows the plus names a driver of Python's.
        let dialect = match scheme.split('+').next().unwrap_or_default().to_ascii_lowercase().as_str() {
            "sqlite" => return sqlite(rest).map(Self::Sqlite),
            "postgresql" | "postgres" => Dialect::Postgres,
            "mysql" | "mariadb" => Dialect::Mysql,
            _ => return Err(malformed("only SQLite, PostgreSQL, MySQL and MariaDB are supported")),
        };
        Ok(Self::Server(Box::new(server(dialect, rest)?)))
    }
}

fn malformed(why: &str) -> Error {
    Error::invalid(format!("The database's address is unusable: {why}")).hint(FORMS)
}

fn decoded(text: &str) -> Result<String> {
    let text = percent_decode_str(text).decode_utf8().map_err(|_| malformed("it is not UTF-8"))?;
    if text.contains('\0') { Err(malformed("it holds a NUL")) } else { Ok(text.into()) }
}

/// The text before the `?`, and the options after it.
fn split_options(text: &str) -> Result<(&str, Vec<(String, String)>)> {
    let (before, query) = text.split_once('?').unwrap_or((text, ""));
    let mut options: Vec<(String, String)> = Vec::new();
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        if value.contains('\0') || options.iter().any(|(earlier, _)| *earlier == name) {
            return Err(malformed("an option is given twice, or holds a NUL"));
        }
        options.push((name.into(), value.into()));
    }
    Ok((before, options))
}

fn sqlite(rest: &str) -> Result<SqliteAddress> {
    let (path, options) = split_options(rest)?;
    if !path.is_empty() && !path.starts_with('/') {
        return Err(malformed("a relative path follows three slashes, and an absolute one four"));
    }
    let mut path = path.get(1..).unwrap_or_default().to_owned();
    let mut address = SqliteAddress::default();
    for (name, value) in &options {
        match (name.as_str(), value.as_str()) {
            ("uri", _) if flag(name, value)? => path = path_of_uri(&path)?,
            ("mode", "ro") => address.is_read_only = true,
            ("mode", "rw") => address.must_exist = true,
            ("foreign_keys", _) => address.has_foreign_keys = flag(name, value)?,
            // These ask for what holds anyway.
            ("uri" | "check_same_thread", _) | ("mode", "rwc") => {}
            _ => return Err(unknown_option(&clip(name, 40), "uri, mode (ro, rw or rwc) and foreign_keys")),
        }
    }
    address.path = Some(path).filter(|path| !path.is_empty() && path != ":memory:");
    Ok(address)
}

/// SQLite is never handed the caller's URI, so the guard and SQLite cannot read it differently.
fn path_of_uri(text: &str) -> Result<String> {
    let Some(path) = text.strip_prefix("file:") else { return Ok(text.into()) };
    if !path.starts_with('/') {
        return decoded(path);
    }
    let path = url::Url::parse(text).ok().and_then(|uri| uri.to_file_path().ok());
    Ok(path.ok_or_else(|| malformed("its file: URI names no file of this machine"))?.display().to_string())
}

fn server(dialect: Dialect, rest: &str) -> Result<Server> {
    let (user, password, rest) = split_login(rest);
    let (rest, options) = split_options(rest)?;
    let (place, database) = rest.split_once('/').unwrap_or((rest, ""));
    if rest.contains('@') {
        return Err(malformed("it has a second @"));
    }
    let (host, port) = match place.strip_prefix('[').and_then(|inside| inside.split_once(']')) {
        Some((host, after)) => (host, after.strip_prefix(':').unwrap_or(after)),
        None => place.split_once(':').unwrap_or((place, "")),
    };
    let mut server = Server::new(dialect);
    for (name, part) in
        [("user", user), ("password", password), ("host", host), ("port", port), ("dbname", database)]
    {
        if !part.is_empty() {
            server.set(name, &decoded(part)?)?;
        }
    }
    server.set_options(options)?;
    Ok(server)
}

/// The user, the password and the rest. As in SQLAlchemy, a password may hold any character but `@`.
fn split_login(text: &str) -> (&str, &str, &str) {
    let (start, after) = text.split_at(text.find([':', '/', '?']).unwrap_or(text.len()));
    if let Some((password, rest)) = after.strip_prefix(':').and_then(|after| after.split_once('@')) {
        return (start, password, rest);
    }
    match start.rfind('@') {
        Some(at) => (&text[..at], "", &text[at + 1..]),
        None => ("", "", text),
    }
}
