//! Finds the references in a formula, and rewrites them.

pub mod entry;
mod reference;
#[cfg(test)]
mod tests;
mod tokens;

use pegboard_api::Result;
pub use reference::{Reference, Scope};
pub use tokens::{Kind, tokens};

use crate::address::Area;

pub const BROKEN: &str = "#REF!";

/// Puts what `change` gives in the place of each reference, and `#REF!` for none. All else stays as it is.
pub fn rewrite(
    formula: &str,
    change: impl Fn(&Scope, Reference) -> Result<Option<Reference>>,
) -> Result<String> {
    let mut rewritten = String::new();
    for token in tokens(formula) {
        let Kind::Reference { prefix, reference } = token.kind else {
            rewritten.push_str(token.text);
            continue;
        };
        match change(&Scope::of(prefix), reference)? {
            Some(new) if new == reference => rewritten.push_str(token.text),
            Some(new) => rewritten.push_str(&format!("{prefix}{new}")),
            None => rewritten.push_str(&format!("{prefix}{BROKEN}")),
        }
    }
    Ok(rewritten)
}

/// The formula as it is when copied so many rows down and columns to the right.
pub fn copied(formula: &str, (rows, columns): (i64, i64)) -> Result<String> {
    rewrite(formula, |_, reference| Ok(reference.copied(rows, columns)))
}

/// An area as a file may state it, which includes whole columns such as `A:C`.
pub fn stored_area(text: &str) -> Result<Area> {
    match text.split_once(':').and_then(|(first, last)| Reference::range(first, last)) {
        Some(range) => Ok(range.area()),
        None => Area::parse(text),
    }
}
