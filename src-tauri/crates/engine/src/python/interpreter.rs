//! The user's CPython: finding it, giving it our host, and asking what it has installed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use pegboard_api::text::clip_start;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::variables::resolve_path;
use pegboard_packs::program;
use pegboard_upstream::environment::Variables;
use serde::de::DeserializeOwned;
use tokio::task::block_in_place;

use crate::Engine;

const PATIENCE: Duration = Duration::from_secs(10);

macro_rules! host_files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../python/", $name)))),*] };
}

const HOST: [(&str, &str); 14] = host_files![
    "__main__.py" "_pegboard_host/__init__.py" "_pegboard_host/check.py" "_pegboard_host/docstrings.py"
    "_pegboard_host/installed.py" "_pegboard_host/link.py" "_pegboard_host/loading.py" "_pegboard_host/serving.py"
    "_pegboard_host/shapes.py" "_pegboard_host/tool.py" "ot/__init__.py" "ot/config.py" "ot/logging.py" "ot/tools.py"
];

/// The packages with tools, each with its version.
#[derive(Default)]
pub struct Installed {
    /// The interpreter that was asked.
    pub python: Option<PathBuf>,
    pub packs: BTreeMap<String, String>,
}

/// Links stay as they are, since a virtual environment is known by the path of its `python`.
pub fn interpreter(configured: Option<&str>, folder: &Path, environment: &Variables) -> Option<PathBuf> {
    let Some(configured) = configured else {
        // On Windows `python3` is usually a stub that opens the Store.
        return program::find(
            if cfg!(windows) { &["python", "py"] } else { &["python3", "python"] },
            environment,
        );
    };
    let path = resolve_path(configured, folder);
    let candidates =
        [path.join("bin/python"), path.join("Scripts/python.exe"), path.join("python.exe"), path];
    candidates.into_iter().find(|file| file.is_file()).or_else(|| program::find(&[configured], environment))
}

impl Engine {
    /// The folder to run. Blocks.
    pub(super) fn python_host(&self) -> Result<PathBuf> {
        static WRITING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        let (folder, _alone) = (self.paths.data.join("python"), WRITING.lock());
        for (name, source) in HOST {
            let file = folder.join(name);
            if std::fs::read(&file).ok().as_deref() != Some(source.as_bytes()) {
                std::fs::create_dir_all(file.parent().unwrap_or(&folder))
                    .and_then(|()| std::fs::write(&file, source))
                    .map_err(|error| {
                        Error::new(
                            ErrorCode::Storage,
                            format!("{} cannot be written: {error}", file.display()),
                        )
                    })?;
            }
        }
        Ok(folder)
    }

    /// Runs the host for one answer.
    pub(crate) async fn ask_python<T: DeserializeOwned>(
        &self,
        python: &Path,
        task: &str,
        input: &[u8],
    ) -> Result<T> {
        let (mut command, environment) =
            (tokio::process::Command::new(python), self.child_environment.read().clone());
        command.arg(block_in_place(|| self.python_host())?).arg(task);
        let finished = program::run(command, &self.paths.data, &environment, input, PATIENCE).await?;
        serde_json::from_str(finished.stdout.lines().last().unwrap_or_default()).map_err(|_| {
            let cause = finished
                .exit_code
                .map_or("it took more than 10 s".into(), |_| clip_start(finished.stderr.trim(), 500));
            Error::unavailable(format!("{} did not answer: {cause}", python.display()))
                .hint("Check `python` in the config.")
        })
    }

    pub(crate) async fn find_installed_packs(&self) {
        let python = self.snapshot().python.clone();
        let asked = match &python {
            Some(python) => self.ask_python(python, "discover", b"").await,
            None => Ok(BTreeMap::new()),
        };
        let configured = self.snapshot().config().python.clone().filter(|_| python.is_none());
        let missing = configured.map(|name| format!("`python` names {name}, which was not found"));
        self.set_trouble("python", asked.as_ref().err().map(ToString::to_string).or(missing));
        block_in_place(|| {
            self.inputs.lock().installed = Some(Installed { python, packs: asked.unwrap_or_default() });
            self.reconcile();
        });
    }

    /// For a user who asks for a reload, to look at what is not watched: installed packages, and the web.
    pub(crate) async fn refresh_packs(&self) {
        self.snapshot()
            .registry
            .services()
            .flat_map(|service| &service.loading)
            .for_each(|loading| loading.outdate());
        for pack in self.snapshot().registry.python_packs().filter(|pack| pack.is_worth_a_restart()) {
            pack.upstream.restart();
        }
        self.settled().await;
        self.find_installed_packs().await;
    }
}

pub async fn keep_discovering(engine: Arc<Engine>) {
    let mut readiness = engine.readiness.subscribe();
    while readiness.wait_for(|now| *now == crate::snapshot::Readiness::AwaitsPython).await.is_ok() {
        engine.find_installed_packs().await;
    }
}
