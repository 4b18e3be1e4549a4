//! Notes as a folder of files with an index, and back.

use std::collections::HashMap;
use std::path::{Component, Path};

use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_store::{Note, Notebook, now_ms};
use serde::{Deserialize, Serialize};

use super::file_names::{INDEX_FILE, file_names};
use super::notebook::{self, Filter, below, check_reply_size, gather, short_id, within};
use super::record::{Record, crowding, from_yaml, time, to_yaml};
use super::rules::Rules;
use crate::roots::Files;
use crate::{Context, FileUse, arguments};

arguments! {
    /// Save notes to a folder: one file for each, and index.yaml for mem.restore.
    ///
    /// Returns: A sentence that says how many were written and skipped
    ///
    /// Example: `mem.snap(output='backup', topic='projects/', ext='.md')`
    pub struct Snap {
        #[schemars(length(min = 1))]
        output: String,
        /// Only these notes; a group is left out of their files' names
        topic: Option<String>,
        /// Added to each file's name
        #[serde(default)]
        #[schemars(length(max = 20))]
        ext: String,
        /// For a file that exists
        #[serde(default)]
        on_conflict: OnConflict,
    }

    #[derive(Default, PartialEq, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum OnConflict { #[default] Skip, Overwrite }

    /// Add the notes of a folder that mem.snap wrote.
    ///
    /// Returns: A sentence that says how many were restored and skipped
    ///
    /// Example: `mem.restore(input='backup', overwrite=True)`
    pub struct Restore {
        #[schemars(length(min = 1))]
        input: String,
        /// A group to put them in, in place of the one that was saved
        topic: Option<String>,
        /// Replaces a note that is here, and keeps its text as `previous`; else other text becomes a second note
        #[serde(default)]
        overwrite: bool,
    }
}

#[derive(Serialize, Deserialize)]
struct IndexFile {
    memories: Vec<Record>,
    #[serde(default)]
    snapshot: About,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct About {
    count: usize,
    created_at: String,
    ext: String,
    topic_filter: Option<String>,
}

fn inside(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.trim_end_matches('/'))
}

/// What `snap` writes. The texts come with their paths.
struct Plan {
    folder: String,
    texts: Vec<(String, String)>,
    index: String,
    overwrites: bool,
}

impl Snap {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        if !self.ext.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) || self.ext.ends_with('.') {
            return Err(Error::invalid("ext is the end of a file's name, such as .md"));
        }
        let notes = gather(context, Filter::by_topic(self.topic.as_deref()), |note| note)?;
        if notes.is_empty() {
            return Ok("No memories to snap".into());
        }
        let plan = self.plan(notes)?;
        // A rule may be about some files only, so each is judged.
        for (path, _) in &plan.texts {
            context.host.judge_as_file_tool(FileUse::Write, path).await?;
        }
        context.write_files(&inside(&plan.folder, INDEX_FILE), move |files| plan.write(files)).await
    }

    fn plan(self, notes: Vec<Note>) -> Result<Plan> {
        let group = self.topic.as_deref().unwrap_or_default();
        let named =
            notes.iter().map(|note| (below(&note.topic, group).unwrap_or(&note.topic), short_id(note)));
        let names = file_names(&Vec::from_iter(named), &self.ext);
        let (mut texts, mut memories) = (Vec::new(), Vec::new());
        for (note, name) in notes.into_iter().zip(names) {
            let mut record = Record::from(note);
            texts.push((inside(&self.output, &name), record.content.take().unwrap_or_default()));
            record.file = Some(name);
            memories.push(record);
        }
        let snapshot = About {
            count: memories.len(),
            created_at: time(now_ms()),
            ext: self.ext,
            topic_filter: self.topic,
        };
        let index = to_yaml(&IndexFile { memories, snapshot })?;
        Ok(Plan { folder: self.output, texts, index, overwrites: self.on_conflict == OnConflict::Overwrite })
    }
}

