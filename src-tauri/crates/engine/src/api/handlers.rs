//! Each command of the API.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use pegboard_api::*;
use pegboard_config::edit;
use pegboard_ipc::Role;
use serde_json::{Value, json};
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::{Session, web};
use crate::registry::{McpServer, Pack};
use crate::run::Run;
use crate::stats;

/// Less than a newer bridge waits for us to exit.
const DRAIN_PATIENCE: Duration = Duration::from_secs(15);
const DOCTOR_PATIENCE: Duration = Duration::from_secs(15);

impl Session {
    /// The reload is not left to the watcher, so that the change is in force when the caller hears of it.
    fn edit_config(&self, edit: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let engine = &self.member.engine;
        block_in_place(|| {
            let _one_at_a_time = engine.editing.lock();
            edit(&engine.paths.config).map(|()| drop(engine.reload()))
        })
    }

    fn view(&self, pack: &Pack, server: &McpServer, tool_count: usize) -> ServerView {
        let (status, clients) = (server.upstream.status(), self.member.engine.clients.borrow().clone());
        let overrides = clients.iter().filter_map(|client| {
            let enabled = client.overrides.lock().get(&pack.name).copied()?;
            Some(ServerOverride { client: client.name(), enabled })
        });
        ServerView {
            name: pack.name.clone(),
            call_as: pack.call_as.clone(),
            transport: server.config.transport_name().into(),
            target: server.config.target(),
            description: pack.description.clone(),
            enabled: server.config.enabled,
            state: status.state,
            error: status.error,
            stderr: server.upstream.log(),
            tool_count,
            pid: status.pid,
            overrides: overrides.collect(),
        }
    }
}

impl Handler for Session {
    async fn status(&self, _: NoParams) -> Result<EngineStatus> {
        let (engine, snapshot) = (&self.member.engine, self.member.engine.snapshot());
        Ok(EngineStatus {
            version: VERSION.into(),
            pid: std::process::id(),
            host: engine.host,
            config_path: engine.paths.config.display().to_string(),
            data_dir: engine.paths.data.display().to_string(),
            clients: engine
                .clients
                .borrow()
                .iter()
                .filter(|client| client.role == Role::Agent)
                .map(|client| client.name())
                .collect(),
            config_applied: snapshot.applied,
            diagnostics: snapshot.diagnostics.clone(),
        })
    }

    async fn stop(&self, request: StopRequest) -> Result<()> {
        let engine = self.member.engine.clone();
        tokio::spawn(async move {
            engine.runs.close();
            if request.drain {
                tokio::time::timeout(DRAIN_PATIENCE, engine.runs.wait()).await.ok();
            }
            // Time for the last replies, this one among them, to be written.
            tokio::time::sleep(Duration::from_millis(20)).await;
            engine.shutdown.cancel();
        });
        Ok(())
    }

    async fn serve_ui(&self, _: NoParams) -> Result<UiAddress> {
        let session = self.own.upgrade().ok_or_else(|| Error::internal("The session has ended"))?;
        Ok(UiAddress { url: self.ui_address.get_or_init(|| web::start(session)).clone()? })
    }

    async fn reload_config(&self, _: NoParams) -> Result<ReloadReport> {
        Ok(block_in_place(|| self.member.engine.reload()))
    }

    async fn doctor(&self, _: NoParams) -> Result<Vec<Finding>> {
        let engine = &self.member.engine;
        block_in_place(|| engine.reload());
        join_all(
            engine.snapshot().registry.servers().map(|(_, server)| server.upstream.settle(DOCTOR_PATIENCE)),
        )
        .await;
        let mut findings = block_in_place(|| engine.findings());
        let probe = Run::new(&self.member, Arc::new(|_, _| {}));
        let failure = probe.execute("1", &CancellationToken::new()).await.outcome.error;
        let about = probe.worker.lock().clone();
        let message = failure.as_ref().map_or_else(
            || format!("Python {}; {}", about.python, about.layers.join(", ")),
            ToString::to_string,
        );
        findings.push(Finding {
            subject: "sandbox".into(),
            severity: failure.map(|_| Severity::Error),
            message,
        });
        Ok(findings)
    }

