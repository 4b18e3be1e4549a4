//! Child processes that end together with everything they started. All of this crate's platform code is here.

use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use crate::environment::ENGINE_MARKER;

/// Marks all that a job starts, as `ENGINE:JOB`, since a daemon leaves both its parent and its session.
pub(crate) const JOB_MARKER: &str = "PEGBOARD_JOB";
const GRACE_AFTER_EOF: Duration = Duration::from_millis(500);
const GRACE_AFTER_SIGTERM: Duration = Duration::from_millis(1500);

/// Dropping it kills the whole process tree.
pub struct Child {
    inner: Box<dyn ChildWrapper>,
    /// Also the id of its session and process group. `None` once that tree is no longer ours to end.
    id: Option<u32>,
    record: Option<PathBuf>,
    ends_strays: bool,
}

/// Where an engine notes its children, so that the next engine can find those that a killed one left.
pub struct ChildRecords {
    /// Marks each child in its environment.
    pub engine_id: String,
    /// Holds one empty file for each running child, named by its process id.
    pub folder: PathBuf,
}

/// A command line for the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "/bin/sh" });
    // cmd does not follow the quoting rules of other programs. With /S it takes off the outer quotes alone.
    #[cfg(windows)]
    command.raw_arg(format!("/D /S /C \"{line}\""));
    #[cfg(unix)]
    command.args(["-c", "--", line]);
    command
}

/// As a shell reports it: 128 and the signal's number for a process that was killed.
pub fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(-1)
}

