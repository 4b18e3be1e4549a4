//! A note by its headings and lines.

use pegboard_api::{Error, Result};
use pegboard_store::Note;

use super::notebook::{check_reply_size, find, memories, recall};
use super::sources::touched_file;
use crate::file::sections::{Section, sections};
use crate::file::slice::{Selection, Selector};
use crate::{Context, arguments};

const DEEPEST_LEVEL: usize = 3;

arguments! {
    /// Number the sections of a note, for mem.slice. Each runs to the next heading of level 1 to 3.
    ///
    /// Returns: Text: a line for each section, with its line numbers
    ///
    /// Example: `mem.toc(topic='docs/guide.md')`
    pub struct Toc {
        topic: String,
        /// Names the note in place of topic
        id: Option<String>,
    }

    /// Recall some sections or lines of a note.
    ///
    /// Returns: Text
    ///
    /// Example: `mem.slice(topic='docs/guide.md', select=['Install', '1:20'])`
    pub struct Slice {
        topic: String,
        /// A number from mem.toc, a part of a heading, lines as '10:20', ':20' or '-20:', or a list of those
        select: Selection,
        /// Names the note in place of topic
        id: Option<String>,
    }

    /// Do mem.slice for several notes.
    ///
    /// Returns: Text: a count, then each item under `# topic [select]`, or with its error; `---` lines part them
    ///
    /// Example: `mem.slice_batch(items=[{'topic': 'docs/guide.md', 'select': 2}])`
    pub struct SliceBatch {
        /// Up to 100, each with select, and topic or id
        #[schemars(length(min = 1, max = 100))]
        items: Vec<Item>,
    }

    #[serde(deny_unknown_fields)]
    struct Item {
        #[serde(default)]
        topic: String,
        id: Option<String>,
        select: Selection,
    }
}

/// A final newline starts one more line, as in OneTool, so that its line numbers hold here.
fn lines_of(note: &Note) -> Vec<&str> {
    note.content.split('\n').collect()
}

/// These do not overlap, unlike those of a file.
pub fn sections_of(note: &Note) -> Vec<Section> {
    if !note.has_toc {
        return Vec::new();
    }
    let lines = lines_of(note);
    let mut all = sections(&lines);
    all.retain(|section| section.level <= DEEPEST_LEVEL);
    let mut end = lines.len();
    for section in all.iter_mut().rev() {
        section.end = end;
        end = section.start - 1;
    }
    all
}

fn slice(note: &Note, selection: &Selection) -> Result<String> {
    let (lines, all) = (lines_of(note), sections_of(note));
    let (mut parts, mut size) = (Vec::new(), 0);
    for selector in selection.selectors() {
        let span = selector.span(&all, lines.len());
        let Some(part) = span.and_then(|(first, last)| lines.get(first - 1..last)) else {
            return Err(Error::not_found(format!(
                "{} has no section or lines {}",
                note.topic,
                selector.as_typed()
            ))
            .hint(format!(
                "It has {} lines; mem.toc lists its {} sections.",
                lines.len(),
                all.len()
            )));
        };
        let part = part.join("\n");
        size += part.len();
        check_reply_size(size)?;
        parts.push(part);
    }
    Ok(parts.join("\n\n"))
}

impl Toc {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let note = find(context, &self.topic, self.id.as_deref())?;
        let all = sections_of(&note);
        let mut text = match all.len() {
            0 => "No sections found".into(),
            count => format!("Table of Contents ({count} sections, {} lines)\n", lines_of(&note).len()),
        };
        for (number, Section { title, start, end, .. }) in (1..).zip(&all) {
            text += &format!("\n  {number}. {title} (lines {start}-{end})");
        }
        // The note is of use even if its file is gone or out of reach, which mem.stale reports.
        if let Some(source) = &note.source
            && let Ok(Some(_)) = touched_file(context, source).await
        {
            text +=
                "\n\nWarning: Source file has been modified since this memory was stored. See mem.refresh.";
        }
        Ok(text)
    }
}

impl Slice {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        slice(&recall(context, &self.topic, self.id.as_deref())?, &self.select)
    }
}

impl SliceBatch {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let (mut blocks, mut sliced) = (String::new(), 0);
        for Item { topic, id, select } in &self.items {
            let (name, outcome) = match recall(context, topic, id.as_deref()) {
                Ok(note) => (note.topic.clone(), slice(&note, select)),
                Err(error) => (id.as_ref().unwrap_or(topic).clone(), Err(error)),
            };
            sliced += usize::from(outcome.is_ok());
            let text = outcome.unwrap_or_else(|error| format!("Error: {}", error.message));
            let labels = Vec::from_iter(select.selectors().iter().map(Selector::label));
            blocks += &format!("\n\n---\n\n# {name} [{}]\n\n{text}", labels.join(", "));
            check_reply_size(blocks.len())?;
        }
        Ok(format!("Sliced {}{blocks}", memories(sliced)))
    }
}
