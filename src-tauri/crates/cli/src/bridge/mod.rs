//! What an AI client starts. It passes lines between stdio and the engine, and outlives any one engine.

mod stdio;

use std::collections::HashMap;
use std::time::Duration;

use pegboard_api::{Error, Result};
use pegboard_ipc::{Connection, MAX_REQUEST_BYTES, Paths, Role};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt};

use self::stdio::{Incoming, Input};
use crate::engine::reach;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const INTERNAL_ERROR: i32 = -32603;
/// After the client's last line, how long a reply may take before its run is cancelled.
const LAST_REPLIES_PATIENCE: Duration = Duration::from_secs(1);
/// These change nothing, so a new engine can be asked when the old one stops without answering.
const REPEATABLE: [&str; 5] =
    ["prompts/list", "resources/list", "resources/templates/list", "server/discover", "tools/list"];

/// As much of a JSON-RPC message as routing needs.
#[derive(Deserialize)]
struct Envelope {
    id: Option<Value>,
    method: Option<String>,
    result: Option<IgnoredAny>,
}

#[derive(Clone, Copy, PartialEq)]
enum Attempt {
    First,
    Second,
}

/// A request that awaits its reply.
struct Request {
    method: String,
    /// Its line, if it may be sent once more.
    spare: Option<Vec<u8>>,
}

struct Bridge<'a> {
    paths: &'a Paths,
    engine: Option<Connection>,
    /// What the engine has sent of its next line.
    partial: Vec<u8>,
    /// The client's `initialize`, to repeat to each new engine.
    greeting: Option<Vec<u8>>,
    /// By id.
    in_flight: HashMap<Value, Request>,
    /// Requests that an engine left unanswered, for the next.
    to_repeat: Vec<Vec<u8>>,
}

pub async fn serve(paths: &Paths) -> Result<()> {
    let engine = Some(reach(paths, Role::Agent).await?);
    let mut input = Input::open();
    let mut bridge = Bridge {
        paths,
        engine,
        partial: Vec::new(),
        greeting: None,
        in_flight: HashMap::new(),
        to_repeat: Vec::new(),
    };
    // Only a write to the client can fail here, and then there is nobody left to tell.
    bridge.relay(&mut input).await.ok();
    Ok(())
}

