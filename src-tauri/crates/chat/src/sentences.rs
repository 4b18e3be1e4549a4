//! Streamed Markdown as sentences to read aloud.

use std::sync::LazyLock;

use regex::Regex;

/// Text that never ends a sentence is spoken in pieces of about this size.
const MAX_SENTENCE_BYTES: usize = 400;
const ABBREVIATIONS: [&str; 8] = ["e.g.", "i.e.", "Mr.", "Mrs.", "Ms.", "Dr.", "vs.", "St."];

static UNSPOKEN: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\]\([^)]*\)|https?://\S+|^\s*[-+]\s|[*`#>~\[\]]").ok());

#[derive(Default)]
pub struct Sentences {
    pending: String,
    is_in_code: bool,
}

impl Sentences {
    /// The sentences that this piece completes.
    pub fn push(&mut self, piece: &str) -> Vec<String> {
        let mut sentences = Vec::new();
        for character in piece.chars() {
            let ends_here =
                character == '\n' || character.is_whitespace() && !self.is_in_code && self.is_whole();
            self.pending.push(character);
            if ends_here || "。!?".contains(character) && !character.is_ascii() && !self.is_in_code {
                sentences.extend(self.finish());
            }
        }
        sentences
    }

    fn is_whole(&self) -> bool {
        let word = self.pending.rsplit(char::is_whitespace).next().unwrap_or_default();
        let word = word.trim_matches(['"', '”', '(', ')', '*']);
        let is_number =
            word.len() == self.pending.trim_start().len() && word.starts_with(|c: char| c.is_ascii_digit());
        self.pending.len() > MAX_SENTENCE_BYTES
            || word.ends_with(['.', '!', '?']) && !is_number && !ABBREVIATIONS.contains(&word)
    }

    /// What is left, if it has anything to say. Code is not read.
    pub fn finish(&mut self) -> Option<String> {
        let text = std::mem::take(&mut self.pending);
        let is_fence = ["```", "~~~"].iter().any(|fence| text.trim_start().starts_with(fence));
        self.is_in_code ^= is_fence;
        let plain = UNSPOKEN
            .as_ref()
            .filter(|_| !is_fence && !self.is_in_code)?
            .replace_all(&text, "")
            .replace(['_', '|'], " ");
        plain.contains(char::is_alphanumeric).then(|| Vec::from_iter(plain.split_whitespace()).join(" "))
    }
}

#[test]
fn sentences_are_the_same_however_the_stream_is_cut() {
    let text = "# Plan\n1. Use **git**, e.g. [the log](https://a.b/c). It took 1.5 s!\n```py\nx = 1. + 2\n```\n- 好。Done";
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let (mut sentences, mut spoken, mut rest) = (Sentences::default(), Vec::new(), text);
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(rest.ceil_char_boundary(random.usize(1..9)));
            spoken.extend(sentences.push(piece));
        }
        spoken.extend(sentences.finish());
        assert_eq!(spoken, ["Plan", "1. Use git, e.g. the log.", "It took 1.5 s!", "好。", "Done"]);
    }
}
