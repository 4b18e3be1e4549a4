//! Each command of the API. A trait has one `impl`, so this file hands longer work to its neighbours.

use crate::reload::checked;
use crate::run::{Run, Setting, reply, snippets};
use crate::serve::chat::Asker;
use crate::serve::execute::execute_one;
use crate::serve::import;
use crate::serve::install::{self, discover, updating};
use crate::sources::{self, HasOperation, PackSource, Servers, python};
use crate::state::{check_profile, stats};
use futures::future::join_all;
use pegboard_api::*;
use pegboard_config::edit;
use pegboard_ipc::Role;
use pegboard_store::now_ms;
use serde_json::{Value, json};
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::{Session, catalog, confinement, health, permissions, profiles, renaming, servers, web};

const MAX_QUERY_CHARS: usize = 1000;
const MAX_RULES: usize = 2000;

impl Handler for Session {
    async fn status(&self, _: NoParams) -> Result<EngineStatus> {
        Ok(health::engine_status(self.engine()))
    }

    async fn stop(&self, request: StopRequest) -> Result<()> {
        health::stop_engine(self.engine(), request);
        Ok(())
    }

    async fn serve_ui(&self, _: NoParams) -> Result<UiAddress> {
        let session = self.own.upgrade().ok_or_else(|| Error::internal("The session has ended"))?;
        // From here on its pages count as windows, and the session itself does not.
        *self.window.lock() = None;
        Ok(UiAddress { url: self.ui_address.get_or_init(|| web::start(session)).clone()? })
    }

    async fn reload_config(&self, _: NoParams) -> Result<ReloadReport> {
        let report = block_in_place(|| self.engine().reload_with_secrets());
        crate::serve::http::disconnect_revoked(self.engine());
        self.engine().refresh_packs().await;
        Ok(report)
    }

    async fn doctor(&self, _: NoParams) -> Result<Vec<Finding>> {
        Ok(health::examine(&self.quiet_run()).await)
    }

    async fn read_window_state(&self, _: NoParams) -> Result<Vec<WindowValue>> {
        block_in_place(|| self.engine().store()?.window_state().read())
    }

    async fn set_window_state(&self, value: WindowValue) -> Result<()> {
        block_in_place(|| self.engine().store()?.window_state().set(value))
    }

    async fn list_servers(&self, _: NoParams) -> Result<Vec<ServerView>> {
        let snapshot = self.engine().snapshot();
        Ok(snapshot
            .registry
            .servers()
            .into_iter()
            .map(|(pack, server)| {
                servers::view(self.engine(), pack, server, snapshot.policy().allowed_tools(pack).len())
            })
            .collect())
    }

    async fn set_server_enabled(&self, ServerSwitch { name, enabled }: ServerSwitch) -> Result<()> {
        self.edit_config(|file| {
            edit::set_server_enabled(file, &name, enabled)?;
            self.engine().clients().forget_server_switches(|other, _| other == name);
            Ok(())
        })
    }

