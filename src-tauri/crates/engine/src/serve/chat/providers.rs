//! The providers as this engine's config, environment and secrets set them up.

use crate::run::VariablesOf;
use crate::state::Client;
use pegboard_api::{ChatProvider, Error, NewProvider, Result};
use pegboard_chat::{BUILT_IN, ModelFacts, Provider};
use pegboard_config::edit;
use pegboard_system::program;
use serde_json::json;
use tokio::task::block_in_place;

use super::Chats;

impl Chats {
    /// Waits for the login shell's variables.
    pub async fn provider(&self, client: &Client, name: &str) -> Result<Provider> {
        self.engine.settled().await;
        block_in_place(|| {
            Provider::resolve(name, &self.engine.snapshot().config().chat, &VariablesOf(&self.engine, client))
        })
    }

    pub async fn providers(&self, client: &Client) -> Vec<ChatProvider> {
        self.engine.settled().await;
        let snapshot = self.engine.snapshot();
        let config = &snapshot.config().chat;
        let describe = |name: &str| {
            let built_in = BUILT_IN.iter().find(|known| known.name == name);
            let variable =
                built_in.map(|known| *known.key_variables.last().unwrap_or(&known.address_variable));
            let is_absent = name == "ollama"
                && !config.providers.contains_key(name)
                && variable.and_then(|variable| self.engine.variable(client, variable)).is_none()
                && program::find(&["ollama"], &self.engine.environment().for_children()).is_none();
            let problem = Provider::resolve(name, config, &VariablesOf(&self.engine, client))
                .err()
                .map(|error| error.to_string());
            let problem =
                problem.or(is_absent.then(|| "Install Ollama, or set OLLAMA_HOST to its address.".into()));
            ChatProvider {
                name: name.into(),
                variable: variable.map(String::from),
                problem,
                is_in_config: config.providers.contains_key(name),
            }
        };
        let names =
            config.providers.keys().map(String::as_str).chain(BUILT_IN.iter().map(|known| known.name));
        block_in_place(|| indexmap::IndexSet::<_>::from_iter(names).into_iter().map(describe).collect())
    }

    /// Blocks.
    pub fn add_provider(&self, NewProvider { name, base_url, api_key }: NewProvider) -> Result<()> {
        let name = name.trim();
        if name.is_empty()
            || name.len() > 100
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        {
            return Err(Error::invalid(
                "A provider's name has up to 100 letters, digits, dots, hyphens and underscores",
            ));
        }
        if self.engine.snapshot().config().chat.providers.contains_key(name)
            || BUILT_IN.iter().any(|known| known.name == name)
        {
            return Err(Error::invalid(format!("There is already a provider named {name}"))
                .hint("Choose another name, or change it in the config."));
        }
        pegboard_system::http::parse_url(&base_url)
            .map_err(|cause| Error::invalid(format!("{name}: {cause}")))?;
        let mut entry = json!({"base_url": base_url.trim()});
        if let Some(key) = api_key.filter(|key| !key.trim().is_empty()) {
            self.engine.with_write_lock(|lock| {
                self.engine.environment().vault().set(lock, &format!("chat.{name}"), Some(key.trim()))
            })?;
            self.engine.reload_with_secrets();
            entry["api_key"] = format!("${{keyring:chat.{name}}}").into();
        }
        self.engine.edit_config(|file| edit::set_values(file, &[(["chat", "providers", name], entry)]))
    }

    /// A local server forgets the window with the model, so the last that it gave stands in.
    pub async fn model_facts(&self, provider: &Provider, model: &str) -> ModelFacts {
        let fresh = provider.facts(model).await;
        let mut known = self.facts.lock();
        let key = (provider.name.clone(), model.to_owned());
        if fresh.window.is_some() {
            known.insert(key.clone(), fresh.clone());
        }
        known.get(&key).cloned().unwrap_or(fresh)
    }
}
