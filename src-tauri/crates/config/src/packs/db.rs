//! The settings of the `db` pack, and where the passwords are in a database's address.

use std::collections::BTreeMap;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::Config;
use crate::words::is_ordinary_word;

/// A shorter password is not masked by itself.
const MIN_DISTINCT_BYTES: usize = 6;

#[derive(Debug, Default, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Db {
    /// Databases that agents reach by name, without asking.
    pub connections: BTreeMap<String, Connection>,
    /// A query returns only the rows that fit in this many characters.
    #[schemars(range(min = 1))]
    pub max_chars: Option<usize>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Connection {
    /// In SQLAlchemy's form, such as `postgresql://user:${PASSWORD}@host/name`.
    pub url: String,
    /// Refuse statements that write.
    #[serde(default)]
    pub read_only: bool,
}

/// Each connection's `url`, before its variables are filled in.
pub fn stated_urls(config: &Config) -> impl Iterator<Item = &str> {
    let connections = config.tools.packs.get("db").and_then(|section| section["connections"].as_object());
    connections.into_iter().flatten().filter_map(|(_, connection)| connection["url"].as_str())
}

/// A misspelt `read_only` would otherwise be passed over, and leave the database open to changes.
pub fn check_keys(section: &Value) -> Result<(), String> {
    for (key, value) in section.as_object().into_iter().flatten().filter(|(key, _)| *key != "connections") {
        if holds_mark(key, value) {
            return Err(format!(
                "`{key}` has no effect here; read_only belongs in an entry of `connections`"
            ));
        }
    }
    for (name, connection) in section["connections"].as_object().into_iter().flatten() {
        let mut keys = connection.as_object().into_iter().flat_map(|connection| connection.keys());
        if let Some(key) = keys.find(|key| !["url", "read_only"].contains(&key.as_str())) {
            return Err(format!("the connection {name} has the key `{key}`; the keys are url and read_only"));
        }
    }
    Ok(())
}

fn holds_mark(key: &str, value: &Value) -> bool {
    let mut inner = value.as_object().into_iter().flatten();
    pegboard_api::text::fold(key) == "readonly" || inner.any(|(key, value)| holds_mark(key, value))
}

/// In order: the password of `user:password@`, and those of `password=` options.
pub fn password_ranges(url: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::from_iter(login_password(url));
    for (at, name) in url.match_indices("password=") {
        let start = at + name.len();
        let is_option = url[..at].ends_with(['?', '&']) && ranges.last().is_none_or(|last| last.end <= at);
        if is_option {
            ranges.push(start..url[start..].find('&').map_or(url.len(), |length| start + length));
        }
    }
    ranges.retain(|range| !range.is_empty());
    ranges
}

fn login_password(url: &str) -> Option<Range<usize>> {
    let login = url.find("://")? + 3;
    let colon = login + url[login..].find([':', '/', '?'])?;
    let first_sign = colon + url[colon..].find('@')?;
    // An `@` that should have been encoded is still a part of the password.
    let host = url[first_sign..].split(['/', '?']).next()?;
    let last_sign = first_sign + host.rfind('@')?;
    url[colon..].starts_with(':').then_some(colon + 1..last_sign)
}

/// The texts to mask for `url`. A password that may be ordinary text elsewhere comes with what surrounds it.
pub fn secrets_in(url: &str) -> Vec<&str> {
    let secret = |range: Range<usize>| {
        let password = &url[range.clone()];
        if password.len() >= MIN_DISTINCT_BYTES && !is_ordinary_word(password) {
            return password;
        }
        let start = url[..range.start].rfind(['/', '?', '&']).map_or(0, |separator| separator + 1);
        &url[start..range.end + usize::from(url[range.end..].starts_with('@'))]
    };
    password_ranges(url).into_iter().map(secret).collect()
}
