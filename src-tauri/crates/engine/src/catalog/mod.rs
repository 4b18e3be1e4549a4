//! Every tool as data. Inspecting is not executing: these see past the client's profile, and say what it allows.

mod execute;

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use pegboard_api::{AuditEvent, AuditFilter, Error, PackKind, Result};
use pegboard_openapi::Location;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::call::Gate;
use crate::registry::{Pack, Tool};
use crate::run::Run;
use crate::snapshot::Snapshot;

const PATIENCE: Duration = Duration::from_secs(30);

impl Gate<'_> {
    /// Why a call would be refused.
    fn obstacle(&self, pack: &Pack, tool: &Tool) -> Option<String> {
        (!self.engine.is_on_for(self.client, pack))
            .then(|| "its pack is disabled".into())
            .or_else(|| self.refusal(tool))
    }

    fn brief(&self, pack: &Pack, tool: &Tool) -> Value {
        let (safety, operation, obstacle) =
            (tool.safety(), tool.operation.as_deref(), self.obstacle(pack, tool));
        let mut entry = json!({
            "id": tool.ids[0],
            "name": tool.name,
            "serviceId": tool.pack,
            "operationId": operation.map_or(Some(&tool.definition.name), |operation| operation.operation_id.as_ref()),
            "method": operation.map(|operation| &operation.method),
            "path": operation.map(|operation| &operation.path),
            "group": operation.map(|operation| &operation.group),
            "command": operation.map_or(&tool.definition.name, |operation| &operation.command),
            "description": tool.summary(),
            "safety": {
                "readOnly": safety.read_only == Some(true),
                "destructive": safety.destructive == Some(true),
                "idempotent": safety.idempotent.or(safety.read_only) == Some(true),
                "requiresApproval": safety.requires_approval == Some(true) || self.snapshot.approval_reason(tool).is_some(),
            },
            "allowed": obstacle.is_none(),
        });
        let aliases = operation.map(|operation| &operation.aliases).filter(|aliases| !aliases.is_empty());
        let is_hidden = operation.is_some_and(|operation| operation.is_hidden).then_some(true);
        add_stated(
            &mut entry,
            [("reason", json!(obstacle)), ("aliases", json!(aliases)), ("hidden", json!(is_hidden))],
        );
        entry
    }

    fn view(&self, tools: &[(&Pack, Arc<Tool>)], entry: impl Fn(&Pack, &Tool) -> Value) -> Value {
        let in_view =
            tools.iter().filter(|(pack, tool)| self.engine.is_on_for(self.client, pack) && self.lists(tool));
        let (name, mode) =
            self.profile.as_ref().map_or(("discover", "discover"), |(name, _)| (name, "curated"));
        json!({"name": name, "mode": mode, "tools": Vec::from_iter(in_view.map(|(pack, tool)| entry(pack, tool)))})
    }
}

fn add_stated<const N: usize>(entry: &mut Value, fields: [(&str, Value); N]) {
    fields.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| entry[key] = value);
}

fn source(snapshot: &Snapshot, pack: &Pack) -> Value {
    let (service, kind) = (snapshot.registry.service_of(pack), pack.source.kind());
    let (uri, method) = match (service, &pack.server) {
        (Some(service), _) if service.loaded().is_some_and(|loaded| !loaded.offline.is_empty()) => {
            (json!(service.config.openapi), "cache")
        }
        (Some(service), _) => (
            json!(service.config.openapi),
            if service.config.openapi.starts_with("http") { "url" } else { "file" },
        ),
        (_, Some(server)) if server.upstream.status().state == pegboard_api::ServerState::Connected => {
            (json!(server.config.target()), "mcp")
        }
        (_, Some(server)) => (json!(server.config.target()), "cache"),
        _ => (Value::Null, if kind == PackKind::Python { "python" } else { "builtin" }),
    };
    let mut provenance = json!({"method": method});
    let loaded = service.and_then(|service| service.loaded());
    add_stated(
        &mut provenance,
        [
            ("at", json!(loaded.as_ref().map(|each| &each.loaded_at))),
            ("sha256", json!(loaded.as_ref().map(|each| &each.description.fingerprint))),
        ],
    );
    let kind = match kind {
        PackKind::Service => "openapi",
        PackKind::Server => "mcp",
        PackKind::Python => "python",
        PackKind::BuiltIn => "builtin",
    };
    let mut entry = json!({"id": pack.name, "type": kind, "uri": uri, "provenance": provenance});
    add_stated(
        &mut entry,
        [
            ("problem", json!(pack.source.problem())),
            ("warnings", json!(service.map(|service| service.warnings()))),
        ],
    );
    entry
}

