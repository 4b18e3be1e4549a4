//! From a server's entry in the config to what should run.

use pegboard_secrets::{Filled, SecretScope, Variables, is_sensitive, learn_database_address, learn_secrets};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pegboard_api::{Error, ErrorCode, Os};
use pegboard_config::packs::db;
use pegboard_config::variables::{expand_home, resolve_path};
use pegboard_config::{Auth, AuthKind, Config, Confine, PackSettings, Scope, Server, Start, Transport};
use pegboard_confine::{Confinement, Hosts};
use pegboard_install::Installs;
use pegboard_ipc::Paths;
use pegboard_system::certificates;
use pegboard_system::environment::PROJECT_VARIABLE;
use pegboard_upstream::{Desired, Endpoint, Launch, OAuthClient, Program, Remote};
use serde_json::Value;

use super::container;
use crate::run::Engine;

/// Fills in the variables of one config, and notes the secrets that it meets.
pub struct Launcher<'a> {
    pub config: &'a Config,
    pub folder: &'a Path,
    pub paths: &'a Paths,
    pub variables: &'a mut Variables,
    pub secrets: &'a SecretScope,
}

impl Launcher<'_> {
    /// Lends `work` the launcher of the config in force. Blocks.
    pub fn of_engine<T>(engine: &Engine, work: impl FnOnce(&mut Launcher) -> T) -> T {
        let snapshot = engine.snapshot();
        work(&mut Launcher {
            config: snapshot.config(),
            folder: &snapshot.folder,
            paths: engine.paths(),
            variables: &mut engine.environment().variables(),
            secrets: &snapshot.secrets,
        })
    }

    /// `home` is for a confined server. The error is why it cannot start.
    pub fn launch(&mut self, server: &Server, home: PathBuf) -> Result<Box<Launch>, String> {
        let endpoint = match server.transport() {
            Transport::Stdio => Endpoint::Stdio(self.program(server, home)?),
            Transport::Http | Transport::Sse => Endpoint::Http(self.remote(server)?),
        };
        let is_on_demand = server.start == Start::OnDemand;
        Ok(Box::new(Launch {
            endpoint,
            startup_timeout: Duration::from_secs_f64(server.startup_timeout),
            // Nobody knows a project or a client before its first call.
            is_lazy: is_on_demand || server.scope != Scope::Shared,
            stop_when_idle: is_on_demand.then(|| Duration::from_secs_f64(server.idle_timeout)),
            folder: self.folder.into(),
        }))
    }

    pub fn expand(&mut self, text: &str) -> Result<String, String> {
        Ok(self.fill(text)?.text)
    }

    /// The same, and where the variables came from.
    pub fn fill(&mut self, text: &str) -> Result<Filled, String> {
        self.variables.expand(text, Some(self.config), self.secrets)
    }

    /// Refuses addresses that a client's environment chose, if the credentials are not that client's too.
    pub fn check_destination<'t>(
        &mut self,
        addresses: impl IntoIterator<Item = &'t str>,
        credentials: impl IntoIterator<Item = &'t str>,
    ) -> Result<(), String> {
        let addresses = addresses.into_iter().map(|text| self.fill(text)).collect::<Result<Vec<_>, _>>()?;
        let credentials =
            credentials.into_iter().map(|text| self.fill(text)).collect::<Result<Vec<_>, _>>()?;
        addresses.iter().try_for_each(|address| address.may_receive(&credentials))
    }

    /// The headers that hold a secret, or may.
    pub fn secret_headers(headers: &indexmap::IndexMap<String, String>) -> impl Iterator<Item = &str> {
        headers
            .iter()
            .filter(|(name, text)| is_sensitive(name) || text.contains("${"))
            .map(|(_, text)| text.as_str())
    }

    /// What should become of a source that is switched on.
    pub fn desired(&mut self, launch: impl FnOnce(&mut Self) -> Result<Box<Launch>, String>) -> Desired {
        self.variables.take_awaits_keychain();
        match launch(self) {
            Ok(launch) => Desired::Running(launch),
            Err(_) if self.variables.take_awaits_keychain() => Desired::Pending,
            Err(cause) => Desired::Broken(cause),
        }
    }

    /// `tools.<pack>` with its variables filled in.
    pub fn section(&mut self, pack: &str) -> Result<Value, String> {
        let mut section = self.config.tools.packs.get(pack).cloned().unwrap_or_default();
        self.expand_within("", &mut section).map(|()| section)
    }

    /// Such as a URL's password.
    pub fn learn_secrets_in(&self, text: &str) {
        learn_secrets(self.secrets, std::iter::empty(), &[text.into()]);
    }

    pub fn expand_within(&mut self, key: &str, value: &mut Value) -> Result<(), String> {
        match value {
            Value::String(text) => {
                *text = self.expand(text)?;
                learn_secrets(self.secrets, [(&key.to_owned(), &*text)].into_iter(), &[]);
                Ok(())
            }
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.expand_within(key, item)),
            Value::Object(entries) => {
                entries.iter_mut().try_for_each(|(key, entry)| self.expand_within(key, entry))
            }
            _ => Ok(()),
        }
    }

    /// A built-in pack that has a key sends it to its `base_url`. Without `api_key`, that may be a stored one.
    fn checked_section(&mut self, pack: &str) -> Result<Value, String> {
        let stated = self.config.tools.packs.get(pack).unwrap_or(&Value::Null);
        let has_key =
            pegboard_packs::keys().iter().any(|(name, _)| *name == pack) || stated["api"] == "openai";
        let key = stated["api_key"].as_str().or(has_key.then_some(""));
        self.check_destination(stated["base_url"].as_str(), key)?;
        if pack == "db" {
            db::check_keys(stated)?;
            db::stated_urls(self.config).try_for_each(|url| self.check_database(url))?;
        }
        self.section(pack)
    }

    /// A database's address holds its password, so any variable in it can decide where that goes.
    fn check_database(&mut self, url: &str) -> Result<(), String> {
        let filled = self.expand(url)?;
        learn_database_address(self.secrets, &filled);
        let mut passwords = Vec::from_iter(db::password_ranges(url).into_iter().map(|range| &url[range]));
        if db::password_ranges(&filled).len() > passwords.len() {
            // A variable brought the password, together with other parts.
            passwords.push(url);
        }
        self.check_destination([url], passwords)
    }

    pub fn settings(&mut self, pack: &str) -> pegboard_api::Result<PackSettings> {
        let section = self.checked_section(pack).map_err(|cause| format!("tools.{pack}: {cause}"));
        section
            .and_then(|section| PackSettings::read(pack, &section))
            .map_err(|cause| Error::new(ErrorCode::NotConfigured, cause))
    }

    /// The config's `env`. An entry that cannot be filled fails only the servers that name it.
    pub fn shared_env(&mut self) -> BTreeMap<String, String> {
        let shared = self.config.env.iter().filter_map(|(name, text)| {
            let filled = self.variables.expand(text, None, self.secrets).ok()?;
            Some((Os::CURRENT.variable_name(name), expand_home(&filled.text)))
        });
        shared.collect()
    }

    pub fn confinement(&mut self, confine: &Confine, home: PathBuf) -> Result<Confinement, String> {
        let hosts = confine.hosts.iter().map(|host| self.granted(host)?.parse());
        Ok(Confinement {
            hosts: Hosts::new(hosts.collect::<Result<_, _>>()?),
            read: self.granted_paths(&confine.read)?,
            write: self.granted_paths(&confine.write)?,
            is_optional: confine.optional,
            home,
            ..Confinement::default()
        })
    }

    fn granted(&mut self, text: &str) -> Result<String, String> {
        let filled =
            self.expand(text).map_err(|cause| format!("its `confine` cannot be filled in: {cause}"))?;
        // An empty path would stand for the config's folder.
        if filled.trim().is_empty() {
            return Err(format!("its `confine` has an entry that is empty: `{text}`"));
        }
        Ok(filled)
    }

    /// Each copy of the server fills in its own project.
    fn granted_paths(&mut self, paths: &[String]) -> Result<Vec<PathBuf>, String> {
        let whole = |text: &String| {
            let filled = self.granted(text)?;
            Ok(if filled.starts_with(PROJECT_VARIABLE) {
                filled.into()
            } else {
                resolve_path(&filled, self.folder)
            })
        };
        paths.iter().map(whole).collect()
    }

    fn program(&mut self, server: &Server, home: PathBuf) -> Result<Program, String> {
        let mut cwd = PathBuf::from(expand_home(&self.expand(server.cwd.as_deref().unwrap_or_default())?));
        // Many servers write into the folder that they start in. Switching confinement off must not move that.
        if server.installed.is_some() && server.cwd.is_none() && server.scope != Scope::Project {
            if server.confine.is_none() {
                pegboard_ipc::platform::create_private_folder(&home)
                    .map_err(|error| format!("its home cannot be made: {error}"))?;
            }
            cwd.clone_from(&home);
        }
        let mut confinement =
            server.confine.as_ref().map(|confine| self.confinement(confine, home)).transpose()?;
        if let Some((confinement, id)) = confinement.as_mut().zip(server.installed.as_ref()) {
            confinement
                .code
                .push(Installs::new(self.paths.installs()).package(id).map_err(|error| error.to_string())?);
        }
        let mut env = self.shared_env();
        for (name, text) in &server.env {
            env.insert(Os::CURRENT.variable_name(name), self.expand(text)?);
        }
        env.values_mut().for_each(|value| *value = expand_home(value));
        self.pass_on_to_container(server, &mut env)?;
        let args =
            server.args.iter().map(|text| self.argument(text, server)).collect::<Result<Vec<_>, _>>()?;
        let env_file = server.env_file.as_ref().map(|file| self.expand(file)).transpose()?;
        learn_secrets(self.secrets, env.iter(), &args);
        Ok(Program {
            command: expand_home(self.expand(server.command.as_deref().unwrap_or_default())?.trim()),
            cwd,
            confinement,
            args,
            env,
            env_file: env_file.map(|file| expand_home(&file).into()),
            inherit_env: server.inherit_env,
        })
    }

    /// A name that only the server's own `env` sets is left for the program to fill in, as mcp-remote does.
    fn argument(&mut self, text: &str, server: &Server) -> Result<String, String> {
        let filled = self.expand(text).or_else(|_| {
            let leave =
                |text: String, name: &String| text.replace(&format!("${{{name}}}"), &format!("$${{{name}}}"));
            self.expand(&server.env.keys().fold(text.to_owned(), leave))
        })?;
        Ok(expand_home(&filled))
    }

    /// `docker run -e TOKEN` takes TOKEN from its own environment, as it does the address of its daemon.
    fn pass_on_to_container(
        &mut self,
        server: &Server,
        env: &mut BTreeMap<String, String>,
    ) -> Result<(), String> {
        let mut names = container::variables_of(server);
        names.retain(|name| !env.contains_key(&Os::CURRENT.variable_name(name)));
        let references = Vec::from_iter(names.iter().map(|name| format!("${{{name}}}")));
        let mut addresses = Vec::new();
        let mut credentials = Vec::from_iter(Self::secret_headers(&server.env));
        for (name, reference) in names.into_iter().zip(&references) {
            // One that is not set stays so.
            let Ok(value) = self.expand(reference) else { continue };
            env.insert(name.into(), value);
            if container::DAEMON_ADDRESSES.contains(&name) {
                addresses.push(reference.as_str());
            } else if is_sensitive(name) {
                credentials.push(reference);
            }
        }
        self.check_destination(addresses, credentials)
    }

    fn remote(&mut self, server: &Server) -> Result<Remote, String> {
        let of_auth = server
            .auth
            .iter()
            .flat_map(|auth| [&auth.token, &auth.client_secret])
            .flatten()
            .map(String::as_str);
        self.check_destination(server.url.as_deref(), Self::secret_headers(&server.headers).chain(of_auth))?;
        let url = self.expand(server.url.as_deref().unwrap_or_default())?;
        let mut headers = BTreeMap::new();
        for (name, text) in &server.headers {
            headers.insert(name.to_lowercase(), self.expand(text)?);
        }
        let oauth = match &server.auth {
            Some(Auth { kind: AuthKind::Bearer, token: Some(token), .. }) => {
                headers.insert("authorization".into(), format!("Bearer {}", self.expand(token)?.trim()));
                None
            }
            Some(Auth { kind: AuthKind::Bearer, .. }) => return Err("its `auth` needs a `token`".into()),
            Some(auth) => Some(OAuthClient {
                id: auth.client_id.as_ref().map(|id| self.expand(id)).transpose()?,
                secret: auth.client_secret.as_ref().map(|secret| self.expand(secret)).transpose()?,
                scopes: auth.scopes.clone(),
                callback_port: auth.callback_port,
                redirect_uri: auth.redirect_uri.clone(),
            }),
            // Without credentials of its own, a 401 is a call to log in.
            None => (!headers.keys().any(|name| is_sensitive(name))).then(OAuthClient::default),
        };
        learn_secrets(self.secrets, headers.iter(), std::slice::from_ref(&url));
        let trusted = match &server.ca_file {
            Some(file) => certificates::read(&resolve_path(&self.expand(file)?, self.folder))?,
            None => Vec::new(),
        };
        Ok(Remote { url, headers, is_sse: server.transport() == Transport::Sse, oauth, trusted })
    }
}
