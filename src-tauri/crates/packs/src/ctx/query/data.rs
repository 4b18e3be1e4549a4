//! A JSON value whose numbers keep their digits, whose keys keep their order, and which is cheap to copy.

use std::iter::Peekable;
use std::rc::Rc;

use indexmap::IndexMap;
use pegboard_api::json::may_be_rounded;
use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use serde_json::Value;
use serde_saphyr::NonFiniteFloatPolicy;

use super::number::Number;
use crate::stored_texts::{MAX_TEXT_BYTES, is_json};

const MAX_DEPTH: usize = 128;
const MAX_VALUES: usize = 5_000_000;
const MAX_YAML_BYTES: usize = 4 << 20;

pub type Members = IndexMap<Rc<str>, Data>;

#[derive(Clone)]
pub enum Data {
    Null,
    Bool(bool),
    Number(Number),
    Text(Rc<str>),
    Array(Rc<[Data]>),
    Object(Rc<Members>),
}

/// The strings, numbers, words and punctuation of valid JSON.
fn tokens(json: &str) -> impl Iterator<Item = &str> {
    let mut rest = json;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let length = match rest.as_bytes().first()? {
            b'"' => string_length(rest),
            b'{' | b'}' | b'[' | b']' | b',' | b':' => 1,
            _ => rest.find([',', ']', '}', ' ', '\t', '\r', '\n']).unwrap_or(rest.len()),
        };
        let (token, after) = rest.split_at(length);
        rest = after;
        Some(token)
    })
}

