//! PDF files. The reader lays out the whole document, and each page is then accounted for.

mod bookmarks;
mod edges;
mod pages;
mod pictures;
mod png;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use bookmarks::Headings;
use pages::{Fault, Page};
use pdf_inspector::{DetectionConfig, MarkdownOptions, PdfOptions, PdfProcessResult, ScanStrategy, TextItem};
use pegboard_api::{Error, Result};
use pictures::Album;

use crate::converted::{Converted, Pictures};
use crate::{contents, markdown};

const PICTURE_START: &str = "![Image: ";
const PICTURE_END: &str = "](image)";
const TABLE_CAUTION: &str =
    "tables may be inferred from the layout, so a value or label can be in the wrong column or row.";
/// The reader recurses.
const STACK_BYTES: usize = 64 << 20;

/// The reader marks where a page starts, but not if the page has only tables or pictures.
struct Stretch<'a> {
    pages: RangeInclusive<u32>,
    text: &'a str,
}

impl Stretch<'_> {
    fn has_table(&self) -> bool {
        self.text.lines().any(|line| line.starts_with("|---"))
    }
}

/// What stands at the start of a page.
struct Labels {
    are_comments: bool,
    bookmarks: Headings,
}

impl Labels {
    fn of(&self, pages: RangeInclusive<u32>) -> Vec<String> {
        let (first, last) = (pages.start(), pages.end());
        let name = if first == last { format!("Page {first}") } else { format!("Pages {first}-{last}") };
        let mut blocks =
            vec![if self.are_comments { format!("<!-- {name} -->") } else { format!("# {name}") }];
        blocks.extend(self.bookmarks.range(pages).flat_map(|(_, headings)| headings.clone()));
        blocks
    }
}

pub fn convert(file: &[u8], pictures: &mut Pictures<'_>) -> Result<Converted> {
    let (read, items) = read_text(file)?;
    let text = read.markdown.as_deref().unwrap_or_default();
    let stretches = stretches(text, read.page_count);
    let mut pages = pages::examine(file, items, read.page_count)?;
    for number in garbled_pages(&read, &stretches) {
        let page = pages.entry(number).or_default();
        if matches!(page.fault, None | Some(Fault::Symbols)) {
            page.fault = Some(Fault::Garbled);
        }
    }

    // Without headings, the table of contents is made of the bookmarks, or else of the pages.
    let has_own_headings = !contents::headings(text).is_empty();
    let picture_count: usize = pages.values().map(|page| page.pictures.len()).sum();
    let needs_document = !has_own_headings || picture_count > 0 && pictures.are_saved();
    let document = if needs_document { pictures::load(file) } else { None };
    let bookmarks =
        document.as_ref().filter(|_| !has_own_headings).map(bookmarks::headings).unwrap_or_default();
    let labels = Labels { are_comments: has_own_headings || !bookmarks.is_empty(), bookmarks };
    let mut album = Album::new(document, pictures);
    let mut blocks = Vec::new();
    for stretch in &stretches {
        blocks.extend(blocks_of(stretch, &pages, &labels, &mut album));
    }
    let mut warnings = pages::warnings(&pages);
    let with_tables = stretches.iter().filter(|stretch| stretch.has_table());
    let table_pages = Vec::from_iter(with_tables.flat_map(|stretch| stretch.pages.clone()));
    if !table_pages.is_empty() {
        warnings.push(pages::about(&table_pages, TABLE_CAUTION));
    }
    if album.unsaved_count > 0 {
        warnings.push(format!("{} of the pictures could not be saved.", album.unsaved_count));
    }
    Ok(Converted {
        markdown: markdown::document(&blocks),
        counts: format!("{} pages, {picture_count} images", read.page_count),
        pages: read.page_count.to_string(),
        warnings,
    })
}

