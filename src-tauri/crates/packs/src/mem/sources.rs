//! Notes that were made from files, and whether those files have changed.

use std::time::SystemTime;

use pegboard_api::{ErrorCode, Result};
use pegboard_store::onetool::format_time;
use pegboard_store::{Note, NoteSource, now_ms};

use super::notebook::{self, Filter, gather};
use super::rules::Rules;
use crate::roots::Place;
use crate::tool::yes;
use crate::{Context, FileUse, arguments};

arguments! {
    /// Say which notes are older than the files that they were made from.
    ///
    /// Returns: Text: the counts of fresh, stale and missing ones, with their topics
    ///
    /// Example: `mem.stale(topic='docs/')`
    pub struct Stale {
        topic: Option<String>,
    }

    /// Renew stale notes from their files. The text that it replaces is kept as `previous`.
    ///
    /// Returns: Text: the counts of stale, missing and fresh ones, with their topics
    ///
    /// Example: `mem.refresh(topic='docs/', dry_run=False)`
    pub struct Refresh {
        topic: Option<String>,
        #[serde(default = "yes")]
        dry_run: bool,
    }
}

fn modified_at(place: &Place) -> Result<i64> {
    let time = place.metadata()?.modified().map_err(|error| place.failed(error))?.into_std();
    Ok(time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64))
}

/// OneTool's times are floats, which may round to the next millisecond.
fn is_same_time(one: i64, other: i64) -> bool {
    one.abs_diff(other) <= 1
}

/// The rules about `file:read` hold.
pub async fn read_source(context: &Context<'_>, path: &str) -> Result<(String, NoteSource)> {
    context.host.judge_as_file_tool(FileUse::Read, path).await?;
    read_within_guard(context, path).await
}

/// For `mem.write`, which the first release let read a file whatever the rules about `file:read`.
pub async fn read_within_guard(context: &Context<'_>, path: &str) -> Result<(String, NoteSource)> {
    let path = path.to_owned();
    context
        .read_files(move |files| {
            let place = files.guard.find(&path)?;
            // The time is taken first, so that a change during the reading shows later.
            let source =
                NoteSource { path: place.real.display().to_string(), modified_at: modified_at(&place)? };
            Ok((files.text(&place, "utf-8")?, source))
        })
        .await
}

/// The path of the file as the project knows it, if it has another time than when it was read.
pub async fn touched_file(context: &Context<'_>, source: &NoteSource) -> Result<Option<String>> {
    let source = source.clone();
    context
        .read_files(move |files| {
            let place = files.guard.find(&source.path)?;
            Ok((!is_same_time(modified_at(&place)?, source.modified_at)).then_some(place.shown))
        })
        .await
}

struct StaleNote {
    id: String,
    topic: String,
    old_chars: usize,
    old_time: i64,
    text: String,
    source: NoteSource,
}

#[derive(Default)]
struct Survey {
    fresh: usize,
    stale: Vec<StaleNote>,
    missing: Vec<String>,
    /// Each topic with its cause, such as a file in another client's project.
    unchecked: Vec<String>,
    without_source: usize,
}

impl Survey {
    async fn of(context: &Context<'_>, topic: Option<&str>) -> Result<Self> {
        let rules = Rules::of(context)?;
        let mut survey = Self::default();
        let mut size = 0;
        let notes = gather(context, Filter::by_topic(topic), |note| (note.id, note.topic, note.source))?;
        for (id, topic, source) in notes {
            let Some(source) = source else {
                survey.without_source += 1;
                continue;
            };
            match stale_note(context, &rules, id, &source).await {
                Ok(None) => survey.fresh += 1,
                Ok(Some(stale)) => {
                    size += stale.text.len();
                    notebook::check_reply_size(size)?;
                    survey.stale.push(stale);
                }
                Err(error) if error.code == ErrorCode::NotFound => survey.missing.push(topic),
                Err(error) => survey.unchecked.push(format!("{topic} ({})", error.message)),
            }
        }
        Ok(survey)
    }

    fn checked(&self) -> usize {
        self.fresh + self.stale.len() + self.missing.len() + self.unchecked.len()
    }

