//! One command from start to end: its state, its limits and its record.

use std::collections::HashSet;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::{Mutex, MutexGuard};
use pegboard_api::{Error, ErrorCode, Result, RunError, WorkKind, WorkView};
use pegboard_packs::roots::Guard;
use pegboard_sandbox::{Finished, ValueKind};
use pegboard_secrets::Redactor;
use pegboard_store::{Record, RunRecord};
use pegboard_tools::Project;
use pegboard_upstream::Progress;
use serde_json::json;
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;
use tokio_util::task::task_tracker::TaskTrackerToken;
use tracing::{Instrument, Span};

use super::control::Control;
use super::ledger::Ledger;
use super::{BackChannel, Engine, Membership, Setting, Snapshot, savings, script};
use crate::state::{Client, PREVIEW_BYTES};

/// The history keeps this much of a command, so that it can be run again.
const KEPT_COMMAND_BYTES: usize = 64 << 10;
/// The window lists a run once it has lasted this long, so that a short one costs it nothing.
const LISTED_AFTER: Duration = Duration::from_millis(500);

pub enum RunEvent<'a> {
    /// The tool of this name has made progress.
    Progress(&'a str, Progress),
    /// The run waits for the approval with this id.
    Paused(u64),
}

pub type EventSink = Arc<dyn Fn(RunEvent) + Send + Sync>;

pub struct Run {
    engine: Arc<Engine>,
    client: Arc<Client>,
    /// Its start in microseconds since 1970, made unique.
    id: i64,
    began: Instant,
    snapshot: Mutex<Arc<Snapshot>>,
    command: OnceLock<String>,
    ledger: Mutex<Ledger>,
    control: Control,
    call_count: AtomicUsize,
    /// What the user has allowed for the rest of this run.
    approved_rules: Mutex<HashSet<String>>,
    /// Set once the client has been asked for its roots.
    project: OnceCell<Arc<Project>>,
    /// It passes on a request of a host of MCP Apps, which itself keeps the apps' own tools from its model.
    is_for_app_host: bool,
    file_guard: OnceCell<Result<Arc<Guard>>>,
    /// The window or terminal that follows it.
    follower: Option<EventSink>,
    /// The MCP client that waits for it.
    back_channel: Option<BackChannel>,
    span: Span,
    _in_flight: TaskTrackerToken,
}

fn next_id() -> i64 {
    static NEXT_ID: AtomicI64 = AtomicI64::new(0);
    let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_micros() as i64);
    NEXT_ID.fetch_max(now, Relaxed);
    NEXT_ID.fetch_add(1, Relaxed)
}

impl Run {
    pub fn new(member: &Membership) -> Self {
        let engine = member.engine();
        let id = next_id();
        Self {
            engine: engine.clone(),
            client: member.client().clone(),
            id,
            began: Instant::now(),
            snapshot: Mutex::new(engine.snapshot()),
            command: OnceLock::new(),
            ledger: Mutex::default(),
            control: Control::default(),
            call_count: AtomicUsize::new(0),
            approved_rules: Mutex::default(),
            project: OnceCell::new(),
            is_for_app_host: false,
            file_guard: OnceCell::new(),
            follower: None,
            back_channel: None,
            span: tracing::info_span!(parent: None, "run", id, client = member.client().name()),
            _in_flight: engine.runs().token(),
        }
    }

    pub fn followed_by(self, follower: EventSink) -> Self {
        Self { follower: Some(follower), ..self }
    }

    pub fn with_back_channel(self, back_channel: BackChannel) -> Self {
        Self { back_channel: Some(back_channel), ..self }
    }

    /// Only for a request without a script, since a script is the model's own.
    pub fn for_app_host(self) -> Self {
        Self { is_for_app_host: self.client.shows_apps(), ..self }
    }

    pub(super) fn is_for_app_host(&self) -> bool {
        self.is_for_app_host
    }

