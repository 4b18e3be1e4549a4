//! Brave's results, as data or as text.

use std::cmp::Reverse;

use pegboard_api::json::text;
use serde_json::Value;

use crate::report::{NO_SOURCES, OutputFormat, entry, field, links, sources_section};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Web,
    News,
    Images,
    Videos,
}

pub fn as_data(kind: Kind, hit: &Value) -> Value {
    let is_visual = matches!(kind, Kind::Images | Kind::Videos);
    let fields = [
        ("title", &hit["title"]),
        ("url", &hit["url"]),
        ("description", &hit["description"]),
        ("age", &hit["age"]),
        ("duration", &hit["video"]["duration"]),
        ("image", &hit["properties"]["url"]),
        ("thumbnail", if is_visual { &hit["thumbnail"]["src"] } else { &Value::Null }),
    ];
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| (key, value.clone()))
        .collect()
}

pub fn as_text(kind: Kind, mut hits: Vec<Value>, format: OutputFormat, max_sources: Option<usize>) -> String {
    if hits.is_empty() {
        return nothing_found(kind).into();
    }
    if kind == Kind::News {
        // The dates are in ISO form, so their text sorts as they do.
        hits.sort_by_cached_key(|hit| Reverse(text(&hit["page_age"])));
    }
    let sources = links(&hits, max_sources);
    if format == OutputFormat::SourcesOnly {
        return sources.unwrap_or_else(|| NO_SOURCES.into());
    }
    let mut parts = Vec::from_iter(hits.iter().zip(1..).map(|(hit, number)| describe(kind, number, hit)));
    if kind == Kind::Web && format == OutputFormat::Full {
        parts.extend(sources.as_deref().map(sources_section));
    }
    parts.join("\n")
}

fn nothing_found(kind: Kind) -> &'static str {
    match kind {
        Kind::Web => "No results found.",
        Kind::News => "No news results found.",
        Kind::Images => "No image results found.",
        Kind::Videos => "No video results found.",
    }
}

fn describe(kind: Kind, number: usize, hit: &Value) -> String {
    let title = flagged_title(hit);
    let url = field(&hit["url"]);
    let description = field(&hit["description"]);
    match kind {
        Kind::Web => entry(number, &title, &[field(&hit["age"]), url, description]),
        Kind::News => entry(number, &title, &[&publisher(hit), url]),
        Kind::Images => {
            let confidence = named("Confidence", &hit["confidence"]);
            let source = named("Source", &hit["source"]);
            let image = named("Image", &hit["properties"]["url"]);
            entry(number, &title, &[&confidence, &size(&hit["properties"]), &source, &image, url])
        }
        Kind::Videos => {
            let duration = named("Duration", &hit["video"]["duration"]);
            let views = named("Views", &hit["video"]["views"]);
            entry(number, &title, &[&creator(hit), &duration, &views, description, url])
        }
    }
}

fn flagged_title(hit: &Value) -> String {
    let breaking = if hit["breaking"] == true { "[BREAKING] " } else { "" };
    let live = if hit["is_live"] == true { "[LIVE] " } else { "" };
    format!("{breaking}{live}{}", field(&hit["title"]))
}

/// Empty where Brave gave no value.
fn named(name: &str, value: &Value) -> String {
    let value = text(value);
    if value.is_empty() { value } else { format!("{name}: {value}") }
}

fn publisher(hit: &Value) -> String {
    let source = named("Source", &hit["meta_url"]["hostname"]);
    match field(&hit["age"]) {
        "" => source,
        age if source.is_empty() => age.into(),
        age => format!("{source} ({age})"),
    }
}

fn size(image: &Value) -> String {
    match (image["width"].as_u64(), image["height"].as_u64()) {
        (Some(width), Some(height)) => format!("Size: {width}x{height}"),
        _ => String::new(),
    }
}

fn creator(hit: &Value) -> String {
    let creator = &hit["video"]["creator"];
    let names = [creator, &creator["name"], &hit["meta_url"]["hostname"]];
    let name = names.into_iter().find(|name| name.is_string());
    name.map(|name| named("Creator", name)).unwrap_or_default()
}
