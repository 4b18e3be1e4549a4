//! Tokens that are written out in a server's definition.

use std::sync::LazyLock;

use pegboard_api::text::fold;
use regex::Regex;
use serde_json::{Map, Value, json};

use crate::Server;

use crate::words::is_ordinary_word;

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

/// A server's command line or URL for showing, with each password and token replaced by `mask`.
pub fn masked_target(server: &Server, mask: &str) -> String {
    let mut parts = Map::from_iter([
        ("command".into(), json!(server.command)),
        ("args".into(), json!(server.args)),
        ("url".into(), json!(server.url)),
    ]);
    replace_tokens(&mut parts, &mut |_, _| mask.into());
    Server { transport: Some(server.transport()), ..serde_json::from_value(parts.into()).unwrap_or_default() }
        .target()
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

/// People do choose words as passwords and keys. Beside another name, as in `--auth interactive`, a word is a setting.
pub fn is_password_name(name: &str) -> bool {
    let name = fold(name);
    ["password", "passwd", "pwd", "pass", "secret", "token", "apikey"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

/// A value that only has a name like a secret's: a column, as in `SORT_KEY=order_id`, or the path of a key file.
pub fn is_setting(name: &str, text: &str) -> bool {
    const COLUMN_KEYS: [&str; 8] =
        ["sortkey", "partitionkey", "primarykey", "foreignkey", "rangekey", "hashkey", "rowkey", "groupkey"];
    let folded = fold(name);
    let is_column =
        COLUMN_KEYS.iter().any(|ending| folded.ends_with(ending)) && text.split('_').all(is_ordinary_word);
    // A key in base64 may start with a slash, but has no dot.
    let is_path = ["/", "~/", "./"].iter().any(|start| text.starts_with(start)) && text.contains('.');
    is_column || (is_path && is_sensitive(name) && !is_password_name(name))
}

fn is_token(name: &str, text: &str) -> bool {
    text.len() >= MIN_TOKEN_BYTES
        && (is_password_name(name) || !is_ordinary_word(text))
        && !is_setting(name, text)
        && !text.contains("${")
        && !text.starts_with(['/', '~', '.', '$', '{', '[', '-'])
}

fn without_scheme(text: &str) -> &str {
    ["Bearer ", "Basic ", "Token "].iter().find_map(|scheme| text.strip_prefix(scheme)).unwrap_or(text)
}

fn in_text(name: &str, text: &str, replace: &mut dyn FnMut(&str, &str) -> String) -> String {
    match without_scheme(text) {
        token if is_sensitive(name) && is_token(name, token) => {
            [&text[..text.len() - token.len()], &replace(name, token)].concat()
        }
        _ => within_text(text, replace),
    }
}

/// A name and what parts it from its value: in a URL, a command line, a connection string, JSON or TOML.
static LABEL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r#"(?x)
        ://[^/:@\s"']+: (?<login>[^/@\s"']+) @
        | (?: (?<flag>--[\w-]+) (?: (?:\\?["'])? \s* (?: ,\s* | \n\s*-\ + ) | [\ =] ) | (?<name>[\w.-]+) (?:\\?["'])? \ *[=:]\ * ) (?<quote>\\?["'])?"#;
    Regex::new(pattern).ok()
});

pub fn within_text(text: &str, replace: &mut dyn FnMut(&str, &str) -> String) -> String {
    let (mut output, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(found) = LABEL.as_ref().and_then(|label| label.captures_at(text, at)) {
        at = found.get_match().end();
        let (name, token) = match (found.name("login"), found.name("flag").or(found.name("name"))) {
            (Some(password), _) => ("password", password.range()),
            (_, Some(name)) if is_sensitive(name.as_str()) => {
                let start = text.len() - without_scheme(&text[at..]).len();
                (
                    name.as_str(),
                    start
                        ..start
                            + value_length(&text[start..], found.name("quote").map(|quote| quote.as_str())),
                )
            }
            _ => {
                // The colon of `https:` may begin a login.
                at -= usize::from(text.as_bytes()[at - 1..].starts_with(b"://"));
                continue;
            }
        };
        at = at.max(token.end);
        if is_token(name, &text[token.clone()]) {
            output.extend([&text[copied..token.start], &replace(name, &text[token.clone()])]);
            copied = token.end;
        }
    }
    output + &text[copied..]
}

fn value_length(text: &str, quote: Option<&str>) -> usize {
    let mut is_escaped = false;
    let ends = |&(at, character): &(usize, char)| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = character == '\\' && !was_escaped;
        match quote {
            Some(quote) => character == '\n' || (!was_escaped && text[at..].starts_with(quote)),
            None => character.is_whitespace() || "&;,\"'\\".contains(character),
        }
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

#[test]
fn tokens_are_found_wherever_people_write_them() {
    let server = |secret: &str| {
        json!({
            "args": ["--api-key", secret, "--verbose", "public-1", "--auth", "interactive", format!("--token={secret}"), format!("Authorization: Bearer {secret}")],
            "command": format!(r#"run --token {secret} 'User=app;Password={secret};' '{{"apiKey": "{secret}"}}'"#),
            "url": format!("https://me:{secret}@host/mcp?api_key={secret}&mode=public"),
            "env": {"GITHUB_TOKEN": secret, "KEY": "${FROM_ENV}", "SSH_KEY": "~/.ssh/id_rsa", "MODE": "public-2", "SORT_KEY": "created"},
            "auth": {"type": "bearer", "token": secret},
        })
    };
    let mut found = server("s3cret-1");
    replace_tokens(found.as_object_mut().unwrap(), &mut |_, token| token.to_uppercase());
    assert_eq!(found, server("S3CRET-1"));
}

#[test]
fn fuzz_any_text_comes_through_whole_around_its_tokens() {
    for mut random in pegboard_fuzz::generators(8) {
        for _ in 0..3000 {
            let pieces =
                ["key", "--token", "=", ":", "://", "@", "\"", "\\", " ", ",", "é", "secret-1", "Bearer "];
            let text =
                String::from_iter((0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]));
            assert_eq!(within_text(&text, &mut |_, token| token.into()), text);
        }
    }
}
