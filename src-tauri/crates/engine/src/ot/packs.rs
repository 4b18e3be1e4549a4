//! Listing and describing packs.

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use serde_json::{Value, json};

use super::{Builtin, Info, arguments, help, matches};
use crate::registry::{Output, Pack, absent_pack};
use crate::run::Run;
use crate::snapshot::Snapshot;

arguments! {
    /// List the packs that are switched on: built-in ones, servers and Python packs.
    pub struct Packs {
        /// A part of the name, in any letter case
        #[serde(default)]
        pattern: String,
        #[serde(default)]
        info: Info,
    }

    /// Show one pack with its tools and instructions.
    pub struct PackInfo {
        /// The pack's name
        name: String,
        #[serde(default)]
        info: Info,
    }
}

impl crate::call::Gate<'_> {
    /// The config's words for it, else the names of its tools.
    pub(super) fn description(&self, pack: &Pack) -> String {
        let stated = pack.source.description();
        if !stated.trim().is_empty() {
            return stated.trim().into();
        }
        let kind = match pack.source.kind() {
            pegboard_api::PackKind::Server => "MCP server",
            pegboard_api::PackKind::Service => "OpenAPI service",
            _ => "Python pack",
        };
        let tools = self.tools(pack);
        let names = Vec::from_iter(tools.iter().take(30).map(|tool| tool.bare_name())).join(", ");
        clip(&if tools.is_empty() { kind.into() } else { format!("{kind}: {names}") }, 160).into_owned()
    }
}

impl Snapshot {
    /// Its own, then those that it inherits.
    pub fn instructions(&self, pack: &Pack) -> String {
        let of = |pack: &Pack| {
            let configured = [&pack.name, &pack.call_as]
                .into_iter()
                .find_map(|name| self.config().prompts.packs.get(name));
            [configured.map_or("", |text| text.trim()).to_owned(), pack.source.instructions()]
        };
        Vec::from_iter(self.lineage(pack).flat_map(of).filter(|text| !text.is_empty())).join("\n\n")
    }
}

/// The pack of this name that the client can see, once it has had time to start.
pub async fn find_pack<'s>(run: &Run, snapshot: &'s Snapshot, name: &str) -> Option<&'s Pack> {
    let addressed = run
        .locate(snapshot, name)
        .ok()
        .filter(|(_, rest)| name.starts_with(crate::tree::SCHEME) && rest.is_empty());
    let named =
        snapshot.registry.packs_named(name.trim()).into_iter().chain(addressed.and_then(|(pack, _)| pack));
    // Whoever asks about a name that a server shares with a built-in pack knows the built-in one.
    let pack = named
        .filter(|pack| run.gate(snapshot).shows(pack))
        .min_by_key(|pack| pack.source.kind() == pegboard_api::PackKind::BuiltIn && !pack.is_ot())?;
    pack.settle(crate::call::SETTLE_PATIENCE).await;
    Some(pack)
}

impl Builtin for Packs {
    const NAME: &str = "packs";
    const RETURNS: &str =
        "A list of names (min) or of {name, description}; full adds source, instructions and tool_names";
    const EXAMPLE: &str = "ot.packs()";

    async fn call(self, run: &Run) -> Result<Output> {
        let snapshot = run.snapshot();
        let packs =
            if self.info == Info::Min { run.packs(&snapshot) } else { run.settled_packs(&snapshot).await };
        let describe = |pack: &Pack| {
            self.info.select(
                json!(pack.call_as),
                || json!({"name": pack.call_as, "description": run.gate(&snapshot).description(pack)}),
                || json!({"source": pack.source.label(), "instructions": snapshot.instructions(pack), "tool_names": run.gate(&snapshot).tool_names(pack)}),
            )
        };
        Ok(Value::from_iter(
            packs
                .into_iter()
                .filter(|pack| matches(&self.pattern, &[&pack.name, &pack.call_as]))
                .map(describe),
        )
        .into())
    }
}

impl Builtin for PackInfo {
    const NAME: &str = "pack_info";
    const RETURNS: &str =
        "Markdown; at min {name, source, tool_names}, to which full adds description and instructions";
    const EXAMPLE: &str = "ot.pack_info(name='ot', info='min')";

    async fn call(self, run: &Run) -> Result<Output> {
        let snapshot = run.snapshot();
        let pack = find_pack(run, &snapshot, &self.name).await.ok_or_else(|| {
            let error = Error::not_found(format!("No pack is named {}", self.name))
                .suggest(&self.name, run.packs(&snapshot).iter().map(|pack| pack.call_as.as_str()));
            error.hint(absent_pack(&self.name).unwrap_or_else(|| "ot.packs() lists them.".into()))
        })?;
        run.check_switch(pack)?;
        if self.info == Info::Default {
            return Ok(json!(help::pack_page(run, &snapshot, pack, self.info)).into());
        }
        let min = json!({"name": pack.call_as, "source": pack.source.label(), "tool_names": run.gate(&snapshot).tool_names(pack)});
        Ok(self.info.select(min, || json!({}), || json!({"description": run.gate(&snapshot).description(pack), "instructions": snapshot.instructions(pack)})).into())
    }
}
