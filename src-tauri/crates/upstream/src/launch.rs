//! What should run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Stands for the client's folder in a program's command, arguments, variables and cwd.
pub const PROJECT_VARIABLE: &str = "${workspaceFolder}";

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
    pub inherit_env: bool,
}

#[derive(Clone, PartialEq)]
pub struct Remote {
    pub url: String,
    pub headers: BTreeMap<String, String>,
    /// Try the older HTTP+SSE first.
    pub is_sse: bool,
    /// None when the headers hold the credentials.
    pub oauth: Option<OAuthClient>,
}

#[derive(Clone, Default, PartialEq)]
pub struct OAuthClient {
    /// Without one, a client is registered at each login.
    pub id: Option<String>,
    pub secret: Option<String>,
    pub scopes: Vec<String>,
    pub callback_port: Option<u16>,
}

impl Program {
    pub(crate) fn within(&self, folder: &Path) -> Self {
        let fill = |text: &str| text.replace(PROJECT_VARIABLE, &folder.to_string_lossy());
        Self {
            command: fill(&self.command),
            args: self.args.iter().map(|arg| fill(arg)).collect(),
            cwd: folder.join(fill(&self.cwd.to_string_lossy())).components().collect(),
            env: self.env.iter().map(|(name, value)| (name.clone(), fill(value))).collect(),
            inherit_env: self.inherit_env,
        }
    }
}
