//! Pausing a call until the user has decided.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use glob::Pattern;
use pegboard_api::{Approval, Decision, Error, ErrorCode, Result};
use pegboard_config::Config;
use pegboard_config::rules::first_match;
use pegboard_secrets::masked_address;
use pegboard_store::now_ms;
use pegboard_tools::{Tool, rule_for_call};
use serde_json::{Map, Value};

use super::asking_client::{ClientAnswer, ask_client};
use super::record::Verdict;
use crate::run::{Run, RunEvent};
use crate::state::Coverage;
use crate::state::text::reveal_hidden;

/// What cannot be shown whole cannot be approved.
const MAX_ARGUMENT_BYTES: usize = 1 << 20;
const SHOWN_COMMAND_BYTES: usize = 64 << 10;

/// What needs the user's approval whichever built-in tool does it.
pub enum Action<'a> {
    ChangeFile {
        path: &'a Path,
        reason: &'a str,
    },
    EnableServer(&'a str),
    /// To a database at this address, which has no password in it.
    Connect(&'a str),
}

impl Action<'_> {
    /// A rule names an action as these two, joined.
    fn kind_and_subject(&self) -> (&'static str, String) {
        match self {
            Self::ChangeFile { path, .. } => ("path:", path.display().to_string()),
            Self::EnableServer(name) => ("enable:", name.to_string()),
            Self::Connect(address) => ("connect:", address.to_string()),
        }
    }

    /// The rule of `policy.approved` that covers it.
    pub fn approving_rule(&self, config: &Config) -> Option<String> {
        let (kind, subject) = self.kind_and_subject();
        // A rule for tools, such as `*`, approves no action.
        let mut rules = config.policy.approved.clone();
        rules.retain(|rule| rule.starts_with(kind));
        first_match(&rules, &format!("{kind}{subject}")).map(String::from)
    }
}

/// What the user is asked.
pub struct Request<'a> {
    tool: &'a Tool,
    arguments: Map<String, Value>,
    reason: String,
    folder: Option<PathBuf>,
    /// It is about the call itself, so an answer may cover its pack or its arguments.
    is_for_call: bool,
    /// What "for this run" and "always" would allow, as the user reads it.
    subject: String,
    /// The same, as a rule of `policy.approved`.
    rule: String,
}

impl<'a> Request<'a> {
    pub fn for_call(
        tool: &'a Tool,
        arguments: Map<String, Value>,
        reason: String,
        folder: Option<PathBuf>,
    ) -> Self {
        // All the tools of another Pegboard have one id here, so an approval covers them all.
        let subject = if tool.route.is_some() { tool.id().replacen(':', ".", 1) } else { tool.name.clone() };
        Self { tool, arguments, folder, is_for_call: true, reason, subject, rule: Pattern::escape(tool.id()) }
    }

    /// For what a built-in tool is about to do beyond being called.
    pub fn for_action(tool: &'a Tool, arguments: &Map<String, Value>, action: &Action) -> Self {
        let reason = match action {
            Action::ChangeFile { path, reason } => format!("it changes {}, and {reason}", path.display()),
            Action::EnableServer(name) => format!("it switches on {name}, which you switched off"),
            Action::Connect(address) => format!("it connects to {address}, which your config does not name"),
        };
        let (kind, subject) = action.kind_and_subject();
        let rule = Pattern::escape(&format!("{kind}{subject}"));
        Self { tool, arguments: arguments.clone(), folder: None, is_for_call: false, reason, subject, rule }
    }

    /// Succeeds once the user has approved, now or earlier for this run or this agent. Anything else denies the call.
    pub async fn wait(self, run: &Run, verdict: &Verdict) -> Result<()> {
        let answer = if run.is_approved(&self.rule) {
            "allowed earlier for this run"
        } else if self.is_approved_for_agent(run) {
            "allowed earlier for this agent"
        } else {
            verdict.deny_until_approved();
            self.ask(run).await.map_err(|error| verdict.deny(error))?
        };
        verdict.approve(format!("{}; {answer}", self.reason));
        Ok(())
    }

    /// Among a client's approvals, this stands for all of the pack. No rule has a NUL.
    fn pack_key(&self) -> String {
        format!("{}\0", self.tool.pack_call_as())
    }

    fn is_approved_for_agent(&self, run: &Run) -> bool {
        let asking_rules = run.engine().snapshot().policy().asking_rules(self.tool);
        let approved = run.client().belongings().approved.lock();
        let has = |key: &str| approved.get(key) == Some(&asking_rules);
        has(&self.rule) || (self.is_for_call && has(&self.pack_key()))
    }

