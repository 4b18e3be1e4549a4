//! A run as its servers see it: who hears their progress and logs, and who answers their questions.

use std::sync::Arc;

use futures::future::BoxFuture;
use pegboard_upstream::{Caller, Progress, Requests};
use serde_json::{Map, Value, json};
use tokio::sync::{mpsc, oneshot};

use super::Run;
use crate::stats::PREVIEW_BYTES;

pub enum Signal {
    Progress(Progress),
    Log(Value),
    Ask(Requests, oneshot::Sender<Requests>),
}

/// The way back to the MCP client whose request a run serves.
pub struct Line {
    pub signals: mpsc::Sender<Signal>,
    pub capabilities: Value,
    pub log_level: Option<String>,
    /// Set when a server's `input_required` may go to the client as it is.
    pub own_round: Option<Map<String, Value>>,
}

impl Line {
    /// The client's result, if it can answer and does.
    pub async fn ask(&self, request: Value) -> Option<Value> {
        let (sender, answered) = oneshot::channel();
        let requests = Requests::from_iter([(
            "pegboard".into(),
            Some(request).filter(|request| self.can_answer(request))?,
        )]);
        self.signals.send(Signal::Ask(requests, sender)).await.ok()?;
        answered.await.ok()?.remove("pegboard")
    }

    pub fn can_answer(&self, request: &Value) -> bool {
        let elicitation = &self.capabilities["elicitation"];
        match request["method"].as_str() {
            Some("elicitation/create") if request["params"]["mode"] == "url" => {
                elicitation["url"].is_object()
            }
            Some("elicitation/create") => elicitation["form"].is_object() || *elicitation == json!({}),
            Some("sampling/createMessage") => self.capabilities["sampling"].is_object(),
            Some("roots/list") => self.capabilities["roots"].is_object(),
            _ => false,
        }
    }
}

pub struct ServerCall<'a> {
    pub run: &'a Run,
    pub server: &'a str,
    /// The tool, or else the method.
    pub subject: &'a str,
}

impl Caller for ServerCall<'_> {
    fn identity(&self) -> usize {
        Arc::as_ptr(&self.run.client).addr()
    }

    fn progressed(&self, step: Progress) {
        let message = step.message.map(|message| self.run.engine.redactor.preview(&message, PREVIEW_BYTES));
        match &self.run.line {
            Some(line) => drop(line.signals.try_send(Signal::Progress(Progress { message, ..step }))),
            None => {
                (self.run.on_event)(super::RunEvent::Progress(self.subject, Progress { message, ..step }))
            }
        }
    }

    fn logged(&self, params: Value) {
        self.run.line.as_ref().map(|line| line.signals.try_send(Signal::Log(params)));
    }

    fn capabilities(&self) -> Value {
        let stated = |key: &'static str| Some((key, self.run.line.as_ref()?.capabilities.get(key)?.clone()));
        let mut capabilities =
            Value::from_iter(["elicitation", "sampling", "roots"].into_iter().filter_map(stated));
        if self.run.engine.questions.can_be_answered() && self.own_round().is_none() {
            capabilities["elicitation"] = json!({"form": {}, "url": {}});
        }
        capabilities
    }

    fn log_level(&self) -> Option<String> {
        self.run.line.as_ref()?.log_level.clone()
    }

    fn own_round(&self) -> Option<Map<String, Value>> {
        self.run.line.as_ref()?.own_round.clone()
    }

    /// The client answers what it can, and the user in the window the other elicitations.
    fn answer(&self, requests: Requests) -> BoxFuture<'_, Requests> {
        Box::pin(async move {
            let Run { line, engine, client, .. } = self.run;
            let (for_client, others): (Requests, Requests) = requests
                .into_iter()
                .partition(|(_, request)| line.as_ref().is_some_and(|line| line.can_answer(request)));
            let mut answers = Requests::new();
            if let Some(line) = line.as_ref().filter(|_| !for_client.is_empty()) {
                let (sender, answered) = oneshot::channel();
                line.signals.send(Signal::Ask(for_client, sender)).await.ok();
                answers = answered.await.unwrap_or_default();
            }
            for (key, request) in
                others.iter().filter(|(_, request)| request["method"] == "elicitation/create")
            {
                answers.insert(
                    key.clone(),
                    engine.questions.ask(self.server, Some(client.name()), &request["params"]).await,
                );
            }
            answers
        })
    }
}
