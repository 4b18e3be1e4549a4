//! Packs and their tools, and finding one by any of its names.

mod arguments;
mod naming;
mod schema;
mod server;
mod signature;
mod tool;

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::BoxFuture;
pub use naming::{is_reserved, pick_key, python_name};
use parking_lot::Mutex;
use pegboard_api::text::fold;
use pegboard_api::{Error, Need, PackKind, Result};
use pegboard_upstream::{ToolList, Upstream};
use serde_json::{Map, Value};
pub use server::McpServer;
pub use tool::{Tool, ToolSet};

use crate::Engine;
use crate::built_in::Lending;
use crate::client::Client;
use crate::python::PythonPack;
use crate::run::Run;
use crate::services::OpenApiService;

/// OneTool's packs that Pegboard lacks.
const ABSENT_PACKS: &str = "aws chrome_util context7 convert ctx db diagram excel knowledge ot_image ot_llm \
    ot_secrets ot_timer play_util tavily whiteboard";

/// A tool's value, as JSON text.
#[derive(Default)]
pub struct Output {
    pub json: String,
    /// Each takes the place of that item of the list.
    pub failures: Vec<(usize, Error)>,
}

impl From<Value> for Output {
    fn from(value: Value) -> Self {
        Self { json: value.to_string(), failures: Vec::new() }
    }
}

pub struct Invocation<'a> {
    pub run: &'a Run,
    pub tool: &'a Tool,
    pub arguments: Map<String, Value>,
    /// Return the source's whole result in place of its value.
    pub raw: bool,
    pub extra: Option<pegboard_openapi::Extra>,
    pub verdict: &'a crate::call::Verdict,
}

/// Whatever has tools. Naming, policy, search and statistics see nothing else.
pub trait ToolSource: Send + Sync {
    fn kind(&self) -> PackKind;
    /// `local`, `mcp:<server>`, `openapi:<service>` or `python:<pack>`.
    fn label(&self) -> String;
    fn description(&self) -> String;
    fn definitions(&self) -> ToolList;
    fn call<'a>(&'a self, invocation: Invocation<'a>) -> BoxFuture<'a, Result<Output>>;

    fn instructions(&self) -> String {
        String::new()
    }

    /// Waits until `definitions` is complete, or says why it cannot be.
    fn ready<'a>(&'a self, _: &'a Client) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { Ok(()) })
    }

    /// Waits while it starts, but not past `patience` after its start.
    fn settle(&self, patience: std::time::Duration) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            if let Some(upstream) = self.upstream() {
                upstream.settle(patience).await;
            }
        })
    }

    /// What `call` would send.
    fn preview<'a>(
        &'a self,
        Invocation { tool, arguments, .. }: Invocation<'a>,
    ) -> BoxFuture<'a, Result<Output>> {
        Box::pin(async move { Ok(serde_json::json!({"toolId": tool.ids[0], "arguments": arguments}).into()) })
    }

    fn operation(&self, _name: &str) -> Option<Arc<pegboard_openapi::Operation>> {
        None
    }

    /// Its results hold text that Pegboard did not write.
    fn is_external(&self) -> bool {
        true
    }

    fn upstream(&self) -> Option<&Upstream> {
        None
    }

    /// The keys and programs that it lacks. Blocks.
    fn needs(&self, _: &Engine) -> Vec<Need> {
        Vec::new()
    }

    fn problem(&self) -> Option<String> {
        None
    }

    /// The HTTP status with which its web service answers, if it has one.
    fn probe<'a>(&'a self, _: Lending<'a>) -> BoxFuture<'a, Option<Result<u16>>> {
        Box::pin(async { None })
    }
}

pub struct Pack {
    /// As the config or the built-in pack has it.
    pub name: String,
    /// As Python code spells it.
    pub call_as: String,
    pub short_name: Option<&'static str>,
    pub source: Arc<dyn ToolSource>,
    /// The same as `source`, when that is a server.
    pub server: Option<Arc<McpServer>>,
    pub(crate) tools: Mutex<Option<(ToolList, Arc<ToolSet>)>>,
}

