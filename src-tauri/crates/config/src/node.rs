//! YAML as a tree that remembers where each value came from and how it was spelled.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use indexmap::IndexMap;
use pegboard_api::{Diagnostic, Severity};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{Location, NonFiniteFloatPolicy, Spanned, UserMessageFormatter};

pub const MAX_FILE_BYTES: u64 = 8 << 20;

#[derive(Debug, Clone)]
pub struct Node {
    pub kind: Kind,
    /// For a map's entry, where its key is.
    pub place: Place,
}

#[derive(Debug, Clone)]
pub enum Kind {
    Null,
    /// `text` is what was typed, so `1.10` or `007` can still be read as text.
    Scalar {
        value: Value,
        text: String,
    },
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

#[derive(Debug, Clone)]
pub struct Place {
    pub file: Rc<Path>,
    position: Option<(u32, u32)>,
}

impl Place {
    pub fn whole(file: &Path) -> Self {
        Self { file: file.into(), position: None }
    }

    fn at(&self, location: Location) -> Self {
        Self { file: self.file.clone(), position: Some((location.line() as u32, location.column() as u32)) }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        let (line, column) = self.position.unzip();
        Diagnostic {
            severity: Severity::Error,
            file: self.file.display().to_string(),
            line,
            column,
            message: message.into(),
        }
    }

    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..self.error(message) }
    }
}

pub fn read_bytes(file: &Path, limit: u64) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    std::fs::File::open(file)
        .and_then(|opened| opened.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| Place::whole(file).error(format!("The file cannot be read: {error}")))?;
    if bytes.len() as u64 > limit {
        return Err(Place::whole(file).error(format!(
            "The file is over the limit of {} MB; split it, or take out what is not needed",
            limit >> 20
        )));
    }
    Ok(bytes)
}

pub fn decode(bytes: &[u8], file: &Path) -> Result<String, Diagnostic> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Place::whole(file).error("The file is not valid UTF-8; save it again with that encoding")),
    }
}

impl Node {
    pub fn read(file: &Path) -> Result<Self, Diagnostic> {
        Self::parse(&decode(&read_bytes(file, MAX_FILE_BYTES)?, file)?, file)
    }

    pub fn parse(text: &str, file: &Path) -> Result<Self, Diagnostic> {
        let place = Place::whole(file);
        // A quoted excerpt could show a secret.
        let options = serde_saphyr::options! {
            strict_booleans: true,
            with_snippet: false,
            non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        };
        match serde_saphyr::from_str_with_options::<Option<Spanned<Parsed>>>(text, options) {
            Ok(Some(parsed)) => Ok(Self::build(parsed, text, &place)),
            Ok(None) => Ok(Self { kind: Kind::Null, place }),
            Err(error) => {
                let message = error.render_with_formatter(&UserMessageFormatter);
                let cause = message.split(" at line ").next().unwrap_or_default();
                Err(error
                    .location()
                    .map_or(place.clone(), |location| place.at(location))
                    .error(format!("Not valid YAML: {cause}")))
            }
        }
    }

    fn build(parsed: Spanned<Parsed>, source: &str, file: &Place) -> Self {
        let kind = match parsed.value {
            Parsed::Scalar(Value::Null) => Kind::Null,
            Parsed::Scalar(value) => {
                let span = parsed.defined.span();
                let range = span
                    .byte_offset()
                    .zip(span.byte_len())
                    .map(|(start, length)| start as usize..(start + length) as usize);
                let typed = value.as_str().filter(|text| !is_non_finite(text)).or_else(|| source.get(range?));
                let text = typed.map_or_else(
                    || value.to_string(),
                    |text| if value.is_string() { unquote_non_finite(text) } else { text }.to_owned(),
                );
                Kind::Scalar { value, text }
            }
            Parsed::List(items) => {
                Kind::List(items.into_iter().map(|item| Self::build(item, source, file)).collect())
            }
            Parsed::Map(entries) => Kind::Map(
                entries
                    .into_iter()
                    .map(|(key, value)| {
                        (
                            key.value,
                            Self { place: file.at(key.referenced), ..Self::build(value, source, file) },
                        )
                    })
                    .collect(),
            ),
        };
        Self { kind, place: file.at(parsed.referenced) }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&String, &Node)> {
        if let Kind::Map(entries) = &self.kind { Some(entries) } else { None }.into_iter().flatten()
    }

    /// The entry of that key, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Kind::Map(entries) = &self.kind else { return None };
        entries.get(key).filter(|node| !matches!(node.kind, Kind::Null))
    }

    pub fn take(&mut self, key: &str) -> Option<Node> {
        let Kind::Map(entries) = &mut self.kind else { return None };
        entries.shift_remove(key)
    }

    /// The items of a list with nested lists flattened. A lone value is a list of one.
    pub fn flattened(&self) -> Vec<&Node> {
        match &self.kind {
            Kind::Null => Vec::new(),
            Kind::List(items) => items.iter().flat_map(Self::flattened).collect(),
            _ => vec![self],
        }
    }

    /// Maps merge deeply, null changes nothing, and anything else replaces.
    pub fn merge(&mut self, stronger: Node) {
        match (&mut self.kind, stronger.kind) {
            (_, Kind::Null) => {}
            (Kind::Map(entries), Kind::Map(stronger_entries)) => {
                for (key, value) in stronger_entries {
                    match entries.get_mut(&key) {
                        Some(existing) => existing.merge(value),
                        None => drop(entries.insert(key, value)),
                    }
                }
            }
            (_, kind) => *self = Self { kind, place: stronger.place },
        }
    }

    pub fn to_value(&self) -> Value {
        match &self.kind {
            Kind::Null => Value::Null,
            Kind::Scalar { value, .. } => value.clone(),
            Kind::List(items) => items.iter().map(Self::to_value).collect(),
            Kind::Map(entries) => entries.iter().map(|(key, node)| (key.clone(), node.to_value())).collect(),
        }
    }
}

/// The parser hands over a number too large for a float, such as the token `12e999`, under one of these names.
fn is_non_finite(text: &str) -> bool {
    matches!(text, ".inf" | "-.inf" | ".nan")
}

fn unquote_non_finite(text: &str) -> &str {
    Some(text.trim_matches(['"', '\''])).filter(|bare| is_non_finite(bare)).unwrap_or(text)
}

enum Parsed {
    Scalar(Value),
    List(Vec<Spanned<Parsed>>),
    Map(Vec<(Spanned<String>, Spanned<Parsed>)>),
}

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ParsedVisitor)
    }
}

struct ParsedVisitor;

macro_rules! visit_scalars {
    ($($method:ident($type:ty)),*) => {
        $(fn $method<E>(self, value: $type) -> Result<Parsed, E> { Ok(Parsed::Scalar(value.into())) })*
    };
}

impl<'de> Visitor<'de> for ParsedVisitor {
    type Value = Parsed;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    visit_scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_i128<E>(self, value: i128) -> Result<Parsed, E> {
        Ok(Parsed::Scalar((value as f64).into()))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Parsed, E> {
        Ok(Parsed::Scalar((value as f64).into()))
    }

    fn visit_unit<E>(self) -> Result<Parsed, E> {
        Ok(Parsed::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Parsed, E> {
        Ok(Parsed::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Parsed, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Parsed::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Parsed, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Parsed::Map)
    }
}
