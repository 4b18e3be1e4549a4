//! Keeps what anydoc would drop from the runs of text in a docx or pptx file, where `10²` would become `102`.
//!
//! It is given a copy in which all of that is plain text. Noncharacters, which no document has, stand for markup.

mod look;
mod symbols;

use std::collections::HashMap;
use std::ops::Range;

use look::{Look, attribute};
use pegboard_api::Result;
use quick_xml::Reader;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};

use crate::refusal::damaged;

/// The stand-ins for the start and end of a stretch of text, and the markup for each.
type Marks = [(char, &'static str); 2];

const RAISED: Marks = [('\u{FDD0}', "<sup>"), ('\u{FDD1}', "</sup>")];
const LOWERED: Marks = [('\u{FDD2}', "<sub>"), ('\u{FDD3}', "</sub>")];
const HIDDEN: Marks = [('\u{FDD4}', "(hidden: "), ('\u{FDD5}', ")")];

/// Puts the markup in the place of its stand-ins.
pub fn with_markup(mut markdown: String) -> String {
    for [(start, opening), (end, closing)] in [HIDDEN, RAISED, LOWERED] {
        if markdown.contains(start) {
            let joined = markdown.replace(&format!("{end}{start}"), "");
            let filled = joined.replace(&format!("{start} {end}"), " ");
            markdown = filled.replace(start, opening).replace(end, closing);
        }
    }
    markdown
}

pub fn unknown_symbols(markdown: &str) -> Option<String> {
    let is_unknown = |character| character == symbols::UNKNOWN || symbols::PRIVATE.contains(&character);
    markdown
        .contains(is_unknown)
        .then(|| "Some symbols could not be read. Check them in the original.".into())
}

/// Rewrites the parts of one file. It learns the styles from the part that has them, which must come first.
#[derive(Default)]
pub struct Rewriter {
    /// By its id: what a style sets, and the style that it is based on.
    styles: HashMap<String, (Look, Option<String>)>,
    open_style: String,
    /// The names of the open elements.
    path: Vec<String>,
    /// One for each open paragraph and run. A text box has its paragraphs inside a run.
    looks: Vec<Look>,
}

impl Rewriter {
    /// A part that is not in UTF-8 stays as it is.
    pub fn rewrite(&mut self, part: Vec<u8>) -> Result<Vec<u8>> {
        let Ok(xml) = std::str::from_utf8(&part) else { return Ok(part) };
        // The reader does not count a byte order mark.
        let xml = xml.trim_start_matches('\u{feff}');
        let mut rewritten = String::with_capacity(xml.len());
        let mut copied = 0;
        for (place, text) in self.edits(xml)? {
            rewritten.push_str(&xml[copied..place.start]);
            rewritten.push_str(&text);
            copied = place.end;
        }
        rewritten.push_str(&xml[copied..]);
        Ok(rewritten.into_bytes())
    }

    fn edits(&mut self, xml: &str) -> Result<Vec<(Range<usize>, String)>> {
        let mut edits = Vec::new();
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        loop {
            let start = reader.buffer_position() as usize;
            match reader.read_event().map_err(damaged)? {
                Event::Start(tag) => {
                    let name = name_of(&tag);
                    let is_text = matches!(name.as_str(), "t" | "sym" | "noBreakHyphen");
                    if !is_text || !self.is_in(&["r"]) {
                        self.open(name, &tag);
                        continue;
                    }
                    let inside = reader.read_to_end(tag.name()).map_err(damaged)?;
                    let content = xml.get(inside.start as usize..inside.end as usize).unwrap_or_default();
                    if let Some(element) = self.text_element(&name, &tag, content) {
                        edits.push((start..reader.buffer_position() as usize, element));
                    }
                }
                Event::End(_) => self.close(),
                Event::Eof => return Ok(edits),
                _ => {}
            }
        }
    }

    fn is_in(&self, parents: &[&str]) -> bool {
        self.path[self.path.len().saturating_sub(parents.len())..] == *parents
    }

    fn open(&mut self, name: String, tag: &BytesStart<'_>) {
        match name.as_str() {
            "p" => self.looks.push(Look::default()),
            "r" => self.looks.push(self.looks.last().copied().unwrap_or_default()),
            "style" => self.open_style = attribute(tag, "styleId").unwrap_or_default(),
            "basedOn" if self.is_in(&["style"]) => self.style().1 = attribute(tag, "val"),
            "pStyle" if self.is_in(&["p", "pPr"]) => self.apply(self.look_of_style(tag)),
            "rStyle" if self.is_in(&["r", "rPr"]) => self.apply(self.look_of_style(tag)),
            "rPr" if self.is_in(&["r"]) => self.apply(Look::set_by(&name, tag)),
            _ if self.is_in(&["r", "rPr"]) => self.apply(Look::set_by(&name, tag)),
            _ if self.is_in(&["style", "rPr"]) => {
                let (look, _) = self.style();
                *look = Look::set_by(&name, tag).over(*look);
            }
            _ => {}
        }
        self.path.push(name);
    }

    fn close(&mut self) {
        let name = self.path.pop();
        if matches!(name.as_deref(), Some("p" | "r")) {
            self.looks.pop();
        }
    }

    fn style(&mut self) -> &mut (Look, Option<String>) {
        self.styles.entry(self.open_style.clone()).or_default()
    }

    fn apply(&mut self, change: Look) {
        if let Some(look) = self.looks.last_mut() {
            *look = change.over(*look);
        }
    }

    fn look_of_style(&self, tag: &BytesStart<'_>) -> Look {
        // Styles may be based on each other in a circle.
        const MAX_BASES: usize = 20;
        let first = attribute(tag, "val").and_then(|id| self.styles.get(&id));
        let chain = std::iter::successors(first, |(_, base)| self.styles.get(base.as_ref()?));
        chain.take(MAX_BASES).fold(Look::default(), |look, (base, _)| look.over(*base))
    }

    /// What takes the place of an element of a run. None if it can stay.
    fn text_element(&self, name: &str, tag: &BytesStart<'_>, content: &str) -> Option<String> {
        let look = self.looks.last()?;
        let mut text = match name {
            "noBreakHyphen" => "-".into(),
            "sym" => escape(inserted_symbol(tag).to_string()).into_owned(),
            _ if content.is_empty() || look.is_plain() => return None,
            _ if look.has_symbols() => escape(look.spell(&unescape(content).ok()?)).into_owned(),
            _ => content.to_owned(),
        };
        let shift = look.shift.unwrap_or(0);
        for (is_on, [(start, _), (end, _)]) in
            [(shift > 0, RAISED), (shift < 0, LOWERED), (look.is_hidden == Some(true), HIDDEN)]
        {
            if is_on {
                text = format!("{start}{text}{end}");
            }
        }
        let full_name = String::from_utf8_lossy(tag.name().into_inner());
        let prefix = full_name.strip_suffix(name)?;
        Some(format!("<{prefix}t xml:space='preserve'>{text}</{prefix}t>"))
    }
}

/// An equation has runs too, which anydoc reads in full. Their prefix is kept, so that they are passed over.
fn name_of(tag: &BytesStart<'_>) -> String {
    let full_name = tag.name().into_inner();
    let name = if full_name.starts_with(b"m:") { full_name } else { tag.local_name().into_inner() };
    String::from_utf8_lossy(name).into_owned()
}

fn inserted_symbol(tag: &BytesStart<'_>) -> char {
    let font = symbols::Font::named(&attribute(tag, "font").unwrap_or_default());
    let code = attribute(tag, "char").and_then(|code| u32::from_str_radix(&code, 16).ok());
    let character = code.and_then(char::from_u32).filter(|character| *character >= ' ');
    character.map_or(symbols::UNKNOWN, |character| font.meaning(character))
}

#[test]
fn fuzz_plain_runs_stay_as_they_are() {
    for mut random in pegboard_fuzz::generators(1) {
        let pieces =
            ["<w:t/>", "<w:t>é &amp; b</w:t>", "<w:rPr><w:vanish w:val='0'/></w:rPr>", "</w:r><w:r>"];
        for _ in 0..500 {
            let run = String::from_iter((0..6).map(|_| pieces[random.usize(..pieces.len())]));
            let xml = format!("<w:p><w:r>{run}</w:r></w:p>").into_bytes();
            assert_eq!(Rewriter::default().rewrite(xml.clone()).ok(), Some(xml));
        }
    }
}
