//! What the engine lends to its servers.

use std::sync::Arc;

use futures::future::BoxFuture;
use parking_lot::RwLock;
use pegboard_api::{EngineEvent, Result};
use pegboard_upstream::Owner;
use pegboard_upstream::environment::Variables;
use serde_json::Value;
use tokio::sync::broadcast;

use crate::Vault;
use crate::questions::Questions;
use crate::redact::Redactor;

/// A server's notification that belongs to no one call.
#[derive(Clone)]
pub struct Notice {
    pub server: String,
    pub method: String,
    pub params: Value,
}

pub struct ServersOwner {
    pub environment: Arc<RwLock<Variables>>,
    pub events: broadcast::Sender<EngineEvent>,
    pub notices: broadcast::Sender<Notice>,
    pub questions: Arc<Questions>,
    pub vault: Vault,
    pub redactor: &'static Redactor,
}

impl Owner for ServersOwner {
    fn environment(&self) -> Variables {
        self.environment.read().clone()
    }

    fn changed(&self) {
        self.events.send(EngineEvent::ServersChanged).ok();
    }

    fn logged(&self, server: &str) {
        self.events.send(EngineEvent::ServerLogged { name: server.into() }).ok();
    }

    fn noticed(&self, server: &str, method: &str, params: Value) {
        self.notices.send(Notice { server: server.into(), method: method.into(), params }).ok();
    }

    fn ask_user(&self, server: &str, params: Value) -> BoxFuture<'static, Value> {
        let (questions, server) = (self.questions.clone(), server.to_owned());
        Box::pin(async move { questions.ask(&server, None, &params).await })
    }

    fn load_login(&self, key: &str) -> Option<String> {
        self.vault.get(key)
    }

    fn save_login(&self, key: &str, login: Option<&str>) -> Result<()> {
        self.vault.put(key, login)
    }

    fn keep_secret(&self, secret: &str) {
        self.redactor.learn([secret]);
    }
}
