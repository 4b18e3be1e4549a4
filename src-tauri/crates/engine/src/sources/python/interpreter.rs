//! The user's CPython: finding it, giving it our host, and asking what it has installed.

use crate::run::Engine;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pegboard_api::text::clip_start;
use pegboard_api::{Error, ErrorCode, Os, Result};
use pegboard_config::variables::resolve_path;
use pegboard_system::environment::EnvVars;
use pegboard_system::program;
use serde::de::DeserializeOwned;
use tokio::task::block_in_place;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);

macro_rules! host_files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../../python/", $name)))),*] };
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
pub fn interpreter(configured: Option<&str>, folder: &Path, environment: &EnvVars) -> Option<PathBuf> {
    let Some(configured) = configured else {
        return program::find(&Os::CURRENT.python_names(), environment);
    };
    let path = resolve_path(configured, folder);
    let candidates =
        [path.join("bin/python"), path.join("Scripts/python.exe"), path.join("python.exe"), path];
    candidates.into_iter().find(|file| file.is_file()).or_else(|| program::find(&[configured], environment))
}

/// Writes our host program where Python can run it, and gives that folder. Blocks.
pub(super) fn install_host(engine: &Engine) -> Result<PathBuf> {
    static WRITING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _one_at_a_time = WRITING.lock();
    let folder = engine.paths().data.join("python");
    for (name, source) in HOST {
        let file = folder.join(name);
        if std::fs::read(&file).ok().as_deref() != Some(source.as_bytes()) {
            std::fs::create_dir_all(file.parent().unwrap_or(&folder))
                .and_then(|()| std::fs::write(&file, source))
                .map_err(|error| {
                    Error::new(ErrorCode::Storage, format!("{} cannot be written: {error}", file.display()))
                })?;
        }
    }
    Ok(folder)
}

/// Runs the host for one answer.
pub async fn ask<T: DeserializeOwned>(engine: &Engine, python: &Path, task: &str, input: &[u8]) -> Result<T> {
    let environment = engine.environment().for_children();
    let mut command = tokio::process::Command::new(python);
    command.arg(block_in_place(|| install_host(engine))?).arg(task);
    let finished = program::run(command, &engine.paths().data, &environment, input, ANSWER_TIMEOUT).await?;
    serde_json::from_str(finished.stdout.lines().last().unwrap_or_default()).map_err(|_| {
        let cause = finished
            .exit_code
            .map_or("it took more than 10 s".into(), |_| clip_start(finished.stderr.trim(), 500));
        Error::unavailable(format!("{} did not answer: {cause}", python.display()))
            .hint("Check `python` in the config.")
    })
}

pub async fn find_installed(engine: &Engine) -> Installed {
    let python = engine.snapshot().python.clone();
    let asked = match &python {
        Some(python) => ask(engine, python, "discover", b"").await,
        None => Ok(BTreeMap::new()),
    };
    let configured = engine.snapshot().config().python.clone().filter(|_| python.is_none());
    let missing = configured.map(|name| format!("`python` names {name}, which was not found"));
    engine.problems().set("python", asked.as_ref().err().map(ToString::to_string).or(missing));
    Installed { python, packs: asked.unwrap_or_default() }
}
