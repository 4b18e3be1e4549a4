//! Users' Python packs. Each runs in a process of their own CPython, which is one more upstream.

mod files;
mod interpreter;
mod scaffold;
mod source;
mod template;

use super::confining::{Explainer, home_of};
use super::{Launcher, PackSource, configured_pack};
use crate::run::{Engine, Pack, Registry};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use files::{Found, PackFile, find, fixed_folder};
pub use interpreter::{Installed, ask, find_installed, interpreter};
use pegboard_api::{Need, NeedKind};
use pegboard_config::{Config, PackSettings, Server, variables};
use pegboard_system::program;
use pegboard_upstream::{Desired, Endpoint, Launch, Upstream};
pub use scaffold::{create_pack, plan_pack};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
pub use source::PythonPack;

const DEFAULT_TIMEOUT: f64 = 60.0;

/// What the Python packs are made from.
pub struct Inputs<'a> {
    pub python: Option<&'a PathBuf>,
    pub files: &'a Found,
    /// `None` until the interpreter has been asked.
    pub installed: Option<&'a Installed>,
}

/// What one pack is made from.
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

/// A pack keeps its process until its files, its secrets or its settings change. Blocks.
pub(super) fn packs(engine: &Engine, launcher: &mut Launcher, inputs: &Inputs, old: &Registry) -> Vec<Pack> {
    let mut plans = BTreeMap::<&str, Plan>::new();
    for file in inputs.files.files.iter().filter(|file| !file.is_helper) {
        plans.entry(&file.pack).or_default().files.push(file);
    }
    for (name, version) in inputs.installed.iter().flat_map(|installed| &installed.packs) {
        plans.entry(name).or_default().distribution = Some((name, version));
    }
    let config = launcher.config;
    let has_read_login = launcher.variables.has_read_login();
    let is_orphan =
        |name: &&String| !plans.contains_key(name.as_str()) && config.confine_of_pack(name) != Ok(None);
    let orphan = config.tools.packs.keys().find(is_orphan);
    let mut packs = Vec::new();
    for (name, plan) in plans {
        // The pack that was confined may be this one, under a new name.
        let has_own_say =
            config.tools.packs.get(name).is_some_and(|section| section.get("confine").is_some());
        let orphan = orphan.filter(|_| !has_own_say);
        let command = plan.command(launcher, inputs.python);
        let need = command.as_ref().err().filter(|_| has_read_login).cloned();
        let desired = match command {
            _ if !config.is_pack_enabled(name) => Desired::Off,
            _ if !has_read_login => Desired::Pending,
            Err(need) => Desired::Broken(format!("it {need}")),
            _ if orphan.is_some() && inputs.installed.is_none() => Desired::Pending,
            _ if let Some(other) = orphan => Desired::Broken(format!(
                "`tools.{other}.confine` names no Python pack, and may be meant for this one; \
                 rename or remove it, or set `tools.{name}.confine`"
            )),
            Ok(command) => {
                launcher.desired(|launcher| launch(engine, launcher, name, &plan, inputs.files, command))
            }
        };
        let key = hex::encode(&Sha256::digest(format!("python\0{name}"))[..12]);
        let kept = old.packs.iter().filter_map(Pack::python).find(|old| old.upstream.suits(&key, &desired));
        let upstream = match kept {
            Some(old) => old.upstream.clone(),
            None => Arc::new(Upstream::new(name, &key, engine.servers_host().clone())),
        };
        let earlier = old.packs.iter().filter_map(Pack::python).find(|old| old.name == name);
        upstream.succeed(earlier.map(|old| &old.upstream), desired);
        // One with a mistake in its `confine` does not start.
        let is_confined = config.confine_of_pack(name) != Ok(None);
        let explainer = is_confined.then(|| Explainer::new(engine.oversight(), "tools", name)).flatten();
        let files = plan.files.iter().map(|file| file.path.clone()).collect();
        let source = PythonPack {
            name: name.into(),
            files,
            need,
            timeout: timeout(config, name),
            upstream,
            is_confined,
            explainer,
        };
        packs.push(configured_pack(name, Arc::new(source), config));
    }
    packs
}

