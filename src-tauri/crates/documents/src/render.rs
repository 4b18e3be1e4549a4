//! Writes anydoc's model of a document as Markdown. Its own writer leaves the pictures out.

use std::collections::HashMap;

use anydoc::model::{
    Asset, Block, CellSlot, Document, ImageSource, Inline, LinkTarget, List, MarkerKind, Style, Table,
    TableKind, checkbox_text,
};

use crate::converted::{Pictures, unsaved_picture};
use crate::markdown::{self, escape, link_target, link_text, one_line};

const PICTURE_EXTENSIONS: [&str; 11] =
    ["png", "jpg", "jpeg", "gif", "bmp", "tif", "tiff", "svg", "webp", "emf", "wmf"];

pub struct Renderer<'a, 'b> {
    document: &'a Document,
    pictures: &'a mut Pictures<'b>,
    note_numbers: HashMap<&'a str, usize>,
    /// How many tables the block being written is inside.
    table_depth: usize,
    pub table_count: usize,
    pub picture_count: usize,
}

impl<'a, 'b> Renderer<'a, 'b> {
    pub fn new(document: &'a Document, pictures: &'a mut Pictures<'b>) -> Self {
        let note_numbers = document.notes.iter().map(|note| note.id.as_str()).zip(1..).collect();
        Self { document, pictures, note_numbers, table_depth: 0, table_count: 0, picture_count: 0 }
    }

    pub fn blocks(&mut self, blocks: &[Block]) -> String {
        let mut text = String::new();
        for block in blocks {
            let written = self.block(block);
            if !text.is_empty() && !written.is_empty() {
                text.push_str("\n\n");
            }
            text.push_str(&written);
        }
        text
    }

    /// Footnotes and endnotes.
    pub fn notes(&mut self) -> String {
        let mut notes = Vec::new();
        for (index, note) in self.document.notes.iter().enumerate() {
            let text = self.blocks(&note.blocks);
            notes.push(format!("[^{}]: {}", index + 1, indented(&text, 4)));
        }
        notes.join("\n\n")
    }

    pub fn block(&mut self, block: &Block) -> String {
        let is_in_table = self.table_depth > 0;
        match block {
            Block::Heading { content, .. } | Block::Paragraph(content) if is_in_table => {
                self.inlines(content)
            }
            Block::Paragraph(content) => markdown::paragraph(&self.inlines(content)),
            Block::Heading { level, content, .. } => match one_line(&self.inlines(content)) {
                title if title.is_empty() => title,
                title => format!("{} {title}", "#".repeat(usize::from(*level).clamp(1, 6))),
            },
            Block::List(list) => self.list(list),
            Block::Table(table) => self.table(table),
            Block::BlockQuote(blocks) => markdown::quote(&self.blocks(blocks)),
            Block::CodeBlock { text, .. } if is_in_table => markdown::code(text),
            Block::CodeBlock { lang, text } => markdown::code_block(lang.as_deref().unwrap_or(""), text),
            Block::Rule => "---".into(),
            Block::Math(tex) => format!("$${}$$", one_line(tex)),
        }
    }

    fn list(&mut self, list: &List) -> String {
        let mut items = Vec::new();
        for (index, item) in list.items.iter().enumerate() {
            let label = list.marker.label(list.start.saturating_add(index as u64));
            // Markdown counts only in plain numbers, so a label such as "b." or "2.1" follows a bullet.
            let (marker, label) = match (&item.marker_label, list.marker) {
                (Some(own), _) => ("-".into(), escape(&one_line(own)) + " "),
                (None, MarkerKind::Bullet | MarkerKind::Decimal) => (label, String::new()),
                (None, _) => ("-".into(), label + " "),
            };
            let mut text = String::new();
            for block in &item.blocks {
                if !text.is_empty() {
                    text.push_str(if matches!(block, Block::List(_)) { "\n" } else { "\n\n" });
                }
                text.push_str(&self.block(block));
            }
            items.push(format!("{marker} {label}{}", indented(&text, marker.len() + 1)));
        }
        items.join("\n")
    }

