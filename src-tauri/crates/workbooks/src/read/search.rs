//! Finds cells by their value.

use std::ops::ControlFlow;

use pegboard_api::{Error, Result};
use regex::Regex;
use serde::Serialize;

use super::grid::{MAX_TEXT_BYTES, too_large};
use super::source::Source;
use super::value::Content;

const MAX_PATTERN_BYTES: usize = 4096;
/// What a match takes beside its value.
const MATCH_BYTES: usize = 32;

#[derive(Serialize)]
struct Match {
    cell: String,
    value: String,
}

pub fn compile(pattern: &str, is_regex: bool) -> Result<Regex> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(Error::limit(format!("A pattern has {MAX_PATTERN_BYTES} bytes at most")));
    }
    let expression = if is_regex { pattern.into() } else { from_wildcards(pattern) };
    Regex::new(&expression).map_err(|error| Error::invalid(format!("The pattern is unusable: {error}")))
}

fn from_wildcards(pattern: &str) -> String {
    let pieces = pattern.chars().map(|letter| match letter {
        '*' => ".*".into(),
        '?' => ".".into(),
        _ => regex::escape(&letter.to_string()),
    });
    format!("(?s)^{}$", String::from_iter(pieces))
}

pub fn search(source: &mut Source, sheet: &str, pattern: &Regex, first_only: bool) -> Result<String> {
    let mut matches = Vec::new();
    let mut bytes = 0;
    source.scan(sheet, |cell, content| {
        let text = content.text();
        if matches!(content, Content::Uncalculated(_)) || !pattern.is_match(&text) {
            return ControlFlow::Continue(());
        }
        bytes += text.len() + MATCH_BYTES;
        matches.push(Match { cell: cell.to_string(), value: text.into() });
        if first_only || bytes > MAX_TEXT_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    if bytes > MAX_TEXT_BYTES {
        return Err(too_large());
    }
    serde_json::to_string(&matches).map_err(Error::internal)
}
