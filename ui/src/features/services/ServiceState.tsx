import type { ServiceView } from "../../api/generated";

const TONES = { Off: "neutral", Loading: "warning", Failed: "danger", Ready: "success" };

export function stateOf({ enabled, is_loading, problem }: ServiceView): keyof typeof TONES {
  if (!enabled) return "Off";
  if (is_loading) return "Loading";
  return problem ? "Failed" : "Ready";
}

export function ServiceState({ service }: { service: ServiceView }) {
  const state = stateOf(service);
  return (
    <span className="state" data-tone={TONES[state]}>
      {state}
    </span>
  );
}
