//! Word documents, and their OpenDocument and RTF counterparts.

use anydoc::Format;
use anydoc::model::{Block, inlines_are_empty};
use pegboard_api::Result;

use crate::converted::{Converted, Pictures};
use crate::render::Renderer;
use crate::runs::{self, Rewriter};
use crate::{cautions, markdown, package, refusal};

const WORDS_ON_A_PAGE: usize = 500;

pub fn convert(file: &[u8], format: Format, pictures: &mut Pictures<'_>) -> Result<Converted> {
    let copy = if format == Format::Docx { Some(with_plain_runs(file)?) } else { None };
    let document =
        anydoc::to_document(copy.as_deref().unwrap_or(file), format).map_err(refusal::from_anydoc)?;
    let mut renderer = Renderer::new(&document, pictures);
    let body = runs::with_markup(renderer.blocks(&document.blocks));
    let notes = runs::with_markup(renderer.notes());
    let pages = body.split_whitespace().count().div_ceil(WORDS_ON_A_PAGE).max(1);

    let mut warnings = if format == Format::Docx { left_out(file)? } else { Vec::new() };
    if body.is_empty() {
        warnings.push("The document has no text.".into());
    }
    warnings.extend(runs::unknown_symbols(&body).or_else(|| runs::unknown_symbols(&notes)));
    let mut blocks = vec![body, notes];
    blocks.extend(warnings.iter().map(|text| markdown::warning(text)));
    // This one comes first, so that whoever reads only the start sees it.
    if let Some(caution) = cautions::about(file, format)? {
        blocks.insert(0, markdown::warning(&caution));
        warnings.insert(0, caution);
    }
    let counts = format!(
        "{} paragraphs, {} tables, {} images",
        paragraph_count(&document.blocks),
        renderer.table_count,
        renderer.picture_count
    );
    Ok(Converted { markdown: markdown::document(&blocks), counts, pages: format!("~{pages}"), warnings })
}

fn with_plain_runs(file: &[u8]) -> Result<Vec<u8>> {
    let mut rewriter = Rewriter::default();
    let styles = package::text_of(&mut package::open(file)?, "word/styles.xml");
    rewriter.rewrite(styles.into_bytes())?;
    package::edited(file, |name, xml| {
        if package::holds_text(name) && !name.contains("styles") { rewriter.rewrite(xml) } else { Ok(xml) }
    })
}

/// Warnings about the parts that the reader passes over.
fn left_out(file: &[u8]) -> Result<Vec<String>> {
    let mut package = package::open(file)?;
    let mut warnings = Vec::new();
    if package::text_of(&mut package, "word/comments.xml").contains("<w:comment ") {
        warnings.push("The document's comments are left out.".into());
    }
    if package::text_of(&mut package, "word/document.xml").contains("<w:altChunk ") {
        warnings.push("A part that is embedded as HTML or as another document is left out.".into());
    }
    Ok(warnings)
}

fn paragraph_count(blocks: &[Block]) -> usize {
    let count = |block: &Block| match block {
        Block::Paragraph(content) | Block::Heading { content, .. } => {
            usize::from(!inlines_are_empty(content))
        }
        Block::List(list) => list.items.iter().map(|item| paragraph_count(&item.blocks)).sum(),
        Block::BlockQuote(blocks) => paragraph_count(blocks),
        Block::CodeBlock { .. } | Block::Math(_) => 1,
        Block::Table(_) | Block::Rule => 0,
    };
    blocks.iter().map(count).sum()
}
