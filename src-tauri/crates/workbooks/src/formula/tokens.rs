//! Splits a formula into pieces that together are its whole text.

use super::reference::Reference;

pub struct Token<'a> {
    pub text: &'a str,
    pub kind: Kind<'a>,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Reference {
        /// The sheet with its `!`, or nothing.
        prefix: &'a str,
        reference: Reference,
    },
    /// The name of a function, a range or a table, or a number.
    Word,
    /// A table's column, such as `[Price]`.
    Brackets,
    /// A quote or a bracket that is never closed, and all that follows it.
    Unclosed,
    Other,
}

pub fn tokens(formula: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = formula;
    std::iter::from_fn(move || {
        let (length, kind) = first_token(rest)?;
        let (text, after) = rest.split_at(length);
        rest = after;
        Some(Token { text, kind })
    })
}

fn first_token(text: &str) -> Option<(usize, Kind<'_>)> {
    let first = text.chars().next()?;
    let (prefix, rest) = text.split_at(prefix_length(text).unwrap_or(0));
    if let Some((length, reference)) = reference_at(rest) {
        return Some((prefix.len() + length, Kind::Reference { prefix, reference }));
    }
    if !prefix.is_empty() {
        return Some((prefix.len(), Kind::Other));
    }
    let closed = |length: Option<usize>, kind| length.map_or((text.len(), Kind::Unclosed), |it| (it, kind));
    Some(match first {
        '"' | '\'' => closed(quoted_length(text, first), Kind::Other),
        '[' => closed(brackets_length(text), Kind::Brackets),
        _ if is_in_word(first) => (word(text).len(), Kind::Word),
        _ => (first.len_utf8(), Kind::Other),
    })
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_.\\$?".contains(letter) || !letter.is_ascii()
}

fn word(text: &str) -> &str {
    &text[..text.find(|letter| !is_in_word(letter)).unwrap_or(text.len())]
}

/// The length of `Sheet!`, `'A sheet'!`, `Jan:Dec!`, `[1]Sheet!` or `#REF!`.
fn prefix_length(text: &str) -> Option<usize> {
    let length = match text.chars().next()? {
        '\'' => quoted_length(text, '\'')?,
        '#' if text.starts_with("#REF!") => "#REF".len(),
        '[' => {
            let workbook = brackets_length(text)?;
            workbook + sheets_length(&text[workbook..])
        }
        _ => sheets_length(text),
    };
    (length > 0 && text[length..].starts_with('!')).then_some(length + 1)
}

fn sheets_length(text: &str) -> usize {
    let first = word(text);
    match text[first.len()..].strip_prefix(':') {
        // In `A1:Sheet!B2` the first word is a cell. A sheet of such a name would be in quotes.
        Some(rest) if !first.is_empty() && Reference::cell(first).is_none() => {
            first.len() + 1 + word(rest).len()
        }
        _ => first.len(),
    }
}

fn reference_at(text: &str) -> Option<(usize, Reference)> {
    // `LOG10(` is a function, though LOG10 is also a cell.
    let ends_at = |length: usize| !text[length..].starts_with(['(', '[', '!']);
    let first = word(text);
    if let Some(rest) = text[first.len()..].strip_prefix(':') {
        let last = word(rest);
        let length = first.len() + 1 + last.len();
        if let Some(range) = Reference::range(first, last).filter(|_| ends_at(length)) {
            return Some((length, range));
        }
    }
    Reference::cell(first).filter(|_| ends_at(first.len())).map(|cell| (first.len(), cell))
}

/// A quote inside is doubled.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut length = 0;
    while text[length..].starts_with(quote) {
        length += text[length + 1..].find(quote)? + 2;
    }
    Some(length)
}

/// Brackets nest, and `'` takes the meaning from the letter after it.
fn brackets_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut letters = text.char_indices();
    while let Some((place, letter)) = letters.next() {
        match letter {
            '\'' => drop(letters.next()),
            '[' => depth += 1,
            ']' if depth == 1 => return Some(place + 1),
            ']' => depth -= 1,
            _ => {}
        }
    }
    None
}
