//! Which folders a run's file tools reach.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pegboard_api::Result;
use pegboard_api::json::items;
use pegboard_config::variables::resolve_path;
use pegboard_ipc::Paths;
use pegboard_packs::roots::{Guard, Rules};
use serde_json::json;

use crate::python::fixed_folder;
use crate::run::Run;

const ROOTS_PATIENCE: Duration = Duration::from_secs(5);

impl Run {
    /// The client is asked for its roots once in a run.
    pub(crate) async fn guard(&self) -> Result<Arc<Guard>> {
        let build = async || {
            let projects = self.projects().await;
            tokio::task::block_in_place(|| Guard::new(self.rules(projects)?).map(Arc::new))
        };
        self.file_guard.get_or_init(build).await.clone()
    }

    async fn projects(&self) -> Vec<PathBuf> {
        let asked = async {
            let line = self.line.as_ref().filter(|_| !self.client.has_stated_project)?;
            line.ask(json!({"method": "roots/list"})).await
        };
        let answer = tokio::time::timeout(ROOTS_PATIENCE, asked).await.ok().flatten().unwrap_or_default();
        let folder =
            |root: &serde_json::Value| url::Url::parse(root["uri"].as_str()?).ok()?.to_file_path().ok();
        let roots: Vec<_> = items(&answer["roots"]).iter().filter_map(folder).collect();
        if roots.is_empty() { self.client.project.iter().cloned().collect() } else { roots }
    }

    fn rules(&self, projects: Vec<PathBuf>) -> Result<Rules> {
        let (engine, snapshot) = (&self.engine, self.engine.snapshot());
        let every_config =
            [engine.paths.clone()].into_iter().chain(engine.paths.known()).chain(Paths::resolve(None, None));
        let private = every_config.flat_map(|paths| {
            [paths.secrets_file(), paths.data.with_file_name(""), paths.config, paths.model]
        });
        let config_files = engine.watched.borrow().config.clone();
        let packs = snapshot.config().tools_dir.iter().map(|entry| fixed_folder(entry, &snapshot.folder));
        let environment = snapshot.python.iter().flat_map(|python| python.ancestors().take(3));
        let environment = environment.filter(|folder| folder.join("pyvenv.cfg").exists()).map(PathBuf::from);
        Ok(Rules {
            projects,
            allowed: snapshot
                .allowed_dirs
                .clone()?
                .iter()
                // A chat reaches its own folder alone.
                .filter(|_| self.client.selection.lock().is_none())
                .map(|folder| resolve_path(folder, &snapshot.folder))
                .collect(),
            private: private.chain(config_files).collect(),
            code: packs.chain(environment).chain(engine.watched.borrow().documents.clone()).collect(),
        })
    }
}
