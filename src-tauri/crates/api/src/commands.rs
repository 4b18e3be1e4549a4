//! The command list. The handler trait, the dispatcher, the Rust client and the TypeScript types derive from it.

use serde_json::Value;

use crate::*;

/// Carries one command to an engine.
pub trait Transport: Sync {
    fn request(&self, command: &str, params: Value) -> impl Future<Output = Result<Value>> + Send;
}

/// Typed calls over any [`Transport`].
#[derive(Clone)]
pub struct Client<T>(pub T);

macro_rules! commands {
    ($names:ident, $handler:ident, $dispatch:ident, $describe:ident: $($(#[$doc:meta])* $name:ident($params:ty) -> $result:ty;)*) => {
        pub trait $handler: Sync {
            $($(#[$doc])* fn $name(&self, params: $params) -> impl Future<Output = Result<$result>> + Send;)*
        }

        /// Each command's name, so that the compiler checks a list of them.
        pub struct $names;

        #[allow(non_upper_case_globals)]
        impl $names {
            $(pub const $name: &str = stringify!($name);)*
        }

        pub async fn $dispatch(handler: &impl $handler, command: &str, params: Value) -> Result<Value> {
            let params = if params.is_null() { Value::Object(Default::default()) } else { params };
            match command {
                $(stringify!($name) => {
                    let params = serde_json::from_value(params)
                        .map_err(|error| Error::invalid(format!("Bad parameters for {command}: {error}")))?;
                    serde_json::to_value(handler.$name(params).await?).map_err(Error::internal)
                })*
                _ => Err(Error::not_found(format!("This engine has no command named {command}"))
                    .hint("It may be an older version. Run `pegboard stop`, or restart the app.")),
            }
        }

        impl<T: Transport> Client<T> {
            $($(#[$doc])* pub async fn $name(&self, params: $params) -> Result<$result> {
                let params = serde_json::to_value(params).map_err(Error::internal)?;
                serde_json::from_value(self.0.request(stringify!($name), params).await?).map_err(Error::internal)
            })*
        }

        #[cfg(test)]
        pub(crate) fn $describe(output: &mut crate::typescript::Output) {
            $(output.command::<$params, $result>(stringify!($name));)*
        }
    };
}

commands! {
    Command, Handler, dispatch, describe:

    status(NoParams) -> EngineStatus;
    /// Ends the engine after replying.
    stop(StopRequest) -> ();
    /// Starts the browser listener if needed and returns its address, token included.
    serve_ui(NoParams) -> UiAddress;
    reload_config(NoParams) -> ReloadReport;
    /// Everything that is wrong now, for `pegboard doctor`.
    doctor(NoParams) -> Vec<Finding>;
    /// What the window remembers for this config, whatever address it has next time.
    read_window_state(NoParams) -> Vec<WindowValue>;
    /// Up to 200 keys, with 4 MB in each.
    set_window_state(WindowValue) -> ();

    list_servers(NoParams) -> Vec<ServerView>;
    /// Saves `enabled` to the config and drops agents' overrides of that server.
    set_server_enabled(ServerSwitch) -> ();
    restart_server(ServerName) -> ();
    add_server(NewServer) -> ();
    remove_server(ServerName) -> ();
    read_server(ServerName) -> ServerEntry;
    /// Writes only the keys that differ between `before` and `after`.
    edit_server(Edit<ServerEntry>) -> ();
    /// Saves nothing. A server that the text does not name has an empty name.
    parse_servers(PastedServers) -> Vec<ServerEntry>;

    /// Starts it if it does not run, and waits until it has listed its tools or failed.
    check_server(ServerName) -> ServerCheck;
    /// These two also take a Python pack.
    read_confinement(ServerName) -> Confinement;
    set_confinement(ConfinementEdit) -> ();

    /// The best 50, bundled ones first, or the whole catalogue for an empty text. It searches the copy of the registry as it is, and sends nothing.
    find_servers(ServerQuery) -> Vec<FoundServer>;
    registry_status(NoParams) -> RegistryStatus;
    /// Saves `discover.registry`. Follow it with `refresh_registry`.
    set_registry(RegistryChoice) -> ();
    /// Brings the copy up to date, unless that was done in the last hour. A failure is in the status.
    refresh_registry(NoParams) -> RegistryStatus;
    install_form(InstallSource) -> InstallForm;
    /// Installs it, starts it, and only then saves it. A server that does not start is a reply: see `is_saved`.
    install_server(InstallRequest) -> ServerCheck;
    /// Also ends `prepare_update`.
    cancel_install(InstallId) -> ();
    /// Asks each installed server's source for its newest version.
    find_updates(NoParams) -> Vec<ServerUpdate>;
    prepare_update(UpdateRequest) -> UpdatePlan;
    finish_update(UpdateDecision) -> ();
    /// A second roll-back returns to the newer version.
    roll_back_server(ServerName) -> ();

    /// The last 300 entries, oldest first.
    server_log(ServerName) -> Vec<LogEntry>;
    /// Starts an idle server.
    server_offers(ServerName) -> ServerOffers;
    /// The MCP result, with `contents`.
    read_resource(ResourceRequest) -> Value;
    /// The MCP result, with `messages`.
    get_prompt(PromptRequest) -> Value;
    /// Returns the page for the user to visit. `ServerView` shows how the login goes on.
    begin_login(ServerName) -> UiAddress;
    log_out(ServerName) -> ();
    list_questions(NoParams) -> Vec<Question>;
    answer_question(Answer) -> ();

    /// Oldest first.
    list_approvals(NoParams) -> Vec<Approval>;
    answer_approval(ApprovalAnswer) -> ();
    read_permissions(NoParams) -> Permissions;
    edit_permissions(PermissionsEdit) -> ();
    /// How many tools each rule matches, in the order given. Saves nothing.
    match_rules(RuleList) -> Vec<RuleMatch>;

    list_secrets(NoParams) -> Vec<SecretView>;
    set_secret(SecretChange) -> ();
    /// Every client, installed or not.
    list_clients(NoParams) -> Vec<AiClient>;
    preview_import(ImportSource) -> ImportPreview;
    /// Returns the names that it added.
    import_servers(ImportRequest) -> Vec<String>;
    /// Starts the servers that have never run, so that it is known whether they work.
    try_servers(NoParams) -> ();
    preview_connection(ConnectRequest) -> ClientChange;
    change_connection(ConnectRequest) -> ClientChange;

    /// The tools that can be called now.
    list_tools(NoParams) -> Vec<ToolView>;
    list_packs(NoParams) -> Vec<PackView>;
    /// For any pack but a server and `ot`.
    set_pack_enabled(PackSwitch) -> ();
    /// Writes a pack with the tool `greet` into `tools_dir`, and returns its path.
    create_python_pack(PackName) -> String;
    describe_tool(ToolName) -> ToolDetail;
    /// Names, best first, ranked as `ot.search` ranks them.
    search_tools(ToolQuery) -> Vec<String>;
    /// Saves the switch. Switching on fails while a wider rule forbids the tool.
    set_tool_enabled(ToolSwitch) -> ();
    model_status(NoParams) -> ModelStatus;
    /// Starts the download, which `model_status` follows.
    fetch_model(NoParams) -> ();

    /// These three see every tool, and say whether this client's profile allows it.
    catalog(NoParams) -> Value;
    tool_schema(ToolName) -> Value;
    explain_tool(ToolName) -> Value;
    /// One call, with no script.
    execute(ExecuteRequest) -> Execution;
    /// The latest events that fit, oldest first.
    audit(AuditFilter) -> Vec<AuditEvent>;
    list_services(NoParams) -> Vec<ServiceView>;
    read_entry(EntryName) -> ConfigEntry;
    edit_entry(EntryEdit) -> ();
    /// From an ocli `.cli.json`.
    import_catalog(CatalogImport) -> CatalogImported;
    list_profiles(NoParams) -> Profiles;
    set_default_profile(ProfileName) -> ();
    /// Every tool, as a profile with this definition would see it.
    preview_profile(ProfileDraft) -> Vec<ToolVerdict>;
    list_sessions(NoParams) -> Vec<ClientSession>;
    set_session_profile(SessionProfile) -> ();
    list_tool_changes(NoParams) -> Vec<ToolChange>;
    /// Fails with `CONFLICT` if the tool has changed again.
    accept_tool_change(ChangeAcceptance) -> ();
    /// Sets `policy.on_tool_change`.
    set_blocking_changed_tools(Switch) -> ();

    list_snippets(NoParams) -> Vec<SnippetView>;
    /// Returns the entry as it was saved, which is the next edit's `before`.
    edit_snippet(Edit<SnippetEntry>) -> Option<SnippetEntry>;
    preview_snippet(SnippetTrial) -> SnippetPreview;
    list_aliases(NoParams) -> Vec<AliasView>;
    edit_alias(Edit<AliasEntry>) -> ();

    /// The main file, then those it includes.
    read_config_files(NoParams) -> Vec<ConfigFile>;
    /// The problems that the config would have with this text in that file.
    check_config_file(ConfigFile) -> Vec<Diagnostic>;
    /// Saves a broken text too; the last good config then stays in force.
    edit_config_file(ConfigFileEdit) -> ReloadReport;

    /// A script that fails is still a reply: see `RunReport::error`.
    run(RunRequest) -> RunReport;
    cancel_run(RunId) -> ();
    /// The first fault that shows without running it: syntax, a refused name or a bad snippet call.
    check_code(Code) -> Option<CodeProblem>;
    /// Every client's long runs and shell jobs, oldest first.
    list_work(NoParams) -> Vec<WorkView>;
    stop_work(WorkId) -> ();
    list_runs(RunFilter) -> RunPage;
    read_run(PastRun) -> RunDetail;

    read_result(PageRequest) -> Page;
    /// Newest first.
    list_results(NoParams) -> Vec<ResultRow>;
    read_lines(LinesRequest) -> Vec<ResultLine>;
    find_lines(FindRequest) -> FoundLines;
    pin_result(ResultPin) -> ();
    delete_result(ResultHandle) -> ();

    /// The built-in ones too, ready or not.
    list_providers(NoParams) -> Vec<ChatProvider>;
    add_provider(NewProvider) -> ();
    list_models(ProviderName) -> Vec<String>;
    /// Asks the provider for the model's context window, and returns the last that it gave.
    context_window(ChatModel) -> Option<u64>;
    chat_offer(ChatSettings) -> ChatOffer;
    /// The latest 500 whose title or text holds the search.
    list_chats(ChatQuery) -> Vec<ChatRow>;
    create_chat(ChatSettings) -> Chat;
    read_chat(ChatId) -> Chat;
    edit_chat(ChatEdit) -> ();
    delete_chat(ChatId) -> ();
    /// Returns once the text is stored. The reply comes as `chat_updated` events, and ends with this client.
    send_chat(ChatTurn) -> ();
    /// Ends its reply and its speech.
    stop_chat(ChatId) -> ();
    voice_status(NoParams) -> VoiceStatus;
    /// Starts the download, which `voice_status` follows.
    fetch_voice(NoParams) -> ();

    /// The figures of `ot.stats(info="full")`.
    stats(StatsRequest) -> Value;
    /// The self-contained HTML report.
    stats_html(StatsRequest) -> String;
    dashboard(StatsRequest) -> Dashboard;
    export(Export) -> ExportFile;
}

commands! {
    DesktopCommand, DesktopHandler, dispatch_desktop, describe_desktop:

    /// Asks where to save it. Returns the path, or nothing if the user cancelled.
    save_export(Export) -> Option<String>;
    /// The default config, and every other that an engine has run on.
    list_configs(NoParams) -> Vec<KnownConfig>;
    /// Remembered for the next start. The window gets `resync`.
    switch_config(ConfigPath) -> ();
    /// Asks for a file and switches to it. Returns false if the user cancelled.
    choose_config(NoParams) -> bool;
    /// Asks for a JSON or YAML file. Returns its path, or nothing if the user cancelled.
    choose_document(NoParams) -> Option<String>;
    /// Returns its path, or nothing if the user cancelled.
    choose_folder(NoParams) -> Option<String>;
    /// Asks for a `.mcpb` or `.dxt` bundle, or a `server.json`. Returns its path, or nothing if the user cancelled.
    choose_bundle(NoParams) -> Option<String>;
    /// Asks for any file. Returns its path, or nothing if the user cancelled.
    choose_file(NoParams) -> Option<String>;
    /// In the user's browser.
    open_link(Link) -> ();
    /// Whether a terminal finds the `pegboard` command.
    is_command_on_path(NoParams) -> bool;
    /// Returns what was done, in words.
    put_command_on_path(NoParams) -> String;
    starts_at_login(NoParams) -> bool;
    set_start_at_login(Switch) -> ();
}
