//! All notes in one YAML file, and back.

use pegboard_api::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::notebook::{self, Filter, gather};
use super::record::{Record, crowding, from_yaml, to_yaml, whole};
use super::rules::Rules;
use crate::{Context, arguments};

arguments! {
    /// Give notes whole, to save or to move elsewhere.
    ///
    /// Returns: A list of {topic, content, category, tags, created, updated}; with output, a sentence
    ///
    /// Example: `mem.export(topic='projects/')`
    pub struct Export {
        #[serde(flatten)]
        filter: Filter,
        /// A YAML file to write them to, which mem.index reads
        output: Option<String>,
    }

    /// Add the notes that mem.export wrote, but for those that are here already.
    ///
    /// Returns: A sentence that says how many were added and skipped
    ///
    /// Example: `mem.index(file='notes.yaml')`
    pub struct Index {
        /// YAML with a `memories` list, whose entries need only topic and content
        file: String,
    }
}

#[derive(Serialize, Deserialize)]
struct Document {
    memories: Vec<Record>,
}

impl Export {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let Some(output) = self.output else {
            return Ok(gather(context, self.filter, |note| whole(&note))?.into());
        };
        let mut memories = gather(context, self.filter, Record::from)?;
        let count = memories.len();
        if count == 0 {
            return Ok("No memories to export".into());
        }
        for record in &mut memories {
            record.meta = record.meta.to_string().into();
        }
        let yaml = to_yaml(&Document { memories })?;
        let path = output.clone();
        let written = context.write_files(&output, move |files| {
            let place = files.guard.find(&path)?;
            files.check_size(yaml.len())?;
            files.permit(&place)?;
            place.create_folder()?;
            place.replace(yaml.as_bytes())?;
            Ok(place.real)
        });
        Ok(format!("Exported {count} memories to {}", written.await?.display()).into())
    }
}

impl Index {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let (place, bytes) = context.read_file(&self.file).await?;
        let Document { memories } = tokio::task::block_in_place(|| from_yaml(&place.shown, &bytes))?;
        let (rules, total) = (Rules::of(context)?, memories.len());
        notebook::change(context, |notebook| {
            let mut topics = Vec::new();
            for record in memories {
                let note = record.into_note(notebook, &rules)?;
                if notebook.ids_of_twins(&note)?.is_empty() {
                    notebook.save(&note)?;
                    topics.push(note.topic);
                }
            }
            let (added, skipped) = (topics.len(), total - topics.len());
            Ok(format!(
                "Imported {added} memories, skipped {skipped} duplicates{}",
                crowding(notebook, topics)?
            ))
        })
    }
}
