//! Reading notes whole, and asking about one.

use std::cmp::Reverse;

use pegboard_api::{Error, ErrorCode, Result};
use pegboard_store::Note;
use pegboard_store::onetool::format_time;
use serde_json::{Value, json};

use super::notebook::{Filter, check_reply_size, find, gather, memories, recall};
use super::record::whole;
use super::sections::sections_of;
use crate::ctx::query::{Data, search};
use crate::tool::{Texts, listed, number};
use crate::{Context, arguments};

arguments! {
    /// Recall a note.
    ///
    /// Returns: Its text; with meta {topic, content, category, tags, created, updated, previous}
    ///
    /// Example: `mem.read(topic='projects/api/deploy')`
    pub struct Read {
        topic: String,
        #[serde(default)]
        meta: bool,
        /// Names the note in place of topic
        id: Option<String>,
        /// Has no meaning any more, and is refused
        mode: Option<String>,
    }

    /// Recall the notes that pass a filter, or those with some ids.
    ///
    /// Returns: Text: a count, then each note under `# topic`; `---` lines part them
    ///
    /// Example: `mem.read_batch(topic='projects/')`
    pub struct ReadBatch {
        /// One topic and those below it, or a glob
        topic: Option<String>,
        /// In place of the filters
        ids: Option<Texts>,
        category: Option<String>,
        /// Notes that have any of these
        tags: Option<Texts>,
        /// Heads each note with its labels, times and id
        #[serde(default)]
        meta: bool,
        /// Has no meaning any more, and is refused
        mode: Option<String>,
        #[serde(default = "number::<50>")]
        limit: u64,
    }

    /// Recall the most used notes.
    ///
    /// Returns: Text: a count, then each note under `## topic [category]`
    ///
    /// Example: `mem.context(topic='projects/', limit=3)`
    pub struct MostRead {
        topic: Option<String>,
        #[serde(default = "number::<5>")]
        limit: u64,
    }

    /// Give a note's id and labels, without its text.
    ///
    /// Returns: {id, topic, category, tags, relevance, access_count, created_at, updated_at, toc_entry_count}
    ///
    /// Example: `mem.inspect(topic='projects/api/deploy')`
    pub struct Inspect {
        topic: String,
        /// Names the note in place of topic
        id: Option<String>,
    }

    /// Apply JMESPath to a note that holds JSON or YAML.
    ///
    /// Returns: {topic, expr, result}; result is text, and JSON for a list or dict
    ///
    /// Example: `mem.query(topic='hosts', expr='servers[0].name')`
    pub struct Query {
        topic: String,
        expr: String,
        /// Names the note in place of topic
        id: Option<String>,
    }

    /// Have the model of ot_llm answer from a note, which is sent to it.
    ///
    /// Returns: {topic, result: [{question, answer}]}
    ///
    /// Example: `mem.ask(topic='docs/guide.md', q='Which port is used?')`
    pub struct Ask {
        topic: String,
        /// One question, or a list
        q: Texts,
        /// Names the note in place of topic
        id: Option<String>,
        model: Option<String>,
    }
}

fn refuse_mode(mode: Option<&str>) -> Result<()> {
    match mode {
        None => Ok(()),
        Some(_) => {
            Err(Error::invalid("mode has no meaning any more").hint("Use mem.toc, mem.inspect or meta=True."))
        }
    }
}

impl Read {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        refuse_mode(self.mode.as_deref())?;
        let note = recall(context, &self.topic, self.id.as_deref())?;
        if !self.meta {
            return Ok(note.content.into());
        }
        let mut with_meta = whole(&note);
        with_meta["previous"] = note.previous.into();
        Ok(with_meta)
    }
}

fn header(note: &Note) -> String {
    let Note { id, topic, category, relevance, reads, .. } = note;
    let tags = if note.tags.is_empty() { "none".into() } else { note.tags.join(", ") };
    let (created, updated) = (format_time(note.created_at), format_time(note.updated_at));
    format!(
        "Topic: {topic}\nCategory: {category}\nTags: {tags}\nRelevance: {relevance}\nAccessed: {reads} times\n\
         Created: {created}\nUpdated: {updated}\nID: {id}"
    )
}

