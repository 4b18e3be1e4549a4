// Generated from src-tauri/crates/api by its tests. Do not edit.

export type AiClient = { id: string, name: string, 
/**
 * Its user file, which need not exist yet.
 */
file: string, installed: boolean, 
/**
 * Its file has the `pegboard` entry.
 */
connected: boolean, 
/**
 * The one that its entry asks for.
 */
profile: string | null, 
/**
 * Its other servers that are switched on.
 */
server_count: number, 
/**
 * Why its file cannot be read.
 */
problem: string | null, };

export type AliasEntry = { name: string, target: string, };

export type AliasView = { entry: AliasEntry, file: string, 
/**
 * Why it cannot be called now.
 */
problem: string | null, };

export type Answer = { id: number, action: AnswerAction, content: { [key in string]: JsonValue } | null, };

export type AnswerAction = "accept" | "decline" | "cancel";

export type ApiError = { code: ErrorCode, message: string, hint?: string, details?: JsonValue, };

export type Approval = { id: number, client: string, 
/**
 * The code that is paused; empty for a direct call.
 */
command: string, tool: string, 
/**
 * Indented JSON.
 */
arguments: string, 
/**
 * Completes "It needs approval because".
 */
reason: string, 
/**
 * What "for this run" and "always" cover: the tool, one path, or switching on one server.
 */
subject: string, expires_at: number, 
/**
 * Where the call will act, if that is known.
 */
folder: string | null, 
/**
 * What `agent_pack` would cover. A question about a path or a switch has none.
 */
pack: string | null, 
/**
 * What `rule` would add to `policy.approved`: the tool with just these arguments.
 */
rule: string | null, 
/**
 * Set when no call waits, but a confined server's connection to this host and port. `client` is then
 * the server, and the answers are `once`, `run` (until it stops), `always` and `deny`.
 */
host: string | null, };

export type ApprovalAnswer = { id: number, decision: Decision, };

export type AuditEvent = { id: number, 
/**
 * In ISO form.
 */
time: string, client: string, profile: string | null, toolId: string, tool: string, 
/**
 * `allowed`, `approved` by the user, or `denied`.
 */
decision: string, reason: string | null, 
/**
 * `ok`, or an error's code.
 */
status: string, 
/**
 * A service's HTTP status.
 */
statusCode: number | null, latencyMs: number, };

export type AuditFilter = { 
/**
 * Only events with a lower id.
 */
before: number | null, profile: string | null, decision: string | null, 
/**
 * A part of its id or name.
 */
tool: string | null, client: string | null, 
/**
 * By default 100; at most 10,000.
 */
limit: number | null, };

export type CallDetail = { tool: string, 
/**
 * From the start of the run.
 */
offset_ms: number, 
/**
 * For the user's approval, or for its source to start.
 */
waited_ms: number, 
/**
 * The tool's own time, without that wait.
 */
duration_ms: number, 
/**
 * A rule or the user refused it.
 */
is_denied: boolean, 
/**
 * The start of the arguments, as JSON text.
 */
arguments: string, 
/**
 * The start of the result, or the error's message.
 */
result: string, 
/**
 * The error's code.
 */
error: string | null, result_tokens: number, };

export type CallSummary = { tool: string, 
/**
 * The start of the arguments, as JSON text.
 */
arguments: string, error: ErrorCode | null, duration_ms: number, };

export type Capability = "web_search" | "web_fetch" | "memory" | "filesystem" | "summarize" | "speak";

export type CatalogImport = { file: string, dry_run: boolean, };

export type CatalogImported = { added: Array<string>, notes: Array<string>, };

export type ChangeAcceptance = { id: string, hash: string, };

export type ChangedTool = { name: string, before: string, after: string, };

export type Chart = { title: string, keys: Array<ChartKey>, 
/**
 * Only `svg`, `rect`, `line`, `polyline` and `text` elements, with no `xmlns`. Its colours are the CSS
 * variables `--chart-` + `muted`, `line`, `accent`, `pale`, `bad` or `good`.
 */
svg: string, spots: Array<ChartSpot>, };

export type ChartKey = { label: string, ink: string, };

export type ChartSpot = { x: number, y: number, width: number, height: number, label: string, values: Array<string>, };

export type Chat = { id: number, 
/**
 * Empty until the first message.
 */
title: string, settings: ChatSettings, messages: Array<ChatMessage>, is_replying: boolean, status: string | null, 
/**
 * Of the last `chat_updated` event that this includes.
 */
sequence: number, };

export type ChatCall = { id: string, 
/**
 * As the model wrote it.
 */
name: string, 
/**
 * For people: `git.git_log`.
 */
tool: string, 
/**
 * As the model wrote them, which need not be JSON.
 */
arguments: string, result: ChatResult | null, 
/**
 * The provider carried it out itself.
 */
is_native: boolean, };

export type ChatChange = { "kind": "saved", position: number, message: ChatMessage, } | { "kind": "streamed", thoughts: string, text: string, } | { "kind": "status", status: string | null, } | { "kind": "ended", error: string | null, };

export type ChatEdit = { id: number, title: string | null, settings: ChatSettings | null, };

export type ChatEnding = "complete" | "token_limit" | "refused" | "stopped" | "failed" | "step_limit";

export type ChatId = { id: number, };