    /// Gives the answer in words.
    async fn ask(&self, run: &Run) -> Result<&'static str> {
        let asking_rules = run.engine().snapshot().policy().asking_rules(self.tool);
        let seconds = run.engine().snapshot().config().policy.approval_timeout;
        let approval = self.to_show(run, seconds)?;
        let coverage = Coverage { client_id: run.client().id(), run_id: run.id(), rule: self.rule.clone() };
        let mut ticket = run.engine().approvals().request(approval.clone(), coverage, now_ms())?;
        let id = ticket.id;
        run.tell_follower(RunEvent::Paused(id));
        tracing::info!(approval = id, "waits for the user");
        // Every answer comes through the ticket, whether from the window, a terminal or the client.
        let was_unattended = AtomicBool::new(false);
        let asking_client = async {
            let answer = ask_client(run, &Approval { id, ..approval }).await;
            was_unattended.store(answer == ClientAnswer::Unattended, Relaxed);
            std::future::pending().await
        };
        let decision = tokio::select! {
            biased;
            decision = &mut ticket.answer => decision.ok(),
            () = tokio::time::sleep(Duration::from_secs_f64(seconds)) => None,
            never = asking_client => never,
        };
        let refused = |why: &str| {
            Error::new(ErrorCode::NotAuthorized, format!("{} was not called: {why}", self.tool.name))
        };
        let Some(decision) = decision else {
            let declined = if was_unattended.load(Relaxed) {
                " its client declined without asking a person,"
            } else {
                ""
            };
            return Err(refused(&format!(
                "it needs approval,{declined} and nobody answered within {seconds} s"
            ))
            .hint("The user can answer in Pegboard's window, or with `pegboard approve` in a terminal."));
        };
        let allow_for_agent = |key| {
            run.client().belongings().approved.lock().insert(key, asking_rules);
        };
        match decision {
            Decision::Deny => {
                Err(refused("the user denied it").hint("Do not try another way; ask the user."))
            }
            Decision::Once => Ok("allowed once"),
            Decision::Rule => Ok("allowed always with these arguments"),
            Decision::Run => {
                run.remember_approval(self.rule.clone());
                Ok("allowed for this run")
            }
            Decision::Always => {
                run.remember_approval(self.rule.clone());
                Ok("allowed always")
            }
            Decision::Agent => {
                allow_for_agent(self.rule.clone());
                Ok("allowed for this agent")
            }
            Decision::AgentPack => {
                allow_for_agent(self.pack_key());
                Ok("allowed for this agent, with the whole pack")
            }
        }
    }

    fn to_show(&self, run: &Run, timeout_seconds: f64) -> Result<Approval> {
        let redactor = run.engine().redactor();
        let mut shown = self.arguments.clone();
        if self.tool.id().starts_with("db:")
            && let Some(Value::String(url)) = shown.get_mut("db_url")
        {
            *url = masked_address(url);
        }
        let arguments = reveal_hidden(&redactor.text(&format!("{:#}", serde_json::json!(shown))));
        if arguments.len() > MAX_ARGUMENT_BYTES {
            let name = &self.tool.name;
            let message = format!(
                "{name} needs approval, and its arguments are over the 1 MB that the user can be shown"
            );
            return Err(Error::limit(message).hint("It was not called. Split the call."));
        }
        // A rule goes into the config, so it must hold no secret, and nothing that the user could not read.
        let is_plain = |rule: &String| reveal_hidden(&redactor.text(rule)) == *rule;
        let may_have_rule = self.is_for_call && self.tool.route.is_none() && shown == self.arguments;
        Ok(Approval {
            // The queue gives it its id.
            id: 0,
            client: run.client().name(),
            command: redactor.preview(run.command(), SHOWN_COMMAND_BYTES),
            tool: self.tool.name.clone(),
            arguments,
            expires_at: now_ms() + (timeout_seconds * 1000.0) as i64,
            reason: self.reason.clone(),
            subject: self.subject.clone(),
            folder: self.folder.as_ref().map(|folder| reveal_hidden(&folder.to_string_lossy())),
            host: None,
            pack: self.is_for_call.then(|| self.tool.pack_call_as().into()),
            rule: rule_for_call(self.tool, &self.arguments).filter(|rule| may_have_rule && is_plain(rule)),
        })
    }
}
