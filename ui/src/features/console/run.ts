import { call, onEngineEvent } from "../../api/client";
import { toApiError } from "../../api/errors";
import type { ApiError, EngineEvent, RunReport } from "../../api/generated";
import { createStore } from "../../lib/store";

/** More than this is stored by the engine and read a page at a time. */
const MAX_BYTES = 200_000;

export interface ActiveRun {
  phase: "running";
  id: string;
  startedAt: number;
  progress?: Extract<EngineEvent, { type: "run_progress" }>;
  cancelError?: ApiError;
}

export type RunState =
  | { phase: "idle" }
  | ActiveRun
  | { phase: "finished"; id: string; report: RunReport }
  /** The engine gave no report. A script that fails still gets one. */
  | { phase: "lost"; error: ApiError };

export const runState = createStore<RunState>({ phase: "idle" });

/** Does nothing while another run is in flight. */
export async function startRun(command: string): Promise<RunReport | undefined> {
  if (runState.get().phase === "running") return;
  // randomUUID needs a secure context, which not every webview grants to the app's scheme.
  const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
  runState.set({ phase: "running", id, startedAt: Date.now() });
  try {
    const report = await call("run", { command, run_id: id, max_bytes: MAX_BYTES });
    runState.set({ phase: "finished", id, report });
    return report;
  } catch (error) {
    runState.set({ phase: "lost", error: toApiError(error) });
  }
}

/** Returns whether there was a run to cancel. Its report says how it ended. */
export function cancelRun(): boolean {
  const run = runState.get();
  if (run.phase !== "running") return false;
  call("cancel_run", { run_id: run.id }).catch((error) => amend(run.id, { cancelError: toApiError(error) }));
  return true;
}

function amend(id: string, changes: Partial<ActiveRun>): void {
  const run = runState.get();
  if (run.phase === "running" && run.id === id) runState.set({ ...run, ...changes });
}

onEngineEvent((event) => {
  if (event.type === "run_progress") amend(event.run_id, { progress: event });
});
