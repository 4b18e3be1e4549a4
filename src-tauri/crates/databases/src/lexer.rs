//! Splits SQL just far enough to tell its code from its strings and comments.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Dialect {
    Sqlite,
    Postgres,
    /// MariaDB too.
    Mysql,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// White space or a comment.
    Blank,
    /// A keyword, a name or a number.
    Word,
    /// A string or a quoted name. Also a comment that MySQL runs, such as `/*!80000 ... */`.
    Quoted,
    /// `:name`
    Parameter,
    Symbol,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

/// Joined, the tokens give `sql` again. What is left open runs to the end, for the database to refuse.
pub fn tokens(sql: &str, dialect: Dialect) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest = sql;
    while !rest.is_empty() {
        let follows_word =
            tokens.last().is_some_and(|last| matches!(last.kind, Kind::Word | Kind::Parameter));
        let (kind, length) = first_token(rest, dialect, follows_word);
        let (text, after) = rest.split_at(length);
        tokens.push(Token { kind, text });
        rest = after;
    }
    tokens
}

/// Every token ends at an ASCII character or at the end, so its length never splits a character.
fn first_token(text: &str, dialect: Dialect, follows_word: bool) -> (Kind, usize) {
    use Dialect::{Mysql, Postgres, Sqlite};
    let bytes = text.as_bytes();
    match (bytes, dialect) {
        ([b'-', b'-', next, ..], Mysql) if *next > b' ' && *next != 0x7f => (Kind::Symbol, 1),
        ([b'-', b'-', ..], Postgres) => (Kind::Blank, text.find(['\n', '\r']).unwrap_or(text.len())),
        ([b'-', b'-', ..], _) | ([b'#', ..], Mysql) => (Kind::Blank, end_of(text, 1, "\n")),
        ([b'/', b'*', b'!', ..] | [b'/', b'*', b'M', b'!', ..], Mysql) => {
            (Kind::Quoted, end_of(text, 2, "*/"))
        }
        ([b'/', b'*', ..], Postgres) => (Kind::Blank, nested_comment(bytes)),
        ([b'/', b'*', ..], _) => (Kind::Blank, end_of(text, 2, "*/")),
        ([b'e' | b'E', b'\'', ..], Postgres) => (Kind::Quoted, 1 + quoted(&bytes[1..], true)),
        ([b'\'' | b'"', ..], _) => (Kind::Quoted, quoted(bytes, dialect == Mysql)),
        ([b'`', ..], Sqlite | Mysql) => (Kind::Quoted, quoted(bytes, false)),
        ([b'[', ..], Sqlite) => (Kind::Quoted, end_of(text, 1, "]")),
        ([b'$', ..], Postgres) if let Some(tag) = dollar_tag(text) => {
            (Kind::Quoted, end_of(text, tag.len(), tag))
        }
        ([b':' | b'\\', b':', ..], _) => (Kind::Symbol, 2),
        // A colon straight after a word belongs to a slice or a label, as in `list[1:n]`.
        ([b':', next, ..], _) if !follows_word && is_in_name(*next) && !next.is_ascii_digit() => {
            (Kind::Parameter, 1 + count(&bytes[1..], is_in_name))
        }
        ([first, ..], _) if is_in_word(*first) => (Kind::Word, count(bytes, is_in_word)),
        ([first, ..], _) if first.is_ascii_whitespace() => {
            (Kind::Blank, count(bytes, |byte| byte.is_ascii_whitespace()))
        }
        _ => (Kind::Symbol, 1),
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn is_in_word(byte: u8) -> bool {
    is_in_name(byte) || byte == b'$'
}

fn count(bytes: &[u8], belongs: fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|byte| belongs(**byte)).count()
}

/// The place after the first `closer` from `start` on.
fn end_of(text: &str, start: usize, closer: &str) -> usize {
    text[start..].find(closer).map_or(text.len(), |found| start + found + closer.len())
}

/// The first byte is the quote. Doubled, it stands for itself.
fn quoted(bytes: &[u8], has_escapes: bool) -> usize {
    let quote = bytes[0];
    let mut at = 1;
    while at < bytes.len() {
        match bytes[at..] {
            [b'\\', ..] if has_escapes => at += 2,
            [first, second, ..] if first == quote && second == quote => at += 2,
            [first, ..] if first == quote => return at + 1,
            _ => at += 1,
        }
    }
    bytes.len()
}

fn nested_comment(bytes: &[u8]) -> usize {
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 && at < bytes.len() {
        let (change, length) = match bytes[at..] {
            [b'/', b'*', ..] => (1, 2),
            [b'*', b'/', ..] => (-1, 2),
            _ => (0, 1),
        };
        depth += change;
        at += length;
    }
    at
}

/// `$$` or `$name$`.
fn dollar_tag(text: &str) -> Option<&str> {
    let after = &text.as_bytes()[1..];
    let length = count(after, is_in_name);
    let is_tag = after.get(length) == Some(&b'$') && !after[0].is_ascii_digit();
    is_tag.then(|| &text[..length + 2])
}
