//! From a name, as a script or a user typed it, to one tool.
//!
//! A forbidden tool resolves like any other, so that the next step can refuse it and record that.

use std::sync::Arc;
use std::time::Duration;

use pegboard_api::text::did_you_mean;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_tools::{SCHEME, Tool, absent_pack, ambiguous};
use serde_json::json;

use super::record::audit_switched_off;
use crate::run::{Pack, Readiness, Run, Snapshot};

/// How long after a server was started discovery still waits for its tools.
pub const SETTLE_TIMEOUT: Duration = Duration::from_secs(8);
const MAX_NAME_BYTES: usize = 1000;
/// The detail of an error that names the tool whose pack is off. Scripts can read it, and the audit log takes it.
const SWITCHED_OFF: &str = "disabled";

type Found<'s> = (&'s Pack, Arc<Tool>);

impl Run {
    /// The snapshot in which to look for a name. In an engine's first moments only servers are known for sure.
    pub async fn snapshot_for(&self, name: &str) -> Arc<Snapshot> {
        let snapshot = self.snapshot();
        if snapshot.readiness == Readiness::Complete {
            return snapshot;
        }
        let pack_name = name.split(['.', ':']).next().unwrap_or_default();
        if snapshot.registry.first_named(pack_name).is_some_and(|pack| pack.source.traits().is_mcp) {
            return snapshot;
        }
        self.engine().settled().await;
        self.renew_snapshot();
        self.snapshot()
    }

    /// Takes `pack.tool`, `pack:tool`, an `o://` address, an alias, or a tool's name alone.
    pub async fn resolve<'s>(&self, snapshot: &'s Snapshot, name: &str) -> Result<Found<'s>> {
        if name.len() > MAX_NAME_BYTES {
            return Err(Error::limit(format!("The tool's name is over the limit of {MAX_NAME_BYTES} bytes")));
        }
        let target = snapshot.policy().unalias(name);
        let resolver = Resolver { run: self, snapshot };
        let found = if target.starts_with(SCHEME) {
            resolver.by_address(target).await
        } else {
            resolver.by_name(target).await
        };
        found.map_err(|mut error| {
            // A server that fails to start may repeat its credentials.
            self.engine().redactor().error(&mut error);
            if target == name { error } else { error.hint(format!("{name} is an alias for {target}.")) }
        })
    }

    /// The same for a call. A name that starts with a pack that is off is audited as denied.
    /// No other failure to resolve is recorded.
    pub async fn resolve_to_call<'s>(&self, snapshot: &'s Snapshot, name: &str) -> Result<Found<'s>> {
        let found = self.resolve(snapshot, name).await;
        if let Err(error) = &found {
            // The name is the script's own text, so the log gets only the pack that it begins with.
            let pack = snapshot.registry.first_named(name.split(['.', ':']).next().unwrap_or_default());
            tracing::info!(parent: self.span(), pack = pack.map(|pack| &pack.name), error = %error.code, "no tool was found");
            if let Some(tool_id) = error.details.as_ref().and_then(|details| details[SWITCHED_OFF].as_str()) {
                audit_switched_off(self, tool_id, error);
            }
        }
        found
    }
}

struct Resolver<'r, 's> {
    run: &'r Run,
    snapshot: &'s Snapshot,
}

