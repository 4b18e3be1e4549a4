//! What the pack's tools share: reaching the notebook, and choosing notes from it.

use pegboard_api::{Error, Result};
use pegboard_store::{Note, NoteFilter, Notebook, SHORT_ID_LENGTH};
use tokio::task::block_in_place;

use crate::tool::{Texts, listed};
use crate::{Context, arguments};

const MAX_REPLY_BYTES: usize = 128 << 20;

arguments! {
    pub struct Filter {
        /// One topic and those below it, or a glob
        #[serde(default)]
        pub topic: String,
        #[serde(default)]
        pub category: String,
        /// Notes that have any of these
        pub tags: Option<Texts>,
    }
}

impl Filter {
    pub fn by_topic(topic: Option<&str>) -> Self {
        Self { topic: topic.unwrap_or_default().into(), category: String::new(), tags: None }
    }
}

pub fn read<T>(context: &Context, work: impl FnOnce(&Notebook) -> Result<T>) -> Result<T> {
    block_in_place(|| context.host.store()?.notes().read(work))
}

/// If `work` fails, none of its changes is kept.
pub fn change<T>(context: &Context, work: impl FnOnce(&Notebook) -> Result<T>) -> Result<T> {
    block_in_place(|| context.host.store()?.notes().change(work))
}

/// The store is locked meanwhile, so `visit` must not use it.
pub fn each(context: &Context, filter: Filter, visit: impl FnMut(Note) -> Result<()>) -> Result<()> {
    let filter = NoteFilter { topic: filter.topic, category: filter.category, tags: listed(filter.tags) };
    read(context, |notebook| notebook.each_note(&filter, visit))
}

/// What `take` makes of each note, in order of topic.
pub fn gather<T>(context: &Context, filter: Filter, mut take: impl FnMut(Note) -> T) -> Result<Vec<T>> {
    let mut all = Vec::new();
    each(context, filter, |note| {
        all.push(take(note));
        Ok(())
    })?;
    Ok(all)
}

pub fn find(context: &Context, topic: &str, id: Option<&str>) -> Result<Note> {
    read(context, |notebook| notebook.note(topic, id))
}

/// Finds a note, and counts that it was read. A read-only client leaves no such trace.
pub fn recall(context: &Context, topic: &str, id: Option<&str>) -> Result<Note> {
    let note = find(context, topic, id)?;
    if !context.host.is_read_only() {
        // Notes must stay readable when the disk is full.
        change(context, |notebook| notebook.count_read(&note.id)).ok();
    }
    Ok(note)
}

pub fn short_id(note: &Note) -> &str {
    note.id.get(..SHORT_ID_LENGTH).unwrap_or(&note.id)
}

pub fn memories(count: usize) -> String {
    format!("{count} {}", if count == 1 { "memory" } else { "memories" })
}

pub fn check_reply_size(bytes: usize) -> Result<()> {
    if bytes > MAX_REPLY_BYTES {
        return Err(Error::limit("The answer would have over 128 MB").hint("Ask for less."));
    }
    Ok(())
}

/// The topic without the group that `filter` names, if it is below that.
pub fn below<'a>(topic: &'a str, filter: &str) -> Option<&'a str> {
    let group = filter.trim().trim_end_matches('/');
    topic.strip_prefix(group)?.strip_prefix('/').filter(|_| !group.is_empty())
}

/// The topic `name` in `group`, which may be empty.
pub fn within(group: &str, name: &str) -> String {
    match group.trim().trim_end_matches('/') {
        "" => name.into(),
        group => format!("{group}/{name}"),
    }
}
