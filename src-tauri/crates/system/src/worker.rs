//! Parses a user's file in a process of its own, so that no file can crash the engine or leave its memory large.
//!
//! The engine reads and writes the files, through its guard. A worker gets a line of JSON and the file's bytes.
//! It answers with a line of JSON that holds an error, or the lengths of the parts that follow.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use pegboard_api::{Error, ErrorCode, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::sync::Semaphore;

use crate::process::Child;

const ARGUMENT: &str = "--worker";
const MAX_MEMORY_BYTES: u64 = 2 << 30;
const MAX_REPLY_BYTES: u64 = 512 << 20;
const MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// The parsers recurse, and the main thread has only 1 MB on Windows.
const STACK_BYTES: usize = 64 << 20;

/// Further calls wait for their turn, which bounds the memory of all workers together.
static TURNS: Semaphore = Semaphore::const_new(4);

#[derive(Default)]
pub struct Reply {
    /// JSON text, which can go to a script without being parsed.
    pub json: String,
    /// Such as an edited file, or a document's images.
    pub parts: Vec<Vec<u8>>,
}

impl Reply {
    pub fn of(value: &impl Serialize) -> Result<Self> {
        Ok(Self { json: serde_json::to_string(value).map_err(Error::internal)?, parts: Vec::new() })
    }

    pub fn value<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.json).map_err(Error::internal)
    }
}

/// Has `program` do one piece of work. Dropping the future ends the process, which is how a time limit is kept.
pub async fn run(program: &Path, worker: &str, request: &impl Serialize, file: &[u8]) -> Result<Reply> {
    let request = serde_json::to_string(request).map_err(Error::internal)? + "\n";
    let _turn = TURNS.acquire().await.map_err(Error::internal)?;
    let mut command = Command::new(program);
    command.args([ARGUMENT, worker]).env_clear();
    let unstarted = |error| {
        Error::unavailable(format!("{} cannot be started: {error}", program.display()))
            .hint("Install Pegboard again.")
    };
    let mut child = Child::spawn(command).map_err(unstarted)?;
    let (mut stdin, stdout, mut stderr) = child.pipes().map_err(unstarted)?;
    let exchange = async move {
        stdin.write_all(request.as_bytes()).await?;
        stdin.write_all(file).await?;
        drop(stdin);
        read_reply(stdout).await
    };
    // A library's warnings may quote the file, so they are not logged.
    let discard_warnings = async {
        tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.ok();
        std::future::pending().await
    };
    tokio::select! {
        reply = exchange => reply.unwrap_or_else(|_| Err(crashed())),
        () = outgrows_memory(child.id()) => {
            Err(Error::limit("Reading it takes over 2 GB of memory").hint("Split the file."))
        }
        never = discard_warnings => never,
    }
}

fn crashed() -> Error {
    Error::new(ErrorCode::ToolFailed, "It is damaged, or built in a way that the reader cannot follow")
        .hint("Open it in the program that made it, and save it again.")
}

async fn read_reply(stdout: impl AsyncRead + Unpin) -> io::Result<Result<Reply>> {
    let mut stdout = BufReader::new(stdout);
    let mut header = String::new();
    stdout.read_line(&mut header).await?;
    let lengths: Vec<u64> = match serde_json::from_str::<Result<_>>(&header)? {
        Ok(lengths) => lengths,
        Err(error) => return Ok(Err(error)),
    };
    if lengths.iter().sum::<u64>() > MAX_REPLY_BYTES {
        return Ok(Err(Error::limit("The result is over the limit of 512 MB").hint("Ask for a part of it.")));
    }
    let mut parts = Vec::new();
    for length in lengths {
        let mut part = vec![0; length as usize];
        stdout.read_exact(&mut part).await?;
        parts.push(part);
    }
    let json = String::from_utf8(parts.pop().unwrap_or_default()).map_err(io::Error::other)?;
    Ok(Ok(Reply { json, parts }))
}

/// Watching works alike on every system, where macOS does not enforce a limit on memory.
async fn outgrows_memory(id: Option<u32>) {
    let pid = Pid::from_u32(id.unwrap_or_default());
    let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
    // Where processes cannot be watched, the time limit alone ends a worker.
    let Ok(mut system) = System::new() else { return std::future::pending().await };
    while system.process(pid).is_none_or(|process| process.memory() <= MAX_MEMORY_BYTES) {
        tokio::time::sleep(MEMORY_CHECK_INTERVAL).await;
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, memory_only);
    }
}

/// The worker that this process was started as, if any.
pub fn asked_for() -> Option<String> {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next()? != ARGUMENT {
        return None;
    }
    arguments.next()?.into_string().ok()
}

/// The worker's side.
pub fn serve<R: DeserializeOwned + 'static>(work: fn(R, Vec<u8>) -> Result<Reply>) -> ExitCode {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || answer(work));
    match thread.map(|thread| thread.join()) {
        Ok(Ok(Ok(()))) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

fn answer<R: DeserializeOwned>(work: fn(R, Vec<u8>) -> Result<Reply>) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    let mut request = String::new();
    stdin.read_line(&mut request)?;
    let mut file = Vec::new();
    stdin.read_to_end(&mut file)?;
    let outcome =
        serde_json::from_str(&request).map_err(Error::internal).and_then(|parsed| work(parsed, file));
    let parts = outcome.map(|Reply { json, mut parts }| {
        parts.push(json.into_bytes());
        parts
    });
    let lengths = parts.as_ref().map(|parts| Vec::from_iter(parts.iter().map(Vec::len)));
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "{}", serde_json::to_string(&lengths)?)?;
    for part in parts.iter().flatten() {
        stdout.write_all(part)?;
    }
    stdout.flush()
}