impl ReadBatch {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        refuse_mode(self.mode.as_deref())?;
        let (ids, tags) = (listed(self.ids), listed(self.tags));
        let (topic, category) = (self.topic.unwrap_or_default(), self.category.unwrap_or_default());
        let has_filter = !(topic.is_empty() && category.is_empty() && tags.is_empty());
        let filter = Filter { topic, category, tags: Some(Texts::Many(tags)) };
        let ids = match (has_filter, ids.is_empty()) {
            (true, true) => gather(context, filter, |note| note.id)?,
            (false, false) => ids,
            _ => {
                return Err(Error::invalid(
                    "mem.read_batch takes either ids, or any of topic, category and tags",
                ));
            }
        };
        if ids.is_empty() {
            return Ok("No memories found matching filters".into());
        }
        let count = ids.len().min(self.limit as usize);
        let mut text = format!("Read {}", memories(count));
        if count < ids.len() {
            text += &format!(" of {}; raise limit for the rest", ids.len());
        }
        for id in &ids[..count] {
            let note = recall(context, "", Some(id))?;
            let head = if self.meta { header(&note) } else { format!("# {}", note.topic) };
            text += &format!("\n\n---\n\n{head}\n\n{}", note.content);
            check_reply_size(text.len())?;
        }
        Ok(text)
    }
}

impl MostRead {
    /// This counts as no reading, or the notes at the top would stay there for ever.
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let filter = Filter::by_topic(self.topic.as_deref());
        let mut ranked = gather(context, filter, |note| ((note.reads, note.relevance), note.id))?;
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));
        ranked.truncate(self.limit as usize);
        if ranked.is_empty() {
            return Ok("No memories found for context".into());
        }
        let mut text = format!("Context: {} memories loaded\n", ranked.len());
        for (_, id) in &ranked {
            let note = find(context, "", Some(id))?;
            text += &format!("\n## {} [{}]\n{}\n", note.topic, note.category, note.content);
            check_reply_size(text.len())?;
        }
        Ok(text)
    }
}

impl Inspect {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let note = find(context, &self.topic, self.id.as_deref())?;
        Ok(json!({
            "id": note.id,
            "topic": note.topic,
            "category": note.category,
            "tags": note.tags,
            "relevance": note.relevance,
            "access_count": note.reads,
            "created_at": format_time(note.created_at),
            "updated_at": format_time(note.updated_at),
            "toc_entry_count": sections_of(&note).len(),
        }))
    }
}

/// A plain value is written as Python's `str` writes it.
fn select(text: &str, expression: &str) -> Result<String> {
    let data = Data::from_text(text).map_err(|error| error.hint("Use mem.grep or mem.slice."))?;
    let with_own_hint = |error: Error| match error.code {
        // The usual hint speaks of a stored result's handle.
        ErrorCode::LimitExceeded => error.hint("Simplify it, or parse mem.read's text in Python."),
        _ => error,
    };
    match search(expression, &data).map_err(with_own_hint)? {
        Data::Null => Err(Error::not_found("The expression matches nothing, or gives null")
            .hint("expr='keys(@)' lists the keys.")),
        Data::Bool(true) => Ok("True".into()),
        Data::Bool(false) => Ok("False".into()),
        Data::Text(text) => Ok(text.to_string()),
        other => other.to_indented_json(),
    }
}

impl Query {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let note = recall(context, &self.topic, self.id.as_deref())?;
        let result = tokio::task::block_in_place(|| select(&note.content, &self.expr))?;
        Ok(json!({"topic": note.topic, "expr": self.expr, "result": result}))
    }
}

impl Ask {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let note = recall(context, &self.topic, self.id.as_deref())?;
        let questions = Vec::from(self.q);
        let answers = crate::llm::ask(context, &note.content, &questions, self.model.as_deref()).await?;
        let pair = |(question, answer)| json!({"question": question, "answer": answer});
        Ok(json!({"topic": note.topic, "result": Vec::from_iter(questions.iter().zip(answers).map(pair))}))
    }
}
