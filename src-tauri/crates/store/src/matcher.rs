//! Which lines of one stored result a search finds.

use std::ops::Range;

use pegboard_api::{Error, Result};
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Capture, Hir, HirKind};

use crate::lines::Line;

const MAX_SEARCH_BYTES: usize = 1000;

pub enum Matcher {
    Regex(Regex, Option<Sieve>),
    /// Lower-case words, each of which a line must hold, give or take a typo.
    Fuzzy(Vec<String>),
}

impl Matcher {
    pub fn new(search: &str, fuzzy: bool) -> Result<Self> {
        if search.len() > MAX_SEARCH_BYTES {
            return Err(Error::limit(format!("`search` is over the limit of {MAX_SEARCH_BYTES} bytes")));
        }
        if fuzzy {
            return Ok(Self::Fuzzy(search.to_lowercase().split_whitespace().map(String::from).collect()));
        }
        let regex = RegexBuilder::new(search).case_insensitive(true).multi_line(true).crlf(true).build();
        regex.map(|regex| Self::Regex(regex, Sieve::new(search))).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::invalid(format!("`search` is not a valid regex: {cause}"))
                .hint("Escape special characters with a backslash, or pass fuzzy=True.")
        })
    }

    pub fn matches(&mut self, line: &Line) -> bool {
        match self {
            Self::Regex(regex, sieve) => {
                sieve.as_mut().is_none_or(|sieve| sieve.lets_through(line))
                    && match line.continues {
                        true => regex
                            .find(line.with_overlap)
                            .is_some_and(|found| found.start() < line.bytes.len()),
                        false => regex.is_match(line.bytes),
                    }
            }
            Self::Fuzzy(words) => {
                let text = String::from_utf8_lossy(line.bytes).to_lowercase();
                words.iter().all(|word| text.contains(word) || has_near_word(&text, word))
            }
        }
    }
}

/// Rules out a whole block of lines in one search, which is far quicker than one for each line.
pub struct Sieve {
    /// The search without `^`, `\b` and the like, which may hold at the edge of a line but not inside a block.
    wider: Regex,
    block: Range<u64>,
    block_matches: bool,
}

impl Sieve {
    fn new(search: &str) -> Option<Self> {
        let parsed = ParserBuilder::new().case_insensitive(true).utf8(false).build().parse(search).ok()?;
        let wider = Regex::new(&without_assertions(&parsed).to_string()).ok()?;
        Some(Self { wider, block: 0..0, block_matches: true })
    }

    fn lets_through(&mut self, line: &Line) -> bool {
        if !self.block.contains(&(line.position + line.with_overlap.len() as u64)) {
            self.block = line.position..line.position + line.onwards.len() as u64;
            self.block_matches = self.wider.is_match(line.onwards);
        }
        self.block_matches
    }
}

fn without_assertions(pattern: &Hir) -> Hir {
    match pattern.kind() {
        HirKind::Look(_) => Hir::empty(),
        HirKind::Capture(group) => without_assertions(&group.sub),
        // In a group, or `(a+)?` would be printed as the lazy `a+?`.
        HirKind::Repetition(repeated) => Hir::repetition(repeated.with(Hir::capture(Capture {
            index: 1,
            name: None,
            sub: Box::new(without_assertions(&repeated.sub)),
        }))),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(without_assertions).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(without_assertions).collect()),
        HirKind::Empty | HirKind::Literal(_) | HirKind::Class(_) => pattern.clone(),
    }
}

fn has_near_word(text: &str, word: &str) -> bool {
    let typos = (word.chars().count() / 4).min(2);
    let parts = text.split(|c: char| !c.is_alphanumeric() && !word.contains(c));
    typos > 0
        && parts
            .filter(|part| part.len().abs_diff(word.len()) <= typos)
            .any(|part| strsim::osa_distance(part, word) <= typos)
}

#[test]
fn the_sieve_changes_no_answer() {
    let mut random = fastrand::Rng::with_seed(11);
    let mut join = |pieces: &[&str], most| {
        String::from_iter((0..random.usize(1..most)).map(|_| pieces[random.usize(..pieces.len())]))
    };
    let syntax =
        Vec::from_iter(r"a B É x . ^ $ \A \z \b \B \s [^a] | + ? (a+)? (x|^) (?-i) (?-u:\xc3)".split(' '));
    let (filler, long) = (format!("{}\n", "-".repeat(99)).repeat(650), "x".repeat(3999));
    let (mut found, mut ruled_out) = (0, 0);
    for _ in 0..300 {
        let text = join(&["a", "b", "é", " ", "\n", "\r\n", "a", "b", &long, &filler], 9);
        let search = join(&syntax, 5);
        let Ok(Matcher::Regex(regex, sieve)) = Matcher::new(&search, false) else { continue };
        let (mut sieved, mut plain) = (Matcher::Regex(regex.clone(), sieve), Matcher::Regex(regex, None));
        let mut lines = crate::lines::Lines::new(text.as_bytes(), 0);
        while let Some(line) = lines.next().unwrap() {
            let is_found = plain.matches(&line);
            assert_eq!(sieved.matches(&line), is_found, "{search} at {}", line.position);
            found += usize::from(is_found);
            ruled_out +=
                usize::from(matches!(sieved, Matcher::Regex(_, Some(Sieve { block_matches: false, .. }))));
        }
    }
    assert!(found > 1000 && ruled_out > 1000, "{found} found, {ruled_out} ruled out");
}
