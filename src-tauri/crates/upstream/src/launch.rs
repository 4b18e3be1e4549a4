//! What should run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use pegboard_api::Os;
use pegboard_confine::{Confined, Confinement, HostRule, Process};
use pegboard_system::certificates::Certificate;
use pegboard_system::environment::{self, EnvVars, PROJECT_VARIABLE};
use pegboard_system::program;
use tokio::process::Command;

use crate::{Host, Owner, env_file};

const NPM_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone, PartialEq)]
pub enum Desired {
    Off,
    /// Will run, once its variables are known.
    Pending,
    /// Cannot run, for this reason.
    Broken(String),
    Running(Box<Launch>),
}

/// A server's definition with its variables filled in. A server restarts only when this changes.
#[derive(Clone, PartialEq)]
pub struct Launch {
    pub endpoint: Endpoint,
    pub startup_timeout: Duration,
    /// Waits for a call before it starts.
    pub is_lazy: bool,
    pub stop_when_idle: Option<Duration>,
    /// Where a relative cwd starts, unless an instance has a folder of its own.
    pub folder: PathBuf,
}

#[derive(Clone, PartialEq)]
pub enum Endpoint {
    Stdio(Program),
    Http(Remote),
}

#[derive(Clone, PartialEq)]
pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub cwd: PathBuf,
    pub env: BTreeMap<String, String>,
    /// More variables, which are read at each start. Those in `env` win.
    pub env_file: Option<PathBuf>,
    pub inherit_env: bool,
    pub confinement: Option<Confinement>,
}

#[derive(Clone, PartialEq)]
pub struct Remote {
    pub url: String,
    pub headers: BTreeMap<String, String>,
    /// Try the older HTTP+SSE first.
    pub is_sse: bool,
    /// None when the headers hold the credentials.
    pub oauth: Option<OAuthClient>,
    /// Certificates that are trusted for this server alone.
    pub trusted: Vec<Certificate>,
}

#[derive(Clone, Default, PartialEq)]
pub struct OAuthClient {
    /// Without one, a client is registered at each login.
    pub id: Option<String>,
    pub secret: Option<String>,
    pub scopes: Vec<String>,
    pub callback_port: Option<u16>,
    /// As it was registered, which a provider compares letter by letter.
    pub redirect_uri: Option<String>,
}

impl Desired {
    pub fn confinement(&self) -> Option<&Confinement> {
        let Self::Running(launch) = self else { return None };
        let Endpoint::Stdio(program) = &launch.endpoint else { return None };
        program.confinement.as_ref()
    }
}

impl Program {
    /// Every stdio server is started from what this gives. The error says why it cannot be.
    pub(crate) async fn to_command(
        &self,
        server: &str,
        host: &Arc<Host>,
    ) -> Result<(Command, Option<Confined>), String> {
        let mut process = self.to_process(&*host.owner)?;
        if self.confinement.is_some() {
            lend_npm_registry(&mut process).await;
        }
        let owner = &host.owner;
        let confinement = self.confinement.as_ref();
        let confine =
            || pegboard_confine::command(process, confinement, || owner.guarded(), owner.overseer(server));
        if confinement.is_some() { tokio::task::block_in_place(confine) } else { confine() }
    }

    fn to_process(&self, owner: &dyn Owner) -> Result<Process, String> {
        let Program { command: name, cwd, .. } = self;
        let is_own_home = self.confinement.as_ref().is_some_and(|confinement| confinement.home == *cwd);
        if !cwd.is_dir() && !is_own_home {
            return Err(format!("its cwd {} is not a folder", cwd.display()));
        }
        let inherited = owner.environment();
        let inherited = if self.inherit_env { inherited } else { environment::essentials(inherited) };
        let mut stated = EnvVars::new();
        if let Some(file) = &self.env_file {
            environment::overlay(Os::CURRENT, &mut stated, env_file::read(file)?);
            owner.keep_secrets_in(&stated);
        }
        environment::overlay(Os::CURRENT, &mut stated, self.env.clone());
        let variables = EnvVars::from_iter(inherited.clone().into_iter().chain(stated.clone()));
        let path = environment::search_path(&variables);
        let executable = which::which_in(name, Some(path), cwd).map_err(|_| match name.split_once(' ') {
            _ if cwd.join(name).is_file() => format!("the command `{name}` is not executable"),
            Some((first, _)) => format!(
                "the command `{name}` was not found; put `{first}` alone in `command` and the rest in `args`"
            ),
            None => {
                format!(
                    "the command `{name}` was not found; install it or give its full path. PATH is {path}"
                )
            }
        })?;
        Ok(Process {
            executable,
            args: self.args.clone(),
            cwd: cwd.clone(),
            inherited,
            stated,
            start_hosts: Vec::new(),
        })
    }

    /// As it runs for a project. Without one, paths start at `folder`.
    pub(crate) fn within(&self, project: Option<&Path>, folder: &Path) -> Self {
        let folder = project.unwrap_or(folder);
        let fill = |text: &str| text.replace(PROJECT_VARIABLE, &folder.to_string_lossy());
        // A copy that has no project must not be granted the config's folder in its place.
        let granted = |paths: &[PathBuf]| {
            let stated = paths.iter().map(|path| path.to_string_lossy());
            let usable = stated.filter(|path| project.is_some() || !path.contains(PROJECT_VARIABLE));
            usable.map(|path| PathBuf::from(fill(&path))).collect()
        };
        Self {
            command: fill(&self.command),
            args: self.args.iter().map(|arg| fill(arg)).collect(),
            cwd: folder.join(fill(&self.cwd.to_string_lossy())).components().collect(),
            env: self.env.iter().map(|(name, value)| (name.clone(), fill(value))).collect(),
            env_file: self.env_file.as_ref().map(|file| folder.join(fill(&file.to_string_lossy()))),
            inherit_env: self.inherit_env,
            confinement: self.confinement.as_ref().map(|confinement| Confinement {
                read: granted(&confinement.read),
                write: granted(&confinement.write),
                ..confinement.clone()
            }),
        }
    }
}

/// A confined `npx` cannot read the user's `.npmrc`, so it is told the registry, and may reach that while it starts.
async fn lend_npm_registry(process: &mut Process) {
    if process.executable.file_stem().is_none_or(|name| name != "npx") {
        return;
    }
    let Some(npm) = program::find(&["npm"], &process.inherited) else { return };
    let mut command = Command::new(npm);
    command.args(["config", "get", "registry"]);
    // A folder that the server can write may hold an `.npmrc` that names any host.
    let root = process.cwd.ancestors().last().unwrap_or(&process.cwd);
    let asked = program::run(command, root, &process.inherited, &[], NPM_TIMEOUT).await;
    let mut stated =
        process.stated.iter().filter(|(name, _)| name.eq_ignore_ascii_case("npm_config_registry"));
    let own = stated.next().map(|(_, registry)| registry.clone());
    // Without an answer, the user is asked about the registry as about any host.
    let Some(registry) = own.or(asked.ok().map(|finished| finished.stdout.trim().to_owned())) else { return };
    if let Some((rule, mut address)) = HostRule::of_url(&registry).zip(url::Url::parse(&registry).ok()) {
        // The user's login is not the server's to see. Removing one fails only where there can be none.
        address.set_username("").and(address.set_password(None)).ok();
        process.start_hosts.push(rule);
        process.inherited.insert("npm_config_registry".into(), address.into());
    }
}
