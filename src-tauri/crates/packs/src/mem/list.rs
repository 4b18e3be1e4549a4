//! Listing and counting notes.

use std::collections::BTreeMap;

use pegboard_api::Result;
use pegboard_store::{DEFAULT_RELEVANCE, Note};
use serde::Serialize;
use serde_json::{Value, json};

use super::notebook::{Filter, below, gather, short_id};
use super::record::time;
use super::sections::sections_of;
use crate::{Context, arguments};

arguments! {
    /// List notes by topic.
    ///
    /// Returns: A list of {topic, category, tags, updated, size}; a tree is text
    ///
    /// Example: `mem.list(topic='projects/')`
    pub struct List {
        #[serde(flatten)]
        filter: Filter,
        /// Notes at most; by default all
        limit: Option<usize>,
        #[serde(default)]
        format: Format,
        /// The levels that a tree shows, or 0 for all; a list has none
        #[serde(default)]
        depth: usize,
    }

    #[derive(Default, PartialEq, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Format { #[default] List, Tree }

    /// Count notes.
    ///
    /// Returns: A number
    ///
    /// Example: `mem.count(category='rule')`
    pub struct Count {
        #[serde(flatten)]
        filter: Filter,
    }
}

/// One part of a topic's name. It may be both a note's name and a group's.
#[derive(Default)]
struct Branch {
    /// A description of each note that has this very topic.
    notes: Vec<String>,
    notes_below: usize,
    branches: BTreeMap<String, Branch>,
}

impl Branch {
    fn add(&mut self, topic: &str, description: String) {
        let mut branch = self;
        for part in topic.split('/') {
            branch.notes_below += 1;
            branch = branch.branches.entry(part.into()).or_default();
        }
        branch.notes.push(description);
    }

    fn draw(&self, indent: &str, levels: usize, text: &mut String) {
        let mut rows = Vec::new();
        for (name, branch) in &self.branches {
            rows.extend(branch.notes.iter().map(|note| (format!("{name}  ({note})"), None)));
            if branch.notes_below > 0 {
                rows.push((format!("{name}/  (mem_count={})", branch.notes_below), Some(branch)));
            }
        }
        for (number, (row, group)) in (1..).zip(&rows) {
            let (fork, stem) =
                if number == rows.len() { ("└── ", "    ") } else { ("├── ", "│   ") };
            *text += &format!("\n{indent}{fork}{row}");
            if let Some(group) = group.filter(|_| levels > 1) {
                group.draw(&format!("{indent}{stem}"), levels - 1, text);
            }
        }
    }
}

fn describe(note: &Note) -> String {
    let mut text = format!("id={} len={}", short_id(note), note.content.chars().count());
    let sections = sections_of(note).len();
    if sections > 0 {
        text += &format!(" sec={sections}");
    }
    if note.relevance != DEFAULT_RELEVANCE {
        text += &format!(" rel={}", note.relevance);
    }
    text += &format!(" category={}", note.category);
    if !note.tags.is_empty() {
        text += &format!(" tags={}", note.tags.join("|"));
    }
    text
}

impl List {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let limit = self.limit.unwrap_or(usize::MAX);
        if self.format == Format::Tree {
            return Ok(self.tree(context, limit)?.into());
        }
        let row = |note: Note| json!({"topic": note.topic, "category": note.category, "tags": note.tags, "updated": time(note.updated_at), "size": note.content.len()});
        Ok(gather(context, self.filter, row)?.into_iter().take(limit).collect())
    }

    fn tree(self, context: &Context, limit: usize) -> Result<String> {
        let group = self.filter.topic.trim().to_owned();
        let notes = gather(context, self.filter, |note| (describe(&note), note.topic))?;
        let total = notes.len();
        let mut root = Branch::default();
        for (description, topic) in notes.into_iter().take(limit) {
            root.add(below(&topic, &group).unwrap_or(&topic), description);
        }
        let title = if group.is_empty() { "(all)" } else { &group };
        let mut text = format!("{title}  (mem_count={})", root.notes_below);
        root.draw("", if self.depth == 0 { usize::MAX } else { self.depth }, &mut text);
        if total > limit {
            text += &format!("\n... {} more; raise limit", total - limit);
        }
        Ok(text)
    }
}

impl Count {
    pub async fn call(self, context: &Context<'_>) -> Result<usize> {
        Ok(gather(context, self.filter, drop)?.len())
    }
}