    /// The whole answer, if no note has a file.
    fn nothing_to_check(&self, topic: Option<&str>) -> Option<String> {
        let under = topic.map(|topic| format!(" under '{topic}'")).unwrap_or_default();
        let kind = if self.without_source == 0 { "memories" } else { "file-backed memories" };
        (self.checked() == 0).then(|| format!("No {kind} found{under}"))
    }
}

/// A file that was only touched, as by a checkout, leaves its note fresh.
async fn stale_note(
    context: &Context<'_>,
    rules: &Rules,
    id: String,
    old: &NoteSource,
) -> Result<Option<StaleNote>> {
    let Some(path) = touched_file(context, old).await? else { return Ok(None) };
    let (text, source) = read_source(context, &path).await?;
    let text = rules.redacted(text);
    Note::check_size(text.len())?;
    let note = notebook::find(context, "", Some(&id))?;
    if note.content == text {
        return Ok(None);
    }
    let old_chars = note.content.chars().count();
    Ok(Some(StaleNote { id, topic: note.topic, old_chars, old_time: old.modified_at, text, source }))
}

/// An empty group is left out.
fn group(title: &str, items: impl ExactSizeIterator<Item = impl AsRef<str>>) -> String {
    if items.len() == 0 {
        return String::new();
    }
    let head = format!("\n  {} {title}:", items.len());
    head + &String::from_iter(items.map(|item| format!("\n    - {}", item.as_ref())))
}

fn day(milliseconds: i64) -> String {
    format_time(milliseconds).split(' ').next().unwrap_or_default().into()
}

impl Stale {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let survey = Survey::of(context, self.topic.as_deref()).await?;
        if let Some(answer) = survey.nothing_to_check(self.topic.as_deref()) {
            return Ok(answer);
        }
        let with_days = |note: &StaleNote| {
            format!("{} (stored: {}, file: {})", note.topic, day(note.old_time), day(note.source.modified_at))
        };
        let scope = self.topic.as_ref().map(|topic| format!(" under \"{topic}\"")).unwrap_or_default();
        let mut text =
            format!("Checked {} file-backed memories{scope}:\n  {} fresh", survey.checked(), survey.fresh);
        text += &group("stale", survey.stale.iter().map(with_days));
        text +=
            &group("missing", survey.missing.iter().map(|topic| format!("{topic} (source file deleted)")));
        text += &group("not checked", survey.unchecked.iter());
        if survey.without_source > 0 {
            text += &format!("\n  ({} memories without source metadata skipped)", survey.without_source);
        }
        Ok(text)
    }
}

impl Refresh {
    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        let survey = Survey::of(context, self.topic.as_deref()).await?;
        if let Some(answer) = survey.nothing_to_check(self.topic.as_deref()) {
            return Ok(answer);
        }
        let with_sizes = |note: &StaleNote| {
            format!("{} ({} -> {} chars)", note.topic, note.old_chars, note.text.chars().count())
        };
        let (mode, fate) = if self.dry_run { ("dry run", "would update") } else { ("apply", "updated") };
        let scope = self.topic.as_ref().map(|topic| format!(" for \"{topic}\"")).unwrap_or_default();
        let mut text = format!("Refresh ({mode}){scope}:");
        text += &group(&format!("stale - {fate}"), survey.stale.iter().map(with_sizes));
        text += &group("missing - skipped", survey.missing.iter());
        text += &group("not checked - skipped", survey.unchecked.iter());
        text += &format!("\n  {} fresh - no change", survey.fresh);
        if !self.dry_run {
            renew(context, survey.stale)?;
        }
        Ok(text)
    }
}

fn renew(context: &Context, stale: Vec<StaleNote>) -> Result<()> {
    notebook::change(context, |notebook| {
        for StaleNote { id, text, source, .. } in stale {
            let mut note = notebook.note("", Some(&id))?;
            note.replace_content(text);
            note.source = Some(source);
            note.updated_at = now_ms();
            notebook.save(&note)?;
        }
        Ok(())
    })
}
