//! Requests to one running server: timeouts, cancellation, progress, and the server's questions.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use parking_lot::Mutex;
use pegboard_api::{LogKind, VERSION};
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::fault::{Fault, METHOD_NOT_FOUND};
use crate::handshake::Greeting;
use crate::inbox::{Inbox, Incoming};
use crate::wire::{Outgoing, Wire};
use crate::{Caller, Nobody, Progress, Requests};

const MAX_LISTED: usize = 100_000;
/// How often one call may come back for more input.
const MAX_ROUNDS: usize = 50;
const META: &str = "io.modelcontextprotocol";

pub(crate) struct Connection {
    pub wire: Wire,
    pub inbox: Arc<Inbox>,
    pub greeting: Mutex<Arc<Greeting>>,
    /// The result for `roots/list`, where this instance serves one folder.
    pub roots: Option<Value>,
    /// Held while a forgotten session is replaced.
    pub renewing: tokio::sync::Mutex<()>,
    pub last_used: Mutex<Instant>,
    pub in_flight: TaskTracker,
    pub broken: CancellationToken,
    /// Why it broke.
    pub fault: Mutex<Option<Fault>>,
    next_id: AtomicU64,
}

pub(crate) struct Request<'a> {
    pub method: &'a str,
    pub params: Value,
    pub timeout: Duration,
    pub caller: &'a dyn Caller,
    /// The input schema of the tool that is called.
    pub schema: Option<&'a Value>,
}

impl<'a> Request<'a> {
    pub fn own(method: &'a str, params: Value, timeout: Duration) -> Self {
        Self { method, params, timeout, caller: &Nobody, schema: None }
    }
}

/// Tells the server when we stop waiting for its answer.
struct Outstanding<'a>(&'a Arc<Connection>, u64, bool);

impl Drop for Outstanding<'_> {
    fn drop(&mut self) {
        let (connection, id, is_cancellable) = (self.0, self.1, self.2);
        if connection.inbox.forget(id)
            && is_cancellable
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let (connection, params) =
                (connection.clone(), json!({"requestId": id, "reason": "The caller stopped waiting"}));
            runtime.spawn(async move { connection.notify("notifications/cancelled", params).await.is_ok() });
        }
    }
}

impl Connection {
    pub fn new(wire: Wire, inbox: Arc<Inbox>, roots: Option<Value>) -> Self {
        Self {
            broken: inbox.closed.child_token(),
            wire,
            inbox,
            roots,
            greeting: Mutex::default(),
            renewing: Default::default(),
            last_used: Mutex::new(Instant::now()),
            in_flight: TaskTracker::new(),
            fault: Mutex::default(),
            next_id: AtomicU64::new(1),
        }
    }

    pub fn greeting(&self) -> Arc<Greeting> {
        self.greeting.lock().clone()
    }

    pub async fn idle(&self) {
        self.in_flight.close();
        self.in_flight.wait().await;
    }

    /// Answers the server's requests for input, and so may take several rounds.
    pub async fn request(self: &Arc<Self>, mut request: Request<'_>) -> Result<Value, Fault> {
        let _in_flight = self.in_flight.token();
        let own_round = request.caller.own_round().filter(|_| self.greeting().is_stateless());
        for (key, value) in own_round.iter().flatten() {
            request.params[key] = value.clone();
        }
        for _ in 0..MAX_ROUNDS {
            let outcome = self.in_session(&request).await;
            *self.last_used.lock() = Instant::now();
            let mut result = outcome.inspect_err(|fault| {
                if fault.is_fatal() {
                    *self.fault.lock() = Some(fault.clone());
                    self.broken.cancel();
                }
            })?;
            if result["resultType"] != "input_required" || own_round.is_some() {
                return Ok(result);
            }
            let requests =
                serde_json::from_value::<Requests>(result["inputRequests"].take()).unwrap_or_default();
            let wanted = requests.len();
            let responses = self.answer(requests, request.caller).await;
            if responses.len() < wanted {
                return Err(Fault::Unusable(
                    "The server asked for input that this client cannot give".into(),
                ));
            }
            let round = [
                ("inputResponses", json!((wanted > 0).then_some(responses))),
                ("requestState", result["requestState"].take()),
            ];
            let params = request
                .params
                .as_object_mut()
                .ok_or_else(|| Fault::Unusable("The request has no params".into()))?;
            for (key, value) in round {
                if value.is_null() {
                    params.remove(key)
                } else {
                    params.insert(key.into(), value)
                };
            }
        }
        Err(Fault::Unusable(format!("The server asked for more input {MAX_ROUNDS} times in one call")))
    }

    /// A request that met a forgotten session was not carried out, so sending it again is safe.
    async fn in_session(self: &Arc<Self>, request: &Request<'_>) -> Result<Value, Fault> {
        let greeting = self.greeting();
        match self.exchange(request, &greeting.revision).await {
            Err(Fault::SessionExpired) => {
                Box::pin(self.renew_session(&greeting, request.timeout)).await?;
                Box::pin(self.exchange(request, &self.greeting().revision)).await
            }
            outcome => outcome,
        }
    }

    fn meta(&self, id: u64, caller: &dyn Caller, revision: &str) -> Map<String, Value> {
        let mut meta = Map::from_iter((caller.identity() != 0).then(|| ("progressToken".into(), json!(id))));
        if crate::handshake::is_stateless(revision) {
            let mut capabilities = caller.capabilities();
            if self.roots.is_some() {
                capabilities["roots"] = json!({});
            }
            let keys = [
                ("protocolVersion", json!(revision)),
                ("clientInfo", json!({"name": "pegboard", "version": VERSION})),
                ("clientCapabilities", capabilities),
                ("logLevel", json!(caller.log_level())),
            ];
            meta.extend(
                keys.into_iter()
                    .filter(|(_, value)| !value.is_null())
                    .map(|(key, value)| (format!("{META}/{key}"), value)),
            );
        }
        meta
    }