impl Run {
    /// Without an engine no process starts, so only descriptions are worth waiting for.
    async fn settled_snapshot(&self) -> Arc<Snapshot> {
        let snapshot = self.snapshot_for("").await;
        let is_coming = |pack: &&Pack| !self.engine.is_embedded || pack.source.kind() == PackKind::Service;
        let patience = |pack: &Pack| {
            if pack.source.kind() == PackKind::Service { PATIENCE } else { crate::call::SETTLE_PATIENCE }
        };
        join_all(
            snapshot
                .registry
                .packs
                .iter()
                .filter(is_coming)
                .map(|pack| pack.learn_tools(&self.client, patience(pack))),
        )
        .await;
        snapshot
    }

    async fn inspected<'s>(&self, snapshot: &'s Snapshot, name: &str) -> Result<(&'s Pack, Arc<Tool>)> {
        let by_id = snapshot.registry.packs.iter().filter(|pack| {
            self.client.can_see(snapshot, pack) && pack.names().any(|own| name.starts_with(own))
        });
        let mut by_id = by_id.filter_map(|pack| {
            Some((pack, pack.tools().all.iter().find(|tool| tool.ids.iter().any(|id| id == name))?.clone()))
        });
        if let Some(found) = by_id.next() {
            return Ok(found);
        }
        let patience = if self.engine.is_embedded { Duration::from_millis(100) } else { PATIENCE };
        let found = tokio::time::timeout(patience, self.resolve(snapshot, name.trim())).await;
        found.unwrap_or_else(|_| {
            Err(Error::not_found(format!("No known tool is named {name}"))
                .hint("A server's tools are known once it has run."))
        })
    }

    pub async fn catalog(&self) -> Value {
        let snapshot = self.settled_snapshot().await;
        tokio::task::block_in_place(|| {
            let (gate, mut fingerprint) = (self.gate(&snapshot), Sha256::new());
            let packs = Vec::from_iter(
                snapshot.registry.packs.iter().filter(|pack| self.client.can_see(&snapshot, pack)),
            );
            let tools = Vec::from_iter(
                packs
                    .iter()
                    .flat_map(|pack| pack.tools().all.clone().into_iter().map(move |tool| (*pack, tool))),
            );
            tools.iter().for_each(|(_, tool)| {
                fingerprint.update(format!("{} {}\n", tool.ids[0], tool.fingerprint()))
            });
            let views = Vec::from_iter(packs.iter().map(|pack| {
                (pack, snapshot.registry.service_of(pack).map(|service| service.view(&pack.call_as)))
            }));
            let services = views.iter().map(|(pack, view)| {
                let base = view.as_ref().and_then(|view| view.base_url.as_ref());
                json!({"id": pack.name, "alias": pack.call_as, "sourceId": pack.name, "title": pack.source.description(), "address": snapshot.address(pack), "servers": Vec::from_iter(base)})
            });
            let workflows = views.iter().flat_map(|(_, view)| view).flat_map(|view| {
                view.workflows.iter().map(|each| json!({"workflowId": each.id, "serviceId": view.name, "summary": each.summary, "inputs": each.inputs, "steps": each.steps}))
            });
            let profiles =
                snapshot.config().profiles.iter().map(|(name, rules)| Some((name.clone(), Some(rules))));
            let effective = [None].into_iter().chain(profiles).map(|profile| {
                Gate { profile, selection: None, ..gate }.view(&tools, |_, tool| json!({"id": tool.ids[0]}))
            });
            json!({
                "catalog": {
                    "catalogVersion": "1.0.0",
                    "generatedAt": crate::now_iso(),
                    "sourceFingerprint": hex::encode(fingerprint.finalize()),
                    "sources": Vec::from_iter(packs.iter().map(|pack| source(&snapshot, pack))),
                    "services": Vec::from_iter(services),
                    "tools": Vec::from_iter(tools.iter().map(|(pack, tool)| gate.brief(pack, tool))),
                    "workflows": Vec::from_iter(workflows),
                    "effectiveViews": Vec::from_iter(effective),
                },
                "view": gate.view(&tools, |pack, tool| gate.brief(pack, tool)),
            })
        })
    }

    pub async fn tool_schema(&self, name: &str) -> Result<Value> {
        let snapshot = self.settled_snapshot().await;
        let (pack, tool) = self.inspected(&snapshot, name).await?;
        let (mut entry, operation) = (self.gate(&snapshot).brief(pack, &tool), tool.operation.as_deref());
        let (mut in_path, mut flags) = (Vec::new(), Vec::new());
        for parameter in &tool.parameters().all {
            let declared = operation
                .map(|operation| operation.parameters.iter().find(|each| each.argument == parameter.name));
            let (original, location) = match declared {
                Some(None) => continue,
                Some(Some(declared)) => (&declared.name, Some(declared.location)),
                None => (&parameter.name, None),
            };
            let name = heck::ToKebabCase::to_kebab_case(parameter.name.as_str());
            let described = json!({"name": name, "originalName": original, "location": location, "required": parameter.required, "schema": parameter.schema});
            if location == Some(Location::Path) { &mut in_path } else { &mut flags }.push(described);
        }
        let loaded = snapshot.registry.service_of(pack).and_then(|service| service.loaded());
        let required = operation.iter().flat_map(|operation| operation.security.iter().flatten().flatten());
        let auth = required.map(|(name, scopes)| {
            let scheme = loaded.as_ref().and_then(|loaded| loaded.description.schemes.get(name));
            let mut described =
                json!({"name": name, "type": scheme.map(|scheme| scheme.kind()), "scopes": scopes});
            let (location, key) = scheme.and_then(|scheme| scheme.place()).unzip();
            add_stated(&mut described, [("in", json!(location)), ("paramName", json!(key))]);
            described
        });
        (entry["description"], entry["signature"]) =
            (json!(tool.definition.description), json!(tool.signature()));
        (entry["pathParams"], entry["flags"], entry["auth"]) = (in_path.into(), flags.into(), auth.collect());
        entry["requestBody"] = operation.map(|operation| operation.describe_body()).unwrap_or_default();
        let [output, pagination, retry] = operation
            .map(|each| [&each.output, &each.pagination, &each.retry].map(Value::clone))
            .unwrap_or_default();
        add_stated(
            &mut entry,
            [
                ("output", output),
                ("pagination", pagination),
                ("retry", retry),
                ("guidance", json!(snapshot.guidance(&tool))),
            ],
        );
        Ok(entry)
    }

    pub async fn explain_tool(&self, name: &str) -> Result<Value> {
        let snapshot = self.settled_snapshot().await;
        let (pack, tool) = self.inspected(&snapshot, name).await?;
        let mut brief = self.gate(&snapshot).brief(pack, &tool);
        let mut entry = json!({"toolId": brief["id"], "allowed": brief["allowed"]});
        add_stated(
            &mut entry,
            [("reason", brief["reason"].take()), ("approval", json!(snapshot.approval_reason(&tool)))],
        );
        if let Some(guidance) = snapshot.guidance(&tool) {
            add_stated(
                &mut entry,
                [
                    ("guidance", json!(guidance)),
                    ("summary", brief["description"].take()),
                    ("operationId", brief["operationId"].take()),
                ],
            );
        }
        Ok(entry)
    }

    /// A client with a profile sees that profile's events only.
    pub fn audit_events(&self, filter: AuditFilter) -> Result<Vec<AuditEvent>> {
        let profile = self.client.profile(self.snapshot().config()).or(filter.profile.clone());
        self.engine.read_audit(&AuditFilter { profile, ..filter })
    }
}

impl crate::Engine {
    pub(crate) fn read_audit(&self, filter: &AuditFilter) -> Result<Vec<AuditEvent>> {
        if filter
            .decision
            .as_deref()
            .is_some_and(|decision| !["allowed", "approved", "denied"].contains(&decision))
        {
            return Err(Error::invalid("A decision is allowed, approved or denied"));
        }
        tokio::task::block_in_place(|| {
            self.flush_history();
            self.store()?.audit(filter)
        })
    }
}
