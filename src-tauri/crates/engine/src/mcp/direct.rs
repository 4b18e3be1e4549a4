//! Servers' own tools, resources and prompts, passed through for `--expose direct` and `--server`.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use pegboard_api::json::entries;
use pegboard_api::{Error, Result, ServerState};
use pegboard_config::Scope;
use pegboard_ipc::Exposure;
use pegboard_upstream::ToolDefinition;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use crate::Engine;
use crate::call::{Call, SETTLE_PATIENCE};
use crate::client::Client;
use crate::registry::{McpServer, Pack, Tool};
use crate::run::Run;
use crate::snapshot::Snapshot;

const MAX_NAME_BYTES: usize = 64;
const HASH_BYTES: usize = 4;

type Exposed<'s> = (&'s Pack, &'s McpServer);

/// Whatever the client's profile says of their tools.
pub fn exposed_packs<'s>(engine: &Engine, client: &Client, snapshot: &'s Snapshot) -> Vec<&'s Pack> {
    let is_chosen = |pack: &Pack| match &client.exposure {
        Exposure::Server(name) => *name == pack.name && pack.server.is_some(),
        _ => engine.gate(snapshot, client).exposes(pack),
    };
    let is_usable =
        |pack: &&Pack| is_chosen(pack) && client.can_see(snapshot, pack) && engine.is_on_for(client, pack);
    snapshot.registry.packs.iter().filter(is_usable).collect()
}

/// The servers among them that are in view.
pub fn exposed<'s>(engine: &Engine, client: &Client, snapshot: &'s Snapshot) -> Vec<Exposed<'s>> {
    let packs = exposed_packs(engine, client, snapshot)
        .into_iter()
        .filter(|pack| engine.gate(snapshot, client).shows(pack));
    packs.filter_map(|pack| Some((pack, pack.server.as_deref()?))).collect()
}

/// A server's tool goes by its original names, any other by its Python ones.
pub fn public_tool_name(client: &Client, snapshot: &Snapshot, tool: &Tool) -> String {
    match tool.name.split_once('.').filter(|_| !tool.is_a_servers()) {
        Some((pack, name)) => public_name(client, snapshot, pack, name),
        None => public_name(client, snapshot, &tool.pack, &tool.definition.name),
    }
}

/// The MCP result for the value of a tool that is no server's.
fn as_result(json: String) -> Value {
    let block = match serde_json::from_str(&json) {
        Ok(Value::String(text)) => json!({"type": "text", "text": text}),
        Ok(media)
            if ["image", "audio"].iter().any(|kind| media["type"] == *kind)
                && media["data"].is_string()
                && media["mimeType"].is_string() =>
        {
            media
        }
        _ => json!({"type": "text", "text": json}),
    };
    json!({"content": [block]})
}

pub fn is_shared(engine: &Engine, server: &str) -> bool {
    engine.snapshot().config().servers.get(server).is_some_and(|server| server.scope == Scope::Shared)
}

fn valid_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// `<server>_<name>`, in the characters and length that every model takes. One that had to be changed, or that another
/// server could have too, ends in a hash, so a name never depends on which other tools there are.
fn public_name(client: &Client, snapshot: &Snapshot, server: &str, name: &str) -> String {
    if client.exposure != Exposure::Direct {
        return name.into();
    }
    let plain = format!("{server}_{name}");
    let valid = valid_name(&plain);
    let is_claimed = |other: &String| {
        other.len() > server.len() && plain.strip_prefix(other).is_some_and(|rest| rest.starts_with('_'))
    };
    if valid == plain && plain.len() <= MAX_NAME_BYTES && !snapshot.config().servers.keys().any(is_claimed) {
        return plain;
    }
    let hash = hex::encode(&Sha256::digest(format!("{server}\0{name}"))[..HASH_BYTES]);
    format!("{}_{hash}", &valid[..valid.len().min(MAX_NAME_BYTES - hash.len() - 1)])
}

/// Clients refuse a whole list for one schema whose top level has the wrong shape.
fn mended(schema: &Value) -> Value {
    let is_usable = |(key, value): &(&String, &Value)| match key.as_str() {
        "properties" => value.is_object(),
        "required" => value.as_array().is_some_and(|names| names.iter().all(Value::is_string)),
        _ => true,
    };
    let mut schema: Value =
        entries(schema).filter(is_usable).map(|(key, value)| (key, value.clone())).collect();
    for property in
        schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut)
    {
        if !property.is_object() {
            *property = if *property == false { json!({"not": {}}) } else { json!({}) };
        }
    }
    schema
}