impl Child {
    /// With all three streams piped, in a session (on Windows a job) of its own and without a console window.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        command.wrap(KillOnDrop);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            command
                .wrap(process_wrap::tokio::CreationFlags(CREATE_NO_WINDOW))
                .wrap(process_wrap::tokio::JobObject);
        }
        let inner = command.spawn()?;
        Ok(Self { id: inner.id(), inner, record: None, ends_strays: false })
    }

    /// If it is killed while it runs, so is whatever it started in another process group. That costs a scan of all processes.
    pub fn with_strays(mut self) -> Self {
        self.ends_strays = true;
        self
    }

    /// Leaves a trace by which [`end_orphans`] finds it if this engine is killed.
    pub fn spawn_recorded(mut command: Command, children: &ChildRecords) -> io::Result<Self> {
        command.env(ENGINE_MARKER, &children.engine_id);
        let mut child = Self::spawn(command)?;
        child.record = child.id.map(|id| children.folder.join(id.to_string()));
        if let Some(Err(error)) = child
            .record
            .as_ref()
            .map(|record| std::fs::create_dir_all(&children.folder).and_then(|()| std::fs::write(record, "")))
        {
            tracing::warn!("a child could not be recorded: {error}");
        }
        Ok(child)
    }

    pub fn id(&self) -> Option<u32> {
        self.id
    }

    pub fn pipes(&mut self) -> io::Result<(ChildStdin, ChildStdout, ChildStderr)> {
        let mut take =
            || Some((self.inner.stdin().take()?, self.inner.stdout().take()?, self.inner.stderr().take()?));
        take().ok_or_else(|| io::Error::other("the child has no pipes"))
    }

    /// For the child alone. On Windows its job's own `wait` would also wait for any daemon that it left.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        if cfg!(windows) { self.inner.inner_mut().wait().await } else { self.inner.wait().await }
    }

    /// Ends the child alone, and leaves what it started.
    pub(crate) fn release(mut self) {
        self.id = None;
    }

    /// For a child whose stdin is closed: waits, asks, then kills.
    pub async fn terminate(mut self) {
        tokio::time::timeout(GRACE_AFTER_EOF, self.wait()).await.ok();
        #[cfg(unix)]
        if self.id.is_some_and(|id| unix::signal_group(id, unix::Signal::TERM)) {
            let gone = async {
                self.wait().await.ok();
                while self.id.is_some_and(unix::group_exists) {
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
            };
            tokio::time::timeout(GRACE_AFTER_SIGTERM, gone).await.ok();
        }
        self.kill();
        tokio::time::timeout(GRACE_AFTER_SIGTERM, self.wait()).await.ok();
    }

    fn kill(&mut self) {
        #[cfg(unix)]
        if let Some(id) = self.id.filter(|_| self.ends_strays && matches!(self.inner.try_wait(), Ok(None))) {
            unix::kill_descendants(id);
        }
        match self.id.take() {
            #[cfg(unix)]
            Some(id) => drop(unix::signal_group(id, unix::Signal::KILL)),
            #[cfg(windows)]
            Some(_) => drop(self.inner.start_kill()),
            None => {}
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        self.record.as_ref().map(std::fs::remove_file);
    }
}

/// Kills the servers and jobs that a killed engine left. On Windows they died with their job.
pub fn end_orphans(children: &ChildRecords) {
    let records: Vec<_> = std::fs::read_dir(&children.folder).into_iter().flatten().flatten().collect();
    #[cfg(unix)]
    if !records.is_empty() {
        let sessions: Vec<u32> =
            records.iter().filter_map(|record| record.file_name().to_str()?.parse().ok()).collect();
        unix::kill_marked(&sessions, &format!("{ENGINE_MARKER}={}", children.engine_id));
        end_daemons(&format!("{}:", children.engine_id));
    }
    for record in records {
        std::fs::remove_file(record.path()).ok();
    }
}

/// Kills each process whose `JOB_MARKER` starts so. On Windows none can leave its job. Blocks.
pub(crate) fn end_daemons(marker_start: &str) {
    #[cfg(unix)]
    unix::kill_with_variable(&format!("{JOB_MARKER}={marker_start}"));
    #[cfg(not(unix))]
    let _ = marker_start;
}

#[cfg(unix)]
mod unix {
    pub use rustix::process::Signal;
    use rustix::process::{Pid, kill_process_group, test_kill_process_group};
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    fn pid(id: u32) -> Option<Pid> {
        Pid::from_raw(id.try_into().ok()?)
    }

    pub fn signal_group(id: u32, signal: Signal) -> bool {
        pid(id).is_some_and(|group| kill_process_group(group, signal).is_ok())
    }

    pub fn group_exists(id: u32) -> bool {
        pid(id).is_some_and(|group| test_kill_process_group(group).is_ok())
    }

    pub fn kill_descendants(leader: u32) {
        let Ok(mut system) = System::new() else { return };
        signal_group(leader, Signal::STOP);
        system.refresh_processes_specifics(
            ProcessesToUpdate::All,
            true,
            ProcessRefreshKind::nothing().without_tasks(),
        );
        let is_ours = |process: &&sysinfo::Process| {
            let line = std::iter::successors(Some(*process), |process| system.process(process.parent()?));
            line.take(1000).any(|process| process.session_id().is_some_and(|id| id.as_u32() == leader))
        };
        let doomed: Vec<_> = system.processes().values().filter(is_ours).collect();
        for process in doomed {
            let _ = process.kill();
        }
    }

    pub fn kill_with_variable(start: &str) {
        let Ok(mut system) = System::new() else { return };
        let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        for process in
            system.processes().values().filter(|process| process.pid().as_u32() != std::process::id())
        {
            if process.environ().iter().any(|entry| entry.as_encoded_bytes().starts_with(start.as_bytes())) {
                let _ = process.kill();
            }
        }
    }

    /// Process ids are reused, so a session counts as ours only if one of its members carries the marker.
    pub fn kill_marked(sessions: &[u32], marker: &str) {
        let Ok(mut system) = System::new() else { return };
        let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        for &session in sessions {
            let members = || {
                system
                    .processes()
                    .values()
                    .filter(|process| process.session_id().is_some_and(|id| id.as_u32() == session))
            };
            if members().any(|process| process.environ().iter().any(|entry| entry == marker)) {
                tracing::info!(session, "ending a server that an earlier engine left");
                signal_group(session, Signal::KILL);
                for process in members() {
                    let _ = process.kill();
                }
            }
        }
    }
}
