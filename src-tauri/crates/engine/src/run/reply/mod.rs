//! From what a command gave to what an agent or a person is sent.

mod boundary;
mod format;
mod preview;
mod results;
mod unfolding;

pub use format::indent;

use super::Run;
use crate::state::{Answer, PREVIEW_BYTES, Results};
use pegboard_api::text::{clip, clip_start};
use pegboard_api::{Media, Result, RunError, RunReport};
use pegboard_sandbox::Finished;
use pegboard_sandbox::{Format, ValueKind};
use pegboard_store::{StoredResult, now_ms};
use pegboard_tools::{estimate_tokens, media_tokens};
use serde_json::{Value, json};
use tokio::task::block_in_place;

const DISCOVERY_INLINE_BYTES: usize = 28 << 10;
/// Room for a full page of `ot.result` in any format.
const PAGE_INLINE_BYTES: usize = 40 << 10;
const ERROR_PART_BYTES: usize = 1200;

pub struct Reply {
    pub text: String,
    pub media: Vec<Media>,
    pub is_error: bool,
    /// Pegboard's own word on the run, which is no part of its value.
    pub note: Option<String>,
}

/// A run's answer, and the text in which its own request would get it.
pub struct Ended {
    pub answer: Answer,
    text: String,
}

impl Ended {
    pub fn into_reply(self) -> Reply {
        let Answer { media, is_error, note, .. } = self.answer;
        Reply { text: self.text, media, is_error, note }
    }
}

/// Printed text, then the rest on a line of its own.
fn after_printed(printed: &str, rest: String) -> String {
    match (printed, rest.is_empty()) {
        ("", _) => rest,
        (_, true) => printed.strip_suffix('\n').unwrap_or(printed).into(),
        (_, false) => format!("{}\n{rest}", printed.strip_suffix('\n').unwrap_or(printed)),
    }
}

fn tokens_of(media: &[Media]) -> i64 {
    media.iter().map(|media| media_tokens(&media.data)).sum()
}

/// Also records the run.
pub fn to_agent(run: &Run, command: &str, Finished { printed, text, outcome }: Finished) -> Ended {
    let mut is_json = outcome.kind == ValueKind::Json;
    let sanitizes = run.snapshot().config().security.sanitize.enabled && !outcome.unsanitized;
    let is_guarded = sanitizes && run.ledger().is_external;
    let limit = inline_limit(run);
    let mut error = outcome.error;
    let results = run.ledger().take_results(error.is_some());
    let body = if let Some(error) = &error {
        describe_failure(run, command, &printed, error, limit, &results)
    } else if let Some(whole) = inline(&printed, &text, is_json, outcome.format, limit) {
        is_json &= printed.is_empty() && matches!(outcome.format, Format::Json | Format::JsonH);
        whole
    } else {
        let summary = summarize(run, command, &printed, text, is_json, is_guarded);
        is_json = true;
        summary.unwrap_or_else(|problem| {
            describe_failure(run, command, "", error.insert(not_stored(problem)), usize::MAX, &results)
        })
    };
    let text =
        if is_guarded && !body.is_empty() { boundary::wrap(&body, outcome.format) } else { body.clone() };
    let status_tokens = run.ledger().status_tokens;
    let sent_tokens = status_tokens.unwrap_or_else(|| estimate_tokens(&text) + tokens_of(&outcome.media));
    run.record(command, error.as_ref(), &text, sent_tokens);
    let answer = Answer {
        body,
        is_json,
        is_error: error.is_some(),
        is_external: run.ledger().is_external,
        media: outcome.media,
        note: results::note_on_media(&results),
        results,
    };
    Ended { answer, text }
}

/// `status` holds what the run has printed, which may have come from outside.
pub fn still_running(run: &Run, status: &Value) -> Reply {
    let is_guarded = run.snapshot().config().security.sanitize.enabled && run.ledger().is_external;
    let text =
        if is_guarded { boundary::wrap(&status.to_string(), Format::Json) } else { status.to_string() };
    run.ledger().status_tokens = Some(estimate_tokens(&text));
    Reply { text, media: Vec::new(), is_error: false, note: None }
}

/// Also records the run. A person needs no boundary. Output over `max_bytes` is stored, and only its start is sent.
pub fn to_person(
    run: &Run,
    command: &str,
    Finished { mut printed, text, outcome }: Finished,
    max_bytes: Option<usize>,
) -> Result<RunReport> {
    let is_json = outcome.kind == ValueKind::Json;
    let limit = max_bytes.unwrap_or(usize::MAX);
    let mut size_bytes = printed.len() + text.len();
    let tokens = estimate_tokens(&printed) + estimate_tokens(&text) + tokens_of(&outcome.media);
    let start = clip(if text.is_empty() { &printed } else { &text }, 2 * PREVIEW_BYTES).into_owned();
    let shown = if size_bytes > limit {
        store(run, command, &std::mem::take(&mut printed), text, is_json).map(|(stored, whole)| {
            size_bytes = whole.len();
            (whole[..whole.floor_char_boundary(limit)].to_owned(), Some(stored.handle))
        })
    } else {
        Ok((format::apply(text, is_json, outcome.format), None))
    };
    run.record(command, outcome.error.as_ref(), &start, tokens);
    let (output, handle) = shown?;
    Ok(RunReport {
        printed,
        output,
        is_json: is_json && handle.is_none() && matches!(outcome.format, Format::Json | Format::JsonH),
        media: outcome.media,
        error: outcome.error,
        calls: std::mem::take(&mut run.ledger().calls),
        duration_ms: run.elapsed().as_secs_f64() * 1000.0,
        size_bytes,
        tokens: tokens.unsigned_abs(),
        handle,
    })
}