impl<'s> Resolver<'_, 's> {
    fn can_see(&self, pack: &Pack) -> bool {
        self.run.gate(self.snapshot).can_see(pack)
    }

    async fn by_address(&self, address: &str) -> Result<Found<'s>> {
        let (pack, rest) = self.run.locate(self.snapshot, address)?;
        let Some(pack) = pack.filter(|_| !rest.is_empty()) else {
            return Err(Error::not_found(format!("{address} is the address of no tool"))
                .hint(format!("node.whoami(address='{address}') lists what is there.")));
        };
        self.run.learn_tools(&[pack]).await;
        // In another Pegboard, the rest is an address of its own.
        let name =
            if pack.source.is_pegboard() && rest != "run" { format!("{SCHEME}{rest}") } else { rest.into() };
        self.in_pack_or_parents(pack, &name).await
    }

    async fn by_name(&self, name: &str) -> Result<Found<'s>> {
        let mut failure = None;
        // A server's name may hold dots too, so each place to split is tried.
        for (at, _) in name.match_indices(['.', ':']) {
            let pack_name = &name[..at];
            let mut packs = self.snapshot.registry.packs_named(pack_name);
            let elsewhere = packs.first().copied().filter(|_| !packs.iter().any(|pack| self.can_see(pack)));
            if let Some(pack) = elsewhere {
                let project = self.run.client().project().get();
                failure.get_or_insert(pack.source.other_project_error(&pack.name, &project));
            }
            packs.retain(|pack| self.can_see(pack));
            if packs.len() > 1 && packs.iter().all(|pack| pack.call_as != pack_name) {
                return Err(ambiguous(pack_name, packs.iter().map(|pack| pack.call_as.as_str())));
            }
            for pack in packs {
                match self.in_pack_or_parents(pack, &name[at + 1..]).await {
                    Ok(found) => return Ok(found),
                    // Of two packs with one name, the one that is down may well have the tool.
                    Err(error) if error.code != ErrorCode::NotFound => failure = Some(error),
                    Err(error) => failure = failure.or(Some(error)),
                }
            }
        }
        match failure {
            Some(error) => Err(error),
            None => self.by_bare_name(name).await,
        }
    }

    /// A child can be asked for its parents' tools.
    async fn in_pack_or_parents(&self, pack: &'s Pack, name: &str) -> Result<Found<'s>> {
        let missing = match self.in_pack(pack, name).await {
            Ok(tool) => return Ok((pack, tool)),
            Err(error) if error.code == ErrorCode::NotFound => error,
            Err(error) => return Err(error),
        };
        let parents = Vec::from_iter(self.snapshot.registry.lineage(pack).skip(1));
        for parent in parents {
            if self.can_see(parent)
                && let Ok(tool) = self.in_pack(parent, name).await
            {
                return Ok((parent, tool));
            }
        }
        Err(missing)
    }

    async fn in_pack(&self, pack: &Pack, name: &str) -> Result<Arc<Tool>> {
        if let Err(error) = self.run.check_switch(pack) {
            let tool_id = match pack.tools().find(name) {
                Ok(Some(tool)) => tool.id().into(),
                _ => format!("{}:{name}", pack.name),
            };
            return Err(error.details(json!({SWITCHED_OFF: tool_id})));
        }
        if let Some(tool) = pack.tools().find(name)? {
            return Ok(tool);
        }
        // A source that is not up yet may have more tools than its cached list.
        pack.source.ready(self.run.client()).await?;
        if let Some(tool) = pack.tools().find(name)? {
            return Ok(tool);
        }
        if pack.source.is_pegboard()
            && let Ok(Some(its_run)) = pack.tools().find("run")
        {
            return Ok(Arc::new(its_run.routed(name)));
        }
        Err(self.not_in_pack(pack, name))
    }

    fn not_in_pack(&self, pack: &Pack, name: &str) -> Error {
        let tools = self.run.gate(self.snapshot).tools(pack);
        let mut error = Error::not_found(format!("{} has no tool named {name}", pack.call_as));
        if let Some(near) = did_you_mean(name, tools.iter().map(|tool| tool.name.as_str())) {
            error = error.hint(near);
        }
        if let Some(problem) = pack.source.problem() {
            error = error.hint(problem);
        }
        error.hint(format!("ot.help(query='{}') lists its tools.", pack.call_as))
    }

    /// Of the tools with this name, the only one that the client may call. If it may call none, the first.
    async fn by_bare_name(&self, name: &str) -> Result<Found<'s>> {
        let in_view = self.run.settled_packs(self.snapshot).await;
        let gate = self.run.gate(self.snapshot);
        let mut allowed = Vec::new();
        let mut first_forbidden = None;
        let is_candidate = |pack: &&Pack| !pack.gives_way() && gate.can_see(pack) && self.run.is_on(pack);
        for pack in self.snapshot.registry.packs.iter().filter(is_candidate) {
            let Some(tool) = pack.tools().find(name)?.filter(|tool| !tool.gives_way()) else { continue };
            if gate.refusal(&tool).is_none() {
                allowed.push((pack, tool));
            } else {
                first_forbidden.get_or_insert((pack, tool));
            }
        }
        if allowed.len() > 1 {
            return Err(ambiguous(name, allowed.iter().map(|(_, tool)| tool.name.as_str())));
        }
        allowed.pop().or(first_forbidden).ok_or_else(|| self.unknown(name, &in_view))
    }

    fn unknown(&self, name: &str, in_view: &[&Pack]) -> Error {
        let error = Error::not_found(format!("No tool is named {name}"));
        if let Some(explanation) = name.split_once('.').and_then(|(pack, _)| absent_pack(pack)) {
            return error.hint(explanation);
        }
        let gate = self.run.gate(self.snapshot);
        let tools = Vec::from_iter(in_view.iter().flat_map(|pack| gate.tools(pack)));
        let aliases = gate.aliases();
        let names = tools.iter().map(|tool| &tool.name).chain(aliases.keys());
        error.suggest(name, names.map(String::as_str)).hint("Find one with ot.help(query='what you need').")
    }
}
