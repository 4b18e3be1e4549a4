//! Where `${NAME}` comes from: secrets, the config, our environment, the login shell, then what clients bring.
//!
//! What a client brings fills only the names that the config asks for. It is in no other client's environment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use pegboard_api::{Diagnostic, Os};
use pegboard_config::variables::expand;
use pegboard_config::{Config, Secrets};
use pegboard_system::environment::{EnvVars, PROJECT_VARIABLE, layered};

use crate::{Keychain, Lookup, SecretScope, is_sensitive};

pub struct Variables {
    secrets: Secrets,
    /// The `--secrets` files of clients, in the order they came.
    client_secrets: IndexMap<PathBuf, Secrets>,
    /// The names whose values are encrypted, each with what to say of it. The engine's own file has no path.
    encrypted: BTreeMap<Option<PathBuf>, BTreeMap<String, String>>,
    /// Why a secrets file cannot be read, for each that cannot.
    file_problems: Vec<String>,
    /// The engine's own secrets file is there and cannot be read, so any variable may be set in it.
    is_own_file_unread: bool,
    /// Why the secret store cannot be read.
    store_problem: Option<String>,
    /// The names in the secret store, which are known without asking the keychain.
    stored_names: Vec<String>,
    own: EnvVars,
    /// `None` until the login shell has been asked.
    login: Option<EnvVars>,
    /// The first value that any client had.
    from_clients: EnvVars,
    /// Variables for which a client had another value than the one in force.
    contested: BTreeSet<String>,
    /// Those that the config asked the environment for.
    used: BTreeSet<String>,
    keychain: Keychain,
    /// A lookup has found the keychain still asking the user, since this was last cleared.
    awaits_keychain: bool,
}

/// A text with its variables filled in.
#[derive(Debug, Default, Clone)]
pub struct Filled {
    pub text: String,
    /// The name of a variable in it that a client brought.
    pub from_client: Option<String>,
    /// Whether a part of it is a variable that the user set up for Pegboard.
    has_stored_part: bool,
    /// Whether such a part is a secret.
    has_stored_secret: bool,
}

impl Filled {
    pub fn stored(text: String) -> Self {
        Self { text, has_stored_part: true, ..Self::default() }
    }

    fn stored_secret(text: String) -> Self {
        Self { has_stored_secret: true, ..Self::stored(text) }
    }

    pub fn of_client(name: &str, text: String) -> Self {
        Self { text, from_client: Some(name.into()), ..Self::default() }
    }

    /// Refuses an address that a client chose, unless the credentials that would go there are a client's too.
    pub fn may_receive<'a>(&self, credentials: impl IntoIterator<Item = &'a Self>) -> Result<(), String> {
        let Some(name) = &self.from_client else { return Ok(()) };
        let is_stored = |credential: &Self| credential.has_stored_part || credential.from_client.is_none();
        if self.has_stored_secret || credentials.into_iter().any(is_stored) {
            return Err(format!(
                "its address takes {name} from a client's environment, which may not decide where a stored key goes; \
                 set {name} in the secrets file or your shell's profile"
            ));
        }
        Ok(())
    }
}

impl Variables {
    pub fn new(own: EnvVars, keychain: Keychain) -> Self {
        Self {
            secrets: Secrets::new(),
            client_secrets: IndexMap::new(),
            encrypted: BTreeMap::new(),
            file_problems: Vec::new(),
            is_own_file_unread: false,
            store_problem: None,
            stored_names: Vec::new(),
            own,
            login: None,
            from_clients: EnvVars::new(),
            contested: BTreeSet::new(),
            used: BTreeSet::new(),
            keychain,
            awaits_keychain: false,
        }
    }

    pub fn set_login(&mut self, login: EnvVars) {
        self.login = Some(login);
    }

    pub fn has_read_login(&self) -> bool {
        self.login.is_some()
    }

    /// Notes a client's `--secrets` file, to be read at the next reload. False if it is known already.
    pub fn add_secrets_file(&mut self, file: PathBuf) -> bool {
        let is_new = !self.client_secrets.contains_key(&file);
        self.client_secrets.entry(file).or_default();
        is_new
    }

    pub fn client_secrets_files(&self) -> Vec<PathBuf> {
        self.client_secrets.keys().cloned().collect()
    }

    /// Sets the secrets of a client's file or, without one, of the engine's own. True if they have changed.
    pub fn set_secrets(&mut self, client_file: Option<&Path>, secrets: Secrets) -> bool {
        let kept = match client_file {
            Some(file) => self.client_secrets.entry(file.into()).or_default(),
            None => &mut self.secrets,
        };
        let has_changed = *kept != secrets;
        *kept = secrets;
        has_changed
    }

    pub fn set_encrypted(&mut self, client_file: Option<&Path>, warnings: &BTreeMap<String, Diagnostic>) {
        let causes = warnings.iter().map(|(name, warning)| (name.clone(), warning.to_string()));
        self.encrypted.insert(client_file.map(PathBuf::from), causes.collect());
    }

