//! Each command of the API. A trait has one `impl`, so this file hands longer work to its neighbours.

use futures::future::join_all;
use pegboard_api::*;
use pegboard_config::edit;
use pegboard_ipc::Role;
use serde_json::{Value, json};
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::health::DOCTOR_PATIENCE;
use super::{Session, catalog, web};
use crate::snapshot::checked;
use crate::{moving_in, snippets, stats};

const MAX_QUERY_CHARS: usize = 1000;

impl Handler for Session {
    async fn status(&self, _: NoParams) -> Result<EngineStatus> {
        Ok(self.engine_status())
    }

    async fn stop(&self, request: StopRequest) -> Result<()> {
        self.stop_engine(request);
        Ok(())
    }

    async fn serve_ui(&self, _: NoParams) -> Result<UiAddress> {
        let session = self.own.upgrade().ok_or_else(|| Error::internal("The session has ended"))?;
        Ok(UiAddress { url: self.ui_address.get_or_init(|| web::start(session)).clone()? })
    }

    async fn reload_config(&self, _: NoParams) -> Result<ReloadReport> {
        let report = block_in_place(|| self.member.engine.reload_with_secrets());
        self.member.engine.refresh_packs().await;
        Ok(report)
    }

    async fn doctor(&self, _: NoParams) -> Result<Vec<Finding>> {
        Ok(self.examine().await)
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
        self.restart(&name)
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

    async fn read_server(&self, ServerName { name }: ServerName) -> Result<ServerEntry> {
        block_in_place(|| edit::read_server(&self.as_saved(), &name))
    }

    async fn edit_server(&self, change: Edit<ServerEntry>) -> Result<()> {
        self.edit_config(|file| edit::edit_server(file, change))
    }

    async fn parse_servers(&self, PastedServers { text }: PastedServers) -> Result<Vec<ServerEntry>> {
        pegboard_config::parse_servers(&text)
    }

    async fn server_log(&self, ServerName { name }: ServerName) -> Result<Vec<LogEntry>> {
        self.log_of(&name)
    }

    async fn server_offers(&self, ServerName { name }: ServerName) -> Result<ServerOffers> {
        let server = self.server(&name)?;
        let list = |kind| server.upstream.list(kind, server.timeout());
        let (resources, templates, prompts) =
            tokio::try_join!(list("resources"), list("resourceTemplates"), list("prompts"))?;
        Ok(ServerOffers { resources, templates, prompts })
    }

    async fn read_resource(&self, ResourceRequest { server, uri }: ResourceRequest) -> Result<Value> {
        self.server(&server)?.request(&self.quiet_run(), "resources/read", json!({"uri": uri})).await
    }

    async fn get_prompt(&self, PromptRequest { server, name, arguments }: PromptRequest) -> Result<Value> {
        self.server(&server)?
            .request(&self.quiet_run(), "prompts/get", json!({"name": name, "arguments": arguments}))
            .await
    }

    async fn begin_login(&self, ServerName { name }: ServerName) -> Result<UiAddress> {
        Ok(UiAddress { url: self.server(&name)?.upstream.begin_login().await? })
    }

    async fn log_out(&self, ServerName { name }: ServerName) -> Result<()> {
        let server = self.server(&name)?;
        server.upstream.settle(DOCTOR_PATIENCE).await;
        server.upstream.log_out().await
    }

    async fn list_questions(&self, _: NoParams) -> Result<Vec<Question>> {
        Ok(self.member.engine.questions.list())
    }

    async fn answer_question(&self, answer: Answer) -> Result<()> {
        self.member.engine.questions.answer(answer)
    }

    async fn list_approvals(&self, _: NoParams) -> Result<Vec<Approval>> {
        Ok(self.member.engine.pending_approvals())
    }

    async fn answer_approval(&self, answer: ApprovalAnswer) -> Result<()> {
        block_in_place(|| self.member.engine.answer_approval(answer))
    }

    async fn read_permissions(&self, _: NoParams) -> Result<Permissions> {
        Ok(edit::read_permissions(self.member.engine.snapshot().config()))
    }

    async fn edit_permissions(&self, change: PermissionsEdit) -> Result<()> {
        self.edit_config(|file| edit::edit_permissions(file, change))
    }

    async fn list_secrets(&self, _: NoParams) -> Result<Vec<SecretView>> {
        block_in_place(|| self.member.engine.vault.list(self.member.engine.snapshot().config()))
    }

    async fn set_secret(&self, SecretChange { name, value }: SecretChange) -> Result<()> {
        let engine = &self.member.engine;
        block_in_place(|| {
            engine.vault.set(&name, value.as_deref()).map(|()| drop(engine.reload_with_secrets()))
        })
    }

    async fn list_clients(&self, _: NoParams) -> Result<Vec<AiClient>> {
        Ok(block_in_place(moving_in::list_clients))
    }

    async fn preview_import(&self, source: ImportSource) -> Result<ImportPreview> {
        block_in_place(|| moving_in::preview_import(&self.member.engine.paths, &source))
    }

    async fn import_servers(&self, request: ImportRequest) -> Result<Vec<String>> {
        self.edit_config(|_| moving_in::import(&self.member.engine.paths, &request))
    }

    async fn preview_connection(&self, request: ConnectRequest) -> Result<ClientChange> {
        block_in_place(|| Ok(moving_in::plan_connection(&self.member.engine.paths, &request)?.change))
    }

    async fn change_connection(&self, request: ConnectRequest) -> Result<ClientChange> {
        let change =
            block_in_place(|| moving_in::plan_connection(&self.member.engine.paths, &request)?.apply())?;
        self.member.engine.announce(EngineEvent::ClientsChanged);
        Ok(change)
    }

    async fn list_tools(&self, _: NoParams) -> Result<Vec<ToolView>> {
        Ok(self.tool_views())
    }

    async fn list_packs(&self, _: NoParams) -> Result<Vec<PackView>> {
        let snapshot = self.member.engine.snapshot();
        Ok(block_in_place(|| {
            snapshot.registry.packs.iter().map(|pack| snapshot.pack_view(&self.member.engine, pack)).collect()
        }))
    }

    async fn set_pack_enabled(&self, PackSwitch { name, enabled }: PackSwitch) -> Result<()> {
        self.switch_pack(&name, enabled)
    }

    async fn create_python_pack(&self, PackName { name }: PackName) -> Result<String> {
        block_in_place(|| Ok(self.member.engine.create_python_pack(name.trim())?.display().to_string()))
    }

    async fn describe_tool(&self, ToolName { name }: ToolName) -> Result<ToolDetail> {
        let snapshot = self.member.engine.snapshot();
        Ok(snapshot.tool_detail(&snapshot.listed_tool(&name)?.1))
    }

    async fn search_tools(&self, ToolQuery { query, limit }: ToolQuery) -> Result<Vec<String>> {
        let hits = block_in_place(|| {
            self.member.engine.search(&text::clip(&query, MAX_QUERY_CHARS), limit, |_| true)
        });
        Ok(hits.into_iter().map(|(tool, _)| tool.name.clone()).collect())
    }

    async fn set_tool_enabled(&self, ToolSwitch { name, enabled }: ToolSwitch) -> Result<()> {
        let snapshot = self.member.engine.snapshot();
        let (pack, tool) = snapshot.listed_tool(&name)?;
        self.edit_config(|file| catalog::switch_tool(file, pack, &tool, enabled))?;
        match self.member.engine.snapshot().refusal(&tool).filter(|_| enabled) {
            Some(rule) => Err(Error::new(ErrorCode::Conflict, format!("{name} stays off: {rule}"))
                .hint("Change that rule in the config.")),
            None => Ok(()),
        }
    }

    async fn model_status(&self, _: NoParams) -> Result<ModelStatus> {
        Ok(block_in_place(|| self.member.engine.model_status()))
    }

    async fn fetch_model(&self, _: NoParams) -> Result<()> {
        self.member.engine.start_model_download();
        Ok(())
    }

    async fn catalog(&self, _: NoParams) -> Result<Value> {
        Ok(self.quiet_run().catalog().await)
    }

    async fn tool_schema(&self, ToolName { name }: ToolName) -> Result<Value> {
        self.quiet_run().tool_schema(&name).await
    }

    async fn explain_tool(&self, ToolName { name }: ToolName) -> Result<Value> {
        self.quiet_run().explain_tool(&name).await
    }

    async fn execute(&self, request: ExecuteRequest) -> Result<Execution> {
        let (tool, output) = self.followed_run("execute".into()).execute_one(request, false).await?;
        let fields = tool
            .operation
            .as_ref()
            .and_then(|operation| serde_json::from_value(operation.output["defaultFields"].clone()).ok());
        Ok(Execution { json: output.json, default_fields: fields.unwrap_or_default() })
    }

    async fn audit(&self, filter: AuditFilter) -> Result<Vec<AuditEvent>> {
        self.member.engine.read_audit(&filter)
    }

    async fn list_services(&self, _: NoParams) -> Result<Vec<ServiceView>> {
        let registry = &self.member.engine.snapshot().registry;
        Ok(registry
            .packs
            .iter()
            .filter_map(|pack| Some(registry.service_of(pack)?.view(&pack.call_as)))
            .collect())
    }

    async fn read_entry(&self, EntryName { kind, name }: EntryName) -> Result<ConfigEntry> {
        block_in_place(|| edit::read_entry(&self.as_saved(), kind, &name))
    }

    async fn edit_entry(&self, change: EntryEdit) -> Result<()> {
        self.edit_config(|file| edit::edit_entry(file, change))
    }

    async fn import_catalog(&self, request: CatalogImport) -> Result<CatalogImported> {
        self.edit_config(|_| moving_in::import_catalog(&self.member.engine.paths, &request))
    }

    async fn list_profiles(&self, _: NoParams) -> Result<Profiles> {
        let snapshot = self.member.engine.snapshot();
        let (config, policy) = (snapshot.config(), &snapshot.config().policy);
        let blocks_changed_tools = policy.on_tool_change == pegboard_config::OnToolChange::Block;
        Ok(Profiles {
            names: config.profiles.keys().cloned().collect(),
            default: policy.default_profile.clone(),
            blocks_changed_tools,
        })
    }

    async fn set_default_profile(&self, ProfileName { name }: ProfileName) -> Result<()> {
        let choice = name.clone().map(pegboard_ipc::ProfileChoice::Named).unwrap_or_default();
        crate::check_profile(self.member.engine.snapshot().config(), &choice)?;
        self.edit_config(|file| edit::set_values(file, &[(["policy", "default_profile"], json!(name))]))
    }

    async fn preview_profile(&self, ProfileDraft { definition }: ProfileDraft) -> Result<Vec<ToolVerdict>> {
        block_in_place(|| Ok(self.verdicts(&edit::to_profile(&definition)?)))
    }

    async fn list_sessions(&self, _: NoParams) -> Result<Vec<ClientSession>> {
        Ok(self.sessions())
    }

    async fn set_session_profile(&self, change: SessionProfile) -> Result<()> {
        self.give_profile(change)
    }

    async fn list_tool_changes(&self, _: NoParams) -> Result<Vec<ToolChange>> {
        let engine = &self.member.engine;
        if self.member.client.role == Role::Cli {
            self.settle_packs().await;
        }
        block_in_place(|| engine.tool_changes())
    }

    async fn accept_tool_change(&self, change: ChangeAcceptance) -> Result<()> {
        block_in_place(|| self.member.engine.accept_change(change))
    }

    async fn set_blocking_changed_tools(&self, Switch { enabled }: Switch) -> Result<()> {
        let choice = if enabled { "block" } else { "warn" };
        self.edit_config(|file| edit::set_values(file, &[(["policy", "on_tool_change"], choice.into())]))
    }

    async fn list_snippets(&self, _: NoParams) -> Result<Vec<SnippetView>> {
        Ok(block_in_place(|| catalog::snippet_views(&self.as_saved())))
    }

    async fn edit_snippet(&self, change: Edit<SnippetEntry>) -> Result<Option<SnippetEntry>> {
        self.edit_config(|file| edit::edit_snippet(file, change))
    }

    async fn preview_snippet(&self, trial: SnippetTrial) -> Result<SnippetPreview> {
        let mut preview = block_in_place(|| snippets::preview(&trial));
        if let Some(code) = &preview.code {
            // Without Jinja's own lines, a line of the code is that line of the body.
            let lines_agree = code.trim().lines().count() == trial.snippet.body.trim_end().lines().count();
            let problem = self.quiet_run().check(code).await?;
            preview.problem =
                problem.map(|problem| CodeProblem { line: problem.line.filter(|_| lines_agree), ..problem });
        }
        Ok(preview)
    }

    async fn list_aliases(&self, _: NoParams) -> Result<Vec<AliasView>> {
        let (run, snapshot) = (self.quiet_run(), self.member.engine.snapshot());
        let mut views =
            join_all(snapshot.config().alias.iter().map(|(name, target)| run.alias_view(name, target))).await;
        views.sort_by(|a, b| a.entry.name.cmp(&b.entry.name));
        Ok(views)
    }

    async fn edit_alias(&self, change: Edit<AliasEntry>) -> Result<()> {
        self.edit_config(|file| edit::edit_alias(file, change))
    }

    async fn read_config_files(&self, _: NoParams) -> Result<Vec<ConfigFile>> {
        block_in_place(|| self.config_files().iter().map(|file| edit::read_text(file)).collect())
    }

    async fn check_config_file(&self, ConfigFile { path, text }: ConfigFile) -> Result<Vec<Diagnostic>> {
        let main_file = &self.member.engine.paths.config;
        block_in_place(|| {
            Ok(checked(pegboard_config::load_draft(main_file, &self.config_file(&path)?, &text)).diagnostics)
        })
    }

    async fn edit_config_file(&self, change: ConfigFileEdit) -> Result<ReloadReport> {
        let engine = &self.member.engine;
        self.edit_config(|_| {
            self.config_file(&change.path)?;
            edit::replace_text(change).map(|()| engine.reload())
        })
    }

    async fn run(&self, RunRequest { command, run_id, max_bytes }: RunRequest) -> Result<RunReport> {
        let (cancel, run) = (CancellationToken::new(), self.followed_run(run_id.clone()));
        self.runs.lock().retain(|_, other| !other.is_cancelled());
        self.runs.lock().insert(run_id, cancel.clone());
        let _marks_it_ended = cancel.drop_guard_ref();
        run.report(&command, run.execute(&command, &cancel).await, max_bytes)
    }

    async fn cancel_run(&self, RunId { run_id }: RunId) -> Result<()> {
        self.runs.lock().remove(&run_id).inspect(CancellationToken::cancel);
        Ok(())
    }

    async fn check_code(&self, Code { command }: Code) -> Result<Option<CodeProblem>> {
        self.quiet_run().check(&command).await
    }

    async fn list_runs(&self, filter: RunFilter) -> Result<RunPage> {
        self.read_history(|store| store.runs(&filter))
    }

    async fn read_run(&self, PastRun { id }: PastRun) -> Result<RunDetail> {
        self.read_history(|store| store.run(id))
    }

    async fn read_result(&self, request: PageRequest) -> Result<Page> {
        block_in_place(|| {
            self.member.engine.stored_result(&self.member.client, &request.handle)?.page(&request)
        })
    }

    async fn list_results(&self, _: NoParams) -> Result<Vec<ResultRow>> {
        let engine = &self.member.engine;
        block_in_place(|| engine.store()?.results(engine.snapshot().retention(), pegboard_store::now_ms()))
    }

    async fn read_lines(&self, LinesRequest { handle, numbers }: LinesRequest) -> Result<Vec<ResultLine>> {
        block_in_place(|| self.member.engine.stored_result(&self.member.client, &handle)?.lines(&numbers))
    }

    async fn find_lines(&self, FindRequest { handle, search, fuzzy }: FindRequest) -> Result<FoundLines> {
        block_in_place(|| {
            self.member.engine.stored_result(&self.member.client, &handle)?.find(&search, fuzzy)
        })
    }

    async fn pin_result(&self, ResultPin { handle, pinned }: ResultPin) -> Result<()> {
        self.change_result(&handle, |store, result| store.pin(&result, pinned))
    }

    async fn delete_result(&self, ResultHandle { handle }: ResultHandle) -> Result<()> {
        self.change_result(&handle, |store, result| store.delete(result))
    }

    async fn stats(&self, request: StatsRequest) -> Result<Value> {
        self.summarize(&request, |summary| Ok(summary.to_json(crate::ot::Info::Full)))
    }

    async fn stats_html(&self, request: StatsRequest) -> Result<String> {
        self.summarize(&request, stats::report)
    }

    async fn dashboard(&self, request: StatsRequest) -> Result<Dashboard> {
        self.summarize(&request, stats::dashboard)
    }

    async fn list_providers(&self, _: NoParams) -> Result<Vec<ChatProvider>> {
        Ok(self.member.engine.providers().await)
    }

    async fn add_provider(&self, provider: NewProvider) -> Result<()> {
        block_in_place(|| self.member.engine.add_provider(provider))
    }

    async fn list_models(&self, ProviderName { provider }: ProviderName) -> Result<Vec<String>> {
        self.member.engine.provider(&provider).await?.models().await
    }

    async fn context_window(&self, ChatModel { provider, model }: ChatModel) -> Result<Option<u64>> {
        let engine = &self.member.engine;
        Ok(engine.model_facts(&engine.provider(&provider).await?, &model).await.window)
    }

    async fn chat_offer(&self, settings: ChatSettings) -> Result<ChatOffer> {
        Ok(self.quiet_run().chat_offer(&settings).await)
    }

    async fn list_chats(&self, ChatQuery { search }: ChatQuery) -> Result<Vec<ChatRow>> {
        block_in_place(|| self.member.engine.store()?.chats(&search))
    }

    async fn create_chat(&self, settings: ChatSettings) -> Result<Chat> {
        block_in_place(|| self.member.engine.create_chat(&settings))
    }

    async fn read_chat(&self, ChatId { id }: ChatId) -> Result<Chat> {
        block_in_place(|| self.member.engine.read_chat(id))
    }

    async fn edit_chat(&self, edit: ChatEdit) -> Result<()> {
        block_in_place(|| self.member.engine.edit_chat(edit))
    }

    async fn delete_chat(&self, ChatId { id }: ChatId) -> Result<()> {
        block_in_place(|| self.member.engine.delete_chat(id))
    }

    async fn send_chat(&self, turn: ChatTurn) -> Result<()> {
        let (on_run_event, own_events) = (self.follower(format!("chat-{}", turn.id)), self.progress.clone());
        crate::chat::Asker { member: &self.member, seat: &self.chat_seat, on_run_event, own_events }
            .send(turn)
            .await
    }

    async fn stop_chat(&self, ChatId { id }: ChatId) -> Result<()> {
        self.member.engine.stop_chat(id);
        Ok(())
    }

    async fn voice_status(&self, _: NoParams) -> Result<VoiceStatus> {
        Ok(block_in_place(|| self.member.engine.voice_status()))
    }

    async fn fetch_voice(&self, _: NoParams) -> Result<()> {
        self.member.engine.fetch_voice();
        Ok(())
    }

    async fn export(&self, what: Export) -> Result<ExportFile> {
        match what {
            Export::Chat { id } => block_in_place(|| self.member.engine.export_chat(id)),
            Export::Stats { period, tool } => Ok(ExportFile {
                name: format!("pegboard-{}.html", jiff::ZonedDateTime::now().date()),
                text: self.summarize(&StatsRequest { period, tool }, stats::report)?,
            }),
            Export::Result { handle } => block_in_place(|| {
                let result = self.member.engine.stored_result(&self.member.client, &handle)?;
                let name =
                    format!("result-{}.{}", result.handle, if result.is_json { "json" } else { "txt" });
                Ok(ExportFile { name, text: result.text()? })
            }),
        }
    }
}
