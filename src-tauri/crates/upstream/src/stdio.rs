//! A child process as an rmcp transport. Unlike rmcp's own, it takes very long lines, skips banners, and leaves
//! results untyped, so that one odd field cannot fail a call.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, CustomResult, ErrorData, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
    ServerResult,
};
use rmcp::transport::Transport;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio_util::task::TaskTracker;

use crate::process::Child;
use crate::{Host, Program, environment};

/// Twice the largest result and a margin, since servers send a result both as text and as structured content.
pub(crate) const MAX_MESSAGE_BYTES: usize = 600 << 20;
const LOG_BYTES: usize = 16 << 10;
/// How much of each end of an unusable message is searched for its id.
const EDGE_BYTES: usize = 128;

#[derive(Clone, Default)]
pub(crate) struct Log {
    tail: Arc<Mutex<VecDeque<u8>>>,
    readers: TaskTracker,
}

impl Log {
    fn append(&self, bytes: &[u8]) {
        let mut tail = self.tail.lock();
        tail.extend(&bytes[bytes.len().saturating_sub(LOG_BYTES)..]);
        let excess = tail.len().saturating_sub(LOG_BYTES);
        tail.drain(..excess);
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.tail.lock().make_contiguous()).into_owned()
    }

    fn follow(&self, mut stderr: ChildStderr) {
        self.tail.lock().clear();
        let log = self.clone();
        self.readers.spawn(async move {
            let mut chunk = vec![0; 8192];
            while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
                log.append(&chunk[..length]);
            }
        });
    }

    /// Waits briefly for the last words of a child that has ended.
    pub async fn drained(&self) {
        self.readers.close();
        tokio::time::timeout(Duration::from_millis(50), self.readers.wait()).await.ok();
    }
}

pub(crate) struct Pipes {
    stdin: Arc<tokio::sync::Mutex<Option<ChildStdin>>>,
    stdout: BufReader<ChildStdout>,
    /// Kept here because `receive` is cancelled and called again in the middle of a line.
    line: Vec<u8>,
    overlong: bool,
    initialized: bool,
    log: Log,
}

pub(crate) fn spawn(program: &Program, host: &Host, log: &Log) -> Result<(Child, Pipes), String> {
    let Program { command: name, cwd, .. } = program;
    if !cwd.is_dir() {
        return Err(format!("its cwd {} is not a folder", cwd.display()));
    }
    let variables = environment::for_child(program, (host.environment)());
    let path = environment::search_path(&variables);
    let executable = which::which_in(name, Some(path), cwd).map_err(|_| match name.split_once(' ') {
        _ if cwd.join(name).is_file() => format!("the command `{name}` is not executable"),
        Some((first, _)) => format!(
            "the command `{name}` was not found; put `{first}` alone in `command` and the rest in `args`"
        ),
        None => {
            format!("the command `{name}` was not found; install it or give its full path. PATH is {path}")
        }
    })?;
    let mut command = Command::new(executable);
    command.args(&program.args).current_dir(cwd).env_clear().envs(&variables);
    let cannot_start = |error: io::Error| format!("`{name}` cannot be started: {error}");
    let mut child = Child::spawn_recorded(command, host).map_err(cannot_start)?;
    let (stdin, stdout, stderr) = child.pipes().map_err(cannot_start)?;
    log.follow(stderr);
    let (stdin, stdout) = (Arc::new(Some(stdin).into()), BufReader::with_capacity(64 << 10, stdout));
    Ok((
        child,
        Pipes { stdin, stdout, line: Vec::new(), overlong: false, initialized: false, log: log.clone() },
    ))
}

impl Pipes {
    /// Of a line over the limit, only the two ends are kept.
    async fn read_line(&mut self) -> Option<(Vec<u8>, bool)> {
        loop {
            let available = self.stdout.fill_buf().await.ok().filter(|bytes| !bytes.is_empty())?;
            let end = memchr::memchr(b'\n', available);
            let taken = end.map_or(available.len(), |end| end + 1);
            self.line.extend_from_slice(&available[..taken]);
            self.stdout.consume(taken);
            self.overlong |= self.line.len() > MAX_MESSAGE_BYTES;
            if self.overlong {
                self.line.drain(EDGE_BYTES..self.line.len() - EDGE_BYTES);
            }
            if end.is_some() {
                return Some((std::mem::take(&mut self.line), std::mem::take(&mut self.overlong)));
            }
        }
    }

    fn interpret(&mut self, line: &[u8]) -> Result<ServerJsonRpcMessage, serde_json::Error> {
        let text = String::from_utf8_lossy(line);
        let mut message: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        if message.get("method").is_some()
            || message.get("id").is_none()
            || message.get("result").is_none()
            || message["error"].is_object()
        {
            return serde_json::from_value(message);
        }
        let (id, result) = (serde_json::from_value(message["id"].take())?, message["result"].take());
        let result = match std::mem::replace(&mut self.initialized, true) {
            true => ServerResult::CustomResult(CustomResult(result)),
            false => serde_json::from_value(result)?,
        };
        Ok(JsonRpcMessage::response(result, id))
    }
}

/// The id of a reply that cannot be parsed, so that its call fails now and not at its timeout.
fn id_of_unusable(line: &[u8]) -> Option<RequestId> {
    let head = String::from_utf8_lossy(&line[..line.len().min(EDGE_BYTES)]);
    let tail = String::from_utf8_lossy(&line[line.len().saturating_sub(EDGE_BYTES)..]);
    let (before_body, _) = head.split_once("\"result\"").or_else(|| head.split_once("\"error\""))?;
    let (_, after) = before_body.split_once("\"id\"").or_else(|| tail.rsplit_once("\"id\""))?;
    let digits = after.trim_start_matches([':', ' ']).split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok().map(RequestId::Number)
}

impl Transport<RoleClient> for Pipes {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let stdin = self.stdin.clone();
        async move {
            let mut line = serde_json::to_vec(&message)?;
            line.push(b'\n');
            stdin.lock().await.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(&line).await
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let (line, overlong) = self.read_line().await?;
            let problem = match (!overlong).then(|| self.interpret(&line)) {
                Some(Ok(message)) => return Some(message),
                Some(Err(error)) => format!("The server's reply is not valid MCP: {error}"),
                None => "The result is over the limit of 256 MB. Ask the tool for less.".into(),
            };
            match id_of_unusable(&line) {
                Some(id) => {
                    return Some(JsonRpcMessage::error(ErrorData::internal_error(problem, None), Some(id)));
                }
                None => self.log.append(&line),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.stdin.lock().await.take();
        Ok(())
    }
}

#[test]
fn finds_the_id_at_either_end_of_a_broken_reply() {
    let filler = "x".repeat(500);
    let id = |line: String| id_of_unusable(line.as_bytes());
    assert_eq!(
        id(format!(r#"{{"jsonrpc":"2.0", "id": 7, "result":{{"id":1,"t":"{filler}"#)),
        Some(RequestId::Number(7))
    );
    assert_eq!(
        id(format!(r#"{{"result":{{"id":1,"t":"{filler}"}},"jsonrpc":"2.0","id":8}}"#)),
        Some(RequestId::Number(8))
    );
    assert_eq!(id(r#"{"level":"info","id":3}"#.into()), None);
}
