//! Users' Python packs. Each runs in a process of their own CPython, which is one more upstream.

mod files;
mod interpreter;
mod scaffold;
mod source;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use files::{Found, PackFile, find, fixed_folder};
pub use interpreter::{Installed, interpreter, keep_discovering};
use pegboard_api::{Need, NeedKind};
use pegboard_config::{BUILT_IN_PACKS, PackSettings, Server};
use pegboard_packs::program;
use pegboard_upstream::{Desired, Endpoint, Launch, Upstream};
use serde_json::{Map, json};
use sha2::{Digest, Sha256};
pub use source::PythonPack;

use crate::Engine;
use crate::snapshot::{Launcher, Snapshot};

const DEFAULT_TIMEOUT: f64 = 60.0;

#[derive(Default)]
struct Plan<'a> {
    files: Vec<&'a PackFile>,
    /// An installed package's name and version.
    distribution: Option<(&'a String, &'a String)>,
}

impl Plan<'_> {
    /// The program and its first arguments, or what is missing.
    fn command(&self, launcher: &Launcher, python: Option<&PathBuf>) -> Result<Vec<String>, Need> {
        let need =
            |name: &str, link: &str| Need { kind: NeedKind::Program, name: name.into(), link: link.into() };
        let configured = launcher.config.python.as_deref();
        let python = python
            .map(|python| python.display().to_string())
            .ok_or_else(|| need(configured.unwrap_or("python3"), "https://www.python.org/downloads/"));
        let scripts: Vec<_> = self.files.iter().filter(|file| file.has_dependencies).collect();
        if scripts.is_empty() {
            return Ok(vec![python?]);
        }
        let uv = program::find(&["uv"], &launcher.variables.environment());
        let uv = uv.ok_or_else(|| need("uv", "https://docs.astral.sh/uv/getting-started/installation/"))?;
        let mut command = vec![uv.display().to_string(), "run".into(), "--no-project".into()];
        let wanted = match configured {
            Some(_) => Some(python?),
            None => scripts.iter().find_map(|file| file.requires_python.clone()),
        };
        command.extend(wanted.map(|python| format!("--python={python}")));
        command.extend(scripts.iter().map(|file| format!("--with-requirements={}", file.path.display())));
        Ok([command, vec!["python".into()]].concat())
    }
}

impl Engine {
    /// A pack keeps its process until its files, its secrets or its settings change. Blocks.
    pub(crate) fn python_packs(
        &self,
        launcher: &mut Launcher,
        (found, installed): (&Found, &Installed),
        python: Option<&PathBuf>,
        old: &Snapshot,
    ) -> Vec<Arc<PythonPack>> {
        let mut plans = BTreeMap::<&str, Plan>::new();
        for file in found.files.iter().filter(|file| !file.is_helper) {
            plans.entry(&file.pack).or_default().files.push(file);
        }
        for distribution in &installed.packs {
            plans.entry(distribution.0).or_default().distribution = Some(distribution);
        }
        let config = launcher.config;
        let pack = |(name, plan): (&str, Plan)| {
            let files: Vec<_> = plan.files.iter().map(|file| file.path.clone()).collect();
            let command = plan.command(launcher, python);
            let need = command.as_ref().err().filter(|_| launcher.variables.login_read).cloned();
            let desired = match command {
                _ if !config.is_pack_enabled(name) => Desired::Off,
                _ if !launcher.variables.login_read => Desired::Pending,
                Err(need) => Desired::Broken(format!("it {need}")),
                Ok(command) => self
                    .launch(launcher, name, &plan, found, command)
                    .map_or_else(Desired::Broken, Desired::Running),
            };
            let key = hex::encode(&Sha256::digest(format!("python\0{name}"))[..12]);
            let running = old.registry.python_packs().find(|pack| pack.upstream.suits(&key, &desired));
            let upstream = running.map_or_else(
                || Arc::new(Upstream::new(name, &key, self.servers_host.clone())),
                |pack| pack.upstream.clone(),
            );
            upstream.set_desired(desired);
            let stated =
                json!({"timeout": config.tools.packs.get(name).and_then(|section| section.get("timeout"))});
            let timeout = PackSettings::read(name, &stated).ok().and_then(|settings| settings.timeout);
            let timeout = Duration::from_secs_f64(timeout.unwrap_or(DEFAULT_TIMEOUT));
            Arc::new(PythonPack { name: name.into(), files, need, timeout, upstream })
        };
        plans.into_iter().map(pack).collect()
    }

    fn launch(
        &self,
        launcher: &mut Launcher,
        name: &str,
        plan: &Plan,
        found: &Found,
        mut command: Vec<String>,
    ) -> Result<Box<Launch>, String> {
        let (mut settings, mut unfilled) = (Map::new(), Map::new());
        let is_users = |pack: &&String| *pack == name || !BUILT_IN_PACKS.contains(&pack.as_str());
        for pack in launcher.config.tools.packs.keys().filter(is_users) {
            match launcher.section(pack) {
                Ok(section) => settings.insert(pack.clone(), section),
                Err(cause) => unfilled.insert(pack.clone(), cause.into()),
            };
        }
        let helpers = found.files.iter().filter(|file| file.is_helper && !plan.files.is_empty());
        let hashes = Vec::from_iter(plan.files.iter().copied().chain(helpers).map(|file| file.hash.as_str()));
        let setup = json!({
            "files": Vec::from_iter(plan.files.iter().map(|file| file.path.to_string_lossy())),
            "distribution": plan.distribution.map(|(name, _)| name),
            "version": [json!(plan.distribution), json!(hex::encode(Sha256::digest(hashes.concat())))],
            "secrets": launcher.variables.written_secrets(),
            "settings": settings,
            "unfilled": unfilled,
        });
        let mut launch = launcher.launch(&Server { inherit_env: true, ..Server::default() })?;
        if let Endpoint::Stdio(program) = &mut launch.endpoint {
            command.extend([
                self.python_host().map_err(|error| error.message)?.display().to_string(),
                "serve".into(),
            ]);
            (program.command, program.args) = (command.remove(0), command);
            program.env.insert("PEGBOARD_PACK".into(), setup.to_string());
        }
        Ok(launch)
    }
}
