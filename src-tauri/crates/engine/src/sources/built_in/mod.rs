//! The built-in packs as sources of tools.

mod context;
mod jobs;
mod model;
mod reach;
#[cfg(test)]
mod reference;
mod stored_texts;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

pub use context::PackContext;
use futures::future::BoxFuture;
use pegboard_api::{Error, ErrorCode, Need, NeedKind, PackKind, Result};
use pegboard_config::{Config, PackSettings};
use pegboard_packs::{Context, PACKS};
use pegboard_system::program;
use pegboard_tools::{Listing, Output, ToolList, Traits};
use serde_json::{Map, Value};
pub use stored_texts::ctx_settings;

use super::{Launcher, configured_pack};
use crate::run::call::CallContext;
use crate::run::{Invocation, Pack, Provenance, ToolSource};
use crate::state::{Client, Environment};

/// The same lists in every snapshot, so that the search index stays.
static DEFINITIONS: LazyLock<Vec<OnceLock<ToolList>>> =
    LazyLock::new(|| PACKS.iter().map(|_| OnceLock::new()).collect());

struct BuiltIn {
    pack: &'static pegboard_packs::Pack,
    definitions: &'static OnceLock<ToolList>,
    settings: Result<PackSettings>,
}

pub fn packs(launcher: &mut Launcher) -> Vec<Pack> {
    // The one limit holds for every pack that reads a file.
    let max_file_size = launcher.settings("file").ok().and_then(|settings| settings.max_file_size());
    let mut packs = Vec::new();
    for (own, definitions) in PACKS.iter().zip(&*DEFINITIONS) {
        let settings =
            launcher.settings(own.name).map(|settings| settings.or("max_file_size", max_file_size));
        let source = BuiltIn { pack: own, definitions, settings };
        let mut pack = configured_pack(own.name, Arc::new(source), launcher.config);
        pack.short_name = own.short_name;
        packs.push(pack);
    }
    packs
}

/// What a built-in tool refuses by Pegboard's own rules is a denial. A web service's refusal has a status, and is not.
pub fn mark_denial(context: CallContext, error: Error) -> Error {
    let has_status = error.details.as_ref().is_some_and(|details| details.get("status").is_some());
    if error.code == ErrorCode::NotAuthorized && !has_status { context.deny(error) } else { error }
}

impl Listing for BuiltIn {
    fn traits(&self) -> Traits {
        Traits::default()
    }

    fn label(&self) -> String {
        "local".into()
    }

    fn definitions(&self) -> ToolList {
        self.definitions.get_or_init(|| self.pack.definitions()).clone()
    }

    fn tool_names(&self) -> Vec<String> {
        self.pack.tool_names.iter().map(|name| name.to_string()).collect()
    }
}

impl ToolSource for BuiltIn {
    fn call<'a>(
        &'a self,
        Invocation { context, tool, arguments, .. }: Invocation<'a>,
    ) -> BoxFuture<'a, Result<Output>> {
        Box::pin(async move {
            let known = self.pack.tools.iter().find(|known| known.definition.name == tool.definition.name);
            let function = known.ok_or_else(|| Error::not_found(&tool.name))?.function;
            let host = PackContext::new(context, Some((tool, &arguments)));
            host.judge_paths().await?;
            let settings = match self.pack.name {
                "ot_context" => context.whole_run().snapshot().ctx_settings.clone()?,
                _ => self.settings.clone()?,
            };
            let lent = Context { host: &host, pack: self.pack.name, settings };
            function(&lent, arguments.clone().into())
                .await
                .map_err(|error| mark_denial(context, host.with_real_cause(error)))
        })
    }

    fn folder<'a>(
        &'a self,
        context: CallContext<'a>,
        arguments: &'a Map<String, Value>,
    ) -> BoxFuture<'a, Option<PathBuf>> {
        let cwd = arguments.get("cwd").and_then(Value::as_str);
        Box::pin(async move { self.pack.folder(&PackContext::new(context, None), cwd).await })
    }

    fn is_external(&self) -> bool {
        self.pack.is_external
    }

    fn is_enabled(&self, config: &Config) -> bool {
        config.is_pack_enabled(self.pack.name)
    }

    fn kind(&self) -> PackKind {
        PackKind::BuiltIn
    }

    fn noun(&self) -> &'static str {
        "Built-in pack"
    }

    fn description(&self) -> String {
        self.pack.description.into()
    }

    fn provenance(&self) -> Provenance {
        Provenance { kind: "builtin", method: "builtin", ..Provenance::default() }
    }

    fn needs(&self, environment: &Environment, config: &Config, client: &Client) -> Vec<Need> {
        let has_own_key = self.settings.as_ref().is_ok_and(|settings| settings.api_key().is_some());
        let is_set = |name| environment.has_variable(name, config, client.environment());
        let unmet = |need: &pegboard_packs::Need| match *need {
            pegboard_packs::Need::Key { name, link } if !has_own_key && !is_set(name) => {
                Some(Need { kind: NeedKind::Key, name: name.into(), link: link.into() })
            }
            pegboard_packs::Need::Program { names, link }
                if program::find(names, &environment.for_call_of(client)).is_none() =>
            {
                Some(Need { kind: NeedKind::Program, name: names[0].into(), link: link.into() })
            }
            _ => None,
        };
        self.pack.needs.iter().filter_map(unmet).collect()
    }

    fn problem(&self) -> Option<String> {
        self.settings.as_ref().err().map(ToString::to_string)
    }

    fn probe<'a>(&'a self, context: CallContext<'a>) -> BoxFuture<'a, Option<Result<u16>>> {
        Box::pin(async move {
            let settings = self.settings.clone().ok()?;
            self.pack
                .probe(&Context { host: &PackContext::new(context, None), pack: self.pack.name, settings })
                .await
        })
    }
}
