//! What several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pegboard_api::{EngineEvent, Error, Result, StatsRequest};
use pegboard_store::{Store, StoredResult};
use tokio::task::block_in_place;

use super::Session;
use crate::run::{Run, RunEvent};
use crate::stats::Summary;

impl Session {
    pub(super) fn edit_config<T>(&self, edit: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        block_in_place(|| self.member.engine.edit_config(edit))
    }

    /// For editors. The snapshot would show a broken entry as it was when it last worked.
    pub(super) fn as_saved(&self) -> Arc<pegboard_config::Loaded> {
        let loaded = pegboard_config::load(&self.member.engine.paths.config);
        if loaded.broken { self.member.engine.snapshot().loaded.clone() } else { Arc::new(loaded) }
    }

    /// As they are on disk now, which a broken config's snapshot would not tell.
    pub(super) fn config_files(&self) -> Vec<PathBuf> {
        let files = pegboard_config::load(&self.member.engine.paths.config).files;
        indexmap::IndexSet::<_>::from_iter(files).into_iter().filter(|file| file.is_file()).collect()
    }

    /// The editor reaches no other file.
    pub(super) fn config_file(&self, path: &str) -> Result<PathBuf> {
        self.config_files().into_iter().find(|file| file == Path::new(path)).ok_or_else(|| {
            Error::not_found(format!("{path} is not a file of this config"))
                .hint("It may have left `include`.")
        })
    }

    pub(super) fn change_result(
        &self,
        handle: &str,
        change: impl FnOnce(&Store, StoredResult) -> Result<()>,
    ) -> Result<()> {
        let engine = &self.member.engine;
        block_in_place(|| change(engine.store()?, engine.stored_result(&self.member.client, handle)?))?;
        engine.announce(EngineEvent::ResultsChanged);
        Ok(())
    }

    pub(super) fn read_history<T>(&self, read: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        block_in_place(|| {
            self.member.engine.flush_history();
            read(self.member.engine.store()?)
        })
    }

    pub(super) fn summarize<T>(
        &self,
        request: &StatsRequest,
        present: impl FnOnce(&Summary) -> Result<T>,
    ) -> Result<T> {
        block_in_place(|| present(&self.member.engine.summary(request.period.parse()?, &request.tool)?))
    }

    /// Its progress and its pauses go to this session, under this id.
    pub(super) fn followed_run(&self, id: String) -> Run {
        Run::new(&self.member, self.follower(id))
    }

    pub(super) fn follower(&self, id: String) -> crate::run::EventSink {
        let events = self.progress.clone();
        let on_event = move |event: RunEvent| {
            let event = match event {
                RunEvent::Paused(approval) => EngineEvent::RunPaused { run_id: id.clone(), approval },
                RunEvent::Progress(tool, pegboard_upstream::Progress { progress, total, message }) => {
                    EngineEvent::RunProgress {
                        run_id: id.clone(),
                        tool: tool.into(),
                        progress,
                        total,
                        message,
                    }
                }
            };
            events.send(event).ok();
        };
        Arc::new(on_event)
    }

    /// For work of our own, which is neither followed nor recorded.
    pub(super) fn quiet_run(&self) -> Run {
        Run::new(&self.member, Arc::new(|_| {}))
    }
}
