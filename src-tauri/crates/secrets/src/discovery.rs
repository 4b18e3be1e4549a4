//! Finds the secrets in a config by the name beside them: a variable, a header, a flag, or a part of a URL.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use pegboard_config::Config;
use pegboard_config::packs::db;

use crate::{SecretScope, is_sensitive};

/// Learns what users write into the config itself, also for servers that are off.
pub fn learn_config_secrets(scope: &SecretScope, config: &Config) {
    learn_secrets(scope, config.env.iter(), &[]);
    for server in config.servers.values() {
        learn_secrets(
            scope,
            server.env.iter().chain(&server.headers),
            &[&server.args[..], server.url.as_slice()].concat(),
        );
        let credentials = server.auth.iter().flat_map(|auth| [&auth.token, &auth.client_secret]).flatten();
        for secret in credentials.filter(|text| !text.contains("${")) {
            scope.learn("auth", secret);
        }
    }
    db::stated_urls(config).for_each(|url| learn_database_address(scope, url));
}

pub fn learn_database_address(scope: &SecretScope, url: &str) {
    for secret in db::secrets_in(url).into_iter().filter(|secret| !secret.contains("${")) {
        learn_with_decoded(scope, "password", secret);
    }
}

/// Learns the secrets among named values, such as variables or headers, and in a command's arguments.
pub fn learn_secrets<'a>(
    scope: &SecretScope,
    named: impl Iterator<Item = (&'a String, &'a String)>,
    args: &'a [String],
) {
    let mut pairs = Vec::new();
    for (name, value) in named {
        pairs.push((name.as_str(), value.as_str()));
        pairs.extend(pairs_within(value));
    }
    for arg in args {
        pairs.extend(pairs_within(arg));
    }
    for [flag, value] in args.array_windows() {
        if flag.starts_with('-') && !value.starts_with('-') {
            pairs.push((flag, value));
        }
    }
    for (name, value) in pairs {
        if is_sensitive(name) && !value.contains("${") {
            learn_with_decoded(scope, name, value);
        }
    }
    // In a Basic header even a password that is an ordinary word is no ordinary text.
    for login in args.iter().filter_map(|arg| login_in_url(arg)) {
        learn_basic(scope, &percent_decoded(login));
    }
}

/// `login` is `user:password`.
fn learn_basic(scope: &SecretScope, login: &str) {
    scope.learn("Authorization", &BASE64_STANDARD.encode(login));
}

/// A server that repeats a password may have decoded it first.
fn learn_with_decoded(scope: &SecretScope, name: &str, value: &str) {
    let secret = without_scheme(value);
    scope.learn(name, secret);
    scope.learn(name, &percent_decoded(secret));
    if value.trim().starts_with("Basic ")
        && let Ok(login) = BASE64_STANDARD.decode(secret)
        && let Some((_, password)) = String::from_utf8_lossy(&login).split_once(':')
    {
        scope.learn(name, password);
    }
}

fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The names and values inside one text: `name=value`, `name: value`, and the password of a URL.
fn pairs_within(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let assignments = text.split(['?', '&']).filter_map(|part| part.split_once('='));
    let header = text.split_once(':');
    let password = login_in_url(text)
        .and_then(|login| login.split_once(':'))
        .map(|(_, password)| ("password", password));
    assignments.chain(header).chain(password)
}

/// `user:password`.
fn login_in_url(text: &str) -> Option<&str> {
    let (_, after_scheme) = text.split_once("://")?;
    let authority = after_scheme.split('/').next()?;
    let (login, _) = authority.rsplit_once('@')?;
    login.contains(':').then_some(login)
}

fn without_scheme(value: &str) -> &str {
    value.trim().trim_start_matches("Bearer ").trim_start_matches("Basic ").trim_start_matches("Token ")
}