fn launch(
    engine: &Engine,
    launcher: &mut Launcher,
    name: &str,
    plan: &Plan,
    found: &Found,
    mut command: Vec<String>,
) -> Result<Box<Launch>, String> {
    let confine = launcher.config.confine_of_pack(name)?;
    let mut settings = Map::new();
    let mut unfilled = Map::new();
    let may_see =
        |pack: &&String| *pack == name || (confine.is_none() && !pegboard_config::packs::keeps_name(pack));
    for pack in launcher.config.tools.packs.keys().filter(may_see) {
        match launcher.section(pack) {
            Ok(mut section) => {
                // A new host must not restart the pack, as a new setting does.
                section.as_object_mut().and_then(|keys| keys.shift_remove("confine"));
                settings.insert(pack.clone(), section)
            }
            Err(cause) => unfilled.insert(pack.clone(), cause.into()),
        };
    }
    let secrets = match confine {
        Some(_) => own_secrets(launcher, name),
        None => json!(launcher.variables.written_secrets()),
    };
    let encrypted = match confine {
        Some(_) => json!({}),
        None => json!(launcher.variables.all_encrypted(launcher.config)),
    };
    let helpers = Vec::from_iter(found.files.iter().filter(|file| file.is_helper && !plan.files.is_empty()));
    let code = || plan.files.iter().chain(&helpers);
    let hashes = Vec::from_iter(code().map(|file| file.hash.as_str()));
    let paths =
        |files: &[&PackFile]| Vec::from_iter(files.iter().map(|file| file.path.display().to_string()));
    let setup = json!({
        "files": paths(&plan.files),
        "helpers": paths(&helpers),
        "distribution": plan.distribution.map(|(name, _)| name),
        "version": [json!(plan.distribution), json!(hex::encode(Sha256::digest(hashes.concat())))],
        "secrets": secrets,
        "encrypted": encrypted,
        "settings": settings,
        "unfilled": unfilled,
    });
    let server = Server { inherit_env: confine.is_none(), confine, ..Server::default() };
    let mut launch = launcher.launch(&server, home_of(engine.paths(), "tools", name))?;
    if let Endpoint::Stdio(program) = &mut launch.endpoint {
        let host = interpreter::install_host(engine).map_err(|error| error.message)?;
        command.extend([host.display().to_string(), "serve".into()]);
        program.command = command.remove(0);
        program.args = command;
        program.env.insert("PEGBOARD_PACK".into(), setup.to_string());
        if let Some(confinement) = &mut program.confinement {
            confinement.code.extend(code().map(|file| file.path.clone()).chain([host]));
        }
    }
    Ok(launch)
}

/// A confined pack gets only the variables and secrets that its own section names.
fn own_secrets(launcher: &mut Launcher, pack: &str) -> Value {
    let mut names = Vec::new();
    let section = json!(launcher.config.tools.packs.get(pack)).to_string();
    // This only collects the names, so no variable counts as unset.
    variables::expand(&section, &mut |name| {
        names.push(name.to_owned());
        Some(String::new())
    })
    .ok();
    let with_value = |name: &String| {
        let value = launcher.expand(&format!("${{{name}}}")).ok()?;
        Some((name.trim_start_matches("keyring:").to_owned(), value))
    };
    names.iter().filter_map(with_value).collect()
}

/// Where the packs' files and their virtual environment lie. Blocks.
pub fn code_folders(config: &Config, folder: &Path, python: Option<&Path>) -> Vec<PathBuf> {
    let packs = config.tools_dir.iter().map(|entry| fixed_folder(entry, folder));
    let around_python = python.into_iter().flat_map(|python| python.ancestors().take(3));
    let environment = around_python.filter(|folder| folder.join("pyvenv.cfg").exists());
    packs.chain(environment.map(PathBuf::from)).collect()
}

/// The rest of the section is the pack's own, and may have any shape.
fn timeout(config: &Config, name: &str) -> Duration {
    let stated = json!({"timeout": config.tools.packs.get(name).and_then(|section| section.get("timeout"))});
    let seconds = PackSettings::read(name, &stated).ok().and_then(|settings| settings.timeout());
    Duration::from_secs_f64(seconds.unwrap_or(DEFAULT_TIMEOUT))
}
