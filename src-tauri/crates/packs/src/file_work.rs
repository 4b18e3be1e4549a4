//! Does a call's work on files: off the async threads, within its time, and with the user's approval where needed.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Mutex, RwLock};
use pegboard_api::{Error, Result};
use pegboard_system::worker::{self, Reply};
use serde::Serialize;

use crate::roots::{Files, Place};
use crate::{Context, FileUse};

const DEFAULT_MAX_FILE_BYTES: u64 = 64 << 20;
const WORKER_TIMEOUT: f64 = 120.0;

/// A move can put a link where another call has just checked a path, so it waits for those calls.
static LAYOUT: RwLock<()> = RwLock::new(());
/// Two edits of one file must not lose one of them.
static CHANGING: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Change,
    Move,
}

impl Context<'_> {
    pub(crate) async fn read_files<T: Send + 'static>(
        &self,
        work: impl Fn(&Files) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        self.with_files(Access::Read, work).await
    }

    /// A whole file, for a pack other than `file`. The rules about `file:read` hold.
    pub(crate) async fn read_file(&self, path: &str) -> Result<(Place, Vec<u8>)> {
        self.host.judge_as_file_tool(FileUse::Read, path).await?;
        let path = path.to_owned();
        self.read_files(move |files| {
            let place = files.guard.find(&path)?;
            let bytes = files.bytes(&place)?;
            Ok((place, bytes))
        })
        .await
    }

    /// `change_files` for a pack other than `file`. The rules about `file:write` hold for `path`, a file or a folder.
    pub(crate) async fn write_files<T: Send + 'static>(
        &self,
        path: &str,
        work: impl Fn(&Files) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        self.host.judge_as_file_tool(FileUse::Write, path).await?;
        self.change_files(work).await
    }

    /// Has a worker process parse `file`. An error begins with `name`.
    pub(crate) async fn in_worker(
        &self,
        worker: &str,
        request: &(impl Serialize + Sync),
        name: &str,
        file: &[u8],
    ) -> Result<Reply> {
        let limit = self.timeout(None, WORKER_TIMEOUT);
        let program = self.host.own_program();
        let outcome = tokio::time::timeout(limit, worker::run(&program, worker, request, file)).await;
        let reply = outcome.map_err(|_| self.late(&format!("Reading {name}"), limit))?;
        reply.map_err(|error| Error { message: format!("{name}: {}", error.message), ..error })
    }

    /// `work` calls [`Files::permit`] before it changes anything, and is run again once the user has agreed.
    pub async fn change_files<T: Send + 'static>(
        &self,
        work: impl Fn(&Files) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        self.with_files(Access::Change, work).await
    }

    pub(crate) async fn move_files<T: Send + 'static>(
        &self,
        work: impl Fn(&Files) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        self.with_files(Access::Move, work).await
    }

    async fn with_files<T: Send + 'static>(
        &self,
        access: Access,
        work: impl Fn(&Files) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        let (guard, work, waiting) = (self.host.guard().await?, Arc::new(work), Arc::new(()));
        let (limit, mut approved) = (self.timeout(None, 60.0), Vec::new());
        loop {
            let files = Files {
                guard: guard.clone(),
                pack: self.pack,
                max_bytes: self.settings.max_file_size().unwrap_or(DEFAULT_MAX_FILE_BYTES),
                deadline: (Instant::now() + limit, self.late("Going through the files", limit)),
                caller: Arc::downgrade(&waiting),
                approved: approved.clone(),
                question: RefCell::default(),
            };
            let work = work.clone();
            let attempt = tokio::task::spawn_blocking(move || {
                let _layout = if access == Access::Move { Err(LAYOUT.write()) } else { Ok(LAYOUT.read()) };
                let _alone = (access == Access::Change).then(|| CHANGING.lock());
                (files.go_on().and_then(|()| work(&files)), files.question.take())
            });
            match attempt.await.map_err(Error::internal)? {
                (Err(_), Some((path, reason))) => {
                    self.host.approve_change(&path, reason).await?;
                    approved.push(path);
                }
                (outcome, _) => return outcome,
            }
        }
    }
}
