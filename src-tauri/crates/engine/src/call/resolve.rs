//! From a name, as a script or a user typed it, to one tool.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use pegboard_api::{Error, Result};

use crate::registry::{Pack, Tool, absent_pack, ambiguous};
use crate::run::Run;
use crate::snapshot::{Readiness, Snapshot};
use crate::tree::SCHEME;

/// How long after a server was started discovery still waits for its tools.
pub const SETTLE_PATIENCE: Duration = Duration::from_secs(8);
const MAX_NAME_BYTES: usize = 1000;
/// The detail of an error that names the tool whose pack is off.
const SWITCHED_OFF: &str = "disabled";

impl Snapshot {
    pub fn unalias<'a>(&'a self, name: &'a str) -> &'a str {
        let aliases = &self.config().alias;
        // An alias may name another; the count ends a cycle.
        let chain = std::iter::successors(Some(name), |name| aliases.get(*name).map(|next| next.trim()));
        chain.take(aliases.len() + 1).last().unwrap_or(name)
    }
}

impl Run {
    /// For a call. A pack that is off refuses it before there is a tool to record, so that is audited here.
    pub async fn resolve_to_call<'s>(
        &self,
        snapshot: &'s Snapshot,
        name: &str,
    ) -> Result<(&'s Pack, Arc<Tool>)> {
        self.resolve(snapshot, name).await.inspect_err(|error| {
            if let Some(id) = error.details.as_ref().and_then(|details| details[SWITCHED_OFF].as_str()) {
                self.audit_alone(id, Some(error));
            }
        })
    }

    /// The snapshot in which to look for a name. In an engine's first moments only servers are known for sure.
    pub async fn snapshot_for(&self, name: &str) -> Arc<Snapshot> {
        let snapshot = self.snapshot();
        let is_a_servers = || {
            let packs = snapshot.registry.packs_named(name.split(['.', ':']).next().unwrap_or_default());
            packs.first().is_some_and(|pack| pack.server.is_some())
        };
        if snapshot.readiness == Readiness::Complete || is_a_servers() {
            return snapshot;
        }
        self.engine.settled().await;
        self.renew_snapshot();
        self.snapshot()
    }

    /// `pack.tool`, `pack:tool`, an alias, or a tool's name alone.
    pub async fn resolve<'s>(&self, snapshot: &'s Snapshot, name: &str) -> Result<(&'s Pack, Arc<Tool>)> {
        if name.len() > MAX_NAME_BYTES {
            return Err(Error::limit(format!("The tool's name is over the limit of {MAX_NAME_BYTES} bytes")));
        }
        let target = snapshot.unalias(name);
        let found = self.find(snapshot, target).await;
        found.map_err(|error| {
            if target == name { error } else { error.hint(format!("{name} is an alias for {target}.")) }
        })
    }

    async fn find<'s>(&self, snapshot: &'s Snapshot, name: &str) -> Result<(&'s Pack, Arc<Tool>)> {
        if name.starts_with(SCHEME) {
            return match self.locate(snapshot, name)? {
                (Some(pack), rest) if !rest.is_empty() => {
                    pack.learn_tools(&self.client, SETTLE_PATIENCE).await;
                    self.find_inherited(
                        snapshot,
                        pack,
                        &if pack.is_pegboard() && rest != "run" {
                            format!("{SCHEME}{rest}")
                        } else {
                            rest.into()
                        },
                    )
                    .await
                }
                _ => Err(Error::not_found(format!("{name} is the address of no tool"))
                    .hint(format!("node.whoami(address='{name}') lists what is there."))),
            };
        }
        let mut failure = None;
        // A server's name may hold dots too.
        for (at, _) in name.match_indices(['.', ':']) {
            let (pack_name, tool_name) = (&name[..at], &name[at + 1..]);
            let mut packs = snapshot.registry.packs_named(pack_name);
            packs.retain(|pack| self.client.can_see(snapshot, pack));
            if packs.len() > 1 && packs.iter().all(|pack| pack.call_as != pack_name) {
                return Err(ambiguous(pack_name, packs.iter().map(|pack| pack.call_as.as_str())));
            }
            for pack in packs {
                match self.find_inherited(snapshot, pack, tool_name).await {
                    Ok(found) => return Ok(found),
                    // Of two packs with one name, the one that is down may well have the tool.
                    Err(error) if error.code != pegboard_api::ErrorCode::NotFound => failure = Some(error),
                    Err(error) => failure = failure.or(Some(error)),
                }
            }
        }
        match failure {
            Some(error) => Err(error),
            None => self.find_bare(snapshot, name).await,
        }
    }

    /// A child can be asked for its parents' tools.
    async fn find_inherited<'s>(
        &self,
        snapshot: &'s Snapshot,
        pack: &'s Pack,
        name: &str,
    ) -> Result<(&'s Pack, Arc<Tool>)> {
        let missing = match self.find_in(snapshot, pack, name).await {
            Err(error) if error.code == pegboard_api::ErrorCode::NotFound => error,
            other => return other.map(|tool| (pack, tool)),
        };
        for parent in Vec::from_iter(
            snapshot.lineage(pack).skip(1).filter(|parent| self.client.can_see(snapshot, parent)),
        ) {
            if let Ok(tool) = self.find_in(snapshot, parent, name).await {
                return Ok((parent, tool));
            }
        }
        Err(missing)
    }

    async fn find_in(&self, snapshot: &Snapshot, pack: &Pack, name: &str) -> Result<Arc<Tool>> {
        self.check_switch(pack).map_err(|error| {
            let known = pack.tools().find(name).ok().flatten().map(|tool| tool.ids[0].clone());
            error.details(serde_json::json!({SWITCHED_OFF: known.unwrap_or(format!("{}:{name}", pack.name))}))
        })?;
        if let Some(tool) = pack.tools().find(name)? {
            return Ok(tool);
        }
        pack.source.ready(&self.client).await?;
        let remote =
            || Some(Arc::new(pack.tools().find("run").ok()??.routed(name))).filter(|_| pack.is_pegboard());
        pack.tools().find(name)?.or_else(remote).ok_or_else(|| {
            let tools = self.gate(snapshot).tools(pack);
            let near = pegboard_api::text::did_you_mean(name, tools.iter().map(|tool| tool.name.as_str()));
            let error = Error::not_found(format!("{} has no tool named {name}", pack.call_as));
            near.into_iter()
                .chain(pack.source.problem())
                .fold(error, Error::hint)
                .hint(format!("ot.help(query='{}') lists its tools.", pack.call_as))
        })
    }

    async fn find_bare<'s>(&self, snapshot: &'s Snapshot, name: &str) -> Result<(&'s Pack, Arc<Tool>)> {
        let (packs, gate, mut found) = (self.settled_packs(snapshot).await, self.gate(snapshot), Vec::new());
        // Also outside the view, so that such a call is refused and audited like any other.
        for pack in
            snapshot.registry.packs.iter().filter(|pack| {
                self.client.can_see(snapshot, pack) && self.engine.is_on_for(&self.client, pack)
            })
        {
            found.extend(pack.tools().find(name)?.map(|tool| (pack, tool)));
        }
        match found.iter().any(|(_, tool)| gate.refusal(tool).is_none()) {
            true => found.retain(|(_, tool)| gate.refusal(tool).is_none()),
            false => found.truncate(1),
        }
        if found.len() > 1 {
            return Err(ambiguous(name, found.iter().map(|(_, tool)| tool.name.as_str())));
        }
        found.pop().ok_or_else(|| {
            let error = Error::not_found(format!("No tool is named {name}"));
            if let Some(absent) = name.split_once('.').and_then(|(pack, _)| absent_pack(pack)) {
                return error.hint(absent);
            }
            let tools: Vec<_> = packs.iter().flat_map(|pack| gate.tools(pack)).collect();
            let aliases = gate.aliases();
            let names = tools.iter().map(|tool| &tool.name).chain(aliases.keys());
            error
                .suggest(name, names.map(String::as_str))
                .hint("Find one with ot.help(query='what you need').")
        })
    }

    /// The packs that this client can call now.
    pub fn packs<'s>(&self, snapshot: &'s Snapshot) -> Vec<&'s Pack> {
        let gate = self.gate(snapshot);
        let usable = |pack: &&Pack| self.engine.is_on_for(&self.client, pack) && gate.shows(pack);
        snapshot.registry.packs.iter().filter(usable).collect()
    }

    /// The same, once servers that have only just been started have listed their tools.
    pub async fn settled_packs<'s>(&self, snapshot: &'s Snapshot) -> Vec<&'s Pack> {
        let packs = self.packs(snapshot);
        join_all(packs.iter().map(|pack| pack.learn_tools(&self.client, SETTLE_PATIENCE))).await;
        self.packs(snapshot)
    }
}
