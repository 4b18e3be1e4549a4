//! Finds the pages that cannot be read in full, and says what is wrong with them.

use std::collections::BTreeMap;

use pdf_inspector::types::ItemType;
use pdf_inspector::{PdfError, TextItem};
use pegboard_api::{Error, Result};

use crate::refusal::{damaged, encrypted};

/// More than a stamp, a header and a footer have together.
const FEW_LETTERS: usize = 300;
/// Half of an A4 page, in square points.
const LARGE_AREA: f32 = 250_000.0;
const WHOLE_PAGE: [f32; 4] = [-1e5, -1e5, 1e5, 1e5];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Scanned,
    /// A scan with text behind it, which a scanner or an OCR program put there.
    Recognized,
    MostlyPicture,
    Blank,
    Garbled,
    /// The reader takes a symbol for the letter that has its code.
    Symbols,
}

#[derive(Default)]
pub struct Page {
    pub fault: Option<Fault>,
    /// The pieces of visible text, with their positions.
    pub items: Vec<TextItem>,
    pub pictures: Vec<TextItem>,
    pub hidden_text: String,
}

impl Page {
    pub fn has_text(&self) -> bool {
        !self.items.is_empty()
    }

    fn find_fault(&self) -> Option<Fault> {
        if !self.has_text() {
            return Some(if self.pictures.is_empty() { Fault::Blank } else { Fault::Scanned });
        }
        let letters: usize = self.items.iter().map(|item| letters(&item.text)).sum();
        let area: f32 = self.pictures.iter().map(|picture| (picture.width * picture.height).abs()).sum();
        if letters < FEW_LETTERS && area >= LARGE_AREA {
            return Some(Fault::MostlyPicture);
        }
        let is_guess =
            |item: &TextItem| item.legacy_symbol_rewrite && !item.text.trim().starts_with(['•', '✓']);
        self.items.iter().any(is_guess).then_some(Fault::Symbols)
    }
}

pub fn refusal(error: PdfError) -> Error {
    match error {
        PdfError::Encrypted => encrypted(),
        other => damaged(other),
    }
}

fn letters(text: &str) -> usize {
    text.chars().filter(|character| character.is_alphanumeric()).count()
}

/// Every page, by its number.
pub fn examine(file: &[u8], items: Vec<TextItem>, page_count: u32) -> Result<BTreeMap<u32, Page>> {
    let mut pages = BTreeMap::from_iter((1..=page_count).map(|number| (number, Page::default())));
    for item in items {
        let Some(page) = pages.get_mut(&item.page) else { continue };
        match item.item_type {
            ItemType::Image => page.pictures.push(item),
            ItemType::Text | ItemType::FormField if !item.text.trim().is_empty() => page.items.push(item),
            _ => {}
        }
    }
    for page in pages.values_mut() {
        page.fault = page.find_fault();
    }
    add_hidden_text(file, &mut pages)?;
    Ok(pages)
}

/// Only the reader's function for regions gives invisible text. It counts pages from 0.
fn add_hidden_text(file: &[u8], pages: &mut BTreeMap<u32, Page>) -> Result<()> {
    let without_text = pages.iter().filter(|(_, page)| !page.has_text());
    let regions = Vec::from_iter(without_text.map(|(number, _)| (number - 1, vec![WHOLE_PAGE])));
    if regions.is_empty() {
        return Ok(());
    }
    for found in pdf_inspector::extract_text_in_regions_mem(file, &regions).map_err(refusal)? {
        let Some((region, page)) = found.regions.first().zip(pages.get_mut(&(found.page + 1))) else {
            continue;
        };
        let text = without_picture_names(&region.text);
        if letters(&text) > 0 {
            page.fault = Some(Fault::Recognized);
            page.hidden_text = text;
        }
    }
    Ok(())
}

/// The reader writes `[Image: Im0]` for a picture.
fn without_picture_names(text: &str) -> String {
    let mut pieces = text.split("[Image: ");
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    kept.extend(pieces.map(|piece| piece.split_once(']').map_or(piece, |(_, rest)| rest)));
    kept
}

/// One for each kind of fault.
pub fn warnings(pages: &BTreeMap<u32, Page>) -> Vec<String> {
    let mut pages_by_fault = BTreeMap::<Fault, Vec<u32>>::new();
    for (number, page) in pages {
        if let Some(fault) = page.fault {
            pages_by_fault.entry(fault).or_default().push(*number);
        }
    }
    pages_by_fault.iter().map(|(fault, pages)| fault.describe(pages)).collect()
}

impl Fault {
    pub fn describe(self, pages: &[u32]) -> String {
        let what = match self {
            Self::Scanned => "scanned, or only a picture. Reading it needs OCR.",
            Self::Recognized => "scanned. The text is from an earlier OCR, and may have mistakes.",
            Self::MostlyPicture => "mostly a picture, perhaps a scan. Reading the picture needs OCR.",
            Self::Blank => "no text was found. It is blank, drawn or damaged.",
            Self::Garbled => "the text looks garbled, so some of it may be missing or wrong.",
            Self::Symbols => "a symbol may read as a letter, such as µ as m.",
        };
        about(pages, what)
    }
}

pub fn about(pages: &[u32], what: &str) -> String {
    let runs = pages.chunk_by(|page, next| page + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let noun = if pages.len() == 1 { "Page" } else { "Pages" };
    format!("{noun} {}: {what}", Vec::from_iter(runs).join(", "))
}
