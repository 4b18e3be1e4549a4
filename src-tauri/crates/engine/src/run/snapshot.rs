//! The config in force and what is built from it. A snapshot never changes: each reload makes a new one.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use pegboard_api::{Diagnostic, Guidance, Result, ServerState};
use pegboard_config::packs::models::Ctx;
use pegboard_config::{Config, Loaded, OnToolChange, PackSettings};
use pegboard_sandbox::Setup;
use pegboard_secrets::SecretScope;
use pegboard_tools::{Policy, Tool};

use super::{Pack, Registry, ToolSource};
use crate::state::guidance::{self, Guide};
use crate::state::{Corpus, SearchedPack};

/// What the first snapshots still lack.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Readiness {
    #[default]
    AwaitsLoginShell,
    /// The packs that are installed in the user's Python are not known yet.
    AwaitsPython,
    Complete,
}

pub struct Snapshot {
    /// Tells one snapshot from another.
    pub generation: u64,
    /// The last good config.
    pub loaded: Arc<Loaded>,
    /// False while the files are broken, so that `loaded` is older than they are.
    pub applied: bool,
    /// The files are broken and no good config is known, so `loaded` is only the defaults.
    pub is_locked: bool,
    /// What is wrong with the files as they are now.
    pub diagnostics: Vec<Diagnostic>,
    /// Where relative paths start.
    pub folder: PathBuf,
    pub registry: Registry,
    pub script_setup: Arc<Setup>,
    pub readiness: Readiness,
    pub guide: Arc<Guide>,
    pub python: Option<PathBuf>,
    /// The config's `env`, filled in.
    pub shared_env: BTreeMap<String, String>,
    /// `tools.file.allowed_dirs`, filled in.
    pub allowed_dirs: Result<Vec<String>>,
    /// Those of `ot_context`, which may stand under its short name too.
    pub ctx_settings: Result<PackSettings>,
    /// Its secrets, which are masked for as long as it is in force or a run holds it.
    pub secrets: SecretScope,
}

impl Snapshot {
    pub fn new(loaded: Arc<Loaded>, folder: PathBuf, registry: Registry, secrets: SecretScope) -> Self {
        static NEXT_GENERATION: AtomicU64 = AtomicU64::new(0);
        let config = &loaded.config;
        let packs = registry.packs.iter().flat_map(|pack| pack.names());
        let lasting_packs = registry.lasting_packs().flat_map(|pack| pack.names());
        let aliases = config.alias.keys().map(String::as_str);
        let script_setup = Arc::new(Setup::new(config.security.rules.clone(), packs, lasting_packs, aliases));
        Self {
            generation: NEXT_GENERATION.fetch_add(1, Relaxed),
            loaded,
            applied: true,
            is_locked: false,
            secrets,
            diagnostics: Vec::new(),
            folder,
            registry,
            script_setup,
            readiness: Readiness::default(),
            guide: Arc::default(),
            python: None,
            shared_env: BTreeMap::new(),
            allowed_dirs: Ok(Vec::new()),
            ctx_settings: Ok(PackSettings::default()),
        }
    }

    pub fn config(&self) -> &Config {
        &self.loaded.config
    }

    /// The rules that hold for every client.
    pub fn policy(&self) -> Policy<'_, dyn ToolSource> {
        Policy { config: self.config(), registry: &self.registry, is_locked: self.is_locked }
    }

    /// The user's switch.
    pub fn is_enabled(&self, pack: &Pack) -> bool {
        pack.source.is_enabled(self.config())
    }

    /// The seconds for which a stored result lasts, or 0 for no limit.
    pub fn result_ttl(&self) -> u64 {
        let of_ctx = self.ctx_settings.as_ref().ok().and_then(|settings| settings.own::<Ctx>().ok()?.ttl);
        match of_ctx {
            // Until every pack is known, `tools.ctx` may be that of a user's own pack.
            Some(_) if self.readiness != Readiness::Complete => 0,
            Some(ttl) => ttl,
            None => self.config().output.result_ttl,
        }
    }

    pub fn blocks_changed_tools(&self) -> bool {
        self.config().policy.on_tool_change == OnToolChange::Block
    }

    /// What an agent is told with each reply while the config is broken.
    pub fn broken_config_note(&self) -> Option<String> {
        let problem = self.diagnostics.first().filter(|_| !self.applied)?;
        let consequence = match self.is_locked {
            true => "Until the user mends it, only the ot functions that read work.",
            false => "The last good one stays in force until the user mends it.",
        };
        Some(format!(
            "Pegboard's config is broken: {}. {consequence}",
            problem.to_string().trim_end_matches('.')
        ))
    }

    pub fn guidance(&self, tool: &Tool) -> Option<&Guidance> {
        guidance::for_tool(&self.guide, tool)
    }

    pub fn corpus(&self) -> Corpus {
        let searched = |pack: &Pack| {
            let source = &pack.source;
            let (description, instructions) = match source.traits().is_attached {
                true => {
                    (source.description(), format!("{} {}", source.instructions(), source.own_instructions()))
                }
                false => Default::default(),
            };
            SearchedPack { tools: pack.tools(), description, instructions }
        };
        let packs = self.registry.packs.iter().map(searched).filter(|pack| !pack.tools.all.is_empty());
        Corpus { packs: packs.collect(), guide: self.guide.clone() }
    }

    /// For each pack whose definitions can change without the user's doing, its tools and its own instructions.
    pub fn pinned_tools(&self) -> Vec<Vec<Arc<Tool>>> {
        let mut packs = Vec::new();
        for pack in self.registry.packs.iter().filter(|pack| pack.source.traits().is_pinned) {
            let mut tools = pack.tools().all.clone();
            if !tools.is_empty() {
                tools.extend(pack.instructions_to_pin().map(Arc::new));
                packs.push(tools);
            } else if pack
                .source
                .upstream()
                .is_some_and(|server| server.status().state == ServerState::Connected)
            {
                // A pin marks the server as known, so that its first tool counts as new.
                packs.push(vec![Arc::new(pack.instructions_as_tool())]);
            }
        }
        packs
    }
}
