//! Where a connection leads, and the rules of `confine.hosts`.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use pegboard_system::address::is_private;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

const WEB_PORTS: [u16; 2] = [80, 443];
const MAX_NAME_BYTES: usize = 253;

/// One spelling for each host, so that no other spelling gets past a rule.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Host {
    /// `localhost`, `127.0.0.1` or `::1`.
    Loopback,
    Address(IpAddr),
    Name(String),
}

impl Host {
    pub fn parse(text: &str) -> Option<Self> {
        let name = match url::Host::parse(text).ok()? {
            url::Host::Ipv4(address) => return Some(IpAddr::from(address).into()),
            url::Host::Ipv6(address) => return Some(IpAddr::from(address).into()),
            url::Host::Domain(name) => name.strip_suffix('.').unwrap_or(&name).to_owned(),
        };
        let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
        if !is_plain || name.len() > MAX_NAME_BYTES || name.split('.').any(str::is_empty) {
            return None;
        }
        Some(if name == "localhost" { Self::Loopback } else { Self::Name(name) })
    }
}

impl From<IpAddr> for Host {
    fn from(address: IpAddr) -> Self {
        let address = address.to_canonical();
        let is_own = address == Ipv4Addr::LOCALHOST || address == Ipv6Addr::LOCALHOST;
        if is_own || address.is_unspecified() { Self::Loopback } else { Self::Address(address) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Destination {
    pub(crate) host: Host,
    pub(crate) port: u16,
}

impl Destination {
    pub(crate) fn is_web(&self) -> bool {
        WEB_PORTS.contains(&self.port)
    }
}

/// As a rule that allows just this destination.
impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let port = self.port;
        match &self.host {
            Host::Loopback => write!(formatter, "localhost:{port}"),
            Host::Address(address) => std::net::SocketAddr::new(*address, port).fmt(formatter),
            Host::Name(name) => write!(formatter, "{name}:{port}"),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct HostRule {
    hosts: HostPattern,
    ports: Ports,
}

#[derive(Debug, Clone, PartialEq)]
enum HostPattern {
    /// `*`, which is every name and every address that is not private.
    Public,
    /// `*.example.org`, held as `.example.org`.
    Below(String),
    Exactly(Host),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Ports {
    Web,
    Any,
    One(u16),
}

impl HostRule {
    /// The host and port of an address such as a registry's.
    pub fn of_url(url: &str) -> Option<Self> {
        let url = url::Url::parse(url.trim()).ok()?;
        let host = Host::parse(url.host_str()?)?;
        Some(Self { hosts: HostPattern::Exactly(host), ports: Ports::One(url.port_or_known_default()?) })
    }

    pub(crate) fn allows(&self, destination: &Destination) -> bool {
        let is_port = match self.ports {
            Ports::Web => destination.is_web(),
            Ports::Any => true,
            Ports::One(port) => port == destination.port,
        };
        let is_host = match (&self.hosts, &destination.host) {
            (HostPattern::Exactly(own), host) => own == host,
            (HostPattern::Below(ending), Host::Name(name)) => name.ends_with(ending),
            (HostPattern::Public, Host::Name(_)) => true,
            (HostPattern::Public, Host::Address(address)) => !is_private(*address),
            _ => false,
        };
        is_port && is_host
    }

    /// The ports of loopback that it opens, as a Seatbelt profile writes them.
    pub(crate) fn loopback_ports(&self) -> Vec<String> {
        match self.ports {
            _ if self.hosts != HostPattern::Exactly(Host::Loopback) => Vec::new(),
            Ports::Web => WEB_PORTS.iter().map(u16::to_string).collect(),
            Ports::Any => vec!["*".into()],
            Ports::One(port) => vec![port.to_string()],
        }
    }
}

impl FromStr for HostRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse_rule(text.trim()).ok_or_else(|| {
            format!(
                "`{}` is not a host; write it as api.example.com, *.example.org:443 or localhost:5432, \
                 without a scheme or a path",
                pegboard_api::text::clip(text, 100)
            )
        })
    }
}

fn parse_rule(text: &str) -> Option<HostRule> {
    // The colons of an IPv6 address stand inside its brackets.
    let (host, ports) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
        None => (text, Ports::Web),
        Some((host, "*")) => (host, Ports::Any),
        Some((host, port)) => (host, Ports::One(port.parse().ok().filter(|port| *port > 0)?)),
    };
    let hosts = match host.strip_prefix("*.").map(Host::parse) {
        None if host == "*" => HostPattern::Public,
        None => HostPattern::Exactly(Host::parse(host)?),
        Some(Some(Host::Name(name))) => HostPattern::Below(format!(".{name}")),
        Some(_) => return None,
    };
    Some(HostRule { hosts, ports })
}

/// The rules in force for a program. They can change while it runs, so they are never a reason to restart it.
#[derive(Clone, Default)]
pub struct Hosts(pub(crate) watch::Sender<Vec<HostRule>>);

impl Hosts {
    pub fn new(rules: Vec<HostRule>) -> Self {
        Self(watch::Sender::new(rules))
    }

    /// Puts the rules of `newer` in force for every program that holds these.
    pub fn follow(&self, newer: &Self) {
        let rules = newer.0.borrow().clone();
        self.0.send_replace(rules);
    }

    pub(crate) fn allow(&self, destination: &Destination) -> bool {
        self.0.borrow().iter().any(|rule| rule.allows(destination))
    }
}

impl PartialEq for Hosts {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(rule: &str, host: &str, port: u16) -> bool {
        rule.parse::<HostRule>().unwrap().allows(&Destination { host: Host::parse(host).unwrap(), port })
    }

    #[test]
    fn a_rule_allows_what_it_names_and_no_more() {
        for (rule, host, port, expected) in [
            ("api.pegboard.test", "API.pegboard.test.", 443, true),
            ("api.pegboard.test", "api.pegboard.test", 22, false),
            ("api.pegboard.test", "xapi.pegboard.test", 443, false),
            ("*.pegboard.test:8443", "a.b.pegboard.test", 8443, true),
            ("*.pegboard.test", "pegboard.test", 443, false),
            ("*.pegboard.test", "notpegboard.test", 443, false),
            ("localhost:5432", "0x7f.1", 5432, true),
            ("127.0.0.1:5432", "[::1]", 5432, true),
            ("[::1]:*", "localhost", 1, true),
            ("localhost:5432", "127.0.0.2", 5432, false),
            ("localhost:5432", "localhost", 5433, false),
            ("*", "pegboard.test", 443, true),
            ("*:*", "localhost", 443, false),
            ("*:*", "[::ffff:127.0.0.2]", 443, false),
        ] {
            assert_eq!(allows(rule, host, port), expected, "{rule} {host}:{port}");
        }
        for text in
            ["", "https://a.test", "a.test/path", "a.test:0", "a.test:65536", "a*.test", "*.", "::1", "a b"]
        {
            assert!(text.parse::<HostRule>().is_err(), "{text}");
        }
    }

    #[test]
    fn fuzz_any_destination_prints_as_the_rule_for_it_alone() {
        for mut random in pegboard_fuzz::generators(1) {
            let parts =
                ["a", "B", ".", "1", "127", "é", "*", ":", "[", "]", "::", "-", "%2e", "localhost", "0x"];
            let mut read = 0;
            for _ in 0..20_000 {
                let text =
                    String::from_iter((0..random.usize(1..6)).map(|_| parts[random.usize(..parts.len())]));
                let Some(host) = Host::parse(&text) else { continue };
                let destination = Destination { host: host.clone(), port: random.u16(1..) };
                let expected =
                    HostRule { hosts: HostPattern::Exactly(host), ports: Ports::One(destination.port) };
                assert_eq!(destination.to_string().parse(), Ok(expected), "{text}");
                read += 1;
            }
            assert!(read > 1000);
        }
    }
}
