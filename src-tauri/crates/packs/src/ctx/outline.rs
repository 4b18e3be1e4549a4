//! A text's format, and its headings or keys.

use pegboard_api::Result;
use serde_json::{Value, json};

use super::query::Data;
use super::{Handle, read_counted, with_texts};
use crate::file::sections::{Section, sections};
use crate::stored_texts::{Format, Measures, is_json};
use crate::{Context, arguments};

arguments! {
    /// Show a handle's Markdown headings, or the top keys of its JSON or YAML.
    ///
    /// Returns: {handle, format, toc, display}
    ///
    /// Example: `ot_context.toc(handle='...')`
    pub struct Toc {
        handle: Handle,
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
    }
}

pub fn headings(text: &str) -> Vec<Section> {
    sections(&Vec::from_iter(text.lines()))
}

fn format_of(text: &str) -> Format {
    if is_json(text) {
        Format::Json
    } else if text.contains('#') && !headings(text).is_empty() {
        Format::Markdown
    } else if Data::from_yaml(text).is_ok() {
        Format::Yaml
    } else {
        Format::Text
    }
}

pub fn measure(text: &str) -> Measures {
    Measures {
        format: format_of(text),
        size_bytes: text.len() as u64,
        total_lines: text.lines().count() as u64,
    }
}

pub fn toc(handle: &str, text: &str) -> Result<Value> {
    let format = format_of(text);
    let mut toc = json!({"handle": handle, "format": format, "toc": []});
    match format {
        Format::Markdown => add_headings(&mut toc, &headings(text)),
        Format::Json | Format::Yaml => add_keys(&mut toc, &Data::from_text(text)?),
        Format::Text => toc["note"] = json!("It has no headings or keys. Use ctx.read or ctx.grep."),
    }
    Ok(toc)
}

fn add_headings(toc: &mut Value, headings: &[Section]) {
    let mut entries = Vec::new();
    let mut display = Vec::new();
    for (number, Section { start, level, title, .. }) in (1..).zip(headings) {
        entries.push(json!({"line": start, "level": level, "title": title}));
        display.push(format!("{}{number}. {title} (H{level}, line {start})", "  ".repeat(level - 1)));
    }
    toc["toc"] = entries.into();
    toc["sections"] = headings.len().into();
    toc["display"] = display.join("\n").into();
}

fn add_keys(toc: &mut Value, data: &Data) {
    let members = match data {
        Data::Object(members) => Vec::from_iter(members.iter().map(|(key, member)| (&**key, member))),
        Data::Array(_) => vec![("[array]", data)],
        _ => Vec::new(),
    };
    let mut entries = Vec::new();
    let mut display = Vec::new();
    for (key, member) in members {
        let kind = python_type(member);
        let mut entry = json!({"key": key, "type": kind});
        let size = match member {
            Data::Array(items) => Some((items.len(), "items")),
            Data::Object(members) => Some((members.len(), "keys")),
            _ => None,
        };
        if let Some((size, unit)) = size {
            entry["size"] = size.into();
            display.push(format!("{key} ({kind}, {size} {unit})"));
        } else {
            display.push(format!("{key} ({kind})"));
        }
        entries.push(entry);
    }
    toc["toc"] = entries.into();
    toc["display"] = display.join("\n").into();
}

fn python_type(data: &Data) -> &'static str {
    match data {
        Data::Null => "NoneType",
        Data::Bool(_) => "bool",
        Data::Number(number) if number.is_integer() => "int",
        Data::Number(_) => "float",
        Data::Text(_) => "str",
        Data::Array(_) => "list",
        Data::Object(_) => "dict",
    }
}

impl Toc {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let handle = self.handle.text();
        with_texts(context, |texts| toc(handle, &read_counted(texts, handle)?)).await
    }
}
