//! How a parameter's value is written: OpenAPI's styles and Swagger's collection formats.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::text;

const ALL_BUT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// `allowReserved`, but for what would end the value or the query: `&`, `#` and `+`.
const RESERVED_ALLOWED: &AsciiSet = &ALL_BUT_UNRESERVED
    .remove(b':')
    .remove(b'/')
    .remove(b'?')
    .remove(b'@')
    .remove(b'!')
    .remove(b'$')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',')
    .remove(b';')
    .remove(b'=')
    .remove(b'[')
    .remove(b']');

#[derive(Clone, Copy)]
pub struct Style {
    pub name: &'static str,
    pub explode: bool,
    allow_reserved: bool,
}

impl Style {
    /// From a Parameter or an Encoding Object.
    pub fn stated(object: &Value, default: &'static str) -> Self {
        let styles = ["form", "simple", "label", "matrix", "spaceDelimited", "pipeDelimited", "deepObject"];
        let (name, explode) = match object["collectionFormat"].as_str() {
            Some("multi") => (default, Some(true)),
            Some("ssv") => ("spaceDelimited", None),
            Some("pipes") => ("pipeDelimited", None),
            Some("tsv") => ("tabDelimited", None),
            Some(_) => (default, Some(false)),
            None => (
                styles.into_iter().find(|style| object["style"] == *style).unwrap_or(default),
                object["explode"].as_bool(),
            ),
        };
        Self {
            name,
            explode: explode.unwrap_or(name == "form"),
            allow_reserved: object["allowReserved"] == true,
        }
    }

    pub fn delimiter(self) -> &'static str {
        match self.name {
            "spaceDelimited" => " ",
            "pipeDelimited" => "|",
            "tabDelimited" => "\t",
            _ => ",",
        }
    }

    fn encoded_delimiter(self) -> String {
        if self.delimiter() == "," { ",".into() } else { escape(self.delimiter()) }
    }
}

pub fn escape(text: &str) -> String {
    utf8_percent_encode(text, ALL_BUT_UNRESERVED).to_string()
}

/// As in RFC 6570, what is already escaped stays so.
fn escape_but_reserved(text: &str) -> String {
    let encode = |piece| utf8_percent_encode(piece, RESERVED_ALLOWED).to_string();
    let mut pieces = text.split('%');
    let first = pieces.next().map(encode).unwrap_or_default();
    pieces.fold(first, |all, piece| {
        let is_escape =
            piece.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
        all + if is_escape { "%" } else { "%25" } + &encode(piece)
    })
}

/// The items of a list, the keys and values of a map, or the one value. `pair` stands between a key and its value.
fn parts(value: &Value, pair: &str, escape: impl Fn(&str) -> String) -> Vec<String> {
    match value {
        Value::Array(values) => values.iter().map(|value| escape(&text(value))).collect(),
        Value::Object(entries) => entries
            .iter()
            .map(|(key, value)| format!("{}{pair}{}", escape(key), escape(&text(value))))
            .collect(),
        one => vec![escape(&text(one))],
    }
}

pub fn path_text(name: &str, value: &Value, style: Style) -> String {
    let delimiter = style.encoded_delimiter();
    let parts = parts(value, if style.explode { "=" } else { &delimiter }, escape);
    let named = |part: &str| format!(";{}{}{part}", escape(name), if part.is_empty() { "" } else { "=" });
    match (style.name, style.explode) {
        ("label", true) => format!(".{}", parts.join(".")),
        ("label", false) => format!(".{}", parts.join(",")),
        ("matrix", true) if value.is_object() => format!(";{}", parts.join(";")),
        ("matrix", true) => parts.iter().map(|part| named(part)).collect(),
        ("matrix", false) => named(&parts.join(",")),
        _ => parts.join(&delimiter),
    }
}

pub fn header_text(value: &Value, style: Style) -> String {
    parts(value, if style.explode { "=" } else { style.delimiter() }, str::to_owned).join(style.delimiter())
}

/// Each is `key=value`, escaped.
pub fn query_pairs(name: &str, value: &Value, style: Style) -> Vec<String> {
    let escape_value = if style.allow_reserved { escape_but_reserved } else { escape };
    let (named, delimiter) = (|part: String| format!("{}={part}", escape(name)), style.encoded_delimiter());
    match value {
        Value::Null => Vec::new(),
        Value::Array(values) if style.name == "deepObject" => values
            .iter()
            .enumerate()
            .flat_map(|(at, each)| query_pairs(&format!("{name}[{at}]"), each, style))
            .collect(),
        Value::Object(entries) if style.name == "deepObject" => entries
            .iter()
            .flat_map(|(key, each)| query_pairs(&format!("{name}[{key}]"), each, style))
            .collect(),
        Value::Object(entries) if style.explode => entries
            .iter()
            .flat_map(|(key, each)| {
                query_pairs(key, &if each.is_object() { text(each).into() } else { each.clone() }, style)
            })
            .collect(),
        _ if style.explode => parts(value, "", escape_value).into_iter().map(named).collect(),
        _ => vec![named(parts(value, &delimiter, escape_value).join(&delimiter))],
    }
}

#[test]
fn any_text_stays_one_value() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let value: String = (0..random.usize(..8))
            .map(|_| ["&", "=", "#", "/", "?", "+", " ", "%2F", "é", "\\", "\n", "a"][random.usize(..12)])
            .collect();
        let style = Style::stated(
            &serde_json::json!({"allowReserved": random.bool(), "explode": random.bool()}),
            "form",
        );
        let (segment, query) =
            (path_text("p", &value.as_str().into(), style), query_pairs("q", &value.as_str().into(), style));
        let url = url::Url::parse(&format!("http://h/a/{segment}/b?{}", query.join("&"))).unwrap();
        let segments = url
            .path_segments()
            .unwrap()
            .map(|each| percent_encoding::percent_decode_str(each).decode_utf8().unwrap());
        let in_query = if style.allow_reserved { value.replace("%2F", "/") } else { value.clone() };
        assert!(
            segments.eq(["a", &value, "b"]) && url.query_pairs().eq([("q".into(), in_query.into())]),
            "{value:?}"
        );
    }
}
