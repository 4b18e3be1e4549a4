//! The language that a page says it is in.

use dom_query::Document;
use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};

/// As the page's markup states it.
pub fn declared(document: &Document) -> Option<String> {
    let places = [
        ("html", "lang"),
        ("meta[http-equiv='content-language' i]", "content"),
        ("meta[property='og:locale']", "content"),
    ];
    let stated = places.into_iter().filter_map(|(selector, key)| document.select_single(selector).attr(key));
    stated.map(|language| language.trim().to_owned()).find(|language| !language.is_empty())
}

/// `en` of `en-GB` or `en_GB`.
fn without_region(tag: &str) -> &str {
    tag.trim().split(['-', '_']).next().unwrap_or_default()
}

/// `declared` may list several, as in `de, en-GB`.
pub fn check(declared: &str, wanted: &str) -> Result<()> {
    if declared.split(',').any(|tag| without_region(tag).eq_ignore_ascii_case(without_region(wanted))) {
        return Ok(());
    }
    let message = format!("The page says that its language is {}, not {wanted}", clip(declared, 100));
    Err(Error::new(ErrorCode::ToolFailed, message).hint("Leave out target_language to read it anyway."))
}
