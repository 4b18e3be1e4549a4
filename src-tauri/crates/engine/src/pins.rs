//! Tool definitions as they were first seen, so that a later change shows.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;
use pegboard_api::{ChangeAcceptance, EngineEvent, Error, ErrorCode, PackKind, Result, ToolChange};
use pegboard_config::OnToolChange;
use pegboard_upstream::ToolList;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::Engine;
use crate::registry::{Pack, Tool};

/// Each tool's hash, by its id.
#[derive(Default)]
pub struct Pins(pub RwLock<HashMap<String, String>>);

/// Built-in and Python packs change only when the user changes them.
fn is_pinned(pack: &&Pack) -> bool {
    matches!(pack.source.kind(), PackKind::Server | PackKind::Service)
}

impl Tool {
    pub fn is_pinned(&self) -> bool {
        self.operation.is_some() || self.is_a_servers()
    }

    /// Laid out for a diff. Stored hashes depend on it.
    fn pinned_text(&self) -> String {
        let definition = &self.definition;
        let mut schemas = json!({"inputSchema": definition.input_schema, "outputSchema": definition.output_schema, "annotations": definition.annotations});
        schemas.sort_all_objects();
        let request =
            self.operation.as_ref().map(|operation| format!(" ({} {})", operation.method, operation.path));
        format!(
            "{}{}\n\n{}\n\n{schemas:#}\n",
            definition.name,
            request.unwrap_or_default(),
            definition.description
        )
    }

    pub fn fingerprint(&self) -> &String {
        self.fingerprint.get_or_init(|| hex::encode(Sha256::digest(self.pinned_text())))
    }
}

/// Every method but the first blocks.
impl Engine {
    pub(crate) fn has_changed(&self, tool: &Tool) -> bool {
        tool.is_pinned()
            && self.pins.0.read().get(&tool.ids[0]).is_some_and(|pinned| pinned != tool.fingerprint())
    }

    fn pin(&self, tools: &[Arc<Tool>]) -> Result<()> {
        let rows = Vec::from_iter(
            tools.iter().map(|tool| [tool.ids[0].clone(), tool.fingerprint().clone(), tool.pinned_text()]),
        );
        let saved =
            if rows.is_empty() { Ok(()) } else { self.store().and_then(|store| store.pin_tools(&rows)) };
        self.pins.0.write().extend(rows.into_iter().map(|[id, hash, _]| (id, hash)));
        saved
    }

    pub(crate) fn changed_tools(&self) -> Vec<Arc<Tool>> {
        let snapshot = self.snapshot();
        let tools =
            snapshot.registry.packs.iter().filter(is_pinned).flat_map(|pack| pack.tools().all.clone());
        tools.filter(|tool| self.has_changed(tool)).collect()
    }

    pub(crate) fn tool_changes(&self) -> Result<Vec<ToolChange>> {
        let is_blocked = self.snapshot().config().policy.on_tool_change == OnToolChange::Block;
        let change = |tool: Arc<Tool>| {
            let (before, after) =
                (self.store()?.pinned_definition(&tool.ids[0])?.unwrap_or_default(), tool.pinned_text());
            let diff = crate::call::visible(&diffy::create_patch(&before, &after).to_string());
            Ok(ToolChange {
                id: tool.ids[0].clone(),
                name: tool.name.clone(),
                hash: tool.fingerprint().clone(),
                diff,
                is_blocked,
            })
        };
        self.changed_tools().into_iter().map(change).collect()
    }

    pub(crate) fn accept_change(&self, ChangeAcceptance { id, hash }: ChangeAcceptance) -> Result<()> {
        let tool = self.changed_tools().into_iter().find(|tool| tool.ids.contains(&id));
        let tool = tool.ok_or_else(|| Error::not_found(format!("No changed tool has the id {id}")))?;
        if *tool.fingerprint() != hash {
            return Err(Error::new(ErrorCode::Conflict, format!("{id} has changed again"))
                .hint("Look at the new difference."));
        }
        self.pin(&[tool]).inspect(|()| self.announce(EngineEvent::ServersChanged))
    }

    /// `seen` holds the lists that were looked at last time.
    pub(crate) fn pin_new_tools(&self, seen: &mut Vec<ToolList>) {
        // Without the stored pins, every tool would pass for new.
        if !self.has_store() {
            return;
        }
        let (snapshot, earlier) = (self.snapshot(), std::mem::take(seen));
        for pack in snapshot.registry.packs.iter().filter(is_pinned) {
            let list = pack.source.definitions();
            if !earlier.iter().any(|known| Arc::ptr_eq(known, &list)) {
                let mut new = pack.tools().all.clone();
                new.retain(|tool| !self.pins.0.read().contains_key(&tool.ids[0]));
                if let Err(error) = self.pin(&new) {
                    self.set_trouble("store", Some(error.to_string()));
                }
            }
            seen.push(list);
        }
    }
}

pub async fn keep_pinning(engine: Arc<Engine>) {
    let (mut events, mut seen) = (engine.events.subscribe(), Vec::new());
    loop {
        tokio::task::block_in_place(|| engine.pin_new_tools(&mut seen));
        while events.recv().await.is_ok_and(|event| event != EngineEvent::ServersChanged) {}
    }
}
