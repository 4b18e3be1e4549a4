//! Writing and changing many notes in one call.

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use pegboard_store::{Note, NoteFilter, now_ms};

use super::change::{Labels, Outcome, write_note};
use super::notebook::{self, short_id, within};
use super::rules::Rules;
use super::sources::read_source;
use crate::roots::Files;
use crate::tool::{Texts, yes};
use crate::{Context, arguments};

const MAX_BATCH_FILES: usize = 1000;

arguments! {
    /// Remember each file that matches a glob as a note, as mem.write does.
    ///
    /// Returns: Text: how many were stored, were there already, and failed
    ///
    /// Example: `mem.write_batch(topic='docs', glob_pattern='docs/**/*.md')`
    pub struct WriteBatch {
        /// Each note's topic is this, then the file's path below the glob's fixed part
        topic: String,
        #[schemars(length(min = 1, max = 4096))]
        glob_pattern: String,
        /// A new note's default is note
        category: Option<String>,
        tags: Option<Texts>,
        /// From 1 to 10; a new note's default is 5
        #[schemars(range(min = 1, max = 10))]
        relevance: Option<u8>,
        /// As in mem.write
        toc: Option<bool>,
    }

    /// Swap one plain text for another in many notes. Each keeps its text before as `previous`.
    ///
    /// Returns: Text: how many notes changed, or in a dry run which would
    ///
    /// Example: `mem.update_batch(search_text='v1', replace_text='v2', dry_run=False)`
    pub struct UpdateBatch {
        #[schemars(length(min = 1))]
        search_text: String,
        replace_text: String,
        topic: Option<String>,
        #[serde(default = "yes")]
        dry_run: bool,
    }
}

/// Each file's path, and its name below the glob's fixed part. Hidden files count only if the glob spells a dot.
fn matching(files: &Files, glob: &str) -> Result<Vec<(String, String)>> {
    let fixed = &glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())];
    let (folder, rest) = glob.split_at(fixed.rfind(std::path::is_separator).map_or(0, |end| end + 1));
    let matcher = globset::GlobBuilder::new(rest).literal_separator(true).build();
    let matcher = matcher.map_err(|error| Error::invalid(format!("The glob is not usable: {error}")))?;
    let matcher = matcher.compile_matcher();
    let start = files.guard.find(if folder.is_empty() { "." } else { folder })?;
    let parts = Vec::from_iter(rest.split(std::path::is_separator));
    let mut walker = files.walker(&start);
    walker.hidden(!parts.iter().any(|part| part.starts_with('.')));
    walker.max_depth((!rest.contains("**")).then_some(parts.len()));
    let mut found = Vec::new();
    for entry in files.walk(&walker) {
        let (place, _) = entry?;
        let name = place.real.strip_prefix(&start.real).map_err(Error::internal)?;
        if place.real.is_dir() || !matcher.is_match(name) {
            continue;
        }
        if found.len() == MAX_BATCH_FILES {
            return Err(
                Error::limit("The glob matches over 1,000 files").hint("Nothing was stored. Narrow it.")
            );
        }
        let name = name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        found.push((place.shown, name));
    }
    Ok(found)
}

impl WriteBatch {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let glob = self.glob_pattern.clone();
        let found = context.read_files(move |files| matching(files, &glob)).await?;
        if found.is_empty() {
            return Err(Error::not_found(format!("No files matched pattern: {}", self.glob_pattern))
                .hint("A relative glob starts at the project's folder."));
        }
        let rules = Rules::of(context)?;
        let labels = Labels {
            category: self.category,
            tags: self.tags.map(Vec::from),
            relevance: self.relevance,
            has_toc: self.toc,
        };
        let (mut stored, mut duplicates, mut failures) = (0, 0, Vec::new());
        for (path, name) in &found {
            let topic = within(&self.topic, name);
            let written = read_source(context, path).await.and_then(|(text, source)| {
                let content = (text, Some(source));
                notebook::change(context, |notebook| write_note(notebook, &rules, &topic, content, &labels))
            });
            match written {
                Ok((_, Outcome::SameText)) => duplicates += 1,
                Ok(_) => stored += 1,
                Err(error) => failures.push((name, error)),
            }
        }
        if failures.len() == found.len() {
            let (name, first) = failures.swap_remove(0);
            return Err(Error { message: format!("No file was stored. {name}: {}", first.message), ..first });
        }
        let mut text = format!("Processed {} files: {stored} stored, {duplicates} duplicates", found.len());
        if !failures.is_empty() {
            text += &format!(", {} errors", failures.len());
            text.extend(
                failures.iter().map(|(name, error)| format!("\n  - {name}: Error: {}", error.message)),
            );
        }
        Ok(text)
    }
}

impl UpdateBatch {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let rules = Rules::of(context)?;
        let (old, new) = (self.search_text.as_str(), self.replace_text.as_str());
        let filter = NoteFilter { topic: self.topic.unwrap_or_default(), ..NoteFilter::default() };
        let (mut ids, mut preview) = (Vec::new(), String::new());
        notebook::change(context, |notebook| {
            notebook.each_note(&filter, |note| {
                let count = note.content.matches(old).count();
                if count > 0 {
                    let size = note.content.len() - count * old.len() + count.saturating_mul(new.len());
                    Note::check_size(size).map_err(|error| Error {
                        message: format!("{}: {}", note.topic, error.message),
                        ..error
                    })?;
                    let plural = if count == 1 { "" } else { "s" };
                    preview +=
                        &format!("\n  {} ({count} occurrence{plural}) id={}...", note.topic, short_id(&note));
                    ids.push(note.id);
                }
                Ok(())
            })?;
            if self.dry_run {
                return Ok(());
            }
            for id in &ids {
                let mut note = notebook.note("", Some(id))?;
                note.replace_content(rules.redacted(note.content.replace(old, new)));
                note.updated_at = now_ms();
                notebook.save(&note)?;
            }
            Ok(())
        })?;
        let (old, new) = (clip(old, 200), clip(new, 200));
        Ok(match ids.len() {
            0 => format!("No memories contain '{old}'"),
            count if self.dry_run => format!("Dry run: {count} memories would be updated:\n{preview}"),
            count => format!("Updated {count} memories: replaced '{old}' with '{new}'"),
        })
    }
}