impl Pack {
    pub fn new(name: &str, source: Arc<dyn ToolSource>) -> Self {
        Self {
            name: name.into(),
            call_as: name.into(),
            short_name: None,
            source,
            server: None,
            tools: Mutex::default(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.call_as.as_str(), &self.name].into_iter().chain(self.short_name)
    }

    pub fn is_ot(&self) -> bool {
        self.call_as == "ot"
    }

    pub fn is_pegboard(&self) -> bool {
        self.server.as_ref().is_some_and(|server| {
            server.upstream.known().capabilities["experimental"][crate::tree::ROUTE].is_object()
        })
    }

    pub async fn settle(&self, patience: std::time::Duration) {
        self.source.settle(patience).await;
    }

    /// The same, but not for a server whose tools have been seen before.
    pub async fn learn_tools(&self, client: &Client, patience: std::time::Duration) {
        match &self.server {
            Some(server) if server.upstream.known().revision.is_some() => {}
            Some(server) => server.upstream_for(client).learn_tools(patience).await,
            None => self.settle(patience).await,
        }
    }

    /// Every tool that it lists now, whether or not policy allows it.
    pub fn tools(&self) -> Arc<ToolSet> {
        let (definitions, mut cached) = (self.source.definitions(), self.tools.lock());
        match &*cached {
            Some((listed, tools)) if Arc::ptr_eq(listed, &definitions) => tools.clone(),
            _ => cached.insert((definitions.clone(), Arc::new(ToolSet::new(self, &definitions)))).1.clone(),
        }
    }
}

pub struct Registry {
    /// Sorted by `call_as`.
    pub packs: Vec<Pack>,
    python_packs: Vec<Arc<PythonPack>>,
    services: Vec<Arc<OpenApiService>>,
    by_folded_name: HashMap<String, Vec<usize>>,
}

impl Registry {
    /// Where names clash, an earlier kind keeps the plain spelling. A short name gives way to any other.
    pub fn new(
        mut packs: Vec<Pack>,
        servers: Vec<Arc<McpServer>>,
        services: Vec<Arc<OpenApiService>>,
        python_packs: Vec<Arc<PythonPack>>,
    ) -> Self {
        packs.extend(crate::ot::packs());
        let described = services.iter().map(|service| Pack {
            call_as: service.config.alias.clone().unwrap_or_else(|| service.id.clone()),
            ..Pack::new(&service.id, service.clone())
        });
        let servers = servers
            .into_iter()
            .map(|server| Pack { server: Some(server.clone()), ..Pack::new(&server.name, server.clone()) });
        let own = python_packs.iter().map(|pack| Pack::new(&pack.name, pack.clone()));
        for kind in [Vec::from_iter(servers), Vec::from_iter(described), Vec::from_iter(own)] {
            let is_taken = |name: &str| is_reserved(name) || packs.iter().any(|pack| pack.call_as == name);
            let spellings = naming::spellings(kind.iter().map(|pack| pack.call_as.as_str()), is_taken);
            packs.extend(kind.into_iter().zip(spellings).map(|(pack, call_as)| Pack { call_as, ..pack }));
        }
        packs.sort_by(|a, b| a.call_as.cmp(&b.call_as));
        let taken: Vec<_> = packs.iter().flat_map(|pack| [fold(&pack.name), fold(&pack.call_as)]).collect();
        for pack in &mut packs {
            pack.short_name.take_if(|short| taken.iter().any(|name| name == short));
        }
        let by_folded_name = naming::fold_index(packs.iter().map(Pack::names));
        Self { packs, python_packs, services, by_folded_name }
    }

    /// Takes over what was worked out for servers' tools. `Pack::tools` drops a set whose list has changed since.
    pub fn inherit_tools(&self, old: &Self) {
        let earlier: HashMap<_, _> = old.servers().map(|each| (&each.0.call_as, each)).collect();
        for (pack, server) in self.servers() {
            if let Some((old_pack, old_server)) = earlier.get(&pack.call_as)
                && (&old_pack.name, &old_server.config.tool_prefix)
                    == (&pack.name, &server.config.tool_prefix)
            {
                *pack.tools.lock() = old_pack.tools.lock().clone();
            }
        }
    }

    pub fn services(&self) -> impl Iterator<Item = &OpenApiService> {
        self.services.iter().map(Arc::as_ref)
    }

    pub fn service_of(&self, pack: &Pack) -> Option<&OpenApiService> {
        self.services().find(|service| pack.source.kind() == PackKind::Service && service.id == pack.name)
    }

    pub fn python_packs(&self) -> impl Iterator<Item = &PythonPack> {
        self.python_packs.iter().map(Arc::as_ref)
    }

    /// The packs that `name` may mean: the one spelt so, then any named so; else all that match loosely.
    pub fn packs_named(&self, name: &str) -> Vec<&Pack> {
        let mut packs: Vec<_> =
            self.by_folded_name.get(&fold(name)).into_iter().flatten().map(|at| &self.packs[*at]).collect();
        let is_exact = |pack: &&Pack| pack.names().any(|own| own == name);
        if packs.iter().any(is_exact) {
            packs.retain(is_exact);
            packs.sort_by_key(|pack| pack.call_as != name);
        }
        packs
    }

    pub fn servers(&self) -> impl Iterator<Item = (&Pack, &McpServer)> {
        self.packs.iter().filter_map(|pack| Some((pack, pack.server.as_deref()?)))
    }

    pub fn server(&self, name: &str) -> Result<(&Pack, &McpServer)> {
        self.server_among(name, |_| true)
    }

    pub fn server_among(
        &self,
        name: &str,
        may_suggest: impl Fn(&Pack) -> bool,
    ) -> Result<(&Pack, &McpServer)> {
        let named = |pack: &&Pack| pack.server.is_some();
        match self.packs_named(name).into_iter().filter(named).collect::<Vec<_>>()[..] {
            [pack @ Pack { server: Some(server), .. }] => Ok((pack, server)),
            [] => Err(Error::not_found(format!("No server is named {name}"))
                .suggest(
                    name,
                    self.servers().filter(|(pack, _)| may_suggest(pack)).map(|(pack, _)| pack.name.as_str()),
                )
                .hint("ot.servers() lists them.")),
            ref several => Err(ambiguous(name, several.iter().map(|pack| pack.name.as_str()))),
        }
    }
}

pub fn ambiguous<'a>(name: &str, meanings: impl IntoIterator<Item = &'a str>) -> Error {
    Error::invalid(format!("{name} is ambiguous: it matches {}", Vec::from_iter(meanings).join(" and ")))
        .hint("Use one of those names.")
}

/// Explains a pack that OneTool has and we do not.
pub fn absent_pack(name: &str) -> Option<String> {
    let is_absent = ABSENT_PACKS.split_whitespace().any(|pack| pack == name);
    is_absent.then(|| format!("Pegboard does not have OneTool's {name} pack. Attach an MCP server that does its job; ot.packs() lists what is here."))
}
