//! Where a PostgreSQL or MySQL server is, and how to log in. Nothing comes from the environment or from `.pgpass`.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, UdpSocket};
use std::time::Duration;

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::lexer::Dialect;

const POSTGRES_OPTIONS: &str = "host, port, user, password, dbname, sslmode, sslrootcert, channel_binding, connect_timeout, application_name and options";
const MYSQL_OPTIONS: &str = "unix_socket, user, password, ssl_mode, ssl_ca, ssl_disabled, ssl_verify_cert, \
    ssl_verify_identity, charset (UTF-8) and connect_timeout";
/// With every separator encoded, no part of an address can pass for another in a rule's glob.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
const THIS_MACHINE: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

/// From the weakest to the strictest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tls {
    Off,
    Preferred,
    Required,
    VerifiedAuthority,
    VerifiedName,
}

#[derive(Clone)]
pub struct Server {
    pub dialect: Dialect,
    /// A name, an IP address, or the path of a socket. PostgreSQL's is the socket's folder.
    pub(crate) host: String,
    pub(crate) port: u16,
    pub user: Option<String>,
    pub(crate) password: Option<String>,
    pub(crate) database: Option<String>,
    stated_tls: Option<Tls>,
    /// The only authorities that may have signed the server's certificate.
    pub authority_file: Option<String>,
    pub(crate) connect_timeout: Duration,
    /// The options that are passed to PostgreSQL's driver.
    pub(crate) passed_on: BTreeMap<String, String>,
}

impl Server {
    pub(crate) fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            host: "localhost".into(),
            port: if dialect == Dialect::Postgres { 5432 } else { 3306 },
            user: None,
            password: None,
            database: None,
            stated_tls: None,
            authority_file: None,
            connect_timeout: Duration::from_secs(20),
            passed_on: BTreeMap::new(),
        }
    }

    pub(crate) fn set_options(&mut self, options: Vec<(String, String)>) -> Result<()> {
        options.iter().try_for_each(|(name, value)| self.set(&name.replace('-', "_"), value))?;
        if self.authority_file.is_some() && self.tls() == Tls::Off && !self.is_socket() {
            return Err(Error::invalid("The address names an authority, but switches TLS off"));
        }
        Ok(())
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) -> Result<()> {
        use Dialect::{Mysql, Postgres};
        match (name, self.dialect) {
            ("user", _) => self.user = Some(value.into()),
            ("password", _) => self.password = Some(value.into()),
            ("dbname", _) => self.database = Some(value.into()),
            ("port", _) => self.port = value.parse().map_err(|_| bad_value(name))?,
            ("host", _) | ("unix_socket", Mysql) => self.host = host(value).ok_or_else(|| bad_value(name))?,
            ("connect_timeout", _) => {
                let seconds: u32 = value.parse().map_err(|_| bad_value(name))?;
                // Zero leaves only the call's own limit.
                self.connect_timeout =
                    Duration::from_secs(if seconds == 0 { u32::MAX } else { seconds }.into());
            }
            ("sslmode" | "ssl_mode" | "ssl", _) => {
                self.demand(tls_mode(value).ok_or_else(|| bad_value(name))?)
            }
            ("sslrootcert", Postgres) if value == "system" => self.demand(Tls::VerifiedName),
            ("sslrootcert", Postgres) | ("ssl_ca", Mysql) => self.authority_file = Some(value.into()),
            ("ssl_disabled", Mysql) if flag(name, value)? => self.demand(Tls::Off),
            ("ssl_verify_cert", Mysql) if flag(name, value)? => self.demand(Tls::VerifiedAuthority),
            ("ssl_verify_identity" | "ssl_check_hostname", Mysql) if flag(name, value)? => {
                self.demand(Tls::VerifiedName)
            }
            ("ssl_disabled" | "ssl_verify_cert" | "ssl_verify_identity" | "ssl_check_hostname", Mysql) => {}
            ("local_infile", Mysql) if !flag(name, value)? => {}
            ("charset" | "client_encoding", _) if is_utf8(value) => {}
            ("channel_binding", Postgres) if !["disable", "prefer", "require"].contains(&value) => {
                return Err(bad_value(name));
            }
            ("application_name" | "options" | "channel_binding", Postgres) => {
                self.passed_on.insert(name.into(), value.into());
            }
            (_, Postgres) => return Err(unknown_option(&clip(name, 40), POSTGRES_OPTIONS)),
            _ => return Err(unknown_option(&clip(name, 40), MYSQL_OPTIONS)),
        }
        Ok(())
    }

    /// Of several options about TLS, the strictest holds.
    fn demand(&mut self, tls: Tls) {
        self.stated_tls = self.stated_tls.max(Some(tls));
    }

    pub(crate) fn tls(&self) -> Tls {
        match self.stated_tls.unwrap_or(Tls::Preferred) {
            _ if self.is_socket() => Tls::Off,
            Tls::Preferred | Tls::Required if self.authority_file.is_some() => Tls::VerifiedAuthority,
            stated => stated,
        }
    }

    pub(crate) fn is_socket(&self) -> bool {
        self.host.starts_with('/')
    }

    /// The address in one spelling, without its password.
    pub fn shown(&self) -> String {
        let encoded = |text: &str| utf8_percent_encode(text, ENCODED).to_string();
        let scheme = if self.dialect == Dialect::Postgres { "postgresql" } else { "mysql" };
        let user = self.user.as_deref().map(|user| encoded(user) + "@").unwrap_or_default();
        let is_ipv6 = self.host.contains(':') && !self.is_socket();
        let host = if is_ipv6 { format!("[{}]", self.host) } else { encoded(&self.host) };
        let database = encoded(self.database.as_deref().unwrap_or_default());
        let mut options = Vec::new();
        if self.tls() != Tls::Preferred && !self.is_socket() {
            let mode = ["disable", "prefer", "require", "verify-ca", "verify-full"][self.tls() as usize];
            options.push(format!("sslmode={mode}"));
        }
        if let Some(file) = &self.authority_file {
            let name = if self.dialect == Dialect::Postgres { "sslrootcert" } else { "ssl_ca" };
            options.push(format!("{name}={}", encoded(file)));
        }
        options.extend(self.passed_on.iter().map(|(name, value)| format!("{name}={}", encoded(value))));
        let mark = if options.is_empty() { "" } else { "?" };
        format!("{scheme}://{user}{host}:{}/{database}{mark}{}", self.port, options.join("&"))
    }

    /// Whether both may lead to one server, whatever their users and databases. It looks up their names.
    pub async fn may_be_same_as(&self, other: &Self) -> Result<bool> {
        // The path of MySQL's socket does not tell the server's port.
        let has_no_port = self.dialect == Dialect::Mysql && (self.is_socket() || other.is_socket());
        if self.dialect != other.dialect || self.port != other.port && !has_no_port {
            return Ok(false);
        }
        if self.host == other.host {
            return Ok(true);
        }
        let ours = self.machines().await?;
        Ok(other.machines().await?.iter().any(|machine| ours.contains(machine)))
    }

    async fn machines(&self) -> Result<Vec<IpAddr>> {
        if self.is_socket() {
            return Ok(vec![THIS_MACHINE]);
        }
        let found = tokio::net::lookup_host((self.host.as_str(), self.port)).await;
        let found = found.map_err(|error| self.unreachable(&error.to_string()))?;
        // Only this machine's own addresses can be bound.
        let machine =
            |ip: IpAddr| if ip.is_loopback() || UdpSocket::bind((ip, 0)).is_ok() { THIS_MACHINE } else { ip };
        Ok(found.map(|address| machine(address.ip().to_canonical())).collect())
    }

    pub(crate) fn unreachable(&self, cause: &str) -> Error {
        Error::unavailable(format!("Cannot connect to {}: {cause}", self.shown()))
            .hint("Check the address, the password and the TLS options, and that the server runs.")
    }

    pub(crate) async fn in_time<T>(&self, connecting: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = tokio::time::timeout(self.connect_timeout, connecting).await;
        outcome.map_err(|_| {
            self.unreachable(&format!("it did not answer in {} s", self.connect_timeout.as_secs()))
        })?
    }
}

