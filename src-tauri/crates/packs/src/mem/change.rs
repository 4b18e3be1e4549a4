//! Writing, changing and deleting one note.

use pegboard_api::{Error, Result};
use pegboard_store::{Note, NoteSource, Notebook, now_ms};
use tokio::task::block_in_place;

use super::meaning::passage;
use super::notebook::{self, Filter, gather};
use super::rules::Rules;
use super::sources::read_within_guard;
use crate::tool::Texts;
use crate::{Context, arguments};

arguments! {
    /// Remember a note under a topic. The text that it replaces is kept as `previous`.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `mem.write(topic='projects/api/deploy', content='Deploys need the VPN', tags=['ops'])`
    pub struct Write {
        /// Its name; slashes group topics
        topic: String,
        content: Option<String>,
        /// Such as note, rule or decision; a new note's default is note
        category: Option<String>,
        tags: Option<Texts>,
        /// A text file in the project, to take the content from
        file: Option<String>,
        /// From 1 to 10; a new note's default is 5
        #[schemars(range(min = 1, max = 10))]
        relevance: Option<u8>,
        /// False gives it no sections for mem.toc and mem.slice; a new note's default is True
        toc: Option<bool>,
    }

    /// Add text to the end of a note, or start the note with it.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `mem.append(topic='log', content='Released 1.2')`
    pub struct Append {
        topic: String,
        content: String,
        #[serde(default = "blank_line")]
        separator: String,
        /// Names the note in place of topic
        id: Option<String>,
    }

    /// Change a note that exists.
    ///
    /// Returns: A sentence that says what was done
    ///
    /// Example: `mem.update(topic='projects/api/deploy', content='The VPN is no longer needed')`
    pub struct Update {
        topic: String,
        content: Option<String>,
        category: Option<String>,
        tags: Option<Texts>,
        /// Names the note in place of topic
        id: Option<String>,
    }

    /// Forget a note, or a group of them.
    ///
    /// Returns: How many were deleted
    ///
    /// Example: `mem.delete(topic='log')`
    pub struct Delete {
        /// One topic, a group such as `projects/`, or a glob
        topic: Option<String>,
        /// Needed to delete more than one
        #[serde(default)]
        confirm: bool,
        /// Names the note in place of topic
        id: Option<String>,
    }
}

fn blank_line() -> String {
    "\n\n".into()
}

/// What is `None` stays as it is.
#[derive(Default)]
pub struct Labels {
    pub category: Option<String>,
    pub tags: Option<Vec<String>>,
    pub relevance: Option<u8>,
    pub has_toc: Option<bool>,
}

impl Labels {
    fn put_on(&self, note: &mut Note, rules: &Rules) -> Result<()> {
        if let Some(category) = self.category.as_ref().filter(|category| !category.is_empty()) {
            note.category.clone_from(category);
        }
        if let Some(tags) = &self.tags {
            rules.check_tags(tags)?;
            note.tags.clone_from(tags);
        }
        if let Some(relevance) = self.relevance {
            note.set_relevance(relevance);
        }
        note.has_toc = self.has_toc.unwrap_or(note.has_toc);
        Ok(())
    }
}

#[derive(PartialEq)]
pub enum Outcome {
    New,
    Changed,
    SameText,
}

/// Makes `text` the topic's note.
pub fn write_note(
    notebook: &Notebook,
    rules: &Rules,
    topic: &str,
    (text, source): (String, Option<NoteSource>),
    labels: &Labels,
) -> Result<(Note, Outcome)> {
    let text = rules.redacted(text);
    let (mut note, outcome) = match notebook.only_note_of(topic)? {
        None => (Note::new(topic, text, now_ms())?, Outcome::New),
        Some(note) if note.content == text => (note, Outcome::SameText),
        Some(mut note) => {
            note.replace_content(text);
            (note, Outcome::Changed)
        }
    };
    note.source = source;
    labels.put_on(&mut note, rules)?;
    save(notebook, &mut note)?;
    Ok((note, outcome))
}

