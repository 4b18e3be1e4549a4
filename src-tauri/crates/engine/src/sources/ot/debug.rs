//! `ot.debug`: tracebacks, and the facts that a bug report needs.

use crate::run::Run;
use pegboard_api::{Result, VERSION};
use pegboard_sandbox::PYTHON_VERSION;
use pegboard_tools::{Output, arguments};
use serde_json::{Value, json};

use super::servers::visible_servers;

/// Any other variable may hold a secret.
const SHOWN_VARIABLES: [&str; 3] = ["OT_CWD", "PEGBOARD_HOME", "PEGBOARD_LOG"];

arguments! {
    /// Show or set whether this client's errors come with full tracebacks.
    ///
    /// Returns: {enabled, line_limit}, and what the flags add
    ///
    /// Example: `ot.debug(enable=True)`
    pub struct Debug {
        /// Applies from the next run on
        enable: Option<bool>,
        /// The most frames that a traceback shows
        #[schemars(range(min = 1, max = 1000))]
        line_limit: Option<usize>,
        /// Add version, paths, config and system
        #[serde(default)]
        verbose: bool,
        /// Add env: OT_CWD, PEGBOARD_HOME and PEGBOARD_LOG, where set
        #[serde(default)]
        env_vars: bool,
        /// Add dependencies: the sandbox's Python. All else is compiled into Pegboard
        #[serde(default)]
        dependencies: bool,
    }
}

impl Debug {
    pub async fn call(self, run: &Run) -> Result<Output> {
        let mut report = self.set_tracebacks(run);
        if self.verbose {
            report["version"] = json!({"version": VERSION});
            report["paths"] = paths(run).await;
            report["config"] = config(run).await;
            report["system"] = json!({
                "platform": std::env::consts::OS,
                "machine": std::env::consts::ARCH,
                "pid": std::process::id(),
            });
        }
        if self.env_vars {
            let mut variables = run.engine().environment().for_call_of(run.client());
            variables.retain(|name, _| SHOWN_VARIABLES.contains(&name.as_str()));
            report["env"] = json!(variables);
        }
        if self.dependencies {
            report["dependencies"] = json!({"python": PYTHON_VERSION});
        }
        Ok(report.into())
    }

    fn set_tracebacks(&self, run: &Run) -> Value {
        let mut tracebacks = run.client().tracebacks();
        tracebacks.enabled = self.enable.unwrap_or(tracebacks.enabled);
        tracebacks.line_limit = self.line_limit.unwrap_or(tracebacks.line_limit);
        json!({"enabled": tracebacks.enabled, "line_limit": tracebacks.line_limit})
    }
}

async fn paths(run: &Run) -> Value {
    let snapshot = run.snapshot();
    let project = run.project().await;
    let paths = run.engine().paths();
    json!({
        "cwd": project.main_folder().unwrap_or(&snapshot.folder).display().to_string(),
        "config_file": paths.config.display().to_string(),
        "config_dir": snapshot.folder.display().to_string(),
        "data_dir": paths.data.display().to_string(),
    })
}

async fn config(run: &Run) -> Value {
    let snapshot = run.snapshot();
    let servers = visible_servers(run, &snapshot).await;
    let config = snapshot.config();
    json!({
        "version": config.version,
        "servers": Vec::from_iter(servers.iter().map(|(pack, _)| &pack.name)),
        "packs_loaded": run.packs(&snapshot).len(),
        "aliases": run.gate(&snapshot).aliases().len(),
        "snippets": config.snippets.len(),
        "includes": config.include,
        "tools_dir": config.tools_dir,
        "stats_enabled": config.stats.enabled,
    })
}