    /// One request and its reply. Progress renews the timeout, and time spent on a question does not count.
    pub async fn exchange(self: &Arc<Self>, request: &Request<'_>, revision: &str) -> Result<Value, Fault> {
        let &Request { method, timeout, caller, schema, .. } = request;
        let id = self.next_id.fetch_add(1, Relaxed);
        let outgoing =
            Outgoing::request(id, method, &request.params, self.meta(id, caller, revision), revision, schema);
        let mut incoming = self.inbox.expect(id, caller.identity());
        let is_cancellable =
            !matches!(method, "initialize" | "server/discover") && !self.wire.cancels_by_closing(revision);
        let _outstanding = Outstanding(self, id, is_cancellable);
        let (mut sending, mut is_sent) = (std::pin::pin!(self.send(outgoing)), false);
        let (mut answering, mut deadline) = (FuturesUnordered::new(), Instant::now() + timeout);
        loop {
            tokio::select! {
                biased;
                Some(received) = incoming.recv() => match received {
                    Incoming::Reply(outcome) => return outcome,
                    Incoming::Message(message) if message.get("id").is_some() => answering.push(Box::pin(self.respond(message, caller))),
                    Incoming::Message(mut message) if message["method"] == "notifications/message" => caller.logged(message["params"].take()),
                    Incoming::Message(message) => {
                        let step = &message["params"];
                        deadline = Instant::now() + timeout;
                        caller.progressed(Progress {
                            progress: step["progress"].as_f64().unwrap_or_default(),
                            total: step["total"].as_f64(),
                            message: step["message"].as_str().map(String::from),
                        });
                    }
                },
                sent = &mut sending, if !is_sent => is_sent = sent.map(|()| true)?,
                Some(()) = answering.next() => deadline = Instant::now() + timeout,
                () = self.inbox.closed.cancelled() => return Err(Fault::Lost("the connection closed".into())),
                () = tokio::time::sleep_until(deadline.into()), if answering.is_empty() => return Err(Fault::Timeout(timeout)),
            }
        }
    }

    async fn send(&self, outgoing: Outgoing) -> Result<(), Fault> {
        self.inbox.log.add(LogKind::Sent, &outgoing.body);
        self.wire.send(outgoing).await
    }

    pub async fn notify(&self, method: &str, params: Value) -> Result<(), Fault> {
        let mut message = json!({"jsonrpc": "2.0", "method": method});
        if !params.is_null() {
            message["params"] = params;
        }
        self.send(Outgoing::other(&message, &self.greeting().revision)).await
    }

    async fn answer(&self, mut requests: Requests, caller: &dyn Caller) -> Requests {
        let mut answers = Requests::new();
        requests.retain(|key, request| {
            let own = match request["method"].as_str() {
                Some("ping") => Some(json!({})),
                Some("roots/list") => self.roots.clone(),
                _ => None,
            };
            own.map(|result| answers.insert(key.clone(), result)).is_none()
        });
        if !requests.is_empty() {
            answers.extend(caller.answer(requests).await);
        }
        answers
    }

    /// Replies to a request that the server sent.
    pub async fn respond(&self, mut request: Value, caller: &dyn Caller) {
        let mut reply = json!({"jsonrpc": "2.0", "id": request["id"].take()});
        let asked = json!({"method": request["method"].take(), "params": request["params"].take()});
        match self.answer(Requests::from_iter([("only".into(), asked)]), caller).await.remove("only") {
            Some(result) => reply["result"] = result,
            None => {
                reply["error"] =
                    json!({"code": METHOD_NOT_FOUND, "message": "This client cannot answer that"})
            }
        }
        self.send(Outgoing::other(&reply, &self.greeting().revision)).await.ok();
    }

    /// The items under `key` of every page. Follows any cursor, and stops at one that repeats.
    pub async fn list(
        self: &Arc<Self>,
        method: &str,
        key: &str,
        timeout: Duration,
    ) -> Result<Vec<Value>, Fault> {
        let (mut items, mut cursors, mut params) = (Vec::new(), HashSet::new(), json!({}));
        let mut last_page = Vec::new();
        while items.len() < MAX_LISTED && cursors.len() < MAX_LISTED {
            let mut page = match self.request(Request::own(method, params, timeout)).await {
                Ok(page) if page.is_object() => page,
                Ok(_) => break,
                Err(fault)
                    if fault.rpc_code() == Some(METHOD_NOT_FOUND)
                        || (!items.is_empty() && !fault.is_fatal()) =>
                {
                    break;
                }
                Err(fault) => return Err(fault),
            };
            let listed = if let Value::Array(listed) = page[key].take() { listed } else { Vec::new() };
            // A server that ignores its own cursor gives the same page again.
            if !listed.is_empty() && listed == last_page {
                break;
            }
            let cursor = Some(page["nextCursor"].take())
                .filter(|cursor| !cursor.is_null() && cursors.insert(cursor.to_string()));
            let Some(cursor) = cursor else {
                items.extend(listed);
                break;
            };
            items.extend(listed.iter().cloned());
            (last_page, params) = (listed, json!({"cursor": cursor}));
        }
        Ok(items)
    }
}