    /// The first row is the header. A merged cell's text is in its first position.
    fn table(&mut self, table: &Table) -> String {
        if table.kind == TableKind::Layout
            && let [row] = &table.grid[..]
            && let [CellSlot::Origin(cell)] = &row[..]
        {
            return self.blocks(&cell.blocks);
        }
        self.table_count += 1;
        self.table_depth += 1;
        let width = table.grid.iter().map(Vec::len).max().unwrap_or(0);
        let mut text = String::new();
        for (index, row) in table.grid.iter().enumerate() {
            let mut cells = vec![String::new(); width];
            for (written, slot) in cells.iter_mut().zip(row) {
                if let CellSlot::Origin(cell) = slot {
                    *written = self.blocks(&cell.blocks);
                }
            }
            if self.table_depth > 1 {
                // Markdown has no table inside a table.
                text.push_str(&(cells.join(" / ") + "\n"));
                continue;
            }
            markdown::push_row(&mut text, cells);
            if index == 0 {
                markdown::push_header_rule(&mut text, width);
            }
        }
        self.table_depth -= 1;
        text.trim_end().into()
    }

    fn inlines(&mut self, inlines: &[Inline]) -> String {
        let mut text = String::new();
        // Word splits a sentence into runs wherever it was edited, and `**a****b**` is not bold.
        for run in inlines.chunk_by(have_one_style) {
            match &run[0] {
                Inline::Text { style, .. } => {
                    text.push_str(&styled(&anydoc::model::inlines_to_plain_text(run), *style));
                }
                Inline::Link { content, target } => text.push_str(&self.link(content, target)),
                Inline::Image { alt, source } => text.push_str(&self.picture(alt, source)),
                Inline::NoteRef(id) => {
                    if let Some(number) = self.note_numbers.get(id.as_str()) {
                        text.push_str(&format!("[^{number}]"));
                    }
                }
                Inline::LineBreak => text.push('\n'),
                Inline::Math(tex) => text.push_str(&format!("${}$", one_line(tex))),
                Inline::Checkbox(is_checked) => text.push_str(checkbox_text(*is_checked)),
                Inline::Anchor(_) => {}
            }
        }
        text
    }

    fn link(&mut self, content: &[Inline], target: &LinkTarget) -> String {
        let text = self.inlines(content);
        match target {
            LinkTarget::External(address) | LinkTarget::Relative(address) if !address.is_empty() => {
                format!("[{text}]({})", link_target(address))
            }
            _ => text,
        }
    }

    fn picture(&mut self, description: &str, source: &ImageSource) -> String {
        match source {
            ImageSource::External(address) => {
                format!("![{}]({})", link_text(description), link_target(address))
            }
            ImageSource::Unavailable => unsaved_picture(description),
            ImageSource::Asset(id) => {
                let asset = self.document.assets.get(id.0);
                let Some((asset, extension)) = asset.zip(asset.and_then(picture_extension)) else {
                    return unsaved_picture(description);
                };
                self.picture_count += 1;
                self.pictures.add(description, extension, &asset.bytes)
            }
        }
    }
}

/// None for an embedded file of another kind, which might be a program.
fn picture_extension(asset: &Asset) -> Option<&'static str> {
    let name = asset.origin_part.to_ascii_lowercase();
    let by_name = name.rsplit('.').next().unwrap_or_default();
    let by_type = asset.media_type.trim_start_matches("image/").trim_start_matches("x-");
    [by_name, by_type].iter().find_map(|given| PICTURE_EXTENSIONS.into_iter().find(|known| known == given))
}

fn have_one_style(left: &Inline, right: &Inline) -> bool {
    matches!((left, right), (Inline::Text { style: left, .. }, Inline::Text { style: right, .. }) if left == right)
}

/// Spaces stay outside the marks, as Markdown needs.
fn styled(text: &str, style: Style) -> String {
    let core = text.trim();
    if core.is_empty() {
        return text.into();
    }
    let mut marked = if style.code { markdown::code(core) } else { escape(core) };
    for (is_on, mark) in [(style.italic, "*"), (style.bold, "**"), (style.strike, "~~")] {
        if is_on {
            marked = format!("{mark}{marked}{mark}");
        }
    }
    let before = &text[..text.len() - text.trim_start().len()];
    let after = &text[text.trim_end().len()..];
    format!("{before}{marked}{after}")
}

/// Indents every line but the first.
fn indented(text: &str, width: usize) -> String {
    let mut lines = text.lines();
    let mut indented = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        let indent = if line.is_empty() { 0 } else { width };
        indented.push_str(&format!("\n{}{line}", " ".repeat(indent)));
    }
    indented
}