    /// The client is asked for its roots once in a run, since not every client announces a change.
    pub async fn project(&self) -> Arc<Project> {
        let request = json!({"method": "roots/list"});
        let ask = async || {
            if let Some(channel) = self.back_channel().filter(|channel| channel.can_answer(&request))
                && self.client.project().follow_roots(channel.ask(request.clone())).await
            {
                self.engine.note_new_project(&self.client);
            }
            self.client.project().get()
        };
        self.project.get_or_init(ask).await.clone()
    }

    /// One script must not act in two projects.
    pub(super) fn check_same_project(&self) -> Result<()> {
        if self.project.get().is_some_and(|own| *own != self.client.project().get()) {
            return Err(Error::new(
                ErrorCode::Conflict,
                "The client has moved to another project during this run",
            )
            .hint("The call was not made. A new run acts in the new project."));
        }
        Ok(())
    }

    /// Never fails: whatever goes wrong is in the outcome. Secrets are already masked.
    pub async fn execute(&self, command: &str, cancel: &CancellationToken) -> Finished {
        self.command.get_or_init(|| command.into());
        let seconds = self.snapshot().config().security.limits.wall_seconds;
        let cancelled = |why| Error::new(ErrorCode::Cancelled, why);
        let finished = tokio::select! {
            biased;
            finished = script::run(self, command).instrument(self.span.clone()) => finished,
            () = cancel.cancelled() => {
                Err(self.control.take_reason_to_stop().unwrap_or(cancelled("The run was cancelled")))
            }
            () = self.client.gone().cancelled() => {
                Err(cancelled("The run was cut off, because Pegboard's engine or the client stopped"))
            }
            () = self.wait_for_stop_button() => {
                Err(cancelled("The user stopped the run").hint("Ask them before you start it again."))
            }
            () = tokio::time::sleep(Duration::from_secs_f64(seconds)) => {
                Err(Error::new(ErrorCode::Timeout, format!("The run took longer than its limit of {seconds} s"))
                    .hint("Split the work, or raise security.limits.wall_seconds."))
            }
        };
        let mut finished = finished.unwrap_or_else(|error| Finished {
            printed: self.control.printout.take(),
            ..Finished::failed(error)
        });
        mask(self.engine.redactor(), &mut finished);
        finished
    }

    /// The run is in the window's list of work until this is dropped.
    async fn wait_for_stop_button(&self) {
        tokio::time::sleep(LISTED_AFTER).await;
        let view = WorkView {
            id: self.id.to_string(),
            kind: WorkKind::Run,
            client: self.client.name(),
            command: self.engine.redactor().preview(self.command(), KEPT_COMMAND_BYTES),
            started_at: self.id / 1000,
            output: String::new(),
        };
        let printout = self.control.printout.clone();
        let stop = CancellationToken::new();
        let _listed = self.engine.work().add(view, Box::new(move || printout.tail(64 << 10)), stop.clone());
        stop.cancelled().await;
    }

    /// Logs the run, and adds it to the history. `reply` is what the client was sent.
    pub fn record(&self, command: &str, error: Option<&RunError>, reply: &str, reply_tokens: i64) {
        let duration = self.began.elapsed();
        let call_count = self.ledger().calls.len() as u32;
        // The log gets neither the command nor the message, which may hold the user's data.
        match error {
            Some(error) => {
                tracing::info!(parent: &self.span, error = loggable(&error.kind), call_count, ?duration, "failed")
            }
            None => tracing::debug!(parent: &self.span, call_count, ?duration, "ended"),
        }
        let redactor = self.engine.redactor();
        let savings = savings::of(self, reply_tokens, error.is_some());
        let project = self.project.get().cloned().unwrap_or_else(|| self.client.project().get());
        let profile = self.client.profile(self.snapshot().config());
        let setting = Setting::of(&self.client, &project, profile.clone());
        let ledger = self.ledger();
        let kept_command = redactor.preview(command, KEPT_COMMAND_BYTES);
        let record = RunRecord {
            id: self.id,
            started_at: self.id / 1000,
            client: self.client.name(),
            is_whole: kept_command == command,
            command: kept_command,
            call_count,
            failed_calls: ledger.calls.iter().filter(|call| call.error.is_some()).count() as u32,
            project: project.main_folder().map(|folder| folder.display().to_string()),
            profile,
            setting: serde_json::to_string(&setting).ok(),
            handle: ledger.reply_handle.clone(),
            tools: ledger.tools(),
            tokens_kept_out: savings.kept_out,
            error: error.map(|error| error.kind.clone()),
            reply: redactor.preview(reply, PREVIEW_BYTES),
            reply_tokens,
            duration_us: duration.as_micros() as i64,
            tokens_saved: savings.unshared,
            shares: savings.shares,
        };
        self.add_to_history(Record::Run(record));
    }

