//! Tokens that are written out in a server's definition.

use serde_json::{Map, Value};

/// Shorter values are switches and numbers.
const MIN_TOKEN_BYTES: usize = 6;

/// Whether a variable, header or flag of this name is likely to hold a secret.
pub fn is_sensitive(name: &str) -> bool {
    const ENDINGS: [&str; 12] = [
        "key",
        "token",
        "secret",
        "password",
        "passwd",
        "pwd",
        "auth",
        "authorization",
        "credential",
        "credentials",
        "cookie",
        "dsn",
    ];
    let name = name.to_lowercase();
    let last_word = name.rsplit(['_', '-']).next().unwrap_or_default();
    !matches!(&*name, "pwd" | "oldpwd")
        && (ENDINGS.iter().any(|ending| last_word.ends_with(ending))
            || ["pat", "pass", "sig"].contains(&last_word))
}

/// The names in each `${keyring:NAME}`.
pub fn secret_references(text: &str) -> impl Iterator<Item = &str> {
    text.split("${keyring:").skip(1).filter_map(|rest| rest.split(['}', ':']).next())
}

/// Puts `replace(label, token)` in the place of each token, found by the name beside it.
pub fn replace_tokens(definition: &mut Map<String, Value>, replace: &mut dyn FnMut(&str, &str) -> String) {
    for (key, value) in definition {
        visit(key, value, replace);
    }
}

fn visit(name: &str, value: &mut Value, replace: &mut dyn FnMut(&str, &str) -> String) {
    match value {
        Value::String(text) => *text = in_text(name, text, replace),
        Value::Object(entries) => replace_tokens(entries, replace),
        Value::Array(words) => {
            let mut flag = String::new();
            for word in words {
                let next = word
                    .as_str()
                    .filter(|word| word.starts_with('-') && !word.contains('='))
                    .unwrap_or_default()
                    .to_owned();
                visit(if next.is_empty() { &flag } else { "" }, word, replace);
                flag = next;
            }
        }
        _ => {}
    }
}

fn in_text(name: &str, text: &str, replace: &mut dyn FnMut(&str, &str) -> String) -> String {
    if is_sensitive(name) {
        let token = ["Bearer ", "Basic ", "Token "]
            .iter()
            .find_map(|scheme| text.strip_prefix(scheme))
            .unwrap_or(text);
        let is_token =
            token.len() >= MIN_TOKEN_BYTES && !token.contains("${") && !token.starts_with(['/', '~', '.']);
        return if is_token {
            [&text[..text.len() - token.len()], &replace(name, token)].concat()
        } else {
            text.into()
        };
    }
    let login = text
        .split_once("://")
        .and_then(|(_, rest)| rest.split('/').next()?.rsplit_once('@')?.0.split_once(':'));
    let text = match login {
        Some((_, password)) => text.replacen(
            &format!(":{password}@"),
            &format!(":{}@", in_text("password", password, replace)),
            1,
        ),
        None => text.into(),
    };
    let pair = |part: &str| {
        let body = part.trim_end_matches(['?', '&']);
        match body.find(['=', ':']).map(|at| (&body[..at], body[at + 1..].trim_start())) {
            Some((name, value)) if is_sensitive(name) && !name.contains(' ') => {
                [&body[..body.len() - value.len()], &in_text(name, value, replace), &part[body.len()..]]
                    .concat()
            }
            _ => part.into(),
        }
    };
    text.split_inclusive(['?', '&']).map(pair).collect()
}

#[test]
fn tokens_are_found_wherever_people_write_them() {
    let server = |secret: &str| {
        serde_json::json!({
            "args": ["--api-key", secret, "--verbose", "public-1", format!("--token={secret}"), format!("Authorization: Bearer {secret}")],
            "url": format!("https://me:{secret}@host/mcp?api_key={secret}&mode=public"),
            "env": {"GITHUB_TOKEN": secret, "KEY": "${FROM_ENV}", "SSH_KEY": "~/.ssh/id_rsa", "MODE": "public-2"},
            "auth": {"type": "bearer", "token": secret},
        })
    };
    let mut found = server("s3cret-1");
    replace_tokens(found.as_object_mut().unwrap(), &mut |_, token| token.to_uppercase());
    assert_eq!(found, server("S3CRET-1"));
}
