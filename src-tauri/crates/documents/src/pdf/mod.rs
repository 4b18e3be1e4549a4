//! PDF files. The reader lays out the whole document, and each page is then accounted for.

mod pages;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use pages::{Fault, PageFacts};
use pdf_inspector::{DetectionConfig, MarkdownOptions, PdfOptions, PdfProcessResult, ScanStrategy};
use pegboard_api::Result;

use crate::converted::{Converted, Pictures, unsaved_picture};
use crate::{contents, markdown};

const PICTURE_START: &str = "![Image: ";
const PICTURE_END: &str = "](image)";

/// The reader marks where a page starts, but not if the page has only tables or pictures.
struct Stretch<'a> {
    pages: RangeInclusive<u32>,
    text: &'a str,
    /// Whether the first page has running text.
    is_marked: bool,
}

pub fn convert(file: &[u8], _pictures: &mut Pictures<'_>) -> Result<Converted> {
    let read = pdf_inspector::process_pdf_mem_with_options(file, options()).map_err(pages::refusal)?;
    let text = read.markdown.as_deref().unwrap_or_default();
    let stretches = stretches(text, read.page_count);
    let mut facts = pages::examine(file, &stretches.iter().flat_map(doubtful_pages).collect())?;
    for page in garbled_pages(&read, &stretches) {
        facts.entry(page).or_default().fault.get_or_insert(Fault::Garbled);
    }

    // Without headings, the table of contents is made of the pages.
    let has_headings = !contents::headings(text).is_empty();
    let mut blocks = Vec::new();
    for stretch in &stretches {
        push_stretch(&mut blocks, stretch, &facts, has_headings);
    }
    let picture_count = text.lines().filter(|line| is_picture(line)).count();
    let mut warnings = pages::warnings(&facts);
    if picture_count > 0 {
        warnings.push("The pictures of a PDF are not saved.".into());
    }
    Ok(Converted {
        markdown: markdown::document(&blocks),
        counts: format!("{} pages, {picture_count} images", read.page_count),
        pages: read.page_count.to_string(),
        warnings,
    })
}

fn options() -> PdfOptions {
    // Having judged a file to be a scan from a sample of pages, the reader would give no text at all.
    let never_a_scan = DetectionConfig {
        strategy: ScanStrategy::Pages(Vec::new()),
        text_page_ratio_threshold: 0.0,
        ..DetectionConfig::default()
    };
    // What is turned off drops or rewrites text on a guess, such as "cost - tax" to "cost-tax".
    let faithful = MarkdownOptions {
        include_page_numbers: true,
        include_images: true,
        remove_page_numbers: false,
        strip_headers_footers: false,
        fix_hyphenation: false,
        format_urls: false,
        detect_underline: false,
        ..MarkdownOptions::default()
    };
    PdfOptions::new().detection(never_a_scan).markdown(faithful)
}

/// Together they cover every page, in order.
fn stretches(text: &str, page_count: u32) -> Vec<Stretch<'_>> {
    let mut stretches = Vec::new();
    let (mut first_page, mut start, mut is_marked) = (1, 0, false);
    let mut position = 0;
    for line in text.split_inclusive('\n') {
        let next_page = first_page + u32::from(is_marked);
        if let Some(page) = marked_page(line).filter(|page| (next_page..=page_count).contains(page)) {
            if page > first_page {
                stretches.push(Stretch {
                    pages: first_page..=page - 1,
                    text: &text[start..position],
                    is_marked,
                });
            }
            (first_page, start, is_marked) = (page, position + line.len(), true);
        }
        position += line.len();
    }
    stretches.push(Stretch { pages: first_page..=page_count, text: &text[start..], is_marked });
    stretches
}

fn marked_page(line: &str) -> Option<u32> {
    line.trim_end().strip_prefix("<!-- Page ")?.strip_suffix(" -->")?.parse().ok()
}

fn is_picture(line: &str) -> bool {
    line.starts_with(PICTURE_START) && line.ends_with(PICTURE_END)
}