export type ChatMessage = { is_user: boolean, created_at: number, model: string, thoughts: string, text: string, calls: Array<ChatCall>, 
/**
 * A step that has none is still being written, or was when Pegboard ended.
 */
ending: ChatEnding | null, error: string | null, 
/**
 * For the user, such as that a summary was sent.
 */
notice: string | null, 
/**
 * As the provider counts them.
 */
input_tokens: number | null, output_tokens: number | null, };

export type ChatModel = { provider: string, model: string, };

export type ChatOffer = { 
/**
 * Without those that belong to a capability.
 */
tools: Array<OfferedTool>, 
/**
 * `speak` is there only once piper is installed.
 */
capabilities: Array<OfferedCapability>, run_tokens: number, direct_tokens: number, };

export type ChatParameters = { temperature: number | null, top_p: number | null, max_tokens: number | null, thinking: boolean | null, };

export type ChatProvider = { name: string, 
/**
 * The variable or secret that sets up a built-in provider.
 */
variable: string | null, 
/**
 * Why it is not ready, and what to do.
 */
problem: string | null, 
/**
 * It has an entry under `chat.providers`, which `edit_entry` changes or removes.
 */
is_in_config: boolean, };

export type ChatQuery = { search: string, };

export type ChatResult = { text: string, media: Array<Media>, is_error: boolean, 
/**
 * The id of its run in the history.
 */
run: number | null, };

export type ChatRow = { id: number, title: string, model: string, updated_at: number, };

export type ChatSettings = { provider: string, model: string, system_prompt: string, parameters: ChatParameters, 
/**
 * The model gets the selected tools themselves, in place of `run`.
 */
is_direct: boolean, 
/**
 * Python names, or globs such as `git.*`. Without a list, what an agent would get.
 */
tools: Array<string> | null, capabilities: Array<Capability>, 
/**
 * The project folder, and all that `filesystem` reaches.
 */
folder: string | null, };

export type ChatTurn = { id: number, 
/**
 * Without it, the model answers the messages that are kept: a retry.
 */
text: string | null, 
/**
 * Messages past this many are dropped: at once for an edit, and for a retry when a new answer has come.
 */
keep: number | null, };

export type ClientChange = { 
/**
 * The user's file.
 */
file: string, 
/**
 * Unified, with tokens masked. Empty when that file does not change.
 */
diff: string, other_files: Array<FileChange>, 
/**
 * When connecting: the client's copies of Pegboard's servers.
 */
copies: Array<ClientCopy>, 
/**
 * When connecting: what the client will ask about, and which of its rules hold for `run`.
 */
notes: Array<string>, 
/**
 * The servers that it switches off, or back on.
 */
servers: Array<string>, 
/**
 * Where the file as it was is kept, once the change has been made.
 */
backup: string | null, };

export type ClientCopy = { 
/**
 * In the client.
 */
name: string, file: string, is_in_project_file: boolean, is_taken_out: boolean, 
/**
 * Why it has to stay, if it does.
 */
obstacle: string | null, 
/**
 * The obstacle is that it has never run in Pegboard, which `try_servers` can change.
 */
is_untried: boolean, };

export type ClientSession = { id: number, name: string, 
/**
 * One of the user's own chats, and no AI client. It can be given a profile all the same.
 */
is_chat: boolean, project: string | null, profile: string | null, };

export type ClientStats = { client: string, runs: number, failed_runs: number, calls: number, errors: number, denied: number, tokens_saved: number, };

export type Code = { command: string, };

export type CodeProblem = { line: number | null, message: string, };

export type ConfigEntry = { name: string, definition: { [key in string]: JsonValue }, };

export type ConfigFile = { path: string, text: string, };

export type ConfigFileEdit = { path: string, before: string, after: string, };

export type ConfigPath = { path: string, };

export type Confinement = { 
/**
 * None while it is not confined.
 */
grants: Grants | null, 
/**
 * Why there is nothing to confine, as with a remote server.
 */
not_applicable: string | null, 
/**
 * Why this system cannot confine.
 */
problem: string | null, 
/**
 * The layers that hold on this system, such as `Landlock ABI 6`.
 */
layers: Array<string>, 
/**
 * What they leave open with these grants, a sentence each.
 */
open: Array<string>, 
/**
 * Since the engine started, latest first.
 */
traffic: Array<HostVisit>, };

export type ConfinementEdit = { name: string, before: Grants | null, after: Grants | null, };

export type ConnectRequest = { client: string, 
/**
 * False to disconnect.
 */
connect: boolean, 
/**
 * When connecting: switch off the client's servers that have been seen to work in Pegboard.
 */
switch_off: boolean, 
/**
 * When connecting: the profile that the client gets.
 */
profile: string | null, 
/**
 * When connecting: have the client call `run` without asking, and leave the asking to Pegboard.
 */
allow_run: boolean, 
/**
 * Servers that stay on in spite of `switch_off`, by their names in the client.
 */
keep: Array<string>, 
/**
 * `switch_off` covers the projects' own files too.
 */
project_files: boolean, 
/**
 * A project besides those that the config, Claude Code and Codex know.
 */
project: string | null, };

export type Dashboard = { 
/**
 * The days that it covers, in words.
 */
dates: string, figures: Array<Figure>, 
/**
 * None when there were no calls.
 */
charts: Array<Chart>, 
/**
 * Most called first.
 */
tools: Array<ToolStats>, clients: Array<ClientStats>, };