    /// Does nothing while `stats.enabled` is off. The audit log is written either way.
    pub(super) fn add_to_history(&self, record: Record) {
        if self.engine.snapshot().config().stats.enabled {
            self.engine.history().add(record);
        }
    }

    /// The one in force when the run began, whatever has been saved since.
    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.lock().clone()
    }

    /// For a script that itself asked for a change.
    pub fn renew_snapshot(&self) {
        *self.snapshot.lock() = self.engine.snapshot();
    }

    /// Gives the call's place among the run's.
    pub(super) fn count_call(&self, max_calls: usize) -> Result<usize> {
        let number = self.call_count.fetch_add(1, Relaxed);
        if number >= max_calls {
            return Err(Error::limit(format!("The run passed its limit of {max_calls} tool calls"))
                .hint("Split the work, or raise security.limits.max_calls."));
        }
        Ok(number)
    }

    pub(super) fn is_approved(&self, rule: &str) -> bool {
        self.approved_rules.lock().contains(rule)
    }

    pub(super) fn remember_approval(&self, rule: String) {
        self.approved_rules.lock().insert(rule);
    }

    pub(super) fn tell_follower(&self, event: RunEvent) {
        if let Some(follower) = &self.follower {
            follower(event);
        }
    }

    /// Empty for a call without a script.
    pub(super) fn command(&self) -> &str {
        self.command.get().map_or("", String::as_str)
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock()
    }

    pub(super) fn control(&self) -> &Control {
        &self.control
    }

    pub fn back_channel(&self) -> Option<&BackChannel> {
        self.back_channel.as_ref()
    }

    /// How long it may still wait before its client needs an answer.
    pub fn time_to_reply(&self) -> Option<Duration> {
        Some(self.client.reply_within()?.saturating_sub(self.elapsed()))
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn file_guard(&self) -> &OnceCell<Result<Arc<Guard>>> {
        &self.file_guard
    }

    pub fn id(&self) -> i64 {
        self.id
    }

    pub fn span(&self) -> &Span {
        &self.span
    }

    pub fn engine(&self) -> &Arc<Engine> {
        &self.engine
    }

    pub fn client(&self) -> &Client {
        &self.client
    }
}

fn mask(redactor: &Redactor, Finished { printed, text, outcome }: &mut Finished) {
    redactor.in_place(printed);
    if outcome.kind == ValueKind::Json {
        redactor.json(text)
    } else {
        redactor.in_place(text)
    }
    if let Some(RunError { message, details, source_line, hint, traceback, .. }) = &mut outcome.error {
        redactor.in_place(message);
        for text in [details, hint].into_iter().flatten() {
            redactor.in_place(text);
        }
        // These quote the script, which may hold an address whose password nobody has learnt.
        for text in [source_line, traceback].into_iter().flatten() {
            *text = redactor.preview(text, text.len());
        }
    }
}

/// A script can give its exception any name, even one made of data.
fn loggable(kind: &str) -> &str {
    let is_usual = kind.len() <= 30
        && kind.ends_with("Error")
        && kind.bytes().all(|letter| letter.is_ascii_alphabetic());
    if is_usual { kind } else { "Exception" }
}
