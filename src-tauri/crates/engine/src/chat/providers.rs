//! The providers as this engine's config, environment and secrets set them up.

use pegboard_api::{ChatProvider, Error, NewProvider, Result};
use pegboard_chat::{BUILT_IN, ModelFacts, Provider, Variables};
use pegboard_config::edit;
use pegboard_packs::program;
use serde_json::json;
use tokio::task::block_in_place;

use crate::Engine;

impl Variables for Engine {
    fn get(&self, name: &str) -> Option<String> {
        self.variable(name)
    }

    fn expand(&self, text: &str) -> Result<String, String> {
        let snapshot = self.snapshot();
        self.inputs.lock().variables.expand(text, snapshot.config(), self.redactor)
    }

    fn keep_secret(&self, secret: &str) {
        self.redactor.learn([secret]);
    }
}

impl Engine {
    /// Waits for the login shell's variables.
    pub(crate) async fn provider(&self, name: &str) -> Result<Provider> {
        self.settled().await;
        block_in_place(|| Provider::resolve(name, &self.snapshot().config().chat, self))
    }

    pub(crate) async fn providers(&self) -> Vec<ChatProvider> {
        self.settled().await;
        let snapshot = self.snapshot();
        let config = &snapshot.config().chat;
        let describe = |name: &str| {
            let built_in = BUILT_IN.iter().find(|known| known.name == name);
            let variable =
                built_in.map(|known| *known.key_variables.last().unwrap_or(&known.address_variable));
            let is_absent = name == "ollama"
                && !config.providers.contains_key(name)
                && variable.and_then(|variable| self.variable(variable)).is_none()
                && program::find(&["ollama"], &self.child_environment.read()).is_none();
            let problem = Provider::resolve(name, config, self).err().map(|error| error.to_string());
            let problem =
                problem.or(is_absent.then(|| "Install Ollama, or set OLLAMA_HOST to its address.".into()));
            ChatProvider { name: name.into(), variable: variable.map(String::from), problem }
        };
        let names =
            config.providers.keys().map(String::as_str).chain(BUILT_IN.iter().map(|known| known.name));
        block_in_place(|| indexmap::IndexSet::<_>::from_iter(names).into_iter().map(describe).collect())
    }

    /// Blocks.
    pub(crate) fn add_provider(&self, NewProvider { name, base_url, api_key }: NewProvider) -> Result<()> {
        let name = name.trim();
        if name.is_empty()
            || name.len() > 100
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        {
            return Err(Error::invalid(
                "A provider's name has up to 100 letters, digits, dots, hyphens and underscores",
            ));
        }
        if self.snapshot().config().chat.providers.contains_key(name)
            || BUILT_IN.iter().any(|known| known.name == name)
        {
            return Err(Error::invalid(format!("There is already a provider named {name}"))
                .hint("Choose another name, or change it in the config."));
        }
        pegboard_upstream::http::parse_url(&base_url)
            .map_err(|cause| Error::invalid(format!("{name}: {cause}")))?;
        let mut entry = json!({"base_url": base_url.trim()});
        if let Some(key) = api_key.filter(|key| !key.trim().is_empty()) {
            self.vault.set(&format!("chat.{name}"), Some(key.trim()))?;
            self.reload_with_secrets();
            entry["api_key"] = format!("${{keyring:chat.{name}}}").into();
        }
        self.edit_config(|file| edit::set_values(file, &[(["chat", "providers", name], entry)]))
    }

    /// A local server forgets the window with the model, so the last that it gave stands in.
    pub(crate) async fn model_facts(&self, provider: &Provider, model: &str) -> ModelFacts {
        let fresh = provider.facts(model).await;
        let mut known = self.chats.facts.lock();
        let key = (provider.name.clone(), model.to_owned());
        if fresh.window.is_some() {
            known.insert(key.clone(), fresh.clone());
        }
        known.get(&key).cloned().unwrap_or(fresh)
    }
}