fn host(text: &str) -> Option<String> {
    if text.starts_with('/') {
        return Some(text.into());
    }
    if let Ok(ip) = text.parse::<IpAddr>() {
        return Some(ip.to_string());
    }
    let is_name =
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    is_name.then(|| text.to_ascii_lowercase())
}

fn tls_mode(text: &str) -> Option<Tls> {
    Some(match text.to_ascii_lowercase().replace('_', "-").as_str() {
        "disable" | "disabled" | "false" => Tls::Off,
        "allow" | "prefer" | "preferred" => Tls::Preferred,
        "require" | "required" => Tls::Required,
        "verify-ca" => Tls::VerifiedAuthority,
        "verify-full" | "verify-identity" | "true" => Tls::VerifiedName,
        _ => return None,
    })
}

fn is_utf8(name: &str) -> bool {
    ["utf8", "utf-8", "utf8mb4"].iter().any(|known| known.eq_ignore_ascii_case(name))
}

pub(crate) fn flag(name: &str, value: &str) -> Result<bool> {
    match value.to_ascii_lowercase().as_str() {
        "true" | "1" | "on" | "yes" => Ok(true),
        "false" | "0" | "off" | "no" => Ok(false),
        _ => Err(bad_value(name)),
    }
}

fn bad_value(name: &str) -> Error {
    Error::invalid(format!("The address has an unusable {name}"))
        .hint("An address has the form scheme://user:password@host:port/name?option=value, with one host.")
}

pub(crate) fn unknown_option(name: &str, known: &str) -> Error {
    Error::invalid(format!("The address has an option that cannot be honoured: {name}"))
        .hint(format!("The options are {known}."))
}
