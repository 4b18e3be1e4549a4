import type { EngineEvent } from "./generated";

/** How commands and events travel: over Tauri's IPC in the app, over HTTP in a browser. */
export interface Platform {
  /** Rejects with an `ApiError`. */
  request(command: string, params: unknown): Promise<unknown>;
  /** The same for `DesktopCommands`, which a browser lacks. */
  desktop?(command: string, params: unknown): Promise<unknown>;
  /** Delivers events for the life of the page, and `resync` wherever some may have been missed. */
  listen(deliver: (event: EngineEvent) => void): void;
}
