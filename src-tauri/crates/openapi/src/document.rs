//! JSON or YAML into a value, within limits.

use pegboard_api::{Error, Result};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::options::NonFiniteFloatPolicy;
use serde_saphyr::{DuplicateKeyPolicy, UserMessageFormatter};
use url::Url;

pub const MAX_DOCUMENT_BYTES: usize = 64 << 20;
/// serde_json's own limit.
const MAX_DEPTH: usize = 128;
/// What YAML aliases may add to a document.
const MAX_REPLAYED_EVENTS: usize = 2_000_000;

/// Gives the bytes at a `file:` or web address. Blocks.
pub type Reader<'a> = &'a mut dyn FnMut(&Url) -> Result<Vec<u8>>;

pub fn parse(bytes: &[u8]) -> Result<Value, String> {
    parse_to(bytes, MAX_DEPTH)
}

/// For a thread with an ordinary stack.
pub fn parse_shallow(bytes: &[u8]) -> Result<Value, String> {
    parse_to(bytes, 16)
}

fn parse_to(bytes: &[u8], max_depth: usize) -> Result<Value, String> {
    let (text, _, false) = encoding_rs::UTF_8.decode(bytes) else {
        return Err("it is not in UTF-8; save it so".into());
    };
    let as_json = text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(&text));
    match as_json {
        Some(Ok(value)) => Ok(value),
        Some(Err(error)) => {
            parse_yaml(&text, max_depth).map_err(|_| format!("it is not valid JSON: {error}"))
        }
        None => parse_yaml(&text, max_depth),
    }
}

/// A value in which an integer beyond 64 bits becomes a float, as it does from JSON. `Value` itself refuses it.
#[derive(Default)]
struct Wide(Value);

impl<'de> Deserialize<'de> for Wide {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default()).map(Self)
    }
}

macro_rules! scalars {
    ($($method:ident($from:ty as $to:ty)),*) => {
        $(fn $method<E>(self, value: $from) -> Result<Value, E> { Ok(Value::from(value as $to)) })*
    };
}

impl<'de> Visitor<'de> for Wide {
    type Value = Value;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a JSON value")
    }

    scalars!(visit_bool(bool as bool), visit_i64(i64 as i64), visit_u64(u64 as u64), visit_f64(f64 as f64));
    scalars!(visit_i128(i128 as f64), visit_u128(u128 as f64), visit_str(&str as &str));

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose())
            .map(|item| item.map(|Wide(value)| value))
            .collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry::<String, Wide>().transpose());
        entries.map(|entry| entry.map(|(key, Wide(value))| (key, value))).collect()
    }
}

fn parse_yaml(text: &str, max_depth: usize) -> Result<Value, String> {
    let mut options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        budget: serde_saphyr::budget! {
            max_depth: max_depth,
            max_events: MAX_DOCUMENT_BYTES,
            max_nodes: MAX_DOCUMENT_BYTES,
            max_total_scalar_bytes: 2 * MAX_DOCUMENT_BYTES,
            max_aliases: MAX_REPLAYED_EVENTS,
            max_anchors: MAX_REPLAYED_EVENTS,
            max_merge_keys: MAX_REPLAYED_EVENTS,
            enforce_alias_anchor_ratio: false,
        },
    };
    options.alias_limits.max_total_replayed_events = MAX_REPLAYED_EVENTS;
    serde_saphyr::from_str_with_options(text, options).map(|Wide(value)| value).map_err(|error| {
        format!(
            "it is not valid YAML, or too large once its aliases are filled in: {}",
            error.render_with_formatter(&UserMessageFormatter)
        )
    })
}

/// As the user would name it, and without a URL's credentials.
pub fn shown(url: &Url) -> String {
    url.to_file_path().map_or_else(
        |()| format!("{}{}", url.origin().ascii_serialization(), url.path()),
        |path| path.display().to_string(),
    )
}

pub fn unusable(url: &Url, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("{} cannot be used: {cause}", shown(url)))
}

pub fn read(url: &Url, reader: Reader) -> Result<Value> {
    parse(&reader(url)?).map_err(|cause| unusable(url, cause))
}