    async fn list_servers(&self, _: NoParams) -> Result<Vec<ServerView>> {
        let snapshot = self.member.engine.snapshot();
        Ok(snapshot
            .registry
            .servers()
            .map(|(pack, server)| self.view(pack, server, snapshot.allowed_tools(pack).len()))
            .collect())
    }

    async fn set_server_enabled(&self, ServerSwitch { name, enabled }: ServerSwitch) -> Result<()> {
        self.edit_config(|file| {
            edit::set_server_enabled(file, &name, enabled)
                .map(|()| self.member.engine.drop_overrides(|other| other == name))
        })
    }

    async fn restart_server(&self, ServerName { name }: ServerName) -> Result<()> {
        let snapshot = self.member.engine.snapshot();
        let (pack, server) = snapshot.registry.server(&name)?;
        if server.upstream.status().state == ServerState::Disabled {
            return Err(
                Error::invalid(format!("The server {} is disabled", pack.name)).hint("Switch it on instead.")
            );
        }
        server.upstream.restart();
        // A variable that was missing may be in the keychain by now.
        block_in_place(|| self.member.engine.reconcile());
        Ok(())
    }

    async fn add_server(
        &self,
        NewServer { name, command, args, env, url, headers }: NewServer,
    ) -> Result<()> {
        self.edit_config(|file| {
            edit::add_server(
                file,
                &name,
                json!({"command": command, "args": args, "env": env, "url": url, "headers": headers}),
            )
        })
    }

    async fn remove_server(&self, ServerName { name }: ServerName) -> Result<()> {
        self.edit_config(|file| edit::remove_server(file, &name))
    }

    async fn list_tools(&self, _: NoParams) -> Result<Vec<ToolView>> {
        let snapshot = self.member.engine.snapshot();
        let tools =
            snapshot.registry.packs.iter().flat_map(|pack| snapshot.allowed_tools(pack)).map(|tool| {
                ToolView {
                    name: tool.name.clone(),
                    pack: tool.pack.clone(),
                    description: tool.summary(),
                    signature: tool.signature(),
                    parameters: tool
                        .parameters()
                        .required_first()
                        .map(|parameter| parameter.call_as.clone())
                        .collect(),
                }
            });
        Ok(block_in_place(|| tools.collect()))
    }

    async fn run(&self, RunRequest { command, run_id, max_bytes }: RunRequest) -> Result<RunReport> {
        let (cancel, events, id) = (CancellationToken::new(), self.progress.clone(), run_id.clone());
        self.runs.lock().retain(|_, other| !other.is_cancelled());
        self.runs.lock().insert(run_id, cancel.clone());
        let _marks_it_ended = cancel.drop_guard_ref();
        let on_progress = move |tool: &str, step: pegboard_upstream::Progress| {
            events
                .send(EngineEvent::RunProgress {
                    run_id: id.clone(),
                    tool: tool.into(),
                    progress: step.progress,
                    total: step.total,
                    message: step.message,
                })
                .ok();
        };
        let run = Run::new(&self.member, Arc::new(on_progress));
        run.report(&command, run.execute(&command, &cancel).await, max_bytes)
    }

    async fn cancel_run(&self, RunId { run_id }: RunId) -> Result<()> {
        self.runs.lock().remove(&run_id).inspect(CancellationToken::cancel);
        Ok(())
    }

    async fn read_result(&self, request: PageRequest) -> Result<Page> {
        let engine = &self.member.engine;
        block_in_place(|| {
            engine
                .store()?
                .result(&request.handle, engine.snapshot().retention(), pegboard_store::now_ms())?
                .page(&request)
        })
    }

    async fn stats(&self, request: StatsRequest) -> Result<Value> {
        Ok(block_in_place(|| self.member.engine.summary(request.period.parse()?, &request.tool))?
            .to_json(crate::ot::Info::Full))
    }

    async fn stats_html(&self, request: StatsRequest) -> Result<String> {
        block_in_place(|| stats::report(&self.member.engine.summary(request.period.parse()?, &request.tool)?))
    }
}
