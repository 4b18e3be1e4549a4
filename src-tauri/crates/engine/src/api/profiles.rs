//! Profiles as the window shows them, and the clients that have them.

use pegboard_api::{ClientSession, EngineEvent, Error, Result, SessionProfile, ToolVerdict};
use pegboard_config::Profile;
use pegboard_ipc::{ProfileChoice, Role};

use super::Session;
use crate::call::Gate;

impl Session {
    pub(super) fn verdicts(&self, rules: &Profile) -> Vec<ToolVerdict> {
        let (engine, snapshot) = (&self.member.engine, self.member.engine.snapshot());
        let gate = Gate {
            profile: Some(("this".into(), Some(rules))),
            ..engine.gate(&snapshot, &self.member.client)
        };
        let tools = snapshot
            .registry
            .packs
            .iter()
            .filter(|pack| snapshot.is_enabled(pack))
            .flat_map(|pack| pack.tools().all.clone());
        let in_words =
            |rule: String| rule.replace("profiles.this.", "").replace("the profile this", "the profile");
        tools
            .map(|tool| ToolVerdict {
                id: tool.ids[0].clone(),
                name: tool.name.clone(),
                pack: tool.pack.clone(),
                refusal: gate.refusal(&tool).map(in_words),
            })
            .collect()
    }

    pub(super) fn sessions(&self) -> Vec<ClientSession> {
        let (snapshot, clients) =
            (self.member.engine.snapshot(), self.member.engine.clients.borrow().clone());
        let session = |client: &std::sync::Arc<crate::client::Client>| ClientSession {
            id: client.id,
            name: client.name(),
            project: client.project.as_ref().map(|folder| folder.display().to_string()),
            profile: client.profile(snapshot.config()),
        };
        clients.iter().filter(|client| client.role == Role::Agent).map(session).collect()
    }

    pub(super) fn give_profile(&self, SessionProfile { id, profile }: SessionProfile) -> Result<()> {
        let (engine, choice) = (&self.member.engine, profile.map(ProfileChoice::Named).unwrap_or_default());
        crate::check_profile(engine.snapshot().config(), &choice)?;
        let client = engine
            .clients
            .borrow()
            .iter()
            .find(|client| client.id == id && client.role == Role::Agent)
            .cloned();
        *client.ok_or_else(|| Error::not_found("That client has disconnected"))?.chosen_profile.lock() =
            choice;
        [EngineEvent::ClientsChanged, EngineEvent::ServersChanged]
            .into_iter()
            .for_each(|event| engine.announce(event));
        Ok(())
    }
}