/// The pages that may be scans. A scan can have a little text of its own, such as a stamp.
fn doubtful_pages(stretch: &Stretch<'_>) -> RangeInclusive<u32> {
    let (first, last) = (*stretch.pages.start(), *stretch.pages.end());
    let has_picture = stretch.text.lines().any(is_picture);
    let letters: usize = stretch.text.lines().filter(|line| !is_picture(line)).map(pages::letters).sum();
    let may_be_stamped = has_picture && (letters < pages::FEW_LETTERS || first < last);
    if stretch.is_marked && !may_be_stamped { first + 1..=last } else { first..=last }
}

fn garbled_pages(read: &PdfProcessResult, stretches: &[Stretch<'_>]) -> BTreeSet<u32> {
    let mut pages = BTreeSet::new();
    // The reader also doubts every page of a very short file, and then gives no reason.
    let is_only_short =
        read.ocr_reasons_by_page.is_empty() && read.markdown.as_ref().is_some_and(|text| text.len() < 500);
    if !is_only_short {
        pages.extend(&read.pages_needing_ocr);
    }
    let with_unknown_letters = stretches.iter().filter(|stretch| stretch.text.contains('\u{FFFD}'));
    pages.extend(with_unknown_letters.flat_map(|stretch| stretch.pages.clone()));
    pages
}

fn push_stretch(
    blocks: &mut Vec<String>,
    stretch: &Stretch<'_>,
    facts: &BTreeMap<u32, PageFacts>,
    has_headings: bool,
) {
    let has_text = |page: &u32| facts.get(page).is_none_or(|facts| facts.has_text);
    let first_with_text = stretch.pages.clone().find(has_text);
    let last_with_text = stretch.pages.clone().rfind(has_text);
    let with_text = first_with_text.zip(last_with_text).map(|(first, last)| first..=last);
    for page in stretch.pages.clone() {
        match &with_text {
            Some(pages) if page == *pages.start() => {
                blocks.push(label(pages, has_headings));
                blocks.push(body(stretch, facts));
            }
            Some(pages) if pages.contains(&page) => {}
            _ => blocks.push(label(&(page..=page), has_headings)),
        }
        if let Some(facts) = facts.get(&page) {
            blocks.extend(facts.fault.map(|fault| markdown::warning(&fault.describe(&[page]))));
            blocks.push(markdown::paragraph(&markdown::escape(&facts.hidden_text)));
        }
    }
}

fn label(pages: &RangeInclusive<u32>, has_headings: bool) -> String {
    let (first, last) = (pages.start(), pages.end());
    let name = if first == last { format!("Page {first}") } else { format!("Pages {first}-{last}") };
    if has_headings { format!("<!-- {name} -->") } else { format!("# {name}") }
}

/// A page without text has a warning in place of its pictures.
fn body(stretch: &Stretch<'_>, facts: &BTreeMap<u32, PageFacts>) -> String {
    let pictures_of =
        |page: u32| facts.get(&page).filter(|facts| !facts.has_text).map(|facts| facts.pictures);
    let before: usize = stretch.pages.clone().map_while(pictures_of).sum();
    let after: usize = stretch.pages.clone().rev().map_while(pictures_of).sum();
    let total = stretch.text.lines().filter(|line| is_picture(line)).count();
    let own_pictures = before..total.saturating_sub(after);

    let mut body = String::with_capacity(stretch.text.len());
    let mut pictures_seen = 0;
    for line in stretch.text.lines() {
        if is_picture(line) {
            if own_pictures.contains(&pictures_seen) {
                body.push_str(&(unsaved_picture("") + "\n"));
            }
            pictures_seen += 1;
        } else {
            body.push_str(line);
            body.push('\n');
        }
    }
    body.trim().into()
}

#[test]
fn stretches_cover_every_page_once() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text = String::from_iter((0..5).map(|_| format!("é\n<!-- Page {} -->\n", random.u32(0..9))));
        let covered = stretches(&text, 6).into_iter().flat_map(|stretch| stretch.pages);
        assert!(covered.eq(1..=6), "{text}");
    }
}
