// Generated from src-tauri/crates/api by its tests. Do not edit.

export type ApiError = { code: ErrorCode, message: string, hint?: string, details?: JsonValue, };

export type CallSummary = { tool: string, 
/**
 * The start of the arguments, as JSON text.
 */
arguments: string, error: ErrorCode | null, duration_ms: number, };

export type Diagnostic = { severity: Severity, file: string, line: number | null, column: number | null, message: string, };

export type EngineEvent = { "type": "servers_changed" } | { "type": "config_changed" } | { "type": "clients_changed" } | { "type": "run_progress", run_id: string, tool: string, progress: number, total: number | null, message: string | null, } | { "type": "resync" };

export type EngineHost = "app" | "headless";

export type EngineStatus = { version: string, pid: number, host: EngineHost, config_path: string, data_dir: string, 
/**
 * The names of the connected AI clients.
 */
clients: Array<string>, 
/**
 * False while the file is broken and the last good config is in force.
 */
config_applied: boolean, diagnostics: Array<Diagnostic>, };

export type ErrorCode = "NOT_FOUND" | "MISSING_PARAMETERS" | "INVALID_PARAMETERS" | "NOT_AUTHORIZED" | "NOT_CONFIGURED" | "TIMEOUT" | "UNAVAILABLE" | "TOOL_FAILED" | "LIMIT_EXCEEDED" | "CANCELLED" | "CONFLICT" | "STORAGE" | "INTERNAL";

export type Finding = { subject: string, severity: Severity | null, message: string, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Media = { mime_type: string, data: string, };

export type NewServer = { name: string, command: string | null, args: Array<string>, env: { [key in string]: string }, url: string | null, headers: { [key in string]: string }, };

export type NoParams = Record<symbol, never>;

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

export type ReloadReport = { 
/**
 * False when the file is broken and the last good config stays in force.
 */
applied: boolean, changes: Array<string>, diagnostics: Array<Diagnostic>, };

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

export type RunId = { run_id: string, };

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
max_bytes: number | null, };

export type ServerName = { name: string, };

export type ServerOverride = { client: string, enabled: boolean, };

export type ServerState = "disabled" | "starting" | "connected" | "failed";

export type ServerSwitch = { name: string, enabled: boolean, };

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
overrides: Array<ServerOverride>, };

export type Severity = "error" | "warning";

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

export interface Commands {
  status: { params: NoParams; result: EngineStatus };
  stop: { params: StopRequest; result: null };
  serve_ui: { params: NoParams; result: UiAddress };
  reload_config: { params: NoParams; result: ReloadReport };
  doctor: { params: NoParams; result: Array<Finding> };
  list_servers: { params: NoParams; result: Array<ServerView> };
  set_server_enabled: { params: ServerSwitch; result: null };
  restart_server: { params: ServerName; result: null };
  add_server: { params: NewServer; result: null };
  remove_server: { params: ServerName; result: null };
  list_tools: { params: NoParams; result: Array<ToolView> };
  run: { params: RunRequest; result: RunReport };
  cancel_run: { params: RunId; result: null };
  read_result: { params: PageRequest; result: Page };
  stats: { params: StatsRequest; result: JsonValue };
  stats_html: { params: StatsRequest; result: string };
}
