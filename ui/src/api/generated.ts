// Generated from src-tauri/crates/api by its tests. Do not edit.

export type ApiError = { code: ErrorCode, message: string, hint?: string, details?: JsonValue, };

export type CallSummary = { tool: string, arguments: string, error: ErrorCode | null, duration_ms: number, };

export type Diagnostic = { severity: Severity, file: string, line: number | null, column: number | null, message: string, };

export type EngineEvent = { "type": "servers_changed" } | { "type": "config_changed" } | { "type": "clients_changed" } | { "type": "run_progress", run_id: string, tool: string, progress: number, total: number | null, message: string | null, } | { "type": "resync" };

export type EngineHost = "app" | "headless";

export type EngineStatus = { version: string, pid: number, host: EngineHost, config_path: string, data_dir: string, clients: Array<string>, config_applied: boolean, diagnostics: Array<Diagnostic>, };

export type ErrorCode = "NOT_FOUND" | "MISSING_PARAMETERS" | "INVALID_PARAMETERS" | "NOT_AUTHORIZED" | "NOT_CONFIGURED" | "TIMEOUT" | "UNAVAILABLE" | "TOOL_FAILED" | "LIMIT_EXCEEDED" | "CANCELLED" | "CONFLICT" | "STORAGE" | "INTERNAL";

export type Finding = { subject: string, severity: Severity | null, message: string, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Media = { mime_type: string, data: string, };

export type NewServer = { name: string, command: string | null, args: Array<string>, env: { [key in string]: string }, url: string | null, headers: { [key in string]: string }, };

export type NoParams = Record<symbol, never>;

export type Page = { handle: string, content: string, total_lines: number, returned: number, offset: number, has_more: boolean, progress: string, total_size_bytes: number, continues?: boolean, next_query?: string, };

export type PageRequest = { handle: string, offset: number, limit: number, search: string, fuzzy: boolean, tail: number, context: number, };

export type ReloadReport = { applied: boolean, changes: Array<string>, diagnostics: Array<Diagnostic>, };

export type RunError = { kind: string, message: string, code: ErrorCode | null, details: string | null, line: number | null, source_line: string | null, hint: string | null, traceback: string | null, };

export type RunId = { run_id: string, };

export type RunReport = { printed: string, output: string, is_json: boolean, media: Array<Media>, error: RunError | null, calls: Array<CallSummary>, duration_ms: number, size_bytes: number, tokens: number, handle: string | null, };

export type RunRequest = { command: string, run_id: string, max_bytes: number | null, };

export type ServerName = { name: string, };

export type ServerOverride = { client: string, enabled: boolean, };

export type ServerState = "disabled" | "starting" | "connected" | "failed";

export type ServerSwitch = { name: string, enabled: boolean, };

export type ServerView = { name: string, call_as: string, transport: string, target: string, description: string, enabled: boolean, state: ServerState, error: string | null, stderr: string, tool_count: number, pid: number | null, overrides: Array<ServerOverride>, };

export type Severity = "error" | "warning";

export type StatsRequest = { period: string, tool: string, };

export type StopRequest = { drain: boolean, };

export type ToolView = { name: string, pack: string, description: string, signature: string, parameters: Array<string>, };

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
