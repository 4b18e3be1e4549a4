//! What can differ between AI clients. `table` has the values.

/// Paths are patterns, which `locations` explains.
pub struct Client {
    pub id: &'static str,
    pub name: &'static str,
    /// The first that exists is the one that `connect` edits, else the first.
    pub(super) user_files: &'static [&'static str],
    /// In their place, where Windows has others.
    pub(super) user_files_on_windows: Option<&'static [&'static str]>,
    pub(super) project_files: &'static [&'static str],
    /// Further files of the user's that hold its rules.
    pub(super) user_settings: &'static [&'static str],
    pub(super) project_settings: &'static [&'static str],
    /// A variable, and the start of the patterns that it replaces. The first that is set and fits wins.
    pub(super) moved_by: &'static [(&'static str, &'static str)],
    pub(super) root_key: &'static str,
    pub(super) shape: Shape,
    pub(super) variables: Variables,
    /// The key and value that switch an entry off.
    pub(super) off_switch: Option<(&'static str, bool)>,
    pub(super) allow_list: AllowList,
    pub(super) rulebook: Rulebook,
    pub(super) workspace: Workspace,
    pub(super) timeout: Timeout,
    /// An entry with a `url` and no type speaks the older HTTP+SSE.
    pub(super) untyped_is_sse: bool,
    /// Where it has a login return to, unless the entry says. `PORT` is the entry's `callbackPort`, else the number here.
    pub(super) redirect: Option<(&'static str, Option<u16>)>,
    /// JSON with the keys that our entry needs besides its command, for the model to see `run`.
    pub(super) own_keys: &'static str,
    pub(super) run_permission: RunPermission,
}

/// How an entry is laid out.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// `command`, `args` and `env`.
    Usual,
    /// `command` as a list, and `environment`.
    Opencode,
    /// `cmd`, `args` and `envs`.
    Goose,
    /// The usual keys, in a list whose items have a `name`.
    NamedList,
}

/// How a file writes variables.
#[derive(Clone, Copy, PartialEq)]
pub enum Variables {
    None,
    /// `${V}` and `${V:-default}`, as Pegboard does.
    Braces,
    /// `${env:V}`, `${input:id}`, `${userHome}` and `${workspaceFolder}`.
    Editor,
    /// `$V` and `${V}`.
    Shell,
    /// `{env:V}`.
    Bare,
    /// `${{ secrets.V }}`.
    Secrets,
    /// A file of unknown origin.
    Any,
}

/// What an entry's list of allowed tools means.
#[derive(Clone, Copy, PartialEq)]
pub enum AllowList {
    Names,
    /// An empty list allows every tool.
    NamesUnlessEmpty,
    Globs,
}

/// Whose syntax its rules outside the entries have.
#[derive(Clone, Copy, PartialEq)]
pub enum Rulebook {
    None,
    Amp,
    Claude,
    Codex,
    Copilot,
    Gemini,
    Kimi,
    Opencode,
    Pi,
    Qwen,
    Warp,
    Zed,
}

/// How a server in the user's file learns of the project.
#[derive(Clone, Copy, PartialEq)]
pub enum Workspace {
    /// It is started there.
    WorkingFolder,
    /// It is started in the home folder, and may ask for roots.
    Roots,
    /// The client has no projects.
    None,
}

/// The limit on one call.
#[derive(Clone, Copy)]
pub struct Timeout {
    /// Without one, the limit cannot be changed.
    pub key: Option<&'static str>,
    /// How many of its units make a second.
    pub per_second: f64,
    /// In seconds. `None` if nothing is known of the client.
    pub usual: Option<f64>,
    /// It ignores an entry's limit below this.
    pub shortest: f64,
    pub longest: f64,
    /// A JSON pointer to the setting for the entries that have none of their own.
    pub for_all: Option<&'static str>,
}

/// How it is told to call `run` without asking.
#[derive(Clone, Copy, PartialEq)]
pub enum RunPermission {
    /// Only by the user, in its own window.
    ByHand,
    /// By these keys of our entry, as JSON.
    EntryKeys(&'static str),
    /// By a rule in the syntax of its `Rulebook`.
    Rule,
}

impl Timeout {
    /// Clients in JavaScript fail at a longer time.
    const LONGEST_TIMER: f64 = 2_000_000.0;
    /// Stands for no limit.
    pub const A_DAY: f64 = 86_400.0;
    /// That of the official SDKs, for a client that does not say.
    pub const OF_SDK: f64 = 60.0;
    pub const UNKNOWN: Self = Self {
        key: None,
        per_second: 1.0,
        usual: None,
        shortest: 0.001,
        longest: Self::LONGEST_TIMER,
        for_all: None,
    };

    pub const fn fixed(seconds: f64) -> Self {
        Self { usual: Some(seconds), longest: seconds, ..Self::UNKNOWN }
    }

    pub const fn seconds(key: &'static str, usual: f64) -> Self {
        Self { key: Some(key), usual: Some(usual), ..Self::UNKNOWN }
    }

    pub const fn milliseconds(key: &'static str, usual_seconds: f64) -> Self {
        Self { per_second: 1000.0, ..Self::seconds(key, usual_seconds) }
    }
}

impl Client {
    /// For pasted text, and a file that is no known client's.
    pub(super) fn is_unknown(&self) -> bool {
        self.id.is_empty()
    }
}
