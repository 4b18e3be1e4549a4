//! The `shell` pack.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pegboard_api::text::clip_start;
use pegboard_api::{Error, ErrorCode, Os, Result};
use pegboard_config::variables::expand_home;
use serde_json::{Value, json};

use crate::tool::tools;
use crate::{Context, Host, Pack, arguments};
use pegboard_system::job::{Job, Report};
use pegboard_system::process;
use pegboard_system::program::{self, Finished};

pub fn pack() -> Pack {
    let tools =
        tools!["run" Changes Run, "start" Changes Start, "output" Reads ReadOutput, "stop" Changes Stop];
    Pack::new("shell", "Run a command, once the user has approved it", tools).in_project()
}

arguments! {
    /// Run a shell command. It is ended after 60 s, so pass `timeout` for a slow one.
    ///
    /// The shell is `sh`, or on Windows `cmd`. Its process tree ends with it.
    ///
    /// Returns: {stdout, stderr, exit_code}
    ///
    /// Example: `shell.run(command='git status --short')`
    struct Run {
        #[schemars(length(min = 1, max = 100_000))]
        command: String,
        /// A folder in the project; by default the project's own
        cwd: Option<String>,
        /// Seconds; by default 60
        #[schemars(range(min = 0.001))]
        timeout: Option<f64>,
    }

    /// Start a long command, such as a dev server or a watcher, as a job in the background.
    ///
    /// It runs until shell.stop, or until this client disconnects.
    ///
    /// Returns: {job}, for shell.output and shell.stop
    ///
    /// Example: `shell.start(command='npm run dev')`
    struct Start {
        #[schemars(length(min = 1, max = 100_000))]
        command: String,
        /// A folder in the project; by default the project's own
        cwd: Option<String>,
    }

    /// Read what a background job has printed so far, or wait for it.
    ///
    /// Returns: {stdout, stderr, running, exit_code}
    ///
    /// Example: `shell.output(job='...', wait=10, until='Listening')`
    struct ReadOutput {
        /// From shell.start
        job: JobId,
        /// Seconds to wait for it to end
        #[serde(default)]
        #[schemars(range(min = 0, max = 86_400))]
        wait: f64,
        /// Stop waiting once it has printed this text
        until: Option<String>,
    }

    /// End a background job, with all that it started.
    ///
    /// Returns: {stdout, stderr, running, exit_code}
    ///
    /// Example: `shell.stop(job='...')`
    struct Stop {
        /// From shell.start
        job: JobId,
    }

    /// The id, or the whole result of `shell.start`.
    #[serde(untagged)]
    enum JobId { Id(String), Started { job: String } }
}

/// Where a command runs.
pub(crate) async fn folder(host: &dyn Host, cwd: Option<&str>) -> Result<PathBuf> {
    let folder = match (host.guard().await, cwd) {
        (Err(_), None) => PathBuf::from(expand_home("~")),
        (guard, cwd) => guard?.find(cwd.unwrap_or("."))?.real,
    };
    if !folder.is_dir() {
        return Err(Error::not_found(format!("cwd {} is not a folder", folder.display())));
    }
    Ok(folder)
}

/// `cmd` would run the first line alone, and report success.
fn whole_line(os: Os, command: &str) -> Result<&str> {
    if os != Os::Windows {
        return Ok(command);
    }
    let line = command.trim();
    if line.contains(['\n', '\r']) {
        return Err(Error::invalid("On Windows a command is one line")
            .hint("Join the lines with &&, or write them to a .cmd file and run that."));
    }
    Ok(line)
}

impl JobId {
    fn find(&self, context: &Context<'_>) -> Result<Arc<Job>> {
        let (Self::Id(id) | Self::Started { job: id }) = self;
        context.host.job(id)
    }
}

fn describe(job: &Job) -> Value {
    let Report { stdout, stderr, exit_code } = job.report();
    json!({"stdout": stdout, "stderr": stderr, "running": exit_code.is_none(), "exit_code": exit_code})
}

impl Start {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let folder = folder(context.host, self.cwd.as_deref()).await?;
        let mut command = process::shell(whole_line(Os::CURRENT, &self.command)?);
        command.current_dir(folder).env_clear().envs(context.host.environment());
        Ok(json!({"job": context.host.start_job(command, &self.command)?}))
    }
}

impl ReadOutput {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let job = self.job.find(context)?;
        let wait = Duration::try_from_secs_f64(self.wait).unwrap_or_default();
        // `running` says whether the time ran out first.
        tokio::time::timeout(wait, job.wait(self.until.as_deref())).await.ok();
        Ok(describe(&job))
    }
}

impl Stop {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let job = self.job.find(context)?;
        job.stop().await;
        Ok(describe(&job))
    }
}

impl Run {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let folder = folder(context.host, self.cwd.as_deref()).await?;
        let command = process::shell(whole_line(Os::CURRENT, &self.command)?);
        let limit = context.timeout(self.timeout, 60.0);
        match program::run(command, &folder, &context.host.environment(), b"", limit).await? {
            Finished { stdout, stderr, exit_code: Some(code) } => {
                Ok(json!({"stdout": stdout, "stderr": stderr, "exit_code": code}))
            }
            Finished { stdout, stderr, .. } => {
                let message = format!(
                    "The command was ended after {} s, with all that it started",
                    limit.as_secs_f64()
                );
                Err(Error::new(ErrorCode::Timeout, message)
                    .details(
                        json!({"stdout": clip_start(&stdout, 20_000), "stderr": clip_start(&stderr, 20_000)}),
                    )
                    .hint("Pass a longer timeout, or use shell.start for a command that goes on."))
            }
        }
    }
}

#[test]
fn windows_refuses_a_command_of_several_lines() {
    assert!(whole_line(Os::Windows, "a\nb").is_err());
    assert_eq!(whole_line(Os::Windows, "\na\r\n").unwrap(), "a");
    assert_eq!(whole_line(Os::Linux, "a\nb").unwrap(), "a\nb");
}
