//! What a search found, as text with a numbered list of sources.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;

use crate::arguments;

pub const NO_SOURCES: &str = "No sources found.";

arguments! {
    #[derive(Clone, Copy, Default, PartialEq, Serialize)]
    #[serde(rename_all = "snake_case")]
    pub enum OutputFormat { #[default] Full, TextOnly, SourcesOnly }

    // For the tools that return data unless they are asked for text.
    #[derive(Clone, Copy, Default)]
    pub struct Layout {
        /// Return text in this form
        output_format: Option<OutputFormat>,
        /// Links at most in the text's list of sources. It implies output_format='full'
        pub max_sources: Option<usize>,
    }
}

impl Layout {
    /// None where the caller wants data.
    pub fn format(self) -> Option<OutputFormat> {
        self.output_format.or(self.max_sources.map(|_| OutputFormat::Full))
    }
}

/// A field of a service's reply. It is empty where the service left it out.
pub fn field(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A numbered title with its details below it. Empty details are left out.
pub fn entry(number: usize, title: &str, details: &[&str]) -> String {
    let mut text = format!("{number}. {title}\n");
    for detail in details.iter().filter(|detail| !detail.is_empty()) {
        text.push_str(&format!("   {detail}\n"));
    }
    text
}

/// A line for each distinct address among `pages`, which have a `title` and a `url`. None if there is no line.
pub fn links(pages: &[Value], most: Option<usize>) -> Option<String> {
    let mut seen = HashSet::new();
    let mut lines = Vec::new();
    for page in pages {
        if Some(lines.len()) == most {
            break;
        }
        let url = field(&page["url"]);
        if url.is_empty() || !seen.insert(url) {
            continue;
        }
        let title = page["title"].as_str().filter(|title| !title.is_empty()).unwrap_or(url);
        lines.push(format!("{}. [{title}]({url})", lines.len() + 1));
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

pub fn sources_section(links: &str) -> String {
    format!("## Sources\n{links}\n")
}