fn save(notebook: &Notebook, note: &mut Note) -> Result<()> {
    note.updated_at = now_ms();
    notebook.save(note)
}

/// Embeds a note that was saved, and says what was done.
fn finish(context: &Context, note: &Note, is_new: bool) -> String {
    block_in_place(|| context.host.embed(&passage(note), true));
    let verb = if is_new { "stored" } else { "updated" };
    format!("OK: {verb} {} ({} bytes)", note.topic, note.content.len())
}

impl Write {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let content = match (self.content, self.file.filter(|file| !file.is_empty())) {
            (Some(text), None) => (text, None),
            (None, Some(file)) => {
                let (text, source) = read_within_guard(context, &file).await?;
                (text, Some(source))
            }
            _ => return Err(Error::invalid("mem.write takes either content or file")),
        };
        let rules = Rules::of(context)?;
        let labels = Labels {
            category: self.category,
            tags: self.tags.map(Vec::from),
            relevance: self.relevance,
            has_toc: self.toc,
        };
        let (note, outcome) = notebook::change(context, |notebook| {
            write_note(notebook, &rules, &self.topic, content, &labels)
        })?;
        Ok(finish(context, &note, outcome == Outcome::New))
    }
}

impl Append {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let text = Rules::of(context)?.redacted(self.content);
        let (note, is_new) = notebook::change(context, |notebook| {
            let old = match self.id.as_deref() {
                None => notebook.only_note_of(&self.topic)?,
                id => Some(notebook.note(&self.topic, id)?),
            };
            let is_new = old.is_none();
            let mut note = match old {
                None => Note::new(&self.topic, text, now_ms())?,
                Some(mut note) => {
                    note.content.extend([self.separator, text]);
                    note
                }
            };
            save(notebook, &mut note)?;
            Ok((note, is_new))
        })?;
        Ok(finish(context, &note, is_new))
    }
}

impl Update {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let rules = Rules::of(context)?;
        let labels = Labels { category: self.category, tags: self.tags.map(Vec::from), ..Labels::default() };
        let note = notebook::change(context, |notebook| {
            let mut note = notebook.note(&self.topic, self.id.as_deref())?;
            if let Some(text) = self.content {
                note.replace_content(rules.redacted(text));
            }
            labels.put_on(&mut note, &rules)?;
            save(notebook, &mut note)?;
            Ok(note)
        })?;
        Ok(finish(context, &note, false))
    }
}

impl Delete {
    pub async fn call(self, context: &Context<'_>) -> Result<usize> {
        let ids = match (self.id.as_deref(), self.topic.as_deref().map(str::trim)) {
            (Some(id), _) => vec![notebook::find(context, "", Some(id))?.id],
            (None, Some(topic)) if !topic.is_empty() => self.ids_named_by(context, topic)?,
            _ => return Err(Error::invalid("mem.delete needs a topic or an id")),
        };
        notebook::change(context, |notebook| notebook.delete(&ids))
    }

    /// A topic that has notes of its own does not also name those below it.
    fn ids_named_by(&self, context: &Context, topic: &str) -> Result<Vec<String>> {
        let own = notebook::read(context, |notebook| notebook.ids_of(topic))?;
        let (ids, problem) = match own.len() {
            1 => return Ok(own),
            0 => (
                gather(context, Filter::by_topic(Some(topic)), |note| note.id)?,
                "is no note itself, and names",
            ),
            _ => (own, "holds"),
        };
        if ids.is_empty() {
            // This fails, with the usual advice.
            notebook::find(context, topic, None)?;
        }
        if !self.confirm {
            return Err(Error::invalid(format!("{topic} {problem} {} notes", ids.len()))
                .hint("Pass confirm=True to delete them all."));
        }
        Ok(ids)
    }
}
