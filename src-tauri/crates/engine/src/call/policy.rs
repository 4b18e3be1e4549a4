//! The gate that every call passes, and the same rules as a filter on what discovery shows.

use std::sync::Arc;

use pegboard_api::{Error, ErrorCode, Result};
use pegboard_sandbox_protocol::{Status, first_match};

use crate::registry::{Pack, Tool};
use crate::run::Run;
use crate::snapshot::Snapshot;

impl Snapshot {
    /// The rule that forbids a tool, if one does. A rule may use original names or Python spellings.
    pub fn refusal(&self, tool: &Tool) -> Option<String> {
        let config = self.config();
        let server = config.servers.get(&tool.pack).filter(|_| tool.source.starts_with("mcp:"));
        let disabled = server.map(|server| server.disabled_tools.as_slice()).unwrap_or_default();
        let names = [tool.definition.name.as_str(), tool.bare_name()];
        if let Some(rule) = names.iter().find_map(|name| first_match(disabled, name)) {
            return Some(format!("it matches `{rule}` in servers.{}.disabled_tools", tool.pack));
        }
        if let Some(rule) = tool.first_match(&config.policy.deny) {
            return Some(format!("it matches `{rule}` in policy.deny"));
        }
        // The worker checks these on the syntax, which an alias or `ot.call` would get past.
        Some(config.security.rules.call(&tool.name))
            .filter(|verdict| verdict.status == Status::Blocked)
            .map(|verdict| verdict.reason())
    }

    pub fn allowed_tools(&self, pack: &Pack) -> Vec<Arc<Tool>> {
        pack.tools().all.iter().filter(|tool| self.refusal(tool).is_none()).cloned().collect()
    }
}

impl Run {
    /// A run keeps its snapshot, but what the user has forbidden since then is forbidden at once.
    pub(super) fn authorize(&self, snapshot: &Snapshot, pack: &Pack, tool: &Tool) -> Result<()> {
        self.check_switch(pack)?;
        let current = self.engine.snapshot();
        let is_newer = !std::ptr::eq(&*current, snapshot);
        match snapshot.refusal(tool).or_else(|| is_newer.then(|| current.refusal(tool))?) {
            Some(reason) => {
                Err(Error::new(ErrorCode::NotAuthorized, format!("{} is not allowed: {reason}", tool.name))
                    .hint("Only the user can change that, in the config."))
            }
            None => Ok(()),
        }
    }

    pub fn check_switch(&self, pack: &Pack) -> Result<()> {
        if self.engine.is_on_for(&self.client, pack) {
            return Ok(());
        }
        if pack.server.is_none() {
            return Err(Error::unavailable(format!("The pack {} is disabled", pack.name)).hint(format!(
                "The user can switch it on in Pegboard, or with tools.{}.enabled.",
                pack.name
            )));
        }
        let name = serde_json::Value::from(pack.name.as_str());
        Err(Error::unavailable(format!("The server {} is disabled", pack.name)).hint(format!(
            "The user can switch it on in Pegboard; ot.server(enable={name}) does so for this client alone."
        )))
    }
}
