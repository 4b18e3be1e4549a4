//! Gives a cell a format that shows its number as a date, and keeps the rest of its look.

use std::collections::HashMap;

use pegboard_api::Result;

use super::book::Book;
use super::refusal;
use crate::dates::Kind;
use crate::xml::{Element, damaged};

/// Lower numbers belong to the formats that are built in.
const FIRST_OWN_FORMAT: u32 = 164;
const AFTER_FORMATS: &[&str] = &["fonts", "fills", "borders", "cellStyleXfs", "cellXfs"];

pub struct Styles {
    part: String,
    root: Element,
    /// The answers of `for_date` so far.
    known: HashMap<(u32, Kind), usize>,
}

impl Styles {
    pub fn read(book: &mut Book) -> Result<Self> {
        let link = book.package.linked(&book.outline.part, "styles")?;
        let part = link.ok_or_else(|| refusal("It has no styles, which a date needs"))?.part;
        Ok(Self { root: book.package.xml(&part)?, part, known: HashMap::new() })
    }

    pub fn keep(self, book: &mut Book) {
        book.package.put(&self.part, &self.root);
    }

    /// The number of a style that is like `style` and shows a date.
    pub fn for_date(&mut self, style: u32, kind: Kind) -> Result<usize> {
        if let Some(known) = self.known.get(&(style, kind)) {
            return Ok(*known);
        }
        let missing = || damaged(format!("it has no style {style}"));
        let old = self.root.items("cellXfs").nth(style as usize).ok_or_else(missing)?.clone();
        let mut number = style as usize;
        if !self.shows(old.number("numFmtId").unwrap_or(0), kind) {
            let new = old.with("numFmtId", self.format_for(kind)?).with("applyNumberFormat", 1);
            let list = self.root.child_mut("cellXfs").ok_or_else(missing)?;
            if !list.elements().any(|other| *other == new) {
                list.push_counted(new.clone());
            }
            number = list.elements().position(|other| *other == new).ok_or_else(missing)?;
        }
        self.known.insert((style, kind), number);
        Ok(number)
    }

    fn shows(&self, format: u32, kind: Kind) -> bool {
        let own = self.root.items("numFmts").find(|it| it.number("numFmtId") == Some(format));
        match (own.map(|it| placeholders(&it.string("formatCode"))), kind) {
            (Some(letters), Kind::Time) => letters.contains(['h', 's']),
            (Some(letters), _) => letters.contains(['d', 'y']),
            (None, Kind::Time) => matches!(format, 18..=21 | 45..=47),
            (None, _) => matches!(format, 14..=17 | 22),
        }
    }

    fn format_for(&mut self, kind: Kind) -> Result<u32> {
        let code = match kind {
            Kind::Date => "yyyy-mm-dd",
            Kind::DateTime => "yyyy-mm-dd hh:mm:ss",
            Kind::Time => "hh:mm:ss",
        };
        // Conditional formats number their own formats from the same range.
        let conditional = self.root.items("dxfs").filter_map(|style| style.child("numFmt"));
        let numbers = self.root.items("numFmts").chain(conditional).filter_map(|it| it.number("numFmtId"));
        let free = numbers.map(|number| number.saturating_add(1)).fold(FIRST_OWN_FORMAT, u32::max);
        let list = self.root.ensure("numFmts", AFTER_FORMATS)?;
        let existing = list.elements().find(|it| it.string("formatCode") == code);
        if let Some(number) = existing.and_then(|it| it.number("numFmtId")) {
            return Ok(number);
        }
        list.push_counted(list.make("numFmt").with("numFmtId", free).with("formatCode", code));
        Ok(free)
    }
}

/// A format's first section in lower case, without its literal text and what is in brackets.
fn placeholders(code: &str) -> String {
    let mut kept = String::new();
    let mut letters = code.chars();
    while let Some(letter) = letters.next() {
        match letter {
            ';' => break,
            '\\' | '_' | '*' => drop(letters.next()),
            '"' => drop(letters.find(|next| *next == '"')),
            '[' => drop(letters.find(|next| *next == ']')),
            _ => kept.push(letter.to_ascii_lowercase()),
        }
    }
    kept
}
