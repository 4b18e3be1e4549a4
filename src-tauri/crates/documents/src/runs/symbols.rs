//! Fonts that draw a symbol in the place of a letter, such as µ for m.

use std::ops::RangeInclusive;

pub const UNKNOWN: char = char::REPLACEMENT_CHARACTER;
/// Office stores a symbol as its code in the font plus 0xF000.
pub const PRIVATE: RangeInclusive<char> = '\u{F020}'..='\u{F0FF}';

/// Adobe's encoding, from 0x20 and from 0xA0. The pieces of large brackets are left unknown.
const SYMBOL_LOW: &str = concat!(
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?",
    "≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
);
const SYMBOL_HIGH: &str = concat!(
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵",
    "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
    "◊⟨®©™∑\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}\u{FFFD}⟩∫",
);

#[derive(Clone, Copy, PartialEq)]
pub enum Font {
    Ordinary,
    Symbol,
    Wingdings,
    OtherPictures,
}

impl Font {
    pub fn named(name: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "symbol" => Self::Symbol,
            "wingdings" => Self::Wingdings,
            "wingdings 2" | "wingdings 3" | "webdings" | "marlett" | "mt extra" | "zapfdingbats" => {
                Self::OtherPictures
            }
            _ => Self::Ordinary,
        }
    }

    pub fn meaning(self, character: char) -> char {
        let is_private = PRIVATE.contains(&character);
        let code = character as usize - if is_private { 0xF000 } else { 0 };
        let meaning = match (self, code) {
            (Self::Ordinary, _) if is_private => None,
            (Self::Ordinary, _) | (_, ..0x20 | 0x100..) => Some(character),
            (_, 0x20) => Some(' '),
            (Self::Symbol, 0xA0..) => SYMBOL_HIGH.chars().nth(code - 0xA0),
            (Self::Symbol, _) => SYMBOL_LOW.chars().nth(code - 0x20),
            (Self::Wingdings, _) => wingding(code),
            (Self::OtherPictures, _) => None,
        };
        meaning.unwrap_or(UNKNOWN)
    }
}

/// The usual ones: ticks, boxes, bullets, and those that AutoCorrect puts in.
fn wingding(code: usize) -> Option<char> {
    Some(match code {
        0x4A => '☺',
        0x4C => '☹',
        0x6C => '●',
        0x6E => '■',
        0x6F | 0xA8 => '☐',
        0xA7 => '▪',
        0xDF | 0xE7 => '←',
        0xE0 | 0xE8 => '→',
        0xFB => '✗',
        0xFC => '✓',
        0x78 | 0xFD => '☒',
        0xFE => '☑',
        _ => return None,
    })
}