export type Decision = "once" | "run" | "agent" | "agent_pack" | "rule" | "always" | "deny";

export type Diagnostic = { severity: Severity, file: string, line: number | null, column: number | null, message: string, };

export type Edit<T> = { before: T | null, after: T | null, };

export type EngineEvent = { "type": "servers_changed" } | { "type": "config_changed" } | { "type": "clients_changed" } | { "type": "server_logged", name: string, } | { "type": "questions_changed" } | { "type": "approvals_changed" } | { "type": "run_paused", run_id: string, approval: number, } | { "type": "history_changed" } | { "type": "results_changed" } | { "type": "work_changed" } | { "type": "search_changed" } | { "type": "run_progress", run_id: string, tool: string, progress: number, total: number | null, message: string | null, } | { "type": "chats_changed" } | { "type": "chat_updated", id: number, sequence: number, change: ChatChange, } | { "type": "chat_spoke", id: number, sample_rate: number, samples: string, } | { "type": "voice_changed" } | { "type": "registry_changed" } | { "type": "install_progress", id: string, step: string, } | { "type": "traffic_changed" } | { "type": "resync" };

export type EngineHost = "app" | "headless";

export type EngineStatus = { version: string, pid: number, host: EngineHost, config_path: string, data_dir: string, 
/**
 * Where it serves MCP over HTTP.
 */
http_url: string | null, 
/**
 * The names of the connected AI clients.
 */
clients: Array<string>, 
/**
 * False while the file is broken and the last good config is in force.
 */
config_applied: boolean, 
/**
 * The config is broken and no good one is known, so only the `ot` functions that read work.
 */
config_locked: boolean, diagnostics: Array<Diagnostic>, };

export type EntryEdit = { kind: EntryKind, before: ConfigEntry | null, after: ConfigEntry | null, };

export type EntryKind = "service" | "profile" | "provider";

export type EntryName = { kind: EntryKind, name: string, };

export type ErrorCode = "NOT_FOUND" | "MISSING_PARAMETERS" | "INVALID_PARAMETERS" | "NOT_AUTHORIZED" | "NOT_CONFIGURED" | "TIMEOUT" | "UNAVAILABLE" | "TOOL_FAILED" | "LIMIT_EXCEEDED" | "CANCELLED" | "CONFLICT" | "STORAGE" | "INTERNAL";

export type ExecuteRequest = { 
/**
 * `ALIAS GROUP COMMAND`, `PACK TOOL` or an id; then the values of the path.
 */
words: Array<string>, 
/**
 * A text is read as its parameter's type. A name may repeat.
 */
flags: Array<[string, JsonValue]>, body: JsonValue | null, dry_run: boolean, };

export type Execution = { json: string, default_fields: Array<string>, };

export type Export = { "type": "stats", period: string, tool: string, } | { "type": "result", handle: string, } | { "type": "chat", id: number, };

export type ExportFile = { name: string, text: string, };

export type Figure = { label: string, value: string, note: string, };

export type FileChange = { file: string, diff: string, };

export type FindRequest = { handle: string, search: string, fuzzy: boolean, };

export type Finding = { subject: string, severity: Severity | null, message: string, };

export type FoundLines = { 
/**
 * The first 100,000 matching lines.
 */
numbers: Array<number>, total: number, };

export type FoundServer = { 
/**
 * The alias of a bundled entry, or a registry's name such as `io.github.me/notes`.
 */
id: string, title: string, description: string, version: string, 
/**
 * `npm`, `pypi`, `mcpb`, `oci` or `remote`, for each way that it can be had.
 */
kinds: Array<string>, 
/**
 * False for a registry's entry, which nobody has reviewed.
 */
is_bundled: boolean, 
/**
 * It was installed and listed its tools before this release.
 */
is_tried: boolean, is_deprecated: boolean, 
/**
 * Only `http` and `https`.
 */
website: string | null, tools: Array<string>, 
/**
 * The servers of the config that were installed from it.
 */
installed_as: Array<string>, };

export type Grants = { read: Array<string>, 
/**
 * Includes reading.
 */
write: Array<string>, 
/**
 * Each such as `api.example.com`, `*.example.org:443` or `localhost:5432`.
 */
hosts: Array<string>, 
/**
 * It may run unconfined on a system that cannot confine it.
 */
optional: boolean, };

export type Guidance = { whenToUse: Array<string>, avoidWhen: Array<string>, examples: Array<GuidanceExample>, };

export type GuidanceExample = { goal: string, command: string, };

export type HostVisit = { 
/**
 * With its port. It can be added to `Grants::hosts` as it is.
 */
host: string, 
/**
 * None when it was reached.
 */
refusal: string | null, count: number, last_at: number, };

export type ImportCandidate = { 
/**
 * Unique among these and the config's servers, unless it is `present`.
 */
name: string, 
/**
 * The command line or URL, without secrets.
 */
target: string, 
/**
 * The clients or files that have it.
 */
sources: Array<string>, enabled: boolean, 
/**
 * Empty when it is for every project.
 */
projects: Array<string>, 
/**
 * Each project gets a copy of its own, which runs in that folder.
 */
per_project: boolean, 
/**
 * One copy for all projects can be chosen instead.
 */
can_be_shared: boolean, 
/**
 * Its client's restrictions that carry over, in words.
 */
rules: Array<string>, 
/**
 * The names that its literal tokens would have in the secret store.
 */
secrets: Array<string>, 
/**
 * Secrets that its client asks for, and that must be set before it can start.
 */
needs: Array<string>, 
/**
 * How its client describes those secrets, by name.
 */
questions: { [key in string]: string }, 
/**
 * What does not carry over. For one that is `present`, how the config's entry differs.
 */
notes: Array<string>, 
/**
 * The config has it already, so it will be skipped.
 */
present: boolean, };