/// The reader gives either the Markdown or the pieces of text that it is checked against, so both run at once.
fn read_text(file: &[u8]) -> Result<(PdfProcessResult, Vec<TextItem>)> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        let extract = || pdf_inspector::extract_text_with_positions_mem(file).map_err(pages::refusal);
        let thread = builder.spawn_scoped(scope, extract).map_err(Error::internal)?;
        let read = pdf_inspector::process_pdf_mem_with_options(file, options()).map_err(pages::refusal);
        let items = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((read?, items?))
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
    let mut last_mark = 0;
    let mut start = 0;
    let mut position = 0;
    for line in text.split_inclusive('\n') {
        if let Some(page) = marked_page(line).filter(|page| (last_mark + 1..=page_count).contains(page)) {
            if page > 1 {
                stretches.push(Stretch { pages: last_mark.max(1)..=page - 1, text: &text[start..position] });
            }
            last_mark = page;
            start = position + line.len();
        }
        position += line.len();
    }
    stretches.push(Stretch { pages: last_mark.max(1)..=page_count, text: &text[start..] });
    stretches
}

fn marked_page(line: &str) -> Option<u32> {
    line.trim_end().strip_prefix("<!-- Page ")?.strip_suffix(" -->")?.parse().ok()
}

fn picture_name(line: &str) -> Option<&str> {
    line.strip_prefix(PICTURE_START)?.strip_suffix(PICTURE_END)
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

fn blocks_of(
    stretch: &Stretch<'_>,
    all: &BTreeMap<u32, Page>,
    labels: &Labels,
    album: &mut Album<'_, '_>,
) -> Vec<String> {
    let mut blocks = Vec::new();
    let pages = Vec::from_iter(all.range(stretch.pages.clone()));
    let first_with_text = pages.iter().find(|(_, page)| page.has_text());
    let last_with_text = pages.iter().rfind(|(_, page)| page.has_text());
    let with_text = first_with_text.zip(last_with_text).map(|((first, _), (last, _))| **first..=**last);
    for &(&number, page) in &pages {
        match &with_text {
            Some(numbers) if number == *numbers.start() => {
                blocks.extend(labels.of(numbers.clone()));
                if stretch.has_table() {
                    blocks.push(markdown::warning(&pages::about(
                        &Vec::from_iter(numbers.clone()),
                        TABLE_CAUTION,
                    )));
                }
                blocks.push(body(stretch.text, &pages, album));
                blocks.extend(lost_lines(stretch.text, &pages));
            }
            Some(numbers) if numbers.contains(&number) => {}
            _ => blocks.extend(labels.of(number..=number)),
        }
        blocks.extend(struck_text(page));
        blocks.extend(page.fault.map(|fault| markdown::warning(&fault.describe(&[number]))));
        blocks.push(markdown::paragraph(&markdown::escape(&page.hidden_text)));
        if !page.has_text() {
            for picture in &page.pictures {
                let name = picture.text.trim_start_matches("[Image: ").trim_end_matches(']');
                blocks.push(album.link(number, name));
            }
        }
    }
    blocks
}

fn lost_lines(text: &str, pages: &[(&u32, &Page)]) -> Vec<String> {
    let items = Vec::from_iter(pages.iter().flat_map(|(_, page)| &page.items));
    if !items.iter().any(|item| edges::may_be_dropped(item)) {
        return Vec::new();
    }
    let without_pictures =
        Vec::from_iter(text.lines().filter(|line| picture_name(line).is_none())).join("\n");
    let lines = edges::lines_with_lost_numbers(&items, &without_pictures);
    lines.iter().map(|line| format!("(At the edge of the page: {})", markdown::escape(line))).collect()
}

/// The reader would mark it only along with underlines, which take the place of bold and italics.
fn struck_text(page: &Page) -> Option<String> {
    let struck =
        Vec::from_iter(page.items.iter().filter(|item| item.is_strikeout).map(|item| item.text.trim()));
    (!struck.is_empty())
        .then(|| format!("(Struck out on this page: {})", markdown::escape(&struck.join(" / "))))
}

/// The pictures of a page without text are left out here, and follow its warning.
fn body(text: &str, pages: &[(&u32, &Page)], album: &mut Album<'_, '_>) -> String {
    let mut owners = pages.iter().flat_map(|owner| std::iter::repeat_n(*owner, owner.1.pictures.len()));
    let mut body = String::with_capacity(text.len());
    for line in text.lines() {
        if let Some(name) = picture_name(line) {
            if let Some((number, _)) = owners.next().filter(|(_, page)| page.has_text()) {
                body.push_str(&(album.link(*number, name) + "\n"));
            }
        } else if line.starts_with('|') {
            // The reader puts no spaces around the bars between cells, so this one is the cell's own.
            body.push_str(&(line.replace(" | ", " \\| ") + "\n"));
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
