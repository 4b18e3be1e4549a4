//! Finds the passwords of database addresses by their place, for those that a script brings and nobody has learnt.
//!
//! Only records are masked so. A file that an agent reads keeps its addresses, since it may be written back.

use std::ops::Range;

use pegboard_config::packs::db::password_ranges;

pub const MAX_ADDRESS_BYTES: usize = 4096;
const MAX_SCHEME_BYTES: usize = 40;
const SCHEMES: [&str; 3] = ["postgres", "mysql", "mariadb"];

/// In order, and without overlaps.
pub fn passwords(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut searched = 0;
    for (at, _) in text.match_indices("://") {
        if at < searched || !ends_with_scheme(&text[..at]) {
            continue;
        }
        let length = text[at..].find(|c: char| c.is_whitespace() || "\"'`\\".contains(c));
        searched = length.map_or(text.len(), |length| at + length);
        let ranges =
            password_ranges(&text[at..searched]).into_iter().map(|range| at + range.start..at + range.end);
        found.extend(ranges.filter(|range| !is_code(&text[range.clone()])));
    }
    found
}

fn ends_with_scheme(text: &str) -> bool {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_SCHEME_BYTES))..];
    let scheme =
        end.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"+_".contains(c)).next().unwrap_or_default();
    SCHEMES.iter().any(|known| scheme.to_ascii_lowercase().contains(known))
}

/// A variable or a command in a password's place is no secret, and a record must show it.
fn is_code(password: &str) -> bool {
    password.starts_with('{') || password.contains("${") || password.contains("$(")
}