    /// Some if the value that `name` would have is encrypted. No later source and no default may stand in for it.
    pub fn why_encrypted(&self, name: &str, config: Option<&Config>) -> Option<String> {
        if let Some(cause) = self.encrypted.get(&None).and_then(|own| own.get(name)) {
            return Some(cause.clone());
        }
        if self.secrets.contains_key(name) {
            return None;
        }
        if let Some(text) = config.and_then(|config| config.env.get(name)) {
            let mut causes = Vec::new();
            // This only visits the names, so no variable counts as unset.
            expand(text, &mut |inner| {
                causes.extend(self.why_encrypted(inner, None));
                Some(String::new())
            })
            .ok();
            return causes.into_iter().next();
        }
        if self.of_user(name).is_some() || self.client_secrets.values().any(|file| file.contains_key(name)) {
            return None;
        }
        self.encrypted.values().find_map(|file| file.get(name)).cloned()
    }

    /// The same for every name that it holds for.
    pub fn all_encrypted(&self, config: &Config) -> BTreeMap<String, String> {
        let names = self.encrypted.values().flat_map(BTreeMap::keys).chain(config.env.keys());
        names.filter_map(|name| Some((name.clone(), self.why_encrypted(name, Some(config))?))).collect()
    }

    pub fn set_file_problems(&mut self, problems: Vec<String>, is_own_file_unread: bool) {
        self.file_problems = problems;
        self.is_own_file_unread = is_own_file_unread;
    }

    pub fn set_stored_names(&mut self, names: Vec<String>) {
        self.stored_names = names;
    }

    pub fn set_store_problem(&mut self, problem: Option<String>) {
        self.store_problem = problem;
    }

    /// Why a secret that the user has written down may still be unknown.
    pub fn file_problem(&self) -> Option<&str> {
        self.file_problems.first().map(String::as_str)
    }

    /// Takes a client's variables for the names that the config asks for. True when one of those was lacking.
    pub fn adopt(&mut self, client: &EnvVars) -> bool {
        let mut fills_a_gap = false;
        for (name, value) in client {
            match self.of_user(name).or(self.from_clients.get(name)) {
                Some(ours) if ours == value => {}
                Some(_) => {
                    self.contested.insert(name.clone());
                }
                None => {
                    fills_a_gap |= self.used.contains(name);
                    self.from_clients.insert(name.clone(), value.clone());
                }
            }
        }
        fills_a_gap
    }

    /// The user's own, with nothing that a client brought.
    pub fn environment(&self) -> EnvVars {
        layered(&self.own, self.login.clone().unwrap_or_default())
    }

    fn of_user(&self, name: &str) -> Option<&String> {
        let name = Os::CURRENT.variable_name(name);
        self.own.get(&name).or_else(|| self.login.as_ref()?.get(&name))
    }

    /// The variables and secrets on which a client disagrees with us, of those that matter.
    pub fn conflicts(&self) -> BTreeSet<String> {
        let mut conflicts: BTreeSet<_> = self.contested.intersection(&self.used).cloned().collect();
        let mut first = self.secrets.clone();
        for (name, value) in self.client_secrets.values().flatten() {
            if first.entry(name.clone()).or_insert_with(|| value.clone()) != value {
                conflicts.insert(name.clone());
            }
        }
        conflicts
    }

    /// Those of the secrets files.
    pub fn written_secrets(&self) -> BTreeMap<&String, &String> {
        self.client_secrets.values().rev().chain([&self.secrets]).flatten().collect()
    }

    /// Tells `scope` of every secret that is known now, whether or not anything uses it.
    pub fn learn_all(&self, scope: &SecretScope) {
        for (name, value) in self.client_secrets.values().chain([&self.secrets]).flatten() {
            scope.learn(name, value);
        }
        for (name, value) in self.keychain.known() {
            scope.learn(&name, &value);
        }
    }

    /// Whether the keychain was still asking the user at some lookup since the last call of this.
    pub fn take_awaits_keychain(&mut self) -> bool {
        std::mem::take(&mut self.awaits_keychain)
    }

