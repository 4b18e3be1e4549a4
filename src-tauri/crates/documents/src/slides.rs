//! PowerPoint presentations.
//!
//! anydoc runs the slides together. So it is given a copy in which each slide begins with a marker paragraph.

use anydoc::Format;
use anydoc::model::{Block, inlines_to_plain_text};
use pegboard_api::Result;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::converted::{Converted, Pictures};
use crate::refusal::{self, damaged};
use crate::render::Renderer;
use crate::runs::{self, Rewriter};
use crate::{markdown, package};

const SHOWN_MARKER: &str = "pegboard:start-of-a-shown-slide";
const HIDDEN_MARKER: &str = "pegboard:start-of-a-hidden-slide";

pub fn convert(file: &[u8], include_notes: bool, pictures: &mut Pictures<'_>) -> Result<Converted> {
    let (marked, slide_count) = with_markers(file)?;
    let document = anydoc::to_document(&marked, Format::Pptx).map_err(refusal::from_anydoc)?;
    let starts = document.blocks.iter().enumerate().filter(|(_, block)| marker(block).is_some());
    let mut bounds = Vec::from_iter(starts.map(|(index, _)| index));
    if bounds.len() != slide_count {
        return Err(damaged(format!("{} of its {slide_count} slides can be read", bounds.len())));
    }
    bounds.push(document.blocks.len());

    let mut renderer = Renderer::new(&document, pictures);
    let mut blocks = Vec::new();
    for (index, bound) in bounds.windows(2).enumerate() {
        let slide = &document.blocks[bound[0]..bound[1]];
        blocks.extend(slide_blocks(&mut renderer, slide, index + 1, include_notes));
    }
    let mut blocks = Vec::from_iter(blocks.into_iter().map(runs::with_markup));
    let warnings = Vec::from_iter(blocks.iter().find_map(|block| runs::unknown_symbols(block)));
    blocks.extend(warnings.iter().map(|text| markdown::warning(text)));
    Ok(Converted {
        markdown: markdown::document(&blocks),
        counts: format!("{slide_count} slides, {} images", renderer.picture_count),
        pages: slide_count.to_string(),
        warnings,
    })
}

/// `slide` begins with its marker.
fn slide_blocks(
    renderer: &mut Renderer<'_, '_>,
    slide: &[Block],
    number: usize,
    include_notes: bool,
) -> Vec<String> {
    let title = slide.iter().position(|block| matches!(block, Block::Heading { .. }));
    let mut blocks = vec![match title {
        Some(index) => renderer.block(&slide[index]),
        None => format!("## Slide {number}"),
    }];
    if marker(&slide[0]) == Some(HIDDEN_MARKER) {
        blocks.push("(hidden slide)".into());
    }
    for (index, block) in slide.iter().enumerate().skip(1) {
        // In a presentation, only the notes are a quote.
        let is_note = matches!(block, Block::BlockQuote(_));
        if Some(index) == title || is_note && !include_notes {
            continue;
        }
        if is_note {
            blocks.push("**Speaker Notes:**".into());
        }
        blocks.push(renderer.block(block));
    }
    blocks.push("---".into());
    blocks
}

fn marker(block: &Block) -> Option<&'static str> {
    let Block::Paragraph(content) = block else { return None };
    let text = inlines_to_plain_text(content);
    [SHOWN_MARKER, HIDDEN_MARKER].into_iter().find(|marker| *marker == text)
}

/// Also gives the number of slides that the presentation lists.
fn with_markers(file: &[u8]) -> Result<(Vec<u8>, usize)> {
    let mut slide_count = 0;
    let copy = package::edited(file, |name, mut xml| {
        slide_count += listed_slides(&xml);
        if let Some((position, marker)) = place_of_marker(&xml) {
            xml.splice(position..position, text_box(marker).into_bytes());
        }
        if package::holds_text(name) { Rewriter::default().rewrite(xml) } else { Ok(xml) }
    })?;
    Ok((copy, slide_count))
}

/// The start tags of `xml`, each with the position after it.
fn tags(xml: &[u8]) -> impl Iterator<Item = (BytesStart<'_>, usize)> {
    // The reader does not count a byte order mark.
    let text = xml.strip_prefix("\u{feff}".as_bytes()).unwrap_or(xml);
    let skipped = xml.len() - text.len();
    let mut reader = Reader::from_reader(text);
    std::iter::from_fn(move || {
        loop {
            match reader.read_event().ok()? {
                Event::Start(tag) | Event::Empty(tag) => {
                    return Some((tag, skipped + reader.buffer_position() as usize));
                }
                Event::Eof => return None,
                _ => {}
            }
        }
    })
}

fn is_named(tag: &BytesStart<'_>, name: &str) -> bool {
    tag.local_name().as_ref() == name.as_bytes()
}

/// None are listed by a part other than the presentation's own.
fn listed_slides(xml: &[u8]) -> usize {
    let mut tags = tags(xml).map(|(tag, _)| tag);
    if !tags.next().is_some_and(|root| is_named(&root, "presentation")) {
        return 0;
    }
    // The sections list the slides again, in an extension.
    tags.take_while(|tag| !is_named(tag, "sectionLst")).filter(|tag| is_named(tag, "sldId")).count()
}

/// None for a part that is not a slide.
fn place_of_marker(xml: &[u8]) -> Option<(usize, &'static str)> {
    let mut tags = tags(xml);
    let (root, _) = tags.next().filter(|(root, _)| is_named(root, "sld"))?;
    let show = root.try_get_attribute("show").ok().flatten();
    let is_hidden = show.is_some_and(|show| matches!(&*show.value, b"0" | b"false"));
    let (_, position) = tags.find(|(tag, _)| is_named(tag, "spTree"))?;
    Some((position, if is_hidden { HIDDEN_MARKER } else { SHOWN_MARKER }))
}

fn text_box(text: &str) -> String {
    const SCHEMAS: &str = "http://schemas.openxmlformats.org";
    format!(
        "<p:sp xmlns:p='{SCHEMAS}/presentationml/2006/main' xmlns:a='{SCHEMAS}/drawingml/2006/main'>\
         <p:txBody><a:p><a:pPr><a:buNone/></a:pPr><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
    )
}
