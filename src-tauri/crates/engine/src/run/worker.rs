//! Python worker processes, and one client's pool of them.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;
use pegboard_api::text::clip_start;
use pegboard_api::{Error, Result};
use pegboard_sandbox_protocol::*;
use pegboard_upstream::process::Child;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

/// A client's further runs wait their turn.
const MAX_RUNS_AT_ONCE: usize = 16;
const MAX_IDLE: usize = 2;
const BOOT_PATIENCE: Duration = Duration::from_secs(60);
/// A body up to this size is sent in one write with its header.
const SMALL_BODY_BYTES: usize = 64 << 10;

/// The path of another of Pegboard's programs. They are installed side by side.
pub fn sibling_program(name: &str) -> PathBuf {
    static OWN_PATH: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::current_exe().and_then(dunce::canonicalize).unwrap_or_default());
    OWN_PATH.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

/// Dropping it kills the process.
pub struct Worker {
    child: Child,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    stderr: ChildStderr,
    /// `None` until it has booted.
    about: Option<About>,
    setup: Option<Arc<Setup>>,
}

impl Worker {
    fn spawn() -> Result<Self> {
        let program = sibling_program("pegboard-sandbox");
        let mut command = Command::new(&program);
        // The time zone is all that it learns of us. Without TZ, libc looks at the zone file again at every use.
        command.env_clear().envs(
            std::env::var_os("TZ").or(cfg!(unix).then(|| ":/etc/localtime".into())).map(|zone| ("TZ", zone)),
        );
        let spawned = Child::spawn(command).and_then(|mut child| Ok((child.pipes()?, child)));
        let ((stdin, stdout, stderr), child) = spawned.map_err(|error| {
            Error::unavailable(format!("{} cannot be started: {error}", program.display()))
                .hint("It belongs beside the pegboard program. Install Pegboard again.")
        })?;
        Ok(Self { child, stdin, stdout: BufReader::new(stdout), stderr, about: None, setup: None })
    }

    /// Waits until it has booted, and tells it the rules and names in force.
    pub async fn prepare(&mut self, setup: &Arc<Setup>) -> io::Result<About> {
        if self.about.is_none() {
            let (FromWorker::Ready(about), _) = timeout(BOOT_PATIENCE, self.receive()).await?? else {
                return Err(io::Error::other("it did not greet us"));
            };
            self.about = Some(about);
        }
        if self.setup.as_ref().is_none_or(|known| !Arc::ptr_eq(known, setup) && known != setup) {
            self.send(&ToWorker::Setup(Box::new(Setup::clone(setup))), "").await?;
        }
        self.setup = Some(setup.clone());
        Ok(self.about.clone().unwrap_or_default())
    }

    pub async fn send(&mut self, header: &ToWorker, body: &str) -> io::Result<()> {
        let mut frame = frame_head(header, body.len())?;
        let (small, large) = if body.len() <= SMALL_BODY_BYTES { (body, "") } else { ("", body) };
        frame.extend(small.as_bytes());
        self.stdin.write_all(&frame).await?;
        self.stdin.write_all(large.as_bytes()).await
    }

    pub async fn receive(&mut self) -> io::Result<(FromWorker, String)> {
        let mut prefix = [0; FRAME_PREFIX_BYTES];
        self.stdout.read_exact(&mut prefix).await?;
        let (header_bytes, body_bytes) = frame_lengths(prefix)?;
        let (mut header, mut body) = (vec![0; header_bytes], vec![0; body_bytes]);
        self.stdout.read_exact(&mut header).await?;
        self.stdout.read_exact(&mut body).await?;
        Ok((serde_json::from_slice(&header)?, String::from_utf8(body).map_err(io::Error::other)?))
    }

    /// Why the conversation with it broke off.
    pub async fn post_mortem(mut self, cause: io::Error, memory_mb: usize) -> Error {
        let mut stderr = String::new();
        let ended = timeout(Duration::from_secs(2), async {
            (&mut self.stderr).take(64 << 10).read_to_string(&mut stderr).await.ok();
            self.child.wait().await
        });
        let status = ended.await.ok().and_then(io::Result::ok);
        if status.is_some_and(|status| status.code() == Some(OUT_OF_MEMORY_EXIT_CODE))
            || stderr.contains("capacity overflow")
        {
            return Error::limit(format!("The script ran out of memory: its limit is {memory_mb} MB"))
                .hint("Work on less at a time, or raise security.limits.memory_mb.");
        }
        if stderr.contains("stack overflow") {
            return Error::limit("The script's recursion or nesting is too deep")
                .hint("Use a loop, or flatter data.");
        }
        let how = status.map_or(cause.to_string(), |status| status.to_string());
        Error::internal(format!("The Python interpreter stopped ({how}) {}", clip_start(stderr.trim(), 500)))
            .hint("The next run gets a new one.")
    }
}

pub struct Workers {
    idle: Mutex<Vec<Worker>>,
    turns: Semaphore,
}

impl Default for Workers {
    fn default() -> Self {
        Self { idle: Mutex::default(), turns: Semaphore::new(MAX_RUNS_AT_ONCE) }
    }
}

impl Workers {
    /// Boots one ahead of need. A failure shows at the next run.
    pub fn warm(&self) {
        let mut idle = self.idle.lock();
        if idle.is_empty() {
            idle.extend(Worker::spawn());
        }
    }

    pub async fn take(&self) -> Result<(Worker, SemaphorePermit<'_>)> {
        let turn = self.turns.acquire().await.map_err(Error::internal)?;
        let mut idle = std::iter::from_fn(|| self.idle.lock().pop());
        // An idle worker that has booted says nothing, so anything to read means that it has died.
        let alive = idle.find_map(|mut worker| {
            (worker.about.is_none() || worker.stdout.read_u8().now_or_never().is_none()).then_some(worker)
        });
        Ok((alive.map_or_else(Worker::spawn, Ok)?, turn))
    }

    pub fn put_back(&self, worker: Worker) {
        let mut idle = self.idle.lock();
        if idle.len() < MAX_IDLE {
            idle.push(worker);
        }
    }
}
