import type { ServerState } from "../../api/generated";

const STATES: Record<ServerState, { word: string; tone: string }> = {
  disabled: { word: "Off", tone: "neutral" },
  idle: { word: "Idle", tone: "neutral" },
  starting: { word: "Starting", tone: "warning" },
  connected: { word: "Connected", tone: "success" },
  needs_login: { word: "Needs login", tone: "warning" },
  failed: { word: "Failed", tone: "danger" },
};

export function StateLabel({ state }: { state: ServerState }) {
  const { word, tone } = STATES[state];
  return (
    <span className="state" data-tone={tone}>
      {word}
    </span>
  );
}
