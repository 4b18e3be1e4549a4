//! A PDF's bookmarks, as headings. lopdf's own reader of them never ends if they go round in a circle.

use std::collections::{BTreeMap, HashMap, HashSet};

use lopdf::{Dictionary, Document, Object};

use crate::markdown::{escape, one_line};

/// Lines of Markdown, by the number of their page.
pub type Headings = BTreeMap<u32, Vec<String>>;

type Names<'a> = HashMap<&'a [u8], &'a Object>;

/// A bookmark that leads to no page of this file is left out.
pub fn headings(document: &Document) -> Headings {
    let mut headings = Headings::new();
    let Ok(catalog) = document.catalog() else { return headings };
    let Some(root) = child(document, catalog, b"Outlines") else { return headings };
    let numbers: HashMap<_, _> = document.get_pages().into_iter().map(|(number, id)| (id, number)).collect();
    let names = named_places(document, catalog);

    let mut seen = HashSet::new();
    let mut waiting = Vec::from_iter(child(document, root, b"First").map(|first| (first, 1)));
    while let Some((entry, level)) = waiting.pop() {
        if !seen.insert(std::ptr::from_ref(entry)) {
            continue;
        }
        waiting.extend(child(document, entry, b"Next").map(|next| (next, level)));
        waiting.extend(child(document, entry, b"First").map(|first| (first, level + 1)));
        let page = page_of(document, entry, &names).and_then(|id| numbers.get(&id));
        if let Some((page, title)) = page.zip(title(document, entry)) {
            headings.entry(*page).or_default().push(format!("{} {title}", "#".repeat(level.min(6))));
        }
    }
    headings
}

fn child<'a>(document: &'a Document, parent: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    parent.get_deref(key, document).ok()?.as_dict().ok()
}

fn list<'a>(document: &'a Document, parent: &'a Dictionary, key: &[u8]) -> &'a [Object] {
    parent.get_deref(key, document).and_then(Object::as_array).map_or(&[], Vec::as_slice)
}

fn title(document: &Document, entry: &Dictionary) -> Option<String> {
    let text = lopdf::decode_text_string(entry.get_deref(b"Title", document).ok()?).ok()?;
    let title = one_line(&text.replace(['\0', '\u{feff}'], ""));
    (!title.is_empty()).then(|| escape(&title))
}

fn page_of(document: &Document, entry: &Dictionary, names: &Names<'_>) -> Option<lopdf::ObjectId> {
    let target = match child(document, entry, b"A") {
        Some(action) if action.has(b"F") => return None,
        Some(action) => action.get_deref(b"D", document).ok()?,
        None => entry.get_deref(b"Dest", document).ok()?,
    };
    let place = match target {
        Object::Name(name) | Object::String(name, _) => document.dereference(names.get(&name[..])?).ok()?.1,
        other => other,
    };
    let parts = match place {
        Object::Dictionary(wrapper) => list(document, wrapper, b"D"),
        other => other.as_array().ok()?.as_slice(),
    };
    parts.first()?.as_reference().ok()
}

/// Older files have them in a dictionary, and newer ones in a tree.
fn named_places<'a>(document: &'a Document, catalog: &'a Dictionary) -> Names<'a> {
    let mut names = Names::new();
    if let Some(places) = child(document, catalog, b"Dests") {
        names.extend(places.iter().map(|(name, place)| (name.as_slice(), place)));
    }
    let root = child(document, catalog, b"Names").and_then(|trees| child(document, trees, b"Dests"));
    let mut waiting = Vec::from_iter(root);
    let mut seen = HashSet::new();
    while let Some(node) = waiting.pop() {
        if !seen.insert(std::ptr::from_ref(node)) {
            continue;
        }
        for pair in list(document, node, b"Names").chunks(2) {
            if let [Object::String(name, _), place] = pair {
                names.insert(name, place);
            }
        }
        let kids = list(document, node, b"Kids").iter();
        waiting.extend(kids.filter_map(|kid| document.dereference(kid).ok()?.1.as_dict().ok()));
    }
    names
}