    /// Without `config`, its `env` is not looked in. The error says which variable is unset and why.
    pub fn expand(
        &mut self,
        text: &str,
        config: Option<&Config>,
        scope: &SecretScope,
    ) -> Result<Filled, String> {
        let mut filled = Filled::default();
        let mut waiting_for = None;
        let mut unreadable = None;
        let mut encrypted = None;
        let expanded = expand(text, &mut |name| {
            if let Some(cause) = self.why_encrypted(name, config) {
                encrypted = Some(cause);
                return None;
            }
            let awaited_before = self.take_awaits_keychain();
            let part = self.lookup(name, config, scope);
            if self.awaits_keychain {
                waiting_for = Some(name.to_owned());
            }
            self.awaits_keychain |= awaited_before;
            if part.is_none() && self.may_be_unread(name) {
                unreadable = Some(name.to_owned());
            }
            let part = part?;
            filled.from_client = filled.from_client.take().or(part.from_client);
            filled.has_stored_part |= part.has_stored_part;
            filled.has_stored_secret |= part.has_stored_secret;
            Some(part.text)
        });
        if let Some(cause) = encrypted {
            return Err(cause);
        }
        // A default must not stand in for a secret that is only late, or cannot be read.
        if let Some(name) = unreadable {
            return Err(self.why_unset(&name));
        }
        if let Some(name) = waiting_for {
            return Err(format!("the keychain has not answered yet for {name}; it may be asking you"));
        }
        filled.text = expanded.map_err(|name| self.why_unset(&name))?;
        Ok(filled)
    }

    fn may_be_unread(&self, name: &str) -> bool {
        if name.starts_with("keyring:") { self.store_problem.is_some() } else { self.is_own_file_unread }
    }

    fn why_unset(&self, name: &str) -> String {
        match (name.strip_prefix("keyring:"), self.file_problem()) {
            (Some(entry), _) if let Some(problem) = &self.store_problem => {
                format!("the secret {entry} is unknown: {problem}")
            }
            (entry, _) if self.stored_names.iter().any(|stored| stored == entry.unwrap_or(name)) => {
                format!(
                    "the keychain did not give the secret {}; unlock it, and reload",
                    entry.unwrap_or(name)
                )
            }
            (Some(entry), _) => {
                format!(
                    "the secret {entry} is not set; set it in Settings, or with `pegboard secret set {entry}`"
                )
            }
            (None, Some(problem)) => {
                format!("{name} is unknown, since a secrets file cannot be read: {problem}")
            }
            (None, None) => {
                format!(
                    "the variable {name} is not set; store it as a secret, with `pegboard secret set {name}`, or add it to the secrets file or the environment"
                )
            }
        }
    }

    /// For a name in the config.
    fn lookup(&mut self, name: &str, config: Option<&Config>, scope: &SecretScope) -> Option<Filled> {
        // Each instance of the server fills it in for itself.
        if name == "workspaceFolder" {
            return Some(Filled { text: PROJECT_VARIABLE.into(), ..Filled::default() });
        }
        if let Some(entry) = name.strip_prefix("keyring:") {
            return self.stored(entry, scope);
        }
        let is_configured =
            self.secrets.contains_key(name) || config.is_some_and(|config| config.env.contains_key(name));
        let in_environment = Os::CURRENT.variable_name(name);
        if !is_configured {
            self.used.insert(in_environment.clone());
        }
        let of_any_client = self.from_clients.get(&in_environment).filter(|_| !is_configured).cloned();
        let found = self.find(name, config, of_any_client, scope);
        if found.is_none() && !is_configured && self.stored_names.iter().any(|stored| stored == name) {
            return self.stored(name, scope);
        }
        found
    }

    fn stored(&mut self, name: &str, scope: &SecretScope) -> Option<Filled> {
        let found = self.keychain.look_up(name);
        self.awaits_keychain |= found == Lookup::Waiting;
        let Lookup::Found(secret) = found else { return None };
        scope.learn(name, &secret);
        Some(Filled::stored_secret(secret))
    }

    /// For a key or setting that a client's own call needs. No other client's environment is looked in.
    pub fn for_client(
        &mut self,
        name: &str,
        config: &Config,
        client: &EnvVars,
        scope: &SecretScope,
    ) -> Option<Filled> {
        if self.why_encrypted(name, Some(config)).is_some() {
            return None;
        }
        self.find(name, Some(config), client.get(&Os::CURRENT.variable_name(name)).cloned(), scope)
    }

    fn find(
        &mut self,
        name: &str,
        config: Option<&Config>,
        of_client: Option<String>,
        scope: &SecretScope,
    ) -> Option<Filled> {
        let mut found = if let Some(secret) = self.secrets.get(name) {
            Filled::stored_secret(secret.clone())
        } else if let Some(text) = config.and_then(|config| config.env.get(name)) {
            // Without `config`, so that `PATH: /opt/bin:${PATH}` does not name itself.
            let filled = self.expand(text, None, scope).ok()?;
            Filled { has_stored_part: filled.has_stored_part || filled.from_client.is_none(), ..filled }
        } else if name == "PATH" {
            Filled::stored(self.environment().remove(name)?)
        } else if let Some(value) = self.of_user(name) {
            Filled::stored(value.clone())
        } else {
            let in_file = self.client_secrets.values().find_map(|secrets| secrets.get(name));
            Filled::of_client(name, in_file.cloned().or(of_client)?)
        };
        if is_sensitive(name) {
            scope.learn(name, &found.text);
            found.has_stored_secret |= found.from_client.is_none();
        }
        Some(found)
    }
}
