import type { ServerState } from "../../api/generated";

const STATES: Record<ServerState, { word: string; tone: string }> = {
  disabled: { word: "Off", tone: "neutral" },
  starting: { word: "Starting", tone: "warning" },
  connected: { word: "Connected", tone: "success" },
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
