import { isTauri } from "@tauri-apps/api/core";
import { toApiError } from "./errors";
import type { Commands, EngineEvent } from "./generated";
import { tauriPlatform } from "./tauri";
import { webPlatform } from "./web";

const platform = isTauri() ? tauriPlatform() : webPlatform();
const listeners = new Set<(event: EngineEvent) => void>();

platform.listen((event) => {
  for (const listener of listeners) listener(event);
});

/** Sends one command. Rejects with an `ApiError`. */
export async function call<Name extends keyof Commands>(
  command: Name,
  params: Commands[Name]["params"],
): Promise<Commands[Name]["result"]> {
  try {
    return (await platform.request(command, params)) as Commands[Name]["result"];
  } catch (cause) {
    throw toApiError(cause);
  }
}

/** Returns the function that unsubscribes. */
export function onEngineEvent(listener: (event: EngineEvent) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
