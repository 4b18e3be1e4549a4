//! Tells a word from a generated key.

const MAX_WORD_LETTERS: usize = 14;

/// Such as `postgres`: letters in one case, or capitalised, that can be pronounced. No generated key reads so.
pub fn is_ordinary_word(text: &str) -> bool {
    let is_vowel = |letter: char| "aeiouyAEIOUY".contains(letter);
    let has_plain_case =
        text.bytes().skip(1).all(|letter| letter.is_ascii_lowercase()) || text == text.to_uppercase();
    text.len() <= MAX_WORD_LETTERS
        && text.bytes().all(|letter| letter.is_ascii_alphabetic())
        && has_plain_case
        && text.split(is_vowel).all(|consonants| consonants.len() <= 4)
}
