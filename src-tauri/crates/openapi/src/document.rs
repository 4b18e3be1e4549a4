//! JSON or YAML into a value, within limits.

use pegboard_api::{Error, Result};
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
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    let as_json = text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(&text));
    match as_json {
        Some(Ok(value)) => Ok(value),
        Some(Err(error)) => {
            parse_yaml(&text, max_depth).map_err(|_| format!("it is not valid JSON: {error}"))
        }
        None => parse_yaml(&text, max_depth),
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
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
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
