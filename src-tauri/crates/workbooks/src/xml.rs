//! A tree of XML that writes back whatever it read, known to us or not.

use std::borrow::Cow;
use std::fmt::{self, Write};

use pegboard_api::{Error, ErrorCode, Result};
use quick_xml::Reader;
use quick_xml::escape::{escape, partial_escape, unescape};
use quick_xml::events::{BytesStart, Event};

const MAX_DEPTH: usize = 200;

pub fn damaged(cause: impl fmt::Display) -> Error {
    let cause = cause.to_string();
    Error::new(ErrorCode::ToolFailed, format!("It is damaged: {}", pegboard_api::text::clip(&cause, 200)))
        .hint("Open it in the program that made it, and save it again.")
}

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    Element(Element),
    /// Still escaped.
    Text(String),
    /// A comment, or the cells of a row.
    Markup(String),
}

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Element {
    /// With its prefix.
    tag: String,
    /// The values are still escaped.
    attributes: Vec<(String, String)>,
    pub children: Vec<Node>,
}

impl Element {
    /// The root of a document.
    pub fn parse(text: &str) -> Result<Self> {
        parse_elements(text.trim_start_matches('\u{feff}'))?.pop().ok_or_else(|| damaged("a part is empty"))
    }

    /// Without its prefix.
    pub fn name(&self) -> &str {
        without_prefix(&self.tag)
    }

    pub fn prefix(&self) -> Option<&str> {
        self.tag.split_once(':').map(|(prefix, _)| prefix)
    }

    /// A new element in the same namespace.
    pub fn make(&self, name: &str) -> Self {
        let prefix = &self.tag[..self.tag.len() - self.name().len()];
        Self { tag: format!("{prefix}{name}"), ..Self::default() }
    }

    /// For moving to the document of `other`, which may spell the namespace in another way.
    pub fn with_prefix_of(mut self, other: &Self) -> Self {
        self.tag = other.make(self.name()).tag;
        for child in self.elements_mut() {
            *child = std::mem::take(child).with_prefix_of(other);
        }
        self
    }

    /// The attribute of that name, under any prefix.
    pub fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let (_, value) = self.attributes.iter().find(|(key, _)| without_prefix(key) == name)?;
        Some(unescape(value).unwrap_or(Cow::Borrowed(value)))
    }

    pub fn string(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().into_owned()
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.parse().ok()
    }

    pub fn is_on(&self, name: &str) -> bool {
        matches!(self.get(name).as_deref(), Some("1" | "true"))
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        let value = escape(value.to_string()).into_owned();
        match self.attributes.iter_mut().find(|(key, _)| key == name) {
            Some((_, old)) => *old = value,
            None => self.attributes.push((name.into(), value)),
        }
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.set(name, value);
        self
    }

    pub fn unset(&mut self, name: &str) {
        self.attributes.retain(|(key, _)| key != name);
    }

    pub fn text(&self) -> String {
        let mut escaped = String::new();
        for child in &self.children {
            if let Node::Text(text) = child {
                escaped.push_str(text);
            }
        }
        unescape(&escaped).map(Cow::into_owned).unwrap_or(escaped)
    }

    pub fn set_text(&mut self, text: &str) {
        self.children = vec![Node::Text(partial_escape(text).into_owned())];
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter_map(|child| match child {
            Node::Element(element) => Some(element),
            _ => None,
        })
    }

    pub fn elements_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.children.iter_mut().filter_map(|child| match child {
            Node::Element(element) => Some(element),
            _ => None,
        })
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.elements().find(|child| child.name() == name)
    }

    pub fn child_mut(&mut self, name: &str) -> Option<&mut Self> {
        self.elements_mut().find(|child| child.name() == name)
    }

    /// The elements inside the child `list`, if there is one.
    pub fn items(&self, list: &str) -> impl Iterator<Item = &Self> {
        self.child(list).into_iter().flat_map(Self::elements)
    }

    pub fn push(&mut self, child: Self) {
        self.children.push(Node::Element(child));
    }

    pub fn remove(&mut self, is_unwanted: impl Fn(&Self) -> bool) {
        self.children.retain(|child| !matches!(child, Node::Element(element) if is_unwanted(element)));
    }

    /// Makes the child if it is missing. The schema fixes the order, so it goes before any of `followers`.
    pub fn ensure(&mut self, name: &str, followers: &[&str]) -> Result<&mut Self> {
        if self.child(name).is_none() {
            let follows = |node: &Node| matches!(node, Node::Element(it) if followers.contains(&it.name()));
            let place = self.children.iter().position(follows).unwrap_or(self.children.len());
            self.children.insert(place, Node::Element(self.make(name)));
        }
        self.child_mut(name).ok_or_else(|| Error::internal("A new element is missing"))
    }

    /// Adds to a list that states its length.
    pub fn push_counted(&mut self, child: Self) {
        self.push(child);
        self.set("count", self.elements().count());
    }

    fn from_tag(tag: &BytesStart) -> Result<Self> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(damaged)?;
            // A value in single quotes may hold double ones.
            let value = String::from_utf8_lossy(&attribute.value).replace('"', "&quot;");
            attributes.push((String::from_utf8_lossy(attribute.key.as_ref()).into_owned(), value));
        }
        let tag = String::from_utf8_lossy(tag.name().as_ref()).into_owned();
        Ok(Self { tag, attributes, children: Vec::new() })
    }
}

