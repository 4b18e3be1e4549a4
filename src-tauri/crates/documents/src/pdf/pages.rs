//! A second look at the pages that may be scans, and the words for what is wrong with them.

use std::collections::{BTreeMap, HashSet};

use pdf_inspector::PdfError;
use pdf_inspector::types::ItemType;
use pegboard_api::{Error, Result};

use crate::refusal::{damaged, encrypted};

/// More than a stamp, a header and a footer have together.
pub const FEW_LETTERS: usize = 300;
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
}

pub struct PageFacts {
    pub fault: Option<Fault>,
    pub has_text: bool,
    pub pictures: usize,
    pub hidden_text: String,
}

impl Default for PageFacts {
    fn default() -> Self {
        Self { fault: None, has_text: true, pictures: 0, hidden_text: String::new() }
    }
}

#[derive(Default)]
struct Measures {
    has_text: bool,
    letters: usize,
    pictures: usize,
    picture_area: f32,
}

pub fn refusal(error: PdfError) -> Error {
    match error {
        PdfError::Encrypted => encrypted(),
        other => damaged(other),
    }
}

pub fn letters(text: &str) -> usize {
    text.chars().filter(|character| character.is_alphanumeric()).count()
}

/// Parses the file again only if there are such pages.
pub fn examine(file: &[u8], pages: &HashSet<u32>) -> Result<BTreeMap<u32, PageFacts>> {
    let mut facts = BTreeMap::new();
    for (page, Measures { has_text, letters, pictures, picture_area }) in measure(file, pages)? {
        let fault = match (has_text, pictures) {
            (false, 0) => Some(Fault::Blank),
            (false, _) => Some(Fault::Scanned),
            (true, _) => {
                (letters < FEW_LETTERS && picture_area >= LARGE_AREA).then_some(Fault::MostlyPicture)
            }
        };
        facts.insert(page, PageFacts { fault, has_text, pictures, hidden_text: String::new() });
    }
    add_hidden_text(file, &mut facts)?;
    Ok(facts)
}

fn measure(file: &[u8], pages: &HashSet<u32>) -> Result<BTreeMap<u32, Measures>> {
    let mut measures = BTreeMap::from_iter(pages.iter().map(|page| (*page, Measures::default())));
    if pages.is_empty() {
        return Ok(measures);
    }
    let items = pdf_inspector::extractor::extract_text_with_positions_mem_pages(file, Some(pages));
    for item in items.map_err(refusal)? {
        let Some(page) = measures.get_mut(&item.page) else { continue };
        match item.item_type {
            ItemType::Image => {
                page.pictures += 1;
                page.picture_area += (item.width * item.height).abs();
            }
            ItemType::Text | ItemType::FormField => {
                page.has_text |= !item.text.trim().is_empty();
                page.letters += letters(&item.text);
            }
            ItemType::Link(_) => {}
        }
    }
    Ok(measures)
}

/// Only the reader's function for regions gives invisible text. It counts pages from 0.
fn add_hidden_text(file: &[u8], facts: &mut BTreeMap<u32, PageFacts>) -> Result<()> {
    let without_text = facts.iter().filter(|(_, facts)| !facts.has_text);
    let regions = Vec::from_iter(without_text.map(|(page, _)| (page - 1, vec![WHOLE_PAGE])));
    if regions.is_empty() {
        return Ok(());
    }
    for found in pdf_inspector::extract_text_in_regions_mem(file, &regions).map_err(refusal)? {
        let Some((region, facts)) = found.regions.first().zip(facts.get_mut(&(found.page + 1))) else {
            continue;
        };
        let text = without_picture_names(&region.text);
        if letters(&text) > 0 {
            facts.fault = Some(Fault::Recognized);
            facts.hidden_text = text;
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
pub fn warnings(facts: &BTreeMap<u32, PageFacts>) -> Vec<String> {
    let mut pages_by_fault = BTreeMap::<Fault, Vec<u32>>::new();
    for (page, facts) in facts {
        if let Some(fault) = facts.fault {
            pages_by_fault.entry(fault).or_default().push(*page);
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
            Self::Garbled => "a font cannot be decoded, so text may be missing or wrong.",
        };
        let runs = pages.chunk_by(|page, next| page + 1 == *next).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        let noun = if pages.len() == 1 { "Page" } else { "Pages" };
        format!("{noun} {}: {what}", Vec::from_iter(runs).join(", "))
    }
}
