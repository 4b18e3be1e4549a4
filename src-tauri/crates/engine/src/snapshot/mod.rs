//! The config in force and what is built from it, replaced whole at each change.

mod launch;
mod reload;
mod variables;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

use pegboard_api::Diagnostic;
use pegboard_config::{Config, Loaded};
use pegboard_sandbox_protocol::Setup;
use pegboard_store::Retention;
pub use reload::{Inputs, check_files, checked};
pub use variables::Variables;
pub use watch::watch_files;

use crate::registry::{McpServer, Registry};

pub struct Snapshot {
    /// The last good config.
    pub loaded: Arc<Loaded>,
    /// False while the files are broken, so that `loaded` is older than they are.
    pub applied: bool,
    /// What is wrong with the files as they are now.
    pub diagnostics: Vec<Diagnostic>,
    /// Where relative paths start.
    pub folder: PathBuf,
    pub registry: Registry,
    pub worker_setup: Arc<Setup>,
}

impl Snapshot {
    pub fn new(loaded: Arc<Loaded>, folder: PathBuf, servers: Vec<Arc<McpServer>>) -> Self {
        let (registry, config) = (Registry::new(vec![crate::ot::pack()], servers), &loaded.config);
        let worker_setup = Arc::new(Setup {
            rules: config.security.rules.clone(),
            memory_bytes: config.security.limits.memory_mb.saturating_mul(1 << 20),
            packs: registry.packs.iter().flat_map(|pack| [pack.call_as.clone(), pack.name.clone()]).collect(),
            aliases: config.alias.keys().cloned().collect(),
        });
        Self { loaded, applied: true, diagnostics: Vec::new(), folder, registry, worker_setup }
    }

    pub fn config(&self) -> &Config {
        &self.loaded.config
    }

    pub fn retention(&self) -> Retention {
        let output = &self.config().output;
        Retention { ttl_seconds: output.result_ttl, max_bytes: output.max_store_mb.saturating_mul(1 << 20) }
    }
}
