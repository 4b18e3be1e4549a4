//! Servers as the window shows and restarts them.

use std::sync::Arc;

use pegboard_api::{Error, LogEntry, Result, ServerOverride, ServerState, ServerView};
use tokio::task::block_in_place;

use super::Session;
use crate::registry::{McpServer, Pack};

const LOG_ENTRY_BYTES: usize = 2000;

impl Session {
    pub(super) fn server(&self, name: &str) -> Result<Arc<McpServer>> {
        let server = self.member.engine.snapshot().registry.server(name)?.0.server.clone();
        server.ok_or_else(|| Error::internal("A server's pack has no server"))
    }

    pub(super) fn view(&self, pack: &Pack, server: &McpServer, tool_count: usize) -> ServerView {
        let (status, clients) = (server.upstream.status(), self.member.engine.clients.borrow().clone());
        let overrides = clients.iter().filter_map(|client| {
            let enabled = client.overrides.lock().get(&pack.name).copied()?;
            Some(ServerOverride { client: client.name(), enabled })
        });
        let (known, login) = (server.upstream.known(), server.upstream.login());
        ServerView {
            name: pack.name.clone(),
            call_as: pack.call_as.clone(),
            transport: server.config.transport_name().into(),
            target: server.config.target(),
            description: pack.source.description(),
            enabled: server.config.enabled,
            state: status.state,
            error: status.error,
            stderr: server.upstream.stderr(),
            revision: known.revision.clone(),
            warnings: known.warnings.clone(),
            logged_in: server.upstream.is_logged_in(),
            login_url: login.clone().and_then(Result::ok),
            login_error: login.and_then(Result::err).map(|error| error.to_string()),
            tool_count,
            pid: status.pid,
            overrides: overrides.collect(),
        }
    }

    pub(super) fn restart(&self, name: &str) -> Result<()> {
        let snapshot = self.member.engine.snapshot();
        let (pack, server) = snapshot.registry.server(name)?;
        if server.upstream.status().state == ServerState::Disabled {
            return Err(
                Error::invalid(format!("The server {} is disabled", pack.name)).hint("Switch it on instead.")
            );
        }
        server.upstream.restart();
        // A variable that was missing may be in the keychain by now.
        block_in_place(|| self.member.engine.reconcile());
        Ok(())
    }

    /// A server's, or a Python pack's.
    pub(super) fn log_of(&self, name: &str) -> Result<Vec<LogEntry>> {
        let shown = |entry: LogEntry| LogEntry {
            text: self.member.engine.redactor.preview(&entry.text, LOG_ENTRY_BYTES),
            ..entry
        };
        let of_pack = || {
            self.member
                .engine
                .snapshot()
                .registry
                .python_packs()
                .find(|pack| pack.name == name)
                .map(|pack| pack.upstream.log())
        };
        let log =
            self.server(name).map(|server| server.upstream.log()).or_else(|error| of_pack().ok_or(error))?;
        Ok(log.into_iter().map(shown).collect())
    }
}
