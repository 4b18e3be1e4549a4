import type { PackView } from "../../api/generated";
import { StateLabel } from "../servers/StateLabel";

/** What keeps a pack from working, in a word or two. Null when nothing does. */
export function packStatus({ kind, state, enabled, needs: [need], problem }: PackView) {
  const label = (tone: string, text: string) => (
    <span className="state" data-tone={tone}>
      {text}
    </span>
  );
  if (kind !== "server") {
    if (!enabled) return <StateLabel state="disabled" />;
    if (need) return label("warning", need.kind === "key" ? "Needs a key" : `Needs ${need.name}`);
    if (problem) return label("danger", "Has a problem");
  }
  return state && state !== "connected" ? <StateLabel state={state} /> : null;
}