export type ImportPreview = { servers: Array<ImportCandidate>, 
/**
 * Files and entries that cannot be imported, each with why.
 */
problems: Array<string>, 
/**
 * OneTool configs, which Pegboard can run as they are.
 */
onetool_configs: Array<string>, };

export type ImportRequest = { source: ImportSource, names: Array<string>, move_secrets: boolean, 
/**
 * Those of `names` that get one copy for all projects.
 */
shared: Array<string>, 
/**
 * Other names for some of `names`.
 */
new_names: { [key in string]: string }, };

export type ImportSource = { file: string | null, text: string | null, 
/**
 * A folder whose project files are read too.
 */
project: string | null, };

export type InputKind = "text" | "number" | "boolean" | "file" | "folder";

export type InstallForm = { title: string, description: string, version: string, is_bundled: boolean, is_deprecated: boolean, note: string | null, 
/**
 * A name that no pack has yet.
 */
suggested_name: string, 
/**
 * Those that can be used come first.
 */
ways: Array<InstallWay>, };

export type InstallId = { id: string, };

export type InstallInput = { key: string, description: string, kind: InputKind, is_required: boolean, 
/**
 * Its value goes to the secret store.
 */
is_secret: boolean, is_repeated: boolean, choices: Array<string>, 
/**
 * Used when no value is given. A default path is not granted: only a path that the user gives is.
 */
default: string | null, placeholder: string | null, };

export type InstallRequest = { 
/**
 * Chosen by the caller, for `install_progress` events and `cancel_install`.
 */
id: string, source: InstallSource, 
/**
 * An index into the form's `ways`.
 */
way: number, name: string, 
/**
 * By the inputs' keys.
 */
values: { [key in string]: Array<string> }, 
/**
 * In place of the way's own, and with the same placeholders.
 */
grants: Grants | null, 
/**
 * Saves the server even if it does not start.
 */
keep_failed: boolean, };

export type InstallSource = { "type": "listed", id: string, } | { "type": "file", path: string, } | { "type": "configured", name: string, };

export type InstallWay = { 
/**
 * As in `FoundServer::kinds`.
 */
kind: string, 
/**
 * The package and its version, or the address.
 */
target: string, 
/**
 * Why it cannot be installed this way, such as a missing Node, and what to do.
 */
problem: string | null, inputs: Array<InstallInput>, 
/**
 * What it will be able to reach. `{KEY}` stands for an input's values, and `{KEY:parent}` for their
 * folders. None for a remote server or a container, which Pegboard does not confine.
 */
grants: Grants | null, 
/**
 * Why this system cannot confine it. It then starts only with `Grants::optional`.
 */
confinement_problem: string | null, };

