//! The notebook as a whole: its figures, and the fading of old notes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pegboard_api::Result;
use pegboard_config::packs::mem::Mem;
use pegboard_store::{Note, NoteFilter, now_ms};

use super::meaning::{not_embedded, passage};
use super::notebook::{self, Filter};
use crate::tool::yes;
use crate::{Context, arguments};

const DEFAULT_HALF_LIFE_DAYS: f64 = 30.0;
const DAY_MS: f64 = 86_400_000.0;

arguments! {
    /// Sum up the notebook.
    ///
    /// Returns: Text: the notes' number and sizes, and counts by category and by group of topics
    ///
    /// Example: `mem.stats()`
    pub struct Stats {}

    /// Lower the relevance of old notes, less for those that are often recalled. None is deleted.
    ///
    /// Returns: Text: how many notes changed, or in a dry run which would
    ///
    /// Example: `mem.decay(dry_run=False)`
    pub struct Decay {
        #[serde(default = "yes")]
        dry_run: bool,
    }
}

/// A line for each name, the most frequent first.
fn tally(counts: BTreeMap<String, usize>) -> String {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.iter().map(|(name, count)| format!("\n  {name}: {count}")).collect()
}

impl Stats {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let (mut categories, mut groups) = (BTreeMap::new(), BTreeMap::new());
        let (mut sizes, mut passages, mut earlier_texts) = (Vec::new(), Vec::new(), 0);
        notebook::each(context, Filter::by_topic(None), |note| {
            sizes.push(note.content.chars().count());
            passages.push(passage(&note));
            earlier_texts += usize::from(note.previous.is_some());
            let group = note.topic.split('/').next().unwrap_or_default();
            *groups.entry(format!("{group}/")).or_default() += 1;
            *categories.entry(note.category).or_default() += 1;
            Ok(())
        })?;
        let Some(largest) = sizes.iter().max() else { return Ok("No memories stored".into()) };
        let (count, total) = (sizes.len(), sizes.iter().sum::<usize>());
        let (state, lacking) = match not_embedded(context, passages) {
            Some(lacking) => ("enabled", lacking.len()),
            None => ("disabled", count),
        };
        let average = total as f64 / count as f64;
        let paragraphs = [
            "Memory Statistics:".to_owned(),
            format!(
                "  Total memories: {count}\n  History entries: {earlier_texts}\n  Total content: {total} chars\n  \
                 Avg content: {average:.0} chars\n  Max content: {largest} chars"
            ),
            // Nothing is embedded in the background, so no queue and no errors can build up.
            format!(
                "Embeddings: {state}\n  With embeddings: {}\n  Without embeddings: {lacking}\n  \
                 Pending in queue: 0\n  Embedding errors: 0",
                count - lacking
            ),
            format!("Categories:{}", tally(categories)),
            format!("Topics:{}", tally(groups)),
        ];
        Ok(paragraphs.join("\n\n"))
    }
}

/// Never below 1, nor above what the note was given.
fn decayed(note: &Note, half_lives: f64) -> u8 {
    let given = f64::from(note.given_relevance);
    let bonus = 1.0 + 0.1 * f64::from(note.reads).ln_1p();
    (given * 0.5_f64.powf(half_lives) * bonus).round().min(given).max(1.0) as u8
}

impl Decay {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let half_life = context.settings.own::<Mem>()?.decay_half_life_days.unwrap_or(DEFAULT_HALF_LIFE_DAYS);
        let now = now_ms();
        let (mut total, mut changes, mut preview) = (0, Vec::new(), String::new());
        notebook::change(context, |notebook| {
            notebook.each_note(&NoteFilter::default(), |note| {
                total += 1;
                let days = (now - note.created_at).max(0) as f64 / DAY_MS;
                let new = decayed(&note, days / half_life);
                let Note { id, topic, relevance, reads, .. } = note;
                if new != relevance {
                    preview +=
                        &format!("\n  {topic}: {relevance} -> {new} (age={days:.1}d, accessed={reads}x)");
                    changes.push((id, new));
                }
                Ok(())
            })?;
            if !self.dry_run {
                for (id, relevance) in &changes {
                    notebook.set_decayed_relevance(id, *relevance)?;
                }
            }
            Ok(())
        })?;
        if total == 0 {
            return Ok("No memories to decay".into());
        }
        if !self.dry_run {
            return Ok(format!("Applied decay to {} memories (half_life={half_life}d)", changes.len()));
        }
        let lines = if changes.is_empty() { "\n  No changes needed" } else { &preview };
        Ok(format!("Decay preview ({total} memories, half_life={half_life}d):\n{lines}"))
    }
}
