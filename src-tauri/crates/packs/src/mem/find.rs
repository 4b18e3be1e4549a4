//! Finding notes by their text.

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use pegboard_config::packs::mem::Mem;
use pegboard_search::{cosine, rank};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::task::block_in_place;

use super::meaning::{HOW_TO_GET_MODEL, no_model, passage};
use super::notebook::{self, Filter, check_reply_size, gather};
use crate::tool::{number, yes};
use crate::{Context, arguments};

const PREVIEW_BYTES: usize = 400;
const DEFAULT_SEARCH_LIMIT: usize = 10;

arguments! {
    /// Find the lines of notes that match a regular expression.
    ///
    /// Returns: A list of {topic, line, text}; with context also {before, after}
    ///
    /// Example: `mem.grep(pattern='VPN', topic='projects/')`
    pub struct Grep {
        pattern: String,
        #[serde(flatten)]
        filter: Filter,
        #[serde(default = "yes")]
        case_sensitive: bool,
        #[serde(default = "number::<500>")]
        limit: u64,
        /// Lines to give on each side of a match
        #[serde(default)]
        #[schemars(range(max = 100))]
        context: usize,
        /// Matches at most from one note; by default all
        max_per_memory: Option<usize>,
        /// Takes the pattern as plain text
        #[serde(default)]
        fixed_strings: bool,
    }

    /// Find notes by keyword or by meaning.
    ///
    /// Returns: A list of {topic, category, tags, score, preview}, best first
    ///
    /// Example: `mem.search(query='how do we release')`
    pub struct Search {
        #[schemars(length(max = 10_000))]
        query: String,
        /// hybrid is both, or keyword alone while there is no search model; pattern is another name for keyword
        #[serde(default)]
        mode: Mode,
        #[serde(flatten)]
        filter: Filter,
        /// By default 10
        limit: Option<usize>,
        /// The characters of a preview, or 0 for the whole note
        extract: Option<usize>,
    }

    #[derive(Default, PartialEq, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Mode { #[default] Hybrid, Keyword, Semantic, Meaning, Pattern }
}

impl Grep {
    pub async fn call(self, context: &Context<'_>) -> Result<Vec<Value>> {
        let pattern = if self.fixed_strings { regex::escape(&self.pattern) } else { self.pattern };
        let pattern = regex::RegexBuilder::new(&pattern).case_insensitive(!self.case_sensitive).build();
        let pattern = pattern.map_err(|error| {
            Error::invalid(format!("The pattern is not a usable regular expression: {error}"))
        })?;
        let (mut hits, mut size) = (Vec::new(), 0);
        notebook::each(context, self.filter, |note| {
            let lines = Vec::from_iter(note.content.lines());
            let room = (self.limit as usize - hits.len()).min(self.max_per_memory.unwrap_or(usize::MAX));
            for at in (0..lines.len()).filter(|at| pattern.is_match(lines[*at])).take(room) {
                let (first, end) = (at.saturating_sub(self.context), lines.len().min(at + 1 + self.context));
                size += lines[first..end].iter().map(|line| line.len() + size_of::<Value>()).sum::<usize>();
                check_reply_size(size)?;
                let mut hit = json!({"topic": note.topic, "line": at + 1, "text": lines[at]});
                if self.context > 0 {
                    hit["before"] = json!(lines[first..at]);
                    hit["after"] = json!(lines[at + 1..end]);
                }
                hits.push(hit);
            }
            Ok(())
        })?;
        Ok(hits)
    }
}

fn preview(text: &str, extract: Option<usize>) -> String {
    let Some(characters) = extract else { return clip(text, PREVIEW_BYTES).into() };
    match text.char_indices().nth(characters) {
        Some((end, _)) if characters > 0 => format!("{}…", &text[..end]),
        _ => text.into(),
    }
}

impl Search {
    pub async fn call(self, context: &Context<'_>) -> Result<Vec<Value>> {
        let (query, host) = (crate::service::not_blank(&self.query)?, context.host);
        let settings: Mem = context.settings.own()?;
        let limit = self.limit.or(settings.search_limit).unwrap_or(DEFAULT_SEARCH_LIMIT);
        let extract = self.extract.or(settings.search_extract);
        let only_meaning = matches!(self.mode, Mode::Semantic | Mode::Meaning);
        let meaning = (only_meaning || self.mode == Mode::Hybrid)
            .then(|| block_in_place(|| host.embed(query, false)))
            .flatten();
        if only_meaning && meaning.is_none() {
            return Err(
                no_model("Searching by meaning").hint(format!("Use mode='keyword'. {HOW_TO_GET_MODEL}"))
            );
        }
        let by_words = if only_meaning {
            Default::default()
        } else {
            notebook::read(context, |notebook| notebook.score_notes(query))?
        };
        let mut notes = gather(context, self.filter, |note| {
            let text = meaning.is_some().then(|| passage(&note));
            let row = json!({"topic": note.topic, "category": note.category, "tags": note.tags, "score": 0, "preview": preview(&note.content, extract)});
            (by_words.get(&note.id).copied().unwrap_or_default(), text, row)
        })?;
        let mut cosines = Vec::new();
        for (_, text, _) in &notes {
            cosines
                .push(block_in_place(|| Some(cosine(meaning.as_ref()?, &host.embed(text.as_ref()?, true)?))));
            // Notes from before the model came are embedded now, which the caller may want to cancel.
            tokio::task::coop::consume_budget().await;
        }
        let hits = rank(&Vec::from_iter(notes.iter().map(|(score, ..)| *score)), &cosines);
        let scored = |(at, score): (usize, f32)| {
            let mut row = notes[at].2.take();
            row["score"] = ((f64::from(score) * 1000.0).round() / 1000.0).into();
            row
        };
        Ok(hits.into_iter().take(limit).map(scored).collect())
    }
}