/// With both quotes.
fn string_length(json: &str) -> usize {
    let mut is_escaped = false;
    for (at, byte) in json.bytes().enumerate().skip(1) {
        if byte == b'"' && !is_escaped {
            return at + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    json.len()
}

/// Valid JSON without its spaces. An escaped letter is written out, so that a search finds it.
pub fn compact(json: &str) -> String {
    let mut output = String::with_capacity(json.len());
    for token in tokens(json) {
        let decoded = if token.contains("\\u") { serde_json::from_str::<Value>(token).ok() } else { None };
        match decoded {
            Some(text) => output += &text.to_string(),
            None => output += token,
        }
    }
    output
}

struct Reader<Tokens: Iterator> {
    tokens: Peekable<Tokens>,
    values: usize,
}

impl<'a, Tokens: Iterator<Item = &'a str>> Reader<Tokens> {
    fn value(&mut self, depth: usize) -> Result<Data> {
        self.values += 1;
        if depth > MAX_DEPTH || self.values > MAX_VALUES {
            return Err(Error::limit(format!(
                "The JSON is over the limit of {MAX_DEPTH} levels or {MAX_VALUES} values"
            ))
            .hint("Search it with ctx.grep."));
        }
        Ok(match self.tokens.next().unwrap_or("null") {
            "null" => Data::Null,
            "true" => Data::Bool(true),
            "false" => Data::Bool(false),
            "[" => {
                let mut items = Vec::new();
                while self.has_more("]") {
                    items.push(self.value(depth + 1)?);
                }
                Data::Array(items.into())
            }
            "{" => {
                let mut members = Members::new();
                while self.has_more("}") {
                    let key = decode(self.tokens.next().unwrap_or_default())?;
                    self.tokens.next_if_eq(&":");
                    members.insert(key, self.value(depth + 1)?);
                }
                Data::Object(members.into())
            }
            token if token.starts_with('"') => Data::Text(decode(token)?),
            token => Data::Number(Number::from_token(token)),
        })
    }

    /// Passes the comma before the next item, or the bracket after the last.
    fn has_more(&mut self, closing: &'a str) -> bool {
        self.tokens.next_if_eq(&",");
        self.tokens.next_if_eq(&closing).is_none()
    }
}

fn decode(token: &str) -> Result<Rc<str>> {
    let text: String = serde_json::from_str(token).map_err(|error| {
        Error::invalid(format!("A string in the JSON is not valid Unicode: {error}"))
            .hint("Search it with ctx.grep.")
    })?;
    Ok(text.into())
}

fn not_data(cause: &str) -> Error {
    Error::invalid(format!("The text is not JSON, and cannot be read as YAML: {}", clip(cause, 300)))
        .hint("Use ctx.grep or ctx.slice.")
}

impl Data {
    /// `json` is valid.
    pub fn from_json(json: &str) -> Result<Self> {
        Reader { tokens: tokens(json).peekable(), values: 0 }.value(0)
    }

    /// Any text is a YAML scalar, so only a map or a list counts.
    pub fn from_yaml(text: &str) -> Result<Self> {
        if text.len() > MAX_YAML_BYTES {
            return Err(not_data("it is over the limit of 4 MB"));
        }
        let options = serde_saphyr::options! {
            strict_booleans: true,
            with_snippet: false,
            non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        };
        let value: Value = serde_saphyr::from_str_with_options(text, options)
            .map_err(|error| not_data(&error.to_string()))?;
        if !value.is_object() && !value.is_array() {
            return Err(not_data("it is not a map or a list"));
        }
        if may_be_rounded(&value) {
            return Err(not_data("it holds a number beyond 64 bits, which would be rounded"));
        }
        Self::from_json(&value.to_string())
    }

    pub fn from_text(text: &str) -> Result<Self> {
        if is_json(text) { Self::from_json(text) } else { Self::from_yaml(text) }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) => "number",
            Self::Text(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
        }
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Bool(is_true) => *is_true,
            Self::Number(_) => true,
            Self::Text(text) => !text.is_empty(),
            Self::Array(items) => !items.is_empty(),
            Self::Object(members) => !members.is_empty(),
        }
    }

    pub fn to_compact_json(&self) -> Result<String> {
        let mut json = String::new();
        self.write(&mut json, None)?;
        Ok(json)
    }

    pub fn to_indented_json(&self) -> Result<String> {
        let mut json = String::new();
        self.write(&mut json, Some(0))?;
        Ok(json)
    }

    /// A value can hold one part many times over, so its text may be far larger than it is.
    fn write(&self, json: &mut String, level: Option<usize>) -> Result<()> {
        match self {
            Self::Null => *json += "null",
            Self::Bool(is_true) => *json += if *is_true { "true" } else { "false" },
            Self::Number(number) => *json += number.text(),
            Self::Text(text) => *json += &quoted(text),
            Self::Array(items) => write_all(json, level, ['[', ']'], items.iter().map(|item| (None, item)))?,
            Self::Object(members) => {
                write_all(
                    json,
                    level,
                    ['{', '}'],
                    members.iter().map(|(key, member)| (Some(&**key), member)),
                )?;
            }
        }
        if json.len() as u64 > MAX_TEXT_BYTES {
            return Err(Error::limit("The result is over the limit of 64 MB").hint("Select less."));
        }
        Ok(())
    }
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

fn write_all<'a>(
    json: &mut String,
    level: Option<usize>,
    [opening, closing]: [char; 2],
    parts: impl ExactSizeIterator<Item = (Option<&'a str>, &'a Data)>,
) -> Result<()> {
    let inner = level.map(|level| level + 1);
    let has_parts = parts.len() > 0;
    json.push(opening);
    for (at, (key, part)) in parts.enumerate() {
        if at > 0 {
            json.push(',');
        }
        break_line(json, inner);
        if let Some(key) = key {
            *json += &quoted(key);
            *json += if level.is_some() { ": " } else { ":" };
        }
        part.write(json, inner)?;
    }
    if has_parts {
        break_line(json, level);
    }
    json.push(closing);
    Ok(())
}

fn break_line(json: &mut String, level: Option<usize>) {
    if let Some(level) = level {
        json.push('\n');
        json.extend(std::iter::repeat_n(' ', 2 * level));
    }
}

#[test]
fn fuzz_json_is_read_and_written_as_serde_does_it() {
    fn any(random: &mut fastrand::Rng, depth: u8) -> Value {
        const TEXTS: [&str; 6] = ["", "a\\", "\"]", ", :", "é\n", "\\u0041\u{1}"];
        let text = |random: &mut fastrand::Rng| TEXTS[random.usize(..TEXTS.len())].to_owned();
        match random.u8(..if depth == 0 { 4 } else { 6 }) {
            0 => Value::Null,
            1 => random.i64(..).into(),
            2 => random.f64().into(),
            3 => text(random).into(),
            4 => (0..random.u8(..4)).map(|_| any(random, depth - 1)).collect(),
            _ => (0..random.u8(..4)).map(|_| (text(random), any(random, depth - 1))).collect(),
        }
    }
    for mut random in pegboard_fuzz::generators(8) {
        for _ in 0..500 {
            let value = any(&mut random, 4);
            let indented = format!("{value:#}");
            assert_eq!(compact(&indented), value.to_string());
            assert_eq!(Data::from_json(&indented).unwrap().to_compact_json().unwrap(), value.to_string());
            assert_eq!(Data::from_json(&value.to_string()).unwrap().to_indented_json().unwrap(), indented);
        }
    }
}