    async fn restart_server(&self, ServerName { name }: ServerName) -> Result<()> {
        servers::restart(self.engine(), &name)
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
            )?;
            // A namesake that was removed in a text editor may have left its home.
            sources::move_home(self.engine().paths(), name.trim(), None)
        })
    }

    async fn remove_server(&self, ServerName { name }: ServerName) -> Result<()> {
        renaming::remove_server(self.engine(), &name, |file| edit::remove_server(file, &name)).await
    }

    async fn read_server(&self, ServerName { name }: ServerName) -> Result<ServerEntry> {
        block_in_place(|| edit::read_server(&self.as_saved(), &name))
    }

    async fn edit_server(&self, change: Edit<ServerEntry>) -> Result<()> {
        let removed =
            change.before.as_ref().filter(|_| change.after.is_none()).map(|before| before.name.clone());
        match removed {
            Some(name) => {
                renaming::remove_server(self.engine(), &name, |file| edit::edit_server(file, change, None))
                    .await
            }
            None => block_in_place(|| renaming::edit_server(self.engine(), change)),
        }
    }

    async fn parse_servers(&self, PastedServers { text }: PastedServers) -> Result<Vec<ServerEntry>> {
        pegboard_config::parse_servers(&text)
    }

    async fn check_server(&self, ServerName { name }: ServerName) -> Result<ServerCheck> {
        install::check_server(self.engine(), self.member.client(), &name).await
    }

    async fn read_confinement(&self, ServerName { name }: ServerName) -> Result<Confinement> {
        self.engine().settled().await;
        block_in_place(|| confinement::read(self.engine(), &name))
    }

    async fn set_confinement(&self, change: ConfinementEdit) -> Result<()> {
        block_in_place(|| confinement::change(self.engine(), change))
    }

    async fn find_servers(&self, ServerQuery { text }: ServerQuery) -> Result<Vec<FoundServer>> {
        Ok(block_in_place(|| discover::find(self.engine(), &text)))
    }

    async fn registry_status(&self, _: NoParams) -> Result<RegistryStatus> {
        Ok(block_in_place(|| discover::status(self.engine())))
    }

    async fn set_registry(&self, RegistryChoice { url }: RegistryChoice) -> Result<()> {
        block_in_place(|| discover::choose(self.engine(), url.as_deref()))
    }

    async fn refresh_registry(&self, _: NoParams) -> Result<RegistryStatus> {
        discover::refresh(self.engine()).await;
        self.registry_status(NoParams {}).await
    }

    async fn install_form(&self, source: InstallSource) -> Result<InstallForm> {
        install::form(self.engine(), &self.installer, &source).await
    }

    async fn install_server(&self, request: InstallRequest) -> Result<ServerCheck> {
        let job = self.job(&request.id);
        job.run(self.member.client().gone(), install::install(&job, request)).await
    }

    async fn cancel_install(&self, InstallId { id }: InstallId) -> Result<()> {
        self.installer.cancel(&id);
        Ok(())
    }

    async fn find_updates(&self, _: NoParams) -> Result<Vec<ServerUpdate>> {
        updating::find_all(self.engine()).await
    }

    async fn prepare_update(&self, request: UpdateRequest) -> Result<UpdatePlan> {
        let job = self.job(&request.id);
        job.run(self.member.client().gone(), updating::prepare(&job, request)).await
    }

    async fn finish_update(&self, decision: UpdateDecision) -> Result<()> {
        block_in_place(|| updating::finish(self.engine(), &self.installer, decision))
    }

    async fn roll_back_server(&self, ServerName { name }: ServerName) -> Result<()> {
        block_in_place(|| updating::roll_back(self.engine(), &name))
    }

    async fn server_log(&self, ServerName { name }: ServerName) -> Result<Vec<LogEntry>> {
        servers::log_of(self.engine(), &name)
    }

    async fn server_offers(&self, ServerName { name }: ServerName) -> Result<ServerOffers> {
        let snapshot = self.engine().snapshot();
        let (_, server) = snapshot.registry.server(&name)?;
        let list = |kind| server.shared().list(kind, server.timeout());
        let (resources, templates, prompts) =
            tokio::try_join!(list("resources"), list("resourceTemplates"), list("prompts"))?;
        Ok(ServerOffers { resources, templates, prompts })
    }

    async fn read_resource(&self, ResourceRequest { server, uri }: ResourceRequest) -> Result<Value> {
        servers::request_offer(&self.quiet_run(), &server, "resources/read", json!({"uri": uri})).await
    }

    async fn get_prompt(&self, PromptRequest { server, name, arguments }: PromptRequest) -> Result<Value> {
        servers::request_offer(
            &self.quiet_run(),
            &server,
            "prompts/get",
            json!({"name": name, "arguments": arguments}),
        )
        .await
    }

    async fn begin_login(&self, ServerName { name }: ServerName) -> Result<UiAddress> {
        let snapshot = self.engine().snapshot();
        let (_, server) = snapshot.registry.server(&name)?;
        Ok(UiAddress { url: server.shared().begin_login().await? })
    }

    async fn log_out(&self, ServerName { name }: ServerName) -> Result<()> {
        let snapshot = self.engine().snapshot();
        let (_, server) = snapshot.registry.server(&name)?;
        server.shared().settle(health::DOCTOR_TIMEOUT).await;
        server.shared().log_out().await
    }

    async fn list_questions(&self, _: NoParams) -> Result<Vec<Question>> {
        Ok(self.engine().questions().list())
    }

    async fn answer_question(&self, answer: Answer) -> Result<()> {
        self.engine().questions().answer(answer)
    }

    async fn list_approvals(&self, _: NoParams) -> Result<Vec<Approval>> {
        Ok(self.engine().approvals().pending(now_ms()))
    }

    async fn answer_approval(&self, answer: ApprovalAnswer) -> Result<()> {
        block_in_place(|| self.engine().answer_approval(answer))
    }

    async fn read_permissions(&self, _: NoParams) -> Result<Permissions> {
        Ok(edit::read_permissions(self.engine().snapshot().config()))
    }

    async fn edit_permissions(&self, change: PermissionsEdit) -> Result<()> {
        block_in_place(|| permissions::save(self.engine(), change))
    }

    async fn match_rules(&self, RuleList { rules }: RuleList) -> Result<Vec<RuleMatch>> {
        if rules.len() > MAX_RULES || rules.iter().any(|rule| rule.len() > MAX_QUERY_CHARS) {
            return Err(Error::limit(format!(
                "Up to {MAX_RULES} rules of {MAX_QUERY_CHARS} bytes can be counted at once"
            )));
        }
        let snapshot = self.engine().snapshot();
        Ok(block_in_place(|| {
            let counter = pegboard_tools::RuleCounter::new(snapshot.policy());
            rules.iter().map(|rule| counter.describe(rule)).collect()
        }))
    }

    async fn list_secrets(&self, _: NoParams) -> Result<Vec<SecretView>> {
        block_in_place(|| {
            self.engine()
                .environment()
                .vault()
                .list(self.engine().snapshot().config(), &pegboard_packs::keys())
        })
    }

    async fn set_secret(&self, SecretChange { name, value }: SecretChange) -> Result<()> {
        let engine = self.engine();
        block_in_place(|| {
            engine.with_write_lock(|lock| engine.environment().vault().set(lock, &name, value.as_deref()))?;
            engine.reload_with_secrets();
            Ok(())
        })
    }

    async fn list_clients(&self, _: NoParams) -> Result<Vec<AiClient>> {
        Ok(block_in_place(import::list_clients))
    }

    async fn preview_import(&self, source: ImportSource) -> Result<ImportPreview> {
        block_in_place(|| import::preview(self.engine().paths(), &source))
    }

    async fn import_servers(&self, request: ImportRequest) -> Result<Vec<String>> {
        self.write_and_reload(|lock| import::servers(lock, self.engine().paths(), &request))
    }

    async fn try_servers(&self, _: NoParams) -> Result<()> {
        servers::try_all(&self.quiet_run()).await;
        Ok(())
    }

    async fn preview_connection(&self, request: ConnectRequest) -> Result<ClientChange> {
        block_in_place(|| Ok(import::plan_connection(self.engine().paths(), &request)?.change))
    }

    async fn change_connection(&self, request: ConnectRequest) -> Result<ClientChange> {
        let engine = self.engine();
        let apply = |lock: &_| import::apply(lock, import::plan_connection(engine.paths(), &request)?);
        let change = block_in_place(|| engine.with_write_lock(apply))?;
        self.engine().announce(EngineEvent::ClientsChanged);
        Ok(change)
    }

    async fn list_tools(&self, _: NoParams) -> Result<Vec<ToolView>> {
        Ok(self.tool_views())
    }

    async fn list_packs(&self, _: NoParams) -> Result<Vec<PackView>> {
        let snapshot = self.engine().snapshot();
        Ok(block_in_place(|| {
            snapshot
                .registry
                .packs
                .iter()
                .map(|pack| catalog::pack_view(&snapshot, &self.member, pack))
                .collect()
        }))
    }

    async fn set_pack_enabled(&self, PackSwitch { name, enabled }: PackSwitch) -> Result<()> {
        self.switch_pack(&name, enabled)
    }

    async fn create_python_pack(&self, PackName { name }: PackName) -> Result<String> {
        let new = pegboard_packs::NewPack::named(name.trim());
        block_in_place(|| Ok(python::create_pack(self.engine(), &new)?.display().to_string()))
    }

    async fn describe_tool(&self, ToolName { name }: ToolName) -> Result<ToolDetail> {
        let snapshot = self.engine().snapshot();
        Ok(catalog::tool_detail(self.engine(), &snapshot, &catalog::listed_tool(&snapshot, &name)?.1))
    }

    async fn search_tools(&self, ToolQuery { query, limit }: ToolQuery) -> Result<Vec<String>> {
        let hits = block_in_place(|| {
            self.engine().search().find(
                &self.engine().snapshot().corpus(),
                &text::clip(&query, MAX_QUERY_CHARS),
                limit,
                |_| true,
            )
        });
        Ok(hits.into_iter().map(|(tool, _)| tool.name.clone()).collect())
    }

    async fn set_tool_enabled(&self, ToolSwitch { name, enabled }: ToolSwitch) -> Result<()> {
        let snapshot = self.engine().snapshot();
        let (pack, tool) = catalog::listed_tool(&snapshot, &name)?;
        self.edit_config(|file| catalog::switch_tool(file, pack, &tool, enabled))?;
        match self.engine().snapshot().policy().refusal(&tool).filter(|_| enabled) {
            Some(rule) => Err(Error::new(ErrorCode::Conflict, format!("{name} stays off: {rule}"))
                .hint("Change that rule in the config.")),
            None => Ok(()),
        }
    }

    async fn model_status(&self, _: NoParams) -> Result<ModelStatus> {
        Ok(block_in_place(|| health::model_status(self.engine())))
    }

    async fn fetch_model(&self, _: NoParams) -> Result<()> {
        self.engine().model_download().start();
        Ok(())
    }

    async fn catalog(&self, _: NoParams) -> Result<Value> {
        Ok(sources::catalog::catalog(&self.quiet_run()).await)
    }

    async fn tool_schema(&self, ToolName { name }: ToolName) -> Result<Value> {
        sources::catalog::tool_schema(&self.quiet_run(), &name).await
    }

    async fn explain_tool(&self, ToolName { name }: ToolName) -> Result<Value> {
        sources::catalog::explain_tool(&self.quiet_run(), &name).await
    }

    async fn execute(&self, request: ExecuteRequest) -> Result<Execution> {
        let (tool, output) = execute_one(&self.followed_run("execute".into()), request, false).await?;
        let fields = tool
            .operation()
            .and_then(|operation| serde_json::from_value(operation.output["defaultFields"].clone()).ok());
        Ok(Execution { json: output.json, default_fields: fields.unwrap_or_default() })
    }

    async fn audit(&self, filter: AuditFilter) -> Result<Vec<AuditEvent>> {
        block_in_place(|| self.engine().history().audit_events(&filter))
    }

    async fn list_services(&self, _: NoParams) -> Result<Vec<ServiceView>> {
        let registry = &self.engine().snapshot().registry;
        Ok(registry.packs.iter().filter_map(|pack| Some(pack.service()?.view(&pack.call_as))).collect())
    }

    async fn read_entry(&self, EntryName { kind, name }: EntryName) -> Result<ConfigEntry> {
        block_in_place(|| edit::read_entry(&self.as_saved(), kind, &name))
    }

    async fn edit_entry(&self, change: EntryEdit) -> Result<()> {
        block_in_place(|| renaming::edit_entry(self.engine(), change))
    }

    async fn import_catalog(&self, request: CatalogImport) -> Result<CatalogImported> {
        self.write_and_reload(|lock| import::catalog(lock, self.engine().paths(), &request))
    }

    async fn list_profiles(&self, _: NoParams) -> Result<Profiles> {
        let snapshot = self.engine().snapshot();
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
        check_profile(self.engine().snapshot().config(), &choice)?;
        self.edit_config(|file| edit::set_values(file, &[(["policy", "default_profile"], json!(name))]))
    }

    async fn preview_profile(&self, ProfileDraft { definition }: ProfileDraft) -> Result<Vec<ToolVerdict>> {
        block_in_place(|| Ok(profiles::verdicts(&self.quiet_run(), &edit::to_profile(&definition)?)))
    }

    async fn list_sessions(&self, _: NoParams) -> Result<Vec<ClientSession>> {
        Ok(profiles::sessions(self.engine()))
    }

    async fn set_session_profile(&self, change: SessionProfile) -> Result<()> {
        block_in_place(|| profiles::give_profile(self.engine(), change))
    }

    async fn list_tool_changes(&self, _: NoParams) -> Result<Vec<ToolChange>> {
        let engine = self.engine();
        if self.member.client().role() == Role::Cli {
            health::settle_packs(self.engine()).await;
        }
        block_in_place(|| profiles::tool_changes(engine))
    }

    async fn accept_tool_change(&self, change: ChangeAcceptance) -> Result<()> {
        let engine = self.engine();
        block_in_place(|| engine.pins().accept(engine.changed_tools(), change))?;
        engine.clients().agents().iter().for_each(|client| client.note_new_view());
        engine.announce(EngineEvent::ServersChanged);
        Ok(())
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
        let (run, snapshot) = (self.quiet_run(), self.engine().snapshot());
        let mut views = join_all(
            snapshot.config().alias.iter().map(|(name, target)| catalog::alias_view(&run, name, target)),
        )
        .await;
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
        let main_file = &self.engine().paths().config;
        block_in_place(|| {
            Ok(checked(pegboard_config::load_draft(main_file, &self.config_file(&path)?, &text)).diagnostics)
        })
    }

    async fn edit_config_file(&self, change: ConfigFileEdit) -> Result<ReloadReport> {
        let engine = self.engine();
        block_in_place(|| {
            self.config_file(&change.path)?;
            engine.with_write_lock(|_| edit::replace_text(change))?;
            Ok(engine.reload())
        })
    }

    async fn run(&self, RunRequest { command, run_id, max_bytes, as_run }: RunRequest) -> Result<RunReport> {
        let stand_in = match as_run {
            Some(id) => block_in_place(|| Setting::stand_in(&self.member, id))?,
            None => None,
        };
        let member = stand_in.as_ref().unwrap_or(&self.member);
        let run = Run::new(member).followed_by(self.follower(run_id.clone()));
        // A stand-in's run must end with the session too.
        let cancel = match stand_in {
            Some(_) => self.member.client().gone().child_token(),
            None => CancellationToken::new(),
        };
        self.runs.lock().retain(|_, other| !other.is_cancelled());
        self.runs.lock().insert(run_id, cancel.clone());
        let _marks_it_ended = cancel.drop_guard_ref();
        reply::to_person(&run, &command, run.execute(&command, &cancel).await, max_bytes)
    }

    async fn cancel_run(&self, RunId { run_id }: RunId) -> Result<()> {
        if let Some(cancel) = self.runs.lock().remove(&run_id) {
            cancel.cancel();
        }
        Ok(())
    }

    async fn list_work(&self, _: NoParams) -> Result<Vec<WorkView>> {
        Ok(block_in_place(|| self.engine().work().views(self.engine().redactor())))
    }

    async fn stop_work(&self, WorkId { id }: WorkId) -> Result<()> {
        self.engine().work().stop(&id)
    }

    async fn check_code(&self, Code { command }: Code) -> Result<Option<CodeProblem>> {
        self.quiet_run().check(&command).await
    }

    async fn list_runs(&self, filter: RunFilter) -> Result<RunPage> {
        let is_recording = self.engine().snapshot().config().stats.enabled;
        self.read_history(|store| store.runs(&filter, is_recording))
    }

    async fn read_run(&self, PastRun { id }: PastRun) -> Result<RunDetail> {
        self.read_history(|store| store.run(id))
    }

    async fn read_result(&self, request: PageRequest) -> Result<Page> {
        let handle = request.handle.clone();
        self.read_stored(&handle, move |stored| stored.page(&request)).await
    }

    async fn list_results(&self, _: NoParams) -> Result<Vec<ResultRow>> {
        let engine = self.engine();
        block_in_place(|| engine.store()?.results(engine.retention(), now_ms()))
    }

    async fn read_lines(&self, LinesRequest { handle, numbers }: LinesRequest) -> Result<Vec<ResultLine>> {
        block_in_place(|| self.engine().stored_result(self.member.client(), &handle)?.lines(&numbers))
    }

    async fn find_lines(&self, FindRequest { handle, search, fuzzy }: FindRequest) -> Result<FoundLines> {
        self.read_stored(&handle, move |stored| stored.find(&search, fuzzy)).await
    }

    async fn pin_result(&self, ResultPin { handle, pinned }: ResultPin) -> Result<()> {
        self.change_result(&handle, |store, result| store.pin(&result, pinned, now_ms()))
    }

    async fn delete_result(&self, ResultHandle { handle }: ResultHandle) -> Result<()> {
        self.change_result(&handle, |store, result| store.delete(result))
    }

    async fn stats(&self, request: StatsRequest) -> Result<Value> {
        self.summarize(&request, |summary| Ok(summary.to_json(pegboard_tools::Info::Full)))
    }

    async fn stats_html(&self, request: StatsRequest) -> Result<String> {
        self.summarize(&request, stats::report)
    }

    async fn dashboard(&self, request: StatsRequest) -> Result<Dashboard> {
        self.summarize(&request, stats::dashboard)
    }

    async fn list_providers(&self, _: NoParams) -> Result<Vec<ChatProvider>> {
        Ok(self.chats.providers(self.member.client()).await)
    }

    async fn add_provider(&self, provider: NewProvider) -> Result<()> {
        block_in_place(|| self.chats.add_provider(provider))
    }

    async fn list_models(&self, ProviderName { provider }: ProviderName) -> Result<Vec<String>> {
        self.chats.provider(self.member.client(), &provider).await?.models().await
    }

    async fn context_window(&self, ChatModel { provider, model }: ChatModel) -> Result<Option<u64>> {
        Ok(self
            .chats
            .model_facts(&self.chats.provider(self.member.client(), &provider).await?, &model)
            .await
            .window)
    }

    async fn chat_offer(&self, settings: ChatSettings) -> Result<ChatOffer> {
        Ok(crate::serve::chat::offer(&self.quiet_run(), &self.chats, &settings).await)
    }

    async fn list_chats(&self, ChatQuery { search }: ChatQuery) -> Result<Vec<ChatRow>> {
        block_in_place(|| self.engine().store()?.chats().chats(&search))
    }

    async fn create_chat(&self, settings: ChatSettings) -> Result<Chat> {
        block_in_place(|| self.chats.create_chat(&settings))
    }

    async fn read_chat(&self, ChatId { id }: ChatId) -> Result<Chat> {
        block_in_place(|| self.chats.read_chat(id))
    }

    async fn edit_chat(&self, edit: ChatEdit) -> Result<()> {
        block_in_place(|| self.chats.edit_chat(edit))
    }

    async fn delete_chat(&self, ChatId { id }: ChatId) -> Result<()> {
        block_in_place(|| self.chats.delete_chat(id))
    }

    async fn send_chat(&self, turn: ChatTurn) -> Result<()> {
        let asker = Asker {
            member: &self.member,
            chats: &self.chats,
            last_client: &self.chat_client,
            on_run_event: self.follower(format!("chat-{}", turn.id)),
            own_events: self.progress.clone(),
        };
        asker.send(turn).await
    }

    async fn stop_chat(&self, ChatId { id }: ChatId) -> Result<()> {
        self.chats.stop_chat(id);
        Ok(())
    }

    async fn voice_status(&self, _: NoParams) -> Result<VoiceStatus> {
        Ok(block_in_place(|| self.chats.voice_status()))
    }

    async fn fetch_voice(&self, _: NoParams) -> Result<()> {
        self.chats.fetch_voice();
        Ok(())
    }

    async fn export(&self, what: Export) -> Result<ExportFile> {
        match what {
            Export::Chat { id } => block_in_place(|| self.chats.export_chat(id)),
            Export::Stats { period, tool } => Ok(ExportFile {
                name: format!("pegboard-{}.html", jiff::ZonedDateTime::now().date()),
                text: self.summarize(&StatsRequest { period, tool }, stats::report)?,
            }),
            Export::Result { handle } => block_in_place(|| {
                let result = self.engine().stored_result(self.member.client(), &handle)?;
                let name =
                    format!("result-{}.{}", result.handle, if result.is_json { "json" } else { "txt" });
                Ok(ExportFile { name, text: result.text()? })
            }),
        }
    }
}
