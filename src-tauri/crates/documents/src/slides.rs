//! PowerPoint presentations.
//!
//! anydoc runs the slides together. So it is given a copy in which each slide begins with a marker paragraph.

use std::io::{Cursor, Read, Write};

use anydoc::Format;
use anydoc::model::{Block, inlines_to_plain_text};
use pegboard_api::{Error, Result};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::converted::{Converted, Pictures};
use crate::refusal::{self, damaged};
use crate::render::Renderer;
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
    Ok(Converted {
        markdown: markdown::document(&blocks),
        counts: format!("{slide_count} slides, {} images", renderer.picture_count),
        pages: slide_count.to_string(),
        warnings: Vec::new(),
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
    let mut package = package::open(file)?;
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let uncompressed = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut slide_count = 0;
    for index in 0..package.len() {
        let mut part = package.by_index(index).map_err(damaged)?;
        let name = part.name().map_err(damaged)?.into_owned();
        if !name.ends_with(".xml") {
            copy.raw_copy_file(part).map_err(damaged)?;
            continue;
        }
        let mut xml = Vec::new();
        part.read_to_end(&mut xml).map_err(damaged)?;
        slide_count += listed_slides(&xml);
        if let Some((position, marker)) = place_of_marker(&xml) {
            xml.splice(position..position, text_box(marker).into_bytes());
        }
        copy.start_file(name, uncompressed).map_err(damaged)?;
        copy.write_all(&xml).map_err(Error::internal)?;
    }
    Ok((copy.finish().map_err(Error::internal)?.into_inner(), slide_count))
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
