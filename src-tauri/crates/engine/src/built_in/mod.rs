//! The built-in packs as sources of tools, and what the engine lends them.

mod reach;
#[cfg(test)]
mod reference;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use futures::future::BoxFuture;
use pegboard_api::{Error, ErrorCode, Need, NeedKind, PackKind, Result};
use pegboard_config::PackSettings;
use pegboard_config::variables::resolve_path;
use pegboard_packs::roots::Guard;
use pegboard_packs::{Context, Host, PACKS, program};
use pegboard_store::Store;
use pegboard_upstream::ToolList;
use pegboard_upstream::environment::Variables;
use serde_json::{Map, Value};
use tokio::task::block_in_place;

use crate::Engine;
use crate::redact::is_sensitive;
use crate::registry::{Invocation, Output, Pack, Tool, ToolSource};
use crate::run::Run;
use crate::snapshot::Launcher;

/// The same lists in every snapshot, so that the search index stays.
static DEFINITIONS: LazyLock<Vec<ToolList>> =
    LazyLock::new(|| PACKS.iter().map(|pack| pack.definitions()).collect());

struct BuiltIn {
    pack: &'static pegboard_packs::Pack,
    definitions: ToolList,
    settings: Result<PackSettings>,
}

pub fn packs(launcher: &mut Launcher) -> Vec<Pack> {
    let pack = |(pack, definitions): (&'static pegboard_packs::Pack, &ToolList)| {
        // The one limit holds for every pack that reads a file.
        let max_file_size = launcher.settings("file").ok().and_then(|settings| settings.max_file_size);
        let settings = launcher
            .settings(pack.name)
            .map(|own| PackSettings { max_file_size: own.max_file_size.or(max_file_size), ..own });
        let source = BuiltIn { pack, definitions: definitions.clone(), settings };
        Pack { short_name: pack.short_name, ..Pack::new(pack.name, Arc::new(source)) }
    };
    PACKS.iter().zip(&*DEFINITIONS).map(pack).collect()
}

impl ToolSource for BuiltIn {
    fn kind(&self) -> PackKind {
        PackKind::BuiltIn
    }

    fn label(&self) -> String {
        "local".into()
    }

    fn description(&self) -> String {
        self.pack.description.into()
    }

    fn definitions(&self) -> ToolList {
        self.definitions.clone()
    }

    fn is_external(&self) -> bool {
        self.pack.is_external
    }

    fn needs(&self, engine: &Engine) -> Vec<Need> {
        let has_own_key = self.settings.as_ref().is_ok_and(|settings| settings.api_key.is_some());
        let unmet = |need: &pegboard_packs::Need| match *need {
            pegboard_packs::Need::Key { name, link } => {
                let is_set = has_own_key || engine.variable(name).is_some_and(|key| !key.trim().is_empty());
                (!is_set).then(|| Need { kind: NeedKind::Key, name: name.into(), link: link.into() })
            }
            pegboard_packs::Need::Program { names, link } => {
                program::find(names, &engine.child_environment.read()).is_none().then(|| Need {
                    kind: NeedKind::Program,
                    name: names[0].into(),
                    link: link.into(),
                })
            }
        };
        self.pack.needs.iter().filter_map(unmet).collect()
    }

    fn problem(&self) -> Option<String> {
        self.settings.as_ref().err().map(ToString::to_string)
    }

    fn probe<'a>(&'a self, invocation: Lending<'a>) -> BoxFuture<'a, Option<Result<u16>>> {
        Box::pin(async move {
            let settings = self.settings.clone().ok()?;
            self.pack.probe(&Context { host: &invocation, pack: self.pack.name, settings }).await
        })
    }

    fn call<'a>(
        &'a self,
        Invocation { run, tool, arguments, verdict, .. }: Invocation<'a>,
    ) -> BoxFuture<'a, Result<Output>> {
        Box::pin(async move {
            let known = self.pack.tools.iter().find(|known| known.definition.name == tool.definition.name);
            let function = known.ok_or_else(|| Error::not_found(&tool.name))?.function;
            let host = Lending { run, call: Some((tool, &arguments, verdict)) };
            let context = Context { host: &host, pack: self.pack.name, settings: self.settings.clone()? };
            Ok(function(&context, arguments.clone().into()).await?.into())
        })
    }
}

pub struct Lending<'a> {
    pub run: &'a Run,
    /// What the user is shown when a path needs approval. Without it, such a path is refused.
    pub call: Option<(&'a Tool, &'a Map<String, Value>, &'a crate::call::Verdict)>,
}

impl Host for Lending<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        self.run.engine.variable(name)
    }

    fn environment(&self) -> Variables {
        let (engine, snapshot) = (&self.run.engine, self.run.snapshot());
        let mut environment = engine.child_environment.read().clone();
        environment.extend(snapshot.shared_env.clone());
        // The program may well print them.
        engine.redactor.learn(
            environment.iter().filter(|(name, _)| is_sensitive(name)).map(|(_, value)| value.as_str()),
        );
        environment
    }

    fn guard(&self) -> BoxFuture<'_, Result<Arc<Guard>>> {
        Box::pin(self.run.guard())
    }

    fn approve_change<'a>(&'a self, path: &'a Path, reason: &'a str) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let refused = || {
                Error::new(
                    ErrorCode::NotAuthorized,
                    format!("{} cannot be changed: {reason}", path.display()),
                )
            };
            let (tool, arguments, verdict) = self.call.ok_or_else(refused)?;
            self.run.approve_path(tool, arguments, path, reason, verdict).await
        })
    }

    fn store(&self) -> Result<&Store> {
        self.run.engine.store()
    }

    fn embed(&self, text: &str, remember: bool) -> Option<Vec<f32>> {
        self.run.engine.embed(text, remember)
    }

    fn create_python_pack<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<PathBuf>> {
        Box::pin(async move {
            let (path, _) = self.run.engine.place_for_pack(name)?;
            self.approve_change(&path, "Pegboard loads tools from there").await?;
            block_in_place(|| self.run.engine.create_python_pack(name)).inspect(|_| self.run.renew_snapshot())
        })
    }

    fn python_pack_source(&self, path: &str) -> Option<Vec<u8>> {
        let snapshot = self.run.engine.snapshot();
        let path = resolve_path(path, &snapshot.folder);
        snapshot
            .registry
            .python_packs()
            .find(|pack| pack.files.contains(&path))
            .and_then(|_| std::fs::read(&path).ok())
    }

    fn check_python_pack(&self, source: Vec<u8>) -> BoxFuture<'_, Result<Value>> {
        Box::pin(async move {
            let missing = || {
                Error::new(ErrorCode::NotConfigured, "No Python was found")
                    .hint("Install it, or set `python` in the config.")
            };
            let python = self.run.snapshot().python.clone().ok_or_else(missing)?;
            self.run.engine.ask_python(&python, "check", &source).await
        })
    }
}