export type Installation = { kind: string, package: string, version: string, 
/**
 * What `roll_back_server` returns to: a version, or the command that it ran before it was installed.
 */
previous: string | null, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KnownConfig = { path: string, 
/**
 * The one that the window shows.
 */
is_current: boolean, is_default: boolean, 
/**
 * The AI clients of its engine. None when no engine runs.
 */
clients: Array<string> | null, };

export type LinesRequest = { handle: string, numbers: Array<number>, };

export type Link = { url: string, };

export type LogEntry = { number: number, at: number, kind: LogKind, text: string, };

export type LogKind = "output" | "sent" | "received" | "note";

export type Media = { mime_type: string, data: string, };

export type ModelStatus = { folder: string, 
/**
 * Whether search ranks by meaning as well as by words.
 */
in_use: boolean, 
/**
 * Tools that wait to be embedded.
 */
pending: number, size_bytes: number, 
/**
 * Set during a download.
 */
fetched_bytes: number | null, problem: string | null, };

export type Need = { kind: NeedKind, name: string, link: string, };

export type NeedKind = "key" | "program";

export type NewProvider = { name: string, base_url: string, api_key: string | null, };

export type NewServer = { name: string, command: string | null, args: Array<string>, env: { [key in string]: string }, url: string | null, headers: { [key in string]: string }, };

export type NoParams = Record<symbol, never>;

export type OfferedCapability = { capability: Capability, is_native: boolean, 
/**
 * Why it would do nothing now.
 */
problem: string | null, };

export type OfferedTool = { name: string, summary: string, tokens: number, is_selected: boolean, };

export type PackKind = "built_in" | "server" | "python" | "service";

export type PackName = { name: string, };

export type PackSwitch = { name: string, enabled: boolean, };

export type PackView = { name: string, call_as: string, description: string, instructions: string, 
/**
 * None for a built-in pack.
 */
state: ServerState | null, 
/**
 * Also those that are switched off.
 */
tools: Array<ToolRow>, kind: PackKind, short_name: string | null, enabled: boolean, 
/**
 * What it lacks now.
 */
needs: Array<Need>, 
/**
 * Why some or all of its tools are missing or fail, such as a traceback.
 */
problem: string | null, 
/**
 * Those of a Python pack.
 */
files: Array<string>, 
/**
 * Its `o://` address, which shows its parents.
 */
address: string, };

export type Page = { handle: string, content: string, 
/**
 * After the filter.
 */
total_lines: number, returned: number, offset: number, has_more: boolean, progress: string, total_size_bytes: number, 
/**
 * Present when the page ends inside a long line, so no newline belongs between it and the next.
 */
continues?: boolean, next_query?: string, };

export type PageRequest = { handle: string, offset: number, limit: number, search: string, fuzzy: boolean, tail: number, context: number, };

export type ParameterView = { 
/**
 * The key in `input_schema`.
 */
name: string, 
/**
 * The Python keyword.
 */
call_as: string, required: boolean, schema: JsonValue, };

export type PastRun = { id: number, };

export type PastedServers = { text: string, };

export type Permissions = { allowed_dirs: Array<string>, approval_required: Array<string>, approve_destructive: boolean, approved: Array<string>, deny: Array<string>, approval_timeout: number, 
/**
 * `allow`, `ask` or `never`. Left out of both sides of an edit, it stays as it is.
 */
enable_servers: string | null, };

export type PermissionsEdit = { before: Permissions, after: Permissions, };

export type ProfileDraft = { definition: { [key in string]: JsonValue }, };

export type ProfileName = { name: string | null, };

export type Profiles = { names: Array<string>, default: string | null, blocks_changed_tools: boolean, };

export type PromptRequest = { server: string, name: string, arguments: { [key in string]: string }, };

export type ProviderName = { provider: string, };

export type Question = { id: number, server: string, 
/**
 * Whose call it belongs to, where that is known.
 */
client: string | null, message: string, 
/**
 * A JSON Schema of one flat object.
 */
schema: JsonValue | null, url: string | null, };

export type RegistryChoice = { url: string | null, };

export type RegistryStatus = { 
/**
 * None while no registry is switched on.
 */
url: string | null, official_url: string, 
/**
 * How many servers the local copy holds.
 */
count: number, 
/**
 * How many entries of the last refresh could not be read.
 */
skipped: number, refreshed_at: number | null, is_refreshing: boolean, 
/**
 * Why the last refresh failed. The copy from before it is still searched.
 */
error: string | null, };

export type ReloadReport = { 
/**
 * False when the file is broken. The last good config, if there is one, stays in force.
 */
applied: boolean, changes: Array<string>, diagnostics: Array<Diagnostic>, };

export type ResourceRequest = { server: string, uri: string, };

export type ResultHandle = { handle: string, };

export type ResultLine = { number: number, text: string, 
/**
 * The next line is more of this one.
 */
continues: boolean, };

export type ResultPin = { handle: string, pinned: boolean, };

export type ResultRow = { handle: string, created_at: number, 
/**
 * None when it is pinned, or results do not expire.
 */
expires_at: number | null, client: string, 
/**
 * The start of the command that made it.
 */
command: string, is_json: boolean, pinned: boolean, size_bytes: number, 
/**
 * A line over 4,000 bytes counts as several.
 */
total_lines: number, };

export type RuleList = { rules: Array<string>, };

export type RuleMatch = { rule: string, count: number | null, nearest: Array<string>, };

export type RunDetail = { row: RunRow, command: string, 
/**
 * False when `command` was cut or had a secret masked, so that running it again would differ.
 */
is_whole: boolean, 
/**
 * The start of what the client was sent.
 */
reply: string, reply_tokens: number, 
/**
 * In the order they began.
 */
calls: Array<CallDetail>, 
/**
 * None for a run that an older Pegboard recorded, which cannot be run again as it was.
 */
setting: RunSetting | null, 
/**
 * Of the stored reply, which may have expired since.
 */
handle: string | null, };

export type RunError = { 
/**
 * The exception's type, such as `NameError` or `ToolError`.
 */
kind: string, message: string, code: string | null, 
/**
 * A `ToolError`'s details, as JSON text.
 */
details: string | null, line: number | null, source_line: string | null, hint: string | null, 
/**
 * Present while `ot.debug` is on.
 */
traceback: string | null, };

export type RunFilter = { 
/**
 * A part of the command or of a called tool's name, in any case; empty for all.
 */
text: string, 
/**
 * Empty for all.
 */
client: string, 
/**
 * Runs that failed, or of which a call did.
 */
failed_only: boolean, 
/**
 * Leaves out the runs that ended after this one, so that offsets hold while more arrive.
 */
newest_id: number | null, offset: number, 
/**
 * At most 500.
 */
limit: number, };

export type RunId = { run_id: string, };

export type RunPage = { 
/**
 * After the filter.
 */
total: number, 
/**
 * The one that ended last comes first.
 */
runs: Array<RunRow>, 
/**
 * Every client in the history.
 */
clients: Array<string>, 
/**
 * False while `stats.enabled` is off, when no run is added.
 */
is_recording: boolean, };

export type RunReport = { 
/**
 * What the script printed.
 */
printed: string, 
/**
 * The value as text; empty when there is none.
 */
output: string, 
/**
 * Whether `output` is one whole JSON object or array.
 */
is_json: boolean, media: Array<Media>, error: RunError | null, calls: Array<CallSummary>, duration_ms: number, size_bytes: number, 
/**
 * An estimate.
 */
tokens: number, 
/**
 * Set when the output was over `max_bytes`; page it with `read_result`.
 */
handle: string | null, };

export type RunRequest = { command: string, 
/**
 * Chosen by the caller, to cancel the run and to match its progress events.
 */
run_id: string, 
/**
 * Larger output is stored, and `output` holds only its start. Without it, all of it is returned.
 */
max_bytes: number | null, 
/**
 * The id of a past run, in whose project and under whose restrictions this one runs.
 */
as_run?: number, };

export type RunRow = { id: number, started_at: number, client: string, 
/**
 * The first 200 characters.
 */
command: string, 
/**
 * The exception's type.
 */
error: string | null, call_count: number, 
/**
 * Denied ones too.
 */
failed_calls: number, duration_ms: number, 
/**
 * Tokens of servers' results less those of the reply. None when no model read the reply.
 */
tokens_kept_out: number | null, };

export type RunSetting = { project: string | null, profile: string | null, };

export type Safety = { read_only: boolean | null, destructive: boolean | null, idempotent: boolean | null, requires_approval: boolean | null, };

export type SchemeView = { name: string, kind: string, is_set: boolean, };

export type SecretChange = { name: string, value: string | null, };

export type SecretPlace = "keychain" | "file";

export type SecretView = { 
/**
 * The config uses it as `${keyring:NAME}`.
 */
name: string, 
/**
 * None when a server needs it and it is not set.
 */
place: SecretPlace | null, used_by: Array<string>, };

export type ServerCheck = { name: string, state: ServerState, tools: Array<string>, error: string | null, 
/**
 * The end of what it wrote to stderr, if it failed.
 */
stderr: string, 
/**
 * The likely cause of the failure, and the next step.
 */
cause: string | null, 
/**
 * False after an install whose server did not start: nothing of it is left.
 */
is_saved: boolean, };

export type ServerEntry = { name: string, 
/**
 * Its config keys that differ from their defaults, variables unexpanded.
 */
definition: { [key in string]: JsonValue }, };

export type ServerName = { name: string, };

export type ServerOffers = { resources: Array<JsonValue>, templates: Array<JsonValue>, prompts: Array<JsonValue>, };

export type ServerOverride = { client: string, enabled: boolean, };

export type ServerQuery = { text: string, };

export type ServerState = "disabled" | "idle" | "starting" | "connected" | "needs_login" | "failed";

export type ServerSwitch = { name: string, enabled: boolean, };

export type ServerUpdate = { name: string, version: string, 
/**
 * None when it is up to date, or when that could not be learned.
 */
newer: string | null, error: string | null, };

export type ServerView = { name: string, 
/**
 * The name that Python code uses.
 */
call_as: string, 
/**
 * `stdio`, `http` or `sse`.
 */
transport: string, 
/**
 * The command line or URL as the config has it, variables unexpanded.
 */
target: string, description: string, 
/**
 * The user's switch, as saved in the config.
 */
enabled: boolean, state: ServerState, error: string | null, 
/**
 * The end of what it wrote to stderr.
 */
stderr: string, tool_count: number, pid: number | null, 
/**
 * Agents that switched it for themselves with `ot.server`.
 */
overrides: Array<ServerOverride>, 
/**
 * The protocol revision that it last spoke.
 */
revision: string | null, 
/**
 * What is wrong with single tools.
 */
warnings: Array<string>, 
/**
 * None unless it is an HTTP server that may use OAuth.
 */
logged_in: boolean | null, 
/**
 * The page that a login is waiting for the user to visit.
 */
login_url: string | null, login_error: string | null, 
/**
 * The likely cause of `error`, and the next step.
 */
cause: string | null, 
/**
 * It has `confine`, and this system can confine it.
 */
is_confined: boolean, 
/**
 * None unless Pegboard installed it.
 */
installed: Installation | null, 
/**
 * It runs through `npx` or `uvx`, so `InstallSource::Configured` takes it.
 */
can_be_installed: boolean, };

export type ServiceView = { name: string, call_as: string, title: string, 
/**
 * The description's file or address.
 */
source: string, base_url: string | null, enabled: boolean, is_loading: boolean, tool_count: number, schemes: Array<SchemeView>, workflows: Array<WorkflowView>, warnings: Array<string>, problem: string | null, };

export type SessionProfile = { id: number, profile: string | null, };

export type Severity = "error" | "warning";

export type SnippetEntry = { name: string, description: string, params: Array<SnippetParamEntry>, body: string, };

export type SnippetParamEntry = { name: string, description: string, required: boolean, 
/**
 * As JSON text, such as `5`, `true` or `"main"`.
 */
default: string | null, };

export type SnippetPreview = { 
/**
 * The Python that it expands to. A required parameter that is not given stands as its own name.
 */
code: string | null, 
/**
 * The required parameters that were not given.
 */
missing: Array<string>, 
/**
 * With a line when the fault is in the body.
 */
problem: CodeProblem | null, };

export type SnippetTrial = { snippet: SnippetEntry, arguments: string, };

export type SnippetView = { entry: SnippetEntry, file: string, 
/**
 * A call, such as `$review path="..."`.
 */
example: string, problem: string | null, 
/**
 * The user has changed a bundled snippet. Deleting it brings that one back.
 */
overrides_bundled: boolean, };

export type StatsRequest = { 
/**
 * `all`, `day`, `week` or `month`.
 */
period: string, 
/**
 * A case-insensitive part of a tool's name; empty for all.
 */
tool: string, };

export type StopRequest = { 
/**
 * Let runs in flight end first.
 */
drain: boolean, };

export type Switch = { enabled: boolean, };

export type ToolChange = { id: string, name: string, diff: string, hash: string, is_blocked: boolean, };

export type ToolDetail = { name: string, 
/**
 * As its server names it.
 */
wire_name: string, pack: string, description: string, signature: string, safety: Safety, 
/**
 * The required ones first.
 */
parameters: Array<ParameterView>, input_schema: JsonValue, output_schema: JsonValue | null, 
/**
 * The rule that forbids it, in words.
 */
refusal: string | null, 
/**
 * Why each call waits for the user, if it does.
 */
approval: string | null, 
/**
 * What policy calls it.
 */
id: string, 
/**
 * An operation's method and path.
 */
request_line: string | null, guidance: Guidance | null, };

export type ToolName = { name: string, };

export type ToolQuery = { query: string, limit: number, };

export type ToolRow = { name: string, summary: string, safety: Safety, enabled: boolean, };

export type ToolStats = { tool: string, calls: number, errors: number, 
/**
 * These are among neither `calls` nor `errors`.
 */
denied: number, p50_ms: number, p95_ms: number, tokens_saved: number, };

export type ToolSwitch = { name: string, enabled: boolean, };

export type ToolVerdict = { id: string, name: string, pack: string, refusal: string | null, };

export type ToolView = { 
/**
 * As Python code calls it: `pack.tool`.
 */
name: string, 
/**
 * The server's or built-in pack's own name.
 */
pack: string, description: string, signature: string, parameters: Array<string>, };

export type UiAddress = { url: string, };

export type UpdateDecision = { token: string, apply: boolean, };

export type UpdatePlan = { token: string, name: string, from: string, to: string, added_tools: Array<string>, removed_tools: Array<string>, changed_tools: Array<ChangedTool>, 
/**
 * Each such as `hosts: api.example.com`.
 */
added_grants: Array<string>, removed_grants: Array<string>, };

export type UpdateRequest = { 
/**
 * As in `InstallRequest`.
 */
id: string, name: string, 
/**
 * By default the newest.
 */
version: string | null, 
/**
 * For a server from a bundle file: the path of the newer bundle.
 */
file: string | null, };

export type VoiceStatus = { voice: string, is_present: boolean, 
/**
 * Set during a download.
 */
fetched_bytes: number | null, size_bytes: number | null, 
/**
 * Why the last download or reading failed.
 */
problem: string | null, };

export type WindowValue = { key: string, value: string | null, };

export type WorkId = { id: string, };

export type WorkKind = "run" | "job";

export type WorkView = { id: string, kind: WorkKind, client: string, command: string, started_at: number, 
/**
 * The end of what it has printed so far.
 */
output: string, };

export type WorkflowView = { id: string, summary: string, inputs: JsonValue, steps: Array<string>, };

export interface Commands {
  status: { params: NoParams; result: EngineStatus };
  stop: { params: StopRequest; result: null };
  serve_ui: { params: NoParams; result: UiAddress };
  reload_config: { params: NoParams; result: ReloadReport };
  doctor: { params: NoParams; result: Array<Finding> };
  read_window_state: { params: NoParams; result: Array<WindowValue> };
  set_window_state: { params: WindowValue; result: null };
  list_servers: { params: NoParams; result: Array<ServerView> };
  set_server_enabled: { params: ServerSwitch; result: null };
  restart_server: { params: ServerName; result: null };
  add_server: { params: NewServer; result: null };
  remove_server: { params: ServerName; result: null };
  read_server: { params: ServerName; result: ServerEntry };
  edit_server: { params: Edit<ServerEntry>; result: null };
  parse_servers: { params: PastedServers; result: Array<ServerEntry> };
  check_server: { params: ServerName; result: ServerCheck };
  read_confinement: { params: ServerName; result: Confinement };
  set_confinement: { params: ConfinementEdit; result: null };
  find_servers: { params: ServerQuery; result: Array<FoundServer> };
  registry_status: { params: NoParams; result: RegistryStatus };
  set_registry: { params: RegistryChoice; result: null };
  refresh_registry: { params: NoParams; result: RegistryStatus };
  install_form: { params: InstallSource; result: InstallForm };
  install_server: { params: InstallRequest; result: ServerCheck };
  cancel_install: { params: InstallId; result: null };
  find_updates: { params: NoParams; result: Array<ServerUpdate> };
  prepare_update: { params: UpdateRequest; result: UpdatePlan };
  finish_update: { params: UpdateDecision; result: null };
  roll_back_server: { params: ServerName; result: null };
  server_log: { params: ServerName; result: Array<LogEntry> };
  server_offers: { params: ServerName; result: ServerOffers };
  read_resource: { params: ResourceRequest; result: JsonValue };
  get_prompt: { params: PromptRequest; result: JsonValue };
  begin_login: { params: ServerName; result: UiAddress };
  log_out: { params: ServerName; result: null };
  list_questions: { params: NoParams; result: Array<Question> };
  answer_question: { params: Answer; result: null };
  list_approvals: { params: NoParams; result: Array<Approval> };
  answer_approval: { params: ApprovalAnswer; result: null };
  read_permissions: { params: NoParams; result: Permissions };
  edit_permissions: { params: PermissionsEdit; result: null };
  match_rules: { params: RuleList; result: Array<RuleMatch> };
  list_secrets: { params: NoParams; result: Array<SecretView> };
  set_secret: { params: SecretChange; result: null };
  list_clients: { params: NoParams; result: Array<AiClient> };
  preview_import: { params: ImportSource; result: ImportPreview };
  import_servers: { params: ImportRequest; result: Array<string> };
  try_servers: { params: NoParams; result: null };
  preview_connection: { params: ConnectRequest; result: ClientChange };
  change_connection: { params: ConnectRequest; result: ClientChange };
  list_tools: { params: NoParams; result: Array<ToolView> };
  list_packs: { params: NoParams; result: Array<PackView> };
  set_pack_enabled: { params: PackSwitch; result: null };
  create_python_pack: { params: PackName; result: string };
  describe_tool: { params: ToolName; result: ToolDetail };
  search_tools: { params: ToolQuery; result: Array<string> };
  set_tool_enabled: { params: ToolSwitch; result: null };
  model_status: { params: NoParams; result: ModelStatus };
  fetch_model: { params: NoParams; result: null };
  catalog: { params: NoParams; result: JsonValue };
  tool_schema: { params: ToolName; result: JsonValue };
  explain_tool: { params: ToolName; result: JsonValue };
  execute: { params: ExecuteRequest; result: Execution };
  audit: { params: AuditFilter; result: Array<AuditEvent> };
  list_services: { params: NoParams; result: Array<ServiceView> };
  read_entry: { params: EntryName; result: ConfigEntry };
  edit_entry: { params: EntryEdit; result: null };
  import_catalog: { params: CatalogImport; result: CatalogImported };
  list_profiles: { params: NoParams; result: Profiles };
  set_default_profile: { params: ProfileName; result: null };
  preview_profile: { params: ProfileDraft; result: Array<ToolVerdict> };
  list_sessions: { params: NoParams; result: Array<ClientSession> };
  set_session_profile: { params: SessionProfile; result: null };
  list_tool_changes: { params: NoParams; result: Array<ToolChange> };
  accept_tool_change: { params: ChangeAcceptance; result: null };
  set_blocking_changed_tools: { params: Switch; result: null };
  list_snippets: { params: NoParams; result: Array<SnippetView> };
  edit_snippet: { params: Edit<SnippetEntry>; result: SnippetEntry | null };
  preview_snippet: { params: SnippetTrial; result: SnippetPreview };
  list_aliases: { params: NoParams; result: Array<AliasView> };
  edit_alias: { params: Edit<AliasEntry>; result: null };
  read_config_files: { params: NoParams; result: Array<ConfigFile> };
  check_config_file: { params: ConfigFile; result: Array<Diagnostic> };
  edit_config_file: { params: ConfigFileEdit; result: ReloadReport };
  run: { params: RunRequest; result: RunReport };
  cancel_run: { params: RunId; result: null };
  check_code: { params: Code; result: CodeProblem | null };
  list_work: { params: NoParams; result: Array<WorkView> };
  stop_work: { params: WorkId; result: null };
  list_runs: { params: RunFilter; result: RunPage };
  read_run: { params: PastRun; result: RunDetail };
  read_result: { params: PageRequest; result: Page };
  list_results: { params: NoParams; result: Array<ResultRow> };
  read_lines: { params: LinesRequest; result: Array<ResultLine> };
  find_lines: { params: FindRequest; result: FoundLines };
  pin_result: { params: ResultPin; result: null };
  delete_result: { params: ResultHandle; result: null };
  list_providers: { params: NoParams; result: Array<ChatProvider> };
  add_provider: { params: NewProvider; result: null };
  list_models: { params: ProviderName; result: Array<string> };
  context_window: { params: ChatModel; result: number | null };
  chat_offer: { params: ChatSettings; result: ChatOffer };
  list_chats: { params: ChatQuery; result: Array<ChatRow> };
  create_chat: { params: ChatSettings; result: Chat };
  read_chat: { params: ChatId; result: Chat };
  edit_chat: { params: ChatEdit; result: null };
  delete_chat: { params: ChatId; result: null };
  send_chat: { params: ChatTurn; result: null };
  stop_chat: { params: ChatId; result: null };
  voice_status: { params: NoParams; result: VoiceStatus };
  fetch_voice: { params: NoParams; result: null };
  stats: { params: StatsRequest; result: JsonValue };
  stats_html: { params: StatsRequest; result: string };
  dashboard: { params: StatsRequest; result: Dashboard };
  export: { params: Export; result: ExportFile };
}

export interface DesktopCommands {
  save_export: { params: Export; result: string | null };
  list_configs: { params: NoParams; result: Array<KnownConfig> };
  switch_config: { params: ConfigPath; result: null };
  choose_config: { params: NoParams; result: boolean };
  choose_document: { params: NoParams; result: string | null };
  choose_folder: { params: NoParams; result: string | null };
  choose_bundle: { params: NoParams; result: string | null };
  choose_file: { params: NoParams; result: string | null };
  open_link: { params: Link; result: null };
  is_command_on_path: { params: NoParams; result: boolean };
  put_command_on_path: { params: NoParams; result: string };
  starts_at_login: { params: NoParams; result: boolean };
  set_start_at_login: { params: Switch; result: null };
}