impl fmt::Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "<{}", self.tag)?;
        for (key, value) in &self.attributes {
            write!(out, " {key}=\"{value}\"")?;
        }
        if self.children.is_empty() {
            return out.write_str("/>");
        }
        out.write_char('>')?;
        for child in &self.children {
            match child {
                Node::Element(element) => element.fmt(out)?,
                Node::Text(text) | Node::Markup(text) => out.write_str(text)?,
            }
        }
        write!(out, "</{}>", self.tag)
    }
}

fn without_prefix(name: &str) -> &str {
    name.split_once(':').map_or(name, |(_, rest)| rest)
}

/// A sheet's rows keep their cells as markup, which takes a twentieth of the memory.
pub fn parse_elements(text: &str) -> Result<Vec<Element>> {
    let mut reader = Reader::from_str(text);
    let mut parents = Vec::new();
    let mut current = Element::default();
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(damaged)?;
        let source = text.get(start..reader.buffer_position() as usize).unwrap_or_default();
        match event {
            Event::Start(tag) if current.name() == "sheetData" => {
                let mut row = Element::from_tag(&tag)?;
                let cells = reader.read_text(tag.name()).map_err(damaged)?;
                row.children.push(Node::Markup(String::from_utf8_lossy(&cells).into_owned()));
                current.push(row);
            }
            Event::Start(_) if parents.len() == MAX_DEPTH => {
                return Err(damaged("its XML is nested too deeply"));
            }
            Event::Start(tag) => parents.push(std::mem::replace(&mut current, Element::from_tag(&tag)?)),
            Event::Empty(tag) => current.push(Element::from_tag(&tag)?),
            Event::End(_) => {
                let parent = parents.pop().ok_or_else(|| damaged("a tag is closed twice"))?;
                let finished = std::mem::replace(&mut current, parent);
                current.push(finished);
            }
            Event::Text(_) | Event::GeneralRef(_) => current.children.push(Node::Text(source.into())),
            Event::CData(data) => {
                let escaped = partial_escape(String::from_utf8_lossy(&data)).into_owned();
                current.children.push(Node::Text(escaped));
            }
            Event::DocType(_) => return Err(damaged("its XML has a DOCTYPE")),
            Event::Eof if parents.is_empty() => return Ok(into_elements(current.children)),
            Event::Eof => return Err(damaged("its XML ends early")),
            _ => current.children.push(Node::Markup(source.into())),
        }
    }
}

pub fn into_elements(nodes: Vec<Node>) -> Vec<Element> {
    let elements = nodes.into_iter().filter_map(|node| match node {
        Node::Element(element) => Some(element),
        _ => None,
    });
    elements.collect()
}

/// Office writes a character that XML lacks as `_x0007_`, and so has to mark text that looks like that.
pub fn encode_text(text: &str) -> String {
    let mut encoded = String::new();
    for (place, letter) in text.char_indices() {
        let is_lacking = matches!(letter, '\0'..='\u{8}' | '\u{b}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}');
        if is_lacking || encoded_letter(&text[place..]).is_some() {
            encoded.push_str(&format!("_x{:04X}_", u32::from(letter)));
        } else {
            encoded.push(letter);
        }
    }
    encoded
}

pub fn decode_text(mut text: &str) -> String {
    let mut decoded = String::new();
    while let Some(first) = text.chars().next() {
        let (letter, length) = encoded_letter(text).map_or((first, first.len_utf8()), |letter| (letter, 7));
        decoded.push(letter);
        text = &text[length..];
    }
    decoded
}

fn encoded_letter(text: &str) -> Option<char> {
    let digits = text.strip_prefix("_x")?.get(..5)?.strip_suffix('_')?;
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}