impl Plan {
    fn write(&self, files: &Files) -> Result<String> {
        let index = files.guard.find(&inside(&self.folder, INDEX_FILE))?;
        files.permit(&index)?;
        if !self.overwrites
            && index.real.exists()
            && from_yaml::<IndexFile>("", &files.bytes(&index)?).is_err()
        {
            return Err(Error::new(
                ErrorCode::Conflict,
                format!("{} is not a snapshot's index", index.shown),
            )
            .hint("Nothing was written. Choose another folder, or pass on_conflict='overwrite'."));
        }
        let (mut to_write, mut outdated) = (Vec::new(), 0);
        for (path, text) in &self.texts {
            let place = files.guard.find(path)?;
            if self.overwrites || !place.real.exists() {
                files.permit(&place)?;
                to_write.push((place, text));
            } else if files.bytes(&place)? != text.as_bytes() {
                outdated += 1;
            }
        }
        for (place, text) in &to_write {
            files.go_on()?;
            place.create_folder()?;
            place.replace(text.as_bytes())?;
        }
        index.create_folder()?;
        index.replace(self.index.as_bytes())?;
        let (total, written) = (self.texts.len(), to_write.len());
        let folder = files.guard.find(&self.folder)?.real;
        let mut report = format!(
            "Snap {total} memories to {} ({written} written, {} skipped)",
            folder.display(),
            total - written
        );
        if outdated > 0 {
            report += &format!(
                "\n{outdated} skipped files differ from their notes; on_conflict='overwrite' replaces them"
            );
        }
        Ok(report)
    }
}

impl Restore {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let (place, bytes) = context.read_file(&inside(&self.input, INDEX_FILE)).await?;
        let IndexFile { mut memories, snapshot } =
            tokio::task::block_in_place(|| from_yaml(&place.shown, &bytes))?;
        let mut size = 0;
        let mut per_topic = HashMap::<String, usize>::new();
        for record in &mut memories {
            let text = self.text_of(context, record).await?;
            size += text.len();
            check_reply_size(size)?;
            record.content = Some(text);
            record.topic =
                self.new_topic(&record.topic, snapshot.topic_filter.as_deref().unwrap_or_default());
            *per_topic.entry(record.topic.clone()).or_default() += 1;
        }
        let (rules, total) = (Rules::of(context)?, memories.len());
        notebook::change(context, |notebook| {
            let mut topics = Vec::new();
            for record in memories {
                let is_alone = per_topic.get(&record.topic) == Some(&1);
                let saved_id = record.id().map(String::from);
                let mut note = record.into_note(notebook, &rules)?;
                if self.overwrite {
                    if let Some(old) = counterpart(notebook, &note, saved_id.as_deref(), is_alone)? {
                        note.previous =
                            if old.content == note.content { old.previous } else { Some(old.content) };
                        note.id = old.id;
                        note.updated_at = now_ms();
                    }
                } else if !notebook.ids_of_twins(&note)?.is_empty() {
                    continue;
                }
                notebook.save(&note)?;
                topics.push(note.topic);
            }
            let (restored, skipped) = (topics.len(), total - topics.len());
            Ok(format!("Restored {restored} memories, skipped {skipped}{}", crowding(notebook, topics)?))
        })
    }

    async fn text_of(&self, context: &Context<'_>, record: &Record) -> Result<String> {
        let is_plain =
            |name: &&str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        let Some(name) = record.file.as_deref().filter(is_plain) else {
            let topic = clip(&record.topic, 200);
            return Err(Error::invalid(format!("The index names no file inside its folder for {topic}")));
        };
        let (place, bytes) = context.read_file(&inside(&self.input, name)).await?;
        String::from_utf8(bytes).map_err(|_| Error::invalid(format!("{} is not UTF-8 text", place.shown)))
    }

    fn new_topic(&self, topic: &str, saved_group: &str) -> String {
        match &self.topic {
            None => topic.into(),
            Some(group) if topic == saved_group => group.trim_end_matches('/').into(),
            Some(group) => within(group, below(topic, saved_group).unwrap_or(topic)),
        }
    }
}

/// The note here that a restored one stands for: by its id, by its text, or as the only one of its topic.
fn counterpart(
    notebook: &Notebook,
    note: &Note,
    saved_id: Option<&str>,
    is_alone: bool,
) -> Result<Option<Note>> {
    if let Some(id) = saved_id
        && let Some(old) = notebook.with_id(id)?
        && old.topic == note.topic
    {
        return Ok(Some(old));
    }
    if let Some(twin) = notebook.ids_of_twins(note)?.first() {
        return notebook.with_id(twin);
    }
    if is_alone { notebook.only_note_of(&note.topic) } else { Ok(None) }
}
