//! The variables and secrets that the engine has, and the environment that its children start from.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard, RwLock};
use pegboard_config::Config;
use pegboard_secrets::{Filled, Keychain, Lookup, Redactor, SecretScope, Variables, Vault, is_sensitive};
use pegboard_system::environment::{EnvVars, layered};
use pegboard_system::network::Network;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

/// How long a call waits for the user to answer the keychain.
const KEYCHAIN_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Environment {
    variables: Mutex<Variables>,
    /// A copy, so that a starting server need not wait for a reload.
    for_children: RwLock<EnvVars>,
    login_read: CancellationToken,
    vault: Vault,
    keychain: Keychain,
    keychain_answered: Arc<Notify>,
    redactor: &'static Redactor,
    /// The secrets that no config holds: issued tokens, and the keys in environments.
    other_secrets: SecretScope,
}

impl Environment {
    pub fn new(own: EnvVars, vault: Vault, redactor: &'static Redactor) -> Self {
        let keychain_answered = Arc::new(Notify::new());
        let reader = vault.clone();
        let answered = keychain_answered.clone();
        let keychain = Keychain::new(move |name| reader.get(name), move || answered.notify_one());
        let environment = Self {
            variables: Mutex::new(Variables::new(own.clone(), keychain.clone())),
            for_children: RwLock::new(own.clone()),
            login_read: CancellationToken::new(),
            vault,
            keychain,
            keychain_answered,
            redactor,
            other_secrets: redactor.scope(),
        };
        environment.keep_secrets_in(&own);
        environment
    }

    /// The user's own environment, with nothing that a client brought.
    pub fn for_children(&self) -> EnvVars {
        self.for_children.read().clone()
    }

    /// For a program that one client's call starts.
    pub fn for_call_of(&self, client: &super::Client) -> EnvVars {
        layered(client.environment(), self.for_children())
    }

    /// Waits until the login shell's variables, and so its proxies, are known.
    pub fn login_read(&self) -> impl Future<Output = ()> + use<> {
        self.login_read.clone().cancelled_owned()
    }

    pub fn vault(&self) -> &Vault {
        &self.vault
    }

    pub fn keychain(&self) -> &Keychain {
        &self.keychain
    }

    /// Waits until the keychain gives a secret that a snapshot had to do without.
    pub async fn keychain_answered(&self) {
        self.keychain_answered.notified().await;
    }

    /// Masks it from now on. One that a config holds is masked for as long as that does.
    pub fn keep_secret(&self, secret: &str) {
        if !self.redactor.knows(secret) {
            self.other_secrets.learn("", secret);
        }
    }

    /// A program that is started with them may well print them.
    pub fn keep_secrets_in(&self, variables: &EnvVars) {
        for (name, value) in variables.iter().filter(|(name, _)| is_sensitive(name)) {
            self.other_secrets.learn(name, value);
        }
    }

    /// Blocks while a reload is under way, as do all the methods below.
    pub fn variables(&self) -> MutexGuard<'_, Variables> {
        self.variables.lock()
    }

    pub fn set_login(&self, login: EnvVars) {
        self.keep_secrets_in(&login);
        let mut variables = self.variables();
        variables.set_login(login);
        let environment = variables.environment();
        Network::follow(&environment);
        pegboard_config::clients::follow_environment(&environment);
        *self.for_children.write() = environment;
        self.login_read.cancel();
    }

    /// Takes from a client the variables that the config may ask for. True when it has asked for one of them in vain.
    pub fn adopt(&self, of_client: &EnvVars) -> bool {
        self.keep_secrets_in(of_client);
        self.variables().adopt(of_client)
    }

    /// A key or setting for one client's call: from the user's files and environment, the client's, or the secret store.
    pub fn variable(
        &self,
        name: &str,
        config: &Config,
        of_client: &EnvVars,
        scope: &SecretScope,
    ) -> Option<Filled> {
        let found = self.variables().for_client(name, config, of_client, scope);
        if found.is_some() || !self.is_left_to_vault(name, config) {
            return found;
        }
        // No lock is held here, so a keychain that asks the user delays this call alone.
        let Lookup::Found(secret) = self.keychain.wait_for(name, KEYCHAIN_TIMEOUT) else { return None };
        scope.learn(name, &secret);
        Some(Filled::stored(secret))
    }

    /// The same question, without asking the keychain.
    pub fn has_variable(&self, name: &str, config: &Config, of_client: &EnvVars) -> bool {
        let found = self.variables().for_client(name, config, of_client, &self.redactor.scope());
        found.map_or_else(|| self.is_left_to_vault(name, config), |found| !found.text.trim().is_empty())
    }

    fn is_left_to_vault(&self, name: &str, config: &Config) -> bool {
        self.vault.holds(name) && self.variables().why_encrypted(name, Some(config)).is_none()
    }

    pub fn expand(&self, text: &str, config: &Config, scope: &SecretScope) -> Result<Filled, String> {
        for name in pegboard_config::clients::secret_references(text) {
            self.keychain.wait_for(name, KEYCHAIN_TIMEOUT);
        }
        self.variables().expand(text, Some(config), scope)
    }

    /// Why a secret that the user has set may still be unknown.
    pub fn problem(&self) -> Option<String> {
        let of_file = self
            .variables()
            .file_problem()
            .map(|problem| format!("A secrets file cannot be read: {problem}."));
        of_file.or_else(|| self.vault.problem().map(|error| error.to_string()))
    }
}
