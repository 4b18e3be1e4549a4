//! Whatever has tools: MCP servers, OpenAPI services, Python packs, the built-in packs and `ot`.
//!
//! Each is a `ToolSource`, and only this layer knows one kind from another.

mod built_in;
pub mod catalog;
mod confining;
mod container;
mod launcher;
pub mod ot;
pub mod python;
mod server;
mod service;

use std::any::Any;
use std::sync::Arc;

pub use built_in::ctx_settings;
pub use confining::{Explainer, move_home};
pub use launcher::Launcher;
use pegboard_api::{Error, Result};
use pegboard_config::{Config, Loaded};
use pegboard_tools::ambiguous;
use python::PythonPack;
pub use server::{McpServer, ROUTE, cause_of_failure, has_worked, memory_key};
use service::OpenApiService;
pub use service::{HasOperation, read_document};

use crate::run::{Engine, Pack, Registry, ToolSource};

/// The packs of a config. What `old` has that is still right goes on running. Blocks.
pub fn build_registry(
    engine: &Engine,
    launcher: &mut Launcher,
    loaded: &Loaded,
    python: &python::Inputs,
    old: &Registry,
) -> Registry {
    let mut own = built_in::packs(launcher);
    own.extend(ot::packs(launcher.config));
    let servers = server::packs(engine, launcher, loaded, old);
    let services = service::packs(engine, launcher, old);
    let python_packs = python::packs(engine, launcher, python, old);
    let registry = Registry::new(own, [servers, services, python_packs]);
    registry.inherit_tools(old);
    registry
}

/// A pack whose settings, its parent among them, are in `tools.<name>`.
fn configured_pack(name: &str, source: Arc<dyn ToolSource>, config: &Config) -> Pack {
    let mut pack = Pack::new(name, source);
    let section = config.tools.packs.get(name);
    pack.stated_parent = section.and_then(|section| section["parent"].as_str()).map(String::from);
    pack
}

/// For what only one kind of source has, such as a server's login or a service's workflows.
pub trait PackSource {
    fn server(&self) -> Option<&McpServer>;
    fn service(&self) -> Option<&OpenApiService>;
    fn python(&self) -> Option<&PythonPack>;
}

impl PackSource for Pack {
    fn server(&self) -> Option<&McpServer> {
        (&*self.source as &dyn Any).downcast_ref()
    }

    fn service(&self) -> Option<&OpenApiService> {
        (&*self.source as &dyn Any).downcast_ref()
    }

    fn python(&self) -> Option<&PythonPack> {
        (&*self.source as &dyn Any).downcast_ref()
    }
}

/// The MCP servers among the packs.
pub trait Servers {
    fn servers(&self) -> Vec<(&Pack, &McpServer)>;

    /// An error suggests only the servers that `may_suggest` lets through.
    fn server_among(&self, name: &str, may_suggest: impl Fn(&Pack) -> bool) -> Result<(&Pack, &McpServer)>;

    fn server(&self, name: &str) -> Result<(&Pack, &McpServer)> {
        self.server_among(name, |_| true)
    }
}

fn with_server(pack: &Pack) -> Option<(&Pack, &McpServer)> {
    Some((pack, pack.server()?))
}

impl Servers for Registry {
    fn servers(&self) -> Vec<(&Pack, &McpServer)> {
        self.packs.iter().filter_map(with_server).collect()
    }

    fn server_among(&self, name: &str, may_suggest: impl Fn(&Pack) -> bool) -> Result<(&Pack, &McpServer)> {
        match Vec::from_iter(self.packs_named(name).into_iter().filter_map(with_server))[..] {
            [only] => Ok(only),
            [] => {
                let others = self.servers().into_iter().filter(|(pack, _)| may_suggest(pack));
                Err(Error::not_found(format!("No server is named {name}"))
                    .suggest(name, others.map(|(pack, _)| pack.name.as_str()))
                    .hint("ot.servers() lists them."))
            }
            ref several => Err(ambiguous(name, several.iter().map(|(pack, _)| pack.name.as_str()))),
        }
    }
}

/// The result of a source that sends its own JSON text.
fn within_result_limit(json: String) -> Result<pegboard_tools::Output> {
    if json.len() > pegboard_sandbox::MAX_RESULT_BYTES {
        return Err(Error::limit("The result is over the limit of 256 MB").hint("Ask the tool for less."));
    }
    Ok(pegboard_tools::Output::from_json(json))
}