impl Bridge<'_> {
    async fn relay(&mut self, input: &mut Input) -> std::io::Result<()> {
        loop {
            self.repeat_unanswered().await?;
            tokio::select! {
                biased;
                line = self.next_from_engine() => self.deliver(line)?,
                incoming = input.next() => match incoming {
                    Incoming::Line(line) => self.forward(line).await?,
                    Incoming::TooLong(id) => {
                        let message = format!("The message is over the limit of {} MB. Load large data through a tool.", MAX_REQUEST_BYTES >> 20);
                        refuse(id, INVALID_REQUEST, &message)?;
                    }
                    Incoming::End => break,
                },
            }
        }
        while !self.in_flight.is_empty()
            && let Ok(line) = tokio::time::timeout(LAST_REPLIES_PATIENCE, self.next_from_engine()).await
        {
            self.deliver(line)?;
            self.repeat_unanswered().await?;
        }
        Ok(())
    }

    async fn repeat_unanswered(&mut self) -> std::io::Result<()> {
        while let Some(line) = self.to_repeat.pop() {
            self.forward_one(line, Attempt::Second).await?;
        }
        Ok(())
    }

    /// `None` when the engine has gone. Safe to cancel.
    async fn next_from_engine(&mut self) -> Option<Vec<u8>> {
        let Some(engine) = &mut self.engine else { return std::future::pending().await };
        engine.reader.read_until(b'\n', &mut self.partial).await.ok();
        Some(std::mem::take(&mut self.partial)).filter(|line| line.ends_with(b"\n"))
    }

    fn deliver(&mut self, line: Option<Vec<u8>>) -> std::io::Result<()> {
        let Some(line) = line else { return self.lose_engine() };
        if let Ok(Envelope { id: Some(id), method: None, result }) = serde_json::from_slice(&line) {
            let refused_greeting =
                self.in_flight.remove(&id).is_some_and(|request| request.method == "initialize")
                    && result.is_none();
            self.greeting.take_if(|_| refused_greeting);
        }
        stdio::write(&line)
    }

    /// The next engine is started only when it is needed, so that `pegboard stop` has its effect.
    fn lose_engine(&mut self) -> std::io::Result<()> {
        (self.engine, self.partial) = (None, Vec::new());
        let cause = "Pegboard's engine stopped during the call, so the outcome is unknown. Check what it did before you repeat a write. The next call starts a new engine.";
        for (id, request) in std::mem::take(&mut self.in_flight) {
            match request.spare {
                Some(line) => self.to_repeat.push(line),
                None => self.fail(id, &request.method, cause)?,
            }
        }
        Ok(())
    }

    /// The messages of a batch are answered one by one.
    async fn forward(&mut self, line: Vec<u8>) -> std::io::Result<()> {
        let batch = line
            .trim_ascii_start()
            .starts_with(b"[")
            .then(|| serde_json::from_slice::<Vec<Value>>(&line).ok())
            .flatten();
        let is_usable = |batch: &Vec<Value>| {
            (1..=pegboard_ipc::MAX_BATCH).contains(&batch.len()) && batch.iter().all(Value::is_object)
        };
        let Some(batch) = batch.filter(is_usable) else {
            return self.forward_one(line, Attempt::First).await;
        };
        for message in batch {
            self.forward_one(pegboard_ipc::to_line(&message)?, Attempt::First).await?;
        }
        Ok(())
    }

    async fn forward_one(&mut self, line: Vec<u8>, attempt: Attempt) -> std::io::Result<()> {
        let (id, method) = match serde_json::from_slice(&line) {
            Ok(Envelope { id, method, .. }) if line.trim_ascii_start().starts_with(b"{") => (id, method),
            _ if line.trim_ascii().is_empty() => return Ok(()),
            Err(error) if !error.is_data() => {
                return refuse(Value::Null, PARSE_ERROR, &format!("The message is not JSON: {error}"));
            }
            _ => return refuse(Value::Null, INVALID_REQUEST, "Each line must be one JSON-RPC object"),
        };
        let (Some(id), Some(method)) = (id, &method) else {
            if method.as_deref() == Some("notifications/cancelled") {
                serde_json::from_slice::<Value>(&line)
                    .ok()
                    .and_then(|message| self.in_flight.remove(&message["params"]["requestId"]));
            }
            // A new engine would not know what a notification or a reply is about.
            self.send(&line).await;
            return Ok(());
        };
        if self.engine.is_none() && method == "ping" {
            return reply(json!({"jsonrpc": "2.0", "id": id, "result": {}}));
        }
        // A line that could not be written has not been acted on, so sending it again is safe.
        if !self.send(&line).await {
            self.lose_engine()?;
            let reconnected = self.reconnect().await;
            if reconnected.is_err() || !self.send(&line).await {
                return self.fail(
                    id,
                    method,
                    &reconnected
                        .err()
                        .map_or("Pegboard's engine stopped. Try again.".into(), |error| error.to_string()),
                );
            }
        }
        if method == "initialize" {
            self.greeting = Some(line.clone());
        }
        let may_repeat = attempt == Attempt::First && REPEATABLE.contains(&method.as_str());
        self.in_flight.insert(id, Request { method: method.clone(), spare: may_repeat.then_some(line) });
        Ok(())
    }

    async fn send(&mut self, line: &[u8]) -> bool {
        let Some(engine) = &mut self.engine else { return false };
        engine.writer.write_all(line).await.is_ok()
    }

    async fn reconnect(&mut self) -> Result<()> {
        let mut engine = reach(self.paths, Role::Agent).await?;
        if let Some(greeting) = &self.greeting {
            let repeat = async {
                engine.writer.write_all(greeting).await?;
                engine.reader.read_until(b'\n', &mut Vec::new()).await?;
                engine
                    .writer
                    .write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")
                    .await
            };
            repeat.await.map_err(|error| {
                Error::unavailable(format!("Pegboard's new engine hung up: {error}")).hint("Try again.")
            })?;
        }
        self.engine = Some(engine);
        Ok(())
    }

    /// A failed tool call is a result, which the model gets to read.
    fn fail(&self, id: Value, method: &str, cause: &str) -> std::io::Result<()> {
        if method != "tools/call" {
            return refuse(id, INTERNAL_ERROR, cause);
        }
        let mut result = json!({"content": [{"type": "text", "text": cause}], "isError": true});
        // Revisions without `initialize` require this field.
        if self.greeting.is_none() {
            result["resultType"] = "complete".into();
        }
        reply(json!({"jsonrpc": "2.0", "id": id, "result": result}))
    }
}

fn refuse(id: Value, code: i32, message: &str) -> std::io::Result<()> {
    reply(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))
}

fn reply(message: Value) -> std::io::Result<()> {
    stdio::write(&pegboard_ipc::to_line(&message)?)
}
