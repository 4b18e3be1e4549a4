//! The state of Pegboard itself.

use crate::run::Run;
use crate::run::call::CallContext;
use crate::sources::Servers;
use pegboard_api::{Result, ServerState, VERSION};
use pegboard_sandbox::{LAYERS, PYTHON_VERSION};
use pegboard_tools::Output;
use serde_json::{Map, Value, json};
use tokio::task::block_in_place;

use super::servers::{coarse, standing, visible_servers};
use pegboard_tools::{Info, arguments};

arguments! {
    /// Show the aliases, snippets, servers and includes of the config in force.
    ///
    /// Returns: {aliases, snippets, servers, include, tools_dir}
    ///
    /// Example: `ot.config()`
    pub struct Config {}

    /// Report what works now and what does not: servers, packs, config, search and sandbox.
    ///
    /// Returns: {version, python, cwd, registry, proxy, config, search, sandbox, packs, changed_tools, problems};
    /// full adds web_services
    ///
    /// Example: `ot.health()`
    pub struct Health {
        #[serde(default)]
        info: Info,
    }

    /// Give Pegboard's version.
    ///
    /// Returns: The version; at full {version, python, os, arch, profile}
    ///
    /// Example: `ot.version()`
    pub struct Version {
        #[serde(default)]
        info: Info,
    }

    /// Read the config files again now. Saved changes also apply by themselves.
    ///
    /// Returns: {applied, changes, diagnostics}
    ///
    /// Example: `ot.reload()`
    pub struct Reload {}
}

impl Config {
    pub async fn call(self, run: &Run) -> Result<Output> {
        let snapshot = run.snapshot();
        let config = snapshot.config();
        let snippets: Value = config
            .snippets
            .iter()
            .map(|(name, snippet)| (name, json!({"description": snippet.description})))
            .collect();
        let servers: Vec<_> = snapshot
            .registry
            .servers()
            .into_iter()
            .filter(|(pack, _)| run.gate(&snapshot).shows(pack))
            .map(|(pack, _)| &pack.name)
            .collect();
        Ok(json!({"aliases": run.gate(&snapshot).aliases(), "snippets": snippets, "servers": servers, "include": config.include, "tools_dir": config.tools_dir}).into())
    }
}

impl Health {
    pub async fn call(self, run: &Run) -> Result<Output> {
        let engine = run.engine();
        let snapshot = engine.snapshot();
        let (mut servers, mut errors) = (Map::new(), Map::new());
        for (pack, server) in visible_servers(run, &snapshot).await {
            let (state, error) = standing(run, pack, server);
            if state != ServerState::Disabled {
                servers.insert(pack.name.clone(), coarse(state).into());
            }
            errors.extend(error.map(|error| (pack.name.clone(), error.into())));
        }
        let (mut lacking, mut probes) = (Map::new(), Vec::new());
        for pack in run.settled_packs(&snapshot).await {
            let needs = block_in_place(|| engine.needs_of(run.client(), pack));
            if needs.is_empty() && self.info == Info::Full {
                probes.push(async {
                    Some((&pack.call_as, pack.source.probe(CallContext::without_call(run)).await?))
                });
            }
            let notes = Vec::from_iter(needs.iter().map(ToString::to_string).chain(pack.source.problem()));
            if !notes.is_empty() {
                lacking.insert(pack.call_as.clone(), notes.join("\n").into());
            }
        }
        let tool_count: usize =
            run.packs(&snapshot).into_iter().map(|pack| run.gate(&snapshot).tools(pack).len()).sum();
        let search = block_in_place(|| engine.search().status(&engine.snapshot().corpus()));
        let config_status = match (snapshot.applied, snapshot.diagnostics.is_empty()) {
            (false, _) => "broken",
            (true, false) => "degraded",
            (true, true) => "ok",
        };
        let project = run.project().await;
        let mut health = json!({
            "version": VERSION,
            "python": PYTHON_VERSION,
            "cwd": project.main_folder().unwrap_or(&snapshot.folder).display().to_string(),
            "registry": {"status": "ok", "tool_count": tool_count},
            "proxy": {"status": if errors.is_empty() { "ok" } else { "degraded" }, "server_count": servers.len(), "servers": servers, "errors": errors},
            "config": {"status": config_status, "path": engine.paths().config.display().to_string(), "problems": snapshot.diagnostics},
            "search": search,
            "sandbox": {"layers": LAYERS},
            "packs": lacking,
            "changed_tools": Vec::from_iter(block_in_place(|| engine.changed_tools()).iter().filter(|tool| run.gate(&run.snapshot()).is_in_profile(tool)).map(|tool| tool.id())),
            "problems": engine.problems().all(),
        });
        if self.info == Info::Full {
            let said = |answer: Result<u16>| {
                answer.map_or_else(|error| error.message, |status| format!("reachable (HTTP {status})"))
            };
            let answers = futures::future::join_all(probes).await.into_iter().flatten();
            health["web_services"] = answers.map(|(pack, answer)| (pack, said(answer))).collect();
            health["engine"] = json!({"pid": std::process::id(), "host": engine.host(), "data_dir": engine.paths().data.display().to_string()});
        }
        Ok(health.into())
    }
}

impl Version {
    pub async fn call(self, _: &Run) -> Result<Output> {
        let (os, arch, profile) = (
            std::env::consts::OS,
            std::env::consts::ARCH,
            if cfg!(debug_assertions) { "debug" } else { "release" },
        );
        let full =
            json!({"version": VERSION, "python": PYTHON_VERSION, "os": os, "arch": arch, "profile": profile});
        Ok(if self.info == Info::Full { full } else { json!(VERSION) }.into())
    }
}

impl Reload {
    pub async fn call(self, run: &Run) -> Result<Output> {
        let report = block_in_place(|| run.engine().reload());
        run.engine().refresh_packs().await;
        run.renew_snapshot();
        Ok(json!(report).into())
    }
}
