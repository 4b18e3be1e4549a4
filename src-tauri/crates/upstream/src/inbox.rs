//! Takes each message from a server to the request that it belongs to.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use pegboard_api::LogKind;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::fault::Fault;
use crate::log::Log;
use crate::wire::decode::{self, Line};

/// Notifications and requests beyond this many unread ones are dropped. A reply never is.
const BACKLOG: usize = 1024;

pub(crate) enum Incoming {
    Reply(Result<Value, Fault>),
    /// A notification, or with an `id` a request.
    Message(Value),
}

struct Waiting {
    caller: usize,
    sender: mpsc::Sender<Incoming>,
    reply: mpsc::OwnedPermit<Incoming>,
}

pub(crate) struct Inbox {
    waiting: Mutex<BTreeMap<u64, Waiting>>,
    unclaimed: mpsc::Sender<Value>,
    pub log: Arc<Log>,
    /// Cancelled when nothing more will arrive.
    pub closed: CancellationToken,
}

/// Some servers give a number back as text.
fn number(id: &Value) -> Option<u64> {
    id.as_u64().or_else(|| id.as_str()?.parse().ok())
}

impl Inbox {
    /// Also the messages that belong to no request.
    pub fn new(log: Arc<Log>) -> (Arc<Self>, mpsc::Receiver<Value>) {
        let (unclaimed, receiver) = mpsc::channel(BACKLOG);
        (
            Arc::new(Self { waiting: Mutex::default(), unclaimed, log, closed: CancellationToken::new() }),
            receiver,
        )
    }

    pub fn expect(&self, id: u64, caller: usize) -> mpsc::Receiver<Incoming> {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        if let Ok(reply) = sender.clone().try_reserve_owned() {
            self.waiting.lock().insert(id, Waiting { caller, sender, reply });
        }
        receiver
    }

    /// False when its reply has come already.
    pub fn forget(&self, id: u64) -> bool {
        self.waiting.lock().remove(&id).is_some()
    }

    pub fn awaits(&self, id: u64) -> bool {
        self.waiting.lock().contains_key(&id)
    }

    fn settle(&self, id: u64, outcome: Result<Value, Fault>) {
        if let Some(waiting) = self.waiting.lock().remove(&id) {
            waiting.reply.send(Incoming::Reply(outcome));
        }
    }

    /// `origin` is the request whose response carried it, where the transport can tell.
    pub fn deliver(&self, line: &Line, origin: Option<u64>) {
        let is_protocol =
            |message: &Value| ["jsonrpc", "result", "method"].iter().any(|key| message.get(key).is_some());
        let messages = match decode::parse(line) {
            Ok(Value::Array(batch)) if batch.iter().any(is_protocol) => batch,
            Ok(message)
                if is_protocol(&message)
                    || (message.get("error").is_some() && message.get("id").is_some()) =>
            {
                vec![message]
            }
            Err(problem) if let Some(id) = decode::id_of_unusable(&line.bytes) => {
                self.log.add(LogKind::Received, &line.bytes);
                return self.settle(id, Err(Fault::Unusable(problem)));
            }
            _ if line.bytes.trim_ascii().is_empty() => return,
            _ => return self.log.add(LogKind::Output, &line.bytes),
        };
        // A web server's log line may have a `method` too.
        let is_log_line =
            messages.iter().all(|message| message.get("jsonrpc").is_none() && message.get("id").is_none());
        self.log.add(if is_log_line { LogKind::Output } else { LogKind::Received }, &line.bytes);
        for mut message in messages.into_iter().filter(Value::is_object) {
            if message["method"].is_string() {
                self.route(message, origin);
            } else if let Some(id) = number(&message["id"]).or(origin) {
                let outcome = match message["error"].take() {
                    Value::Null => Ok(message["result"].take()),
                    error => Err(Fault::Rpc { error, status: None }),
                };
                self.settle(id, outcome);
            }
        }
    }

    fn route(&self, message: Value, origin: Option<u64>) {
        let waiting = self.waiting.lock();
        // A pipe does not say which call a question is about, and one client must never get another's.
        let only_caller = || {
            let mut calls = waiting.values().rev().filter(|each| each.caller != 0);
            calls.next().filter(|latest| calls.all(|other| other.caller == latest.caller))
        };
        let owner = match message["method"].as_str() {
            Some("notifications/progress") => {
                number(&message["params"]["progressToken"]).and_then(|id| waiting.get(&id))
            }
            Some(
                "notifications/message" | "elicitation/create" | "sampling/createMessage" | "roots/list",
            ) => origin.and_then(|id| waiting.get(&id)).filter(|each| each.caller != 0).or_else(only_caller),
            _ => None,
        };
        match owner {
            Some(owner) => drop(owner.sender.try_send(Incoming::Message(message))),
            None => drop(self.unclaimed.try_send(message)),
        }
    }
}