pub fn listed(
    name: String,
    ToolDefinition { description, input_schema, output_schema, annotations, extras, .. }: &ToolDefinition,
) -> Value {
    let mut tool = json!(extras);
    (tool["name"], tool["inputSchema"]) = (json!(name), mended(input_schema));
    tool["inputSchema"]["type"] = "object".into();
    let optional = [
        ("description", json!(description)),
        (
            "outputSchema",
            json!(output_schema.as_ref().filter(|schema| schema.get("x-returns").is_none()).map(mended)),
        ),
        ("annotations", json!(annotations)),
    ];
    optional.into_iter().filter(|(_, value)| !value.is_null()).for_each(|(key, value)| tool[key] = value);
    tool
}

impl Run {
    async fn exposed<'s>(&self, snapshot: &'s Snapshot) -> Vec<Exposed<'s>> {
        let servers = exposed(&self.engine, &self.client, snapshot);
        join_all(servers.iter().map(|(pack, _)| pack.learn_tools(&self.client, SETTLE_PATIENCE))).await;
        servers
    }

    /// Once every exposed pack has had time to list its tools.
    pub async fn listed_snapshot(&self) -> Arc<Snapshot> {
        let snapshot = if self.client.exposure == Exposure::Direct {
            self.snapshot_for("").await
        } else {
            self.snapshot()
        };
        let packs = exposed_packs(&self.engine, &self.client, &snapshot);
        join_all(packs.iter().map(|pack| pack.learn_tools(&self.client, SETTLE_PATIENCE))).await;
        snapshot
    }

    pub(super) async fn direct_tools(&self) -> Vec<Value> {
        let snapshot = self.listed_snapshot().await;
        let tools = exposed_packs(&self.engine, &self.client, &snapshot)
            .into_iter()
            .flat_map(|pack| self.gate(&snapshot).tools(pack));
        tools.map(|tool| listed(public_tool_name(&self.client, &snapshot, &tool), &tool.definition)).collect()
    }

    fn direct_tool(&self, snapshot: &Snapshot, name: &str) -> Option<Arc<Tool>> {
        let is_it = |tool: &Arc<Tool>| public_tool_name(&self.client, snapshot, tool) == name;
        let by_plain_name = |pack: &&Pack| {
            let after_pack = pack.names().filter_map(|own| name.strip_prefix(own)?.strip_prefix('_'));
            after_pack.chain([name]).filter_map(|bare| pack.tools().find(bare).ok()?).find(is_it)
        };
        let packs = exposed_packs(&self.engine, &self.client, snapshot);
        packs.iter().find_map(by_plain_name).or_else(|| {
            let (start, _) = name.rsplit_once('_').filter(|(_, hash)| hash.len() == 2 * HASH_BYTES)?;
            let may_have = |pack: &&&Pack| {
                pack.names().map(valid_name).any(|own| start.starts_with(&own) || own.starts_with(start))
            };
            packs
                .iter()
                .filter(may_have)
                .find_map(|pack| pack.tools().all.iter().find(|tool| is_it(tool)).cloned())
        })
    }

    pub async fn call_directly(
        &self,
        name: &str,
        arguments: Map<String, Value>,
        cancel: &CancellationToken,
    ) -> Result<Value> {
        let snapshot = self.snapshot();
        let mut tool = self.direct_tool(&snapshot, name);
        if tool.is_none() {
            let snapshot = self.listed_snapshot().await;
            let servers = self.exposed(&snapshot).await;
            if let [(_, only)] = servers[..] {
                only.upstream_for(&self.client).ready().await?;
            }
            tool = self.direct_tool(&snapshot, name);
        }
        let tool = tool.ok_or_else(|| {
            Error::not_found(format!("No tool is named {}", pegboard_api::text::clip(name, 100)))
                .hint("Its server may be off.")
        })?;
        let is_a_servers = tool.is_a_servers();
        // An AI client may check its model's arguments. For a chat's model, nobody else does.
        let verbatim = is_a_servers && self.client.selection.lock().is_none();
        let call = Call { raw: is_a_servers, verbatim, ..Call::new(tool.name.clone(), arguments) };
        let json = self.call_alone(&tool, call, cancel, Duration::MAX).await?.json;
        if is_a_servers { serde_json::from_str(&json).map_err(Error::internal) } else { Ok(as_result(json)) }
    }

    /// Those that offer a kind of thing. With several, one that is down or slow to start is passed over.
    async fn offering<'s>(&self, snapshot: &'s Snapshot, capability: &str) -> Vec<Exposed<'s>> {
        let mut servers = self.exposed(snapshot).await;
        servers.retain(|(pack, _)| self.gate(snapshot).offer_refusal(&pack.name, capability).is_none());
        if self.client.exposure == Exposure::Direct {
            servers.retain(|(_, server)| server.upstream.known().capabilities.get(capability).is_some());
            join_all(servers.iter().map(|(pack, _)| pack.settle(SETTLE_PATIENCE))).await;
            servers.retain(|(_, server)| {
                matches!(server.upstream.status().state, ServerState::Connected | ServerState::Idle)
            });
        }
        servers
    }

    /// `kind` is `prompts`, `resources` or `resourceTemplates`.
    async fn items<'s>(&self, snapshot: &'s Snapshot, kind: &str) -> Vec<(&'s McpServer, Value)> {
        let servers = self.offering(snapshot, if kind == "prompts" { kind } else { "resources" }).await;
        let list = async |server: &McpServer| {
            server.upstream_for(&self.client).list(kind, server.timeout()).await.unwrap_or_default()
        };
        let lists = join_all(servers.iter().map(|(_, server)| list(server))).await;
        servers
            .into_iter()
            .zip(lists)
            .flat_map(|((_, server), items)| items.into_iter().map(move |item| (server, item)))
            .collect()
    }

    pub(super) async fn direct_items(&self, kind: &str) -> Vec<Value> {
        let snapshot = self.snapshot();
        let rename = |(server, mut item): (&McpServer, Value)| {
            if let Some(name) = item["name"].as_str().filter(|_| kind == "prompts") {
                item["name"] = public_name(&self.client, &snapshot, &server.name, name).into();
            }
            item
        };
        self.items(&snapshot, kind).await.into_iter().map(rename).collect()
    }

    /// The server of a prompt, and the name that it has there.
    async fn prompt_owner<'s>(&self, snapshot: &'s Snapshot, name: &str) -> Result<(&'s McpServer, String)> {
        if let (Exposure::Server(_), Some((_, only))) =
            (&self.client.exposure, self.exposed(snapshot).await.first())
        {
            return Ok((only, name.into()));
        }
        let own_names = self
            .items(snapshot, "prompts")
            .await
            .into_iter()
            .filter_map(|(server, item)| Some((server, item["name"].as_str()?.to_owned())));
        let mut matching =
            own_names.filter(|(server, own)| public_name(&self.client, snapshot, &server.name, own) == name);
        matching.next().ok_or_else(|| {
            Error::not_found(format!("No prompt is named {}", pegboard_api::text::clip(name, 100)))
        })
    }

    /// URIs are not renamed, since results link to them. So the servers that may have one are found by their lists.
    pub(super) async fn resource_owners<'s>(&self, snapshot: &'s Snapshot, uri: &str) -> Vec<&'s McpServer> {
        let all =
            Vec::from_iter(self.offering(snapshot, "resources").await.into_iter().map(|(_, server)| server));
        if all.len() < 2 {
            return all;
        }
        let (resources, templates) =
            tokio::join!(self.items(snapshot, "resources"), self.items(snapshot, "resourceTemplates"));
        let fits = |template: &Value| {
            template["uriTemplate"]
                .as_str()
                .and_then(|text| text.split('{').next())
                .is_some_and(|start| uri.starts_with(start))
        };
        let listing = resources
            .iter()
            .filter(|(_, resource)| resource["uri"] == uri)
            .chain(templates.iter().filter(|(_, template)| fits(template)));
        Some(Vec::from_iter(listing.map(|(server, _)| *server)))
            .filter(|owners| !owners.is_empty())
            .unwrap_or(all)
    }

    /// `prompts/get`, `resources/read` or `completion/complete`.
    pub(super) async fn pass_through(&self, method: &str, mut params: Value) -> Result<Value> {
        let snapshot = self.snapshot();
        let subject = if params["ref"].is_object() { &mut params["ref"] } else { &mut params };
        let Some(uri) = subject["uri"].as_str().map(String::from) else {
            let (server, name) =
                self.prompt_owner(&snapshot, subject["name"].as_str().unwrap_or_default()).await?;
            subject["name"] = name.into();
            return server.request(self, method, params).await;
        };
        let mut outcome = Err(Error::not_found("No server has that resource")
            .details(json!({"rpc_code": -32002, "data": {"uri": uri}})));
        for server in self.resource_owners(&snapshot, &uri).await {
            outcome = server.request(self, method, params.clone()).await;
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }
}