fn inline_limit(run: &Run) -> usize {
    let ledger = run.ledger();
    let is_discovery = !ledger.calls.is_empty() && ledger.answers.is_empty() && !ledger.has_loaded;
    match run.snapshot().config().output.max_inline_size {
        0 => usize::MAX,
        limit if ledger.has_called("ot.result") => limit.max(PAGE_INLINE_BYTES),
        limit if is_discovery => limit.max(DISCOVERY_INLINE_BYTES),
        limit => limit,
    }
}

fn store(
    run: &Run,
    command: &str,
    printed: &str,
    text: String,
    is_json: bool,
) -> Result<(StoredResult, String)> {
    block_in_place(|| {
        let whole = after_printed(printed, if is_json { format::indent(&text) } else { text });
        let stored = save(run, command, &whole, is_json && printed.is_empty(), None)?;
        run.ledger().reply_handle = Some(stored.handle.clone());
        Ok((stored, whole))
    })
}

/// Stores `text`, whose secrets are masked already, as this client's own. Blocks.
pub fn save(
    run: &Run,
    command: &str,
    text: &str,
    is_json: bool,
    unfolds: Option<&str>,
) -> Result<StoredResult> {
    let is_external = run.ledger().is_external;
    let profile = run.client().profile(run.snapshot().config());
    let result = pegboard_store::NewResult {
        profile: profile.as_deref(),
        text,
        is_json,
        is_external,
        client: &run.client().name(),
        command: &run.engine().redactor().preview(command, 200),
        unfolds,
    };
    let stored = run.engine().store()?.save_result(result, run.engine().retention(), now_ms())?;
    if unfolds.is_none() {
        run.client().belongings().handles.lock().note(&stored.handle).is_own = true;
    }
    run.engine().announce(pegboard_api::EngineEvent::ResultsChanged);
    Ok(stored)
}

/// A second copy of stored JSON, in which long texts have their own lines. Without it, the first still serves. Blocks.
fn save_unfolded(run: &Run, command: &str, stored: &StoredResult, whole: &str) -> Option<StoredResult> {
    // Making room for the copy must not evict the original.
    let has_room = stored.size_bytes * 4 <= run.engine().retention().max_bytes;
    let text = unfolding::unfold(whole).filter(|_| has_room)?;
    save(run, command, &text, false, Some(&stored.handle))
        .inspect_err(|error| tracing::info!("a result's text was not stored: {}", error.code))
        .ok()
}

fn summarize(
    run: &Run,
    command: &str,
    printed: &str,
    text: String,
    is_json: bool,
    is_guarded: bool,
) -> Result<String> {
    let outline = is_json.then(|| block_in_place(|| preview::outline(&text)));
    let (stored, whole) = store(run, command, printed, text, is_json)?;
    let unfolded =
        if is_json { block_in_place(|| save_unfolded(run, command, &stored, &whole)) } else { None };
    let start = match outline {
        Some(outline) if printed.is_empty() => outline,
        Some(outline) => {
            let first_lines = String::from_iter(printed.split_inclusive('\n').take(10));
            after_printed(&clip(&first_lines, 600), format!("… then the value: {outline}"))
        }
        None => clip(&whole, 4000).into_owned(),
    };
    let summary = json!({
        "handle": stored.handle,
        "total_lines": stored.total_lines,
        "size_bytes": stored.size_bytes,
        "content_type": if stored.is_json { "json" } else { "text" },
        "preview": preview::fit(&if is_guarded { boundary::defuse(&start) } else { start }),
        "status": "ready",
        "next_query": format!("ot.result(handle='{}', offset=1, limit=100)", unfolded.as_ref().unwrap_or(&stored).handle),
    });
    Ok(summary.to_string())
}

fn describe_failure(
    run: &Run,
    command: &str,
    printed: &str,
    error: &RunError,
    limit: usize,
    results: &Results,
) -> String {
    let calls = pegboard_api::aftermath(&run.ledger().calls);
    let aftermath = calls + &block_in_place(|| results::glimpses(results, run.engine().redactor()));
    let whole = after_printed(printed, error.to_string());
    if whole.len() <= limit.max(4 * ERROR_PART_BYTES) {
        return whole + &aftermath;
    }
    let short = |text: &String| clip(text, ERROR_PART_BYTES).into_owned();
    let traceback =
        error.traceback.as_ref().map(|traceback| clip_start(traceback, 3 * ERROR_PART_BYTES).into_owned());
    let brief = RunError {
        kind: short(&error.kind),
        message: short(&error.message),
        details: error.details.as_ref().map(short),
        hint: error.hint.as_ref().map(short),
        traceback,
        ..error.clone()
    };
    let rest = store(run, command, "", whole, false)
        .map(|(stored, _)| format!("\nThe whole text: ot.result(handle='{}')", stored.handle));
    after_printed(&clip_start(printed, ERROR_PART_BYTES), brief.to_string())
        + &aftermath
        + &rest.unwrap_or_default()
}

/// The whole output, if it fits the limit.
fn inline(printed: &str, text: &str, is_json: bool, format: Format, limit: usize) -> Option<String> {
    // No format is much shorter than compact JSON, so what is far over the limit is not formatted for nothing.
    if (printed.len() + text.len()) / 2 > limit {
        return None;
    }
    let whole = after_printed(printed, format::apply(text.into(), is_json, format));
    (whole.len() <= limit).then_some(whole)
}

fn not_stored(problem: pegboard_api::Error) -> RunError {
    RunError {
        kind: "StorageError".into(),
        code: Some(problem.code.to_string()),
        message: format!(
            "The script ran, but its value is too large to send and cannot be stored. {}",
            problem.message
        ),
        hint: problem.hint,
        ..RunError::default()
    }
}
