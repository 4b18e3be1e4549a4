import { Meter } from "../../components/Meter";
import { formatNumber } from "../../lib/format";
import type { RunProgress } from "./runner";

export function Progress({ progress: { tool, message, progress, total } }: { progress: RunProgress }) {
  return (
    <div className="stack">
      <p className="progress">
        <code>{tool}</code>
        <span className="muted truncate">{message}</span>
        <span className="muted push">
          {formatNumber(progress)}
          {total ? ` of ${formatNumber(total)}` : ""}
        </span>
      </p>
      {total ? <Meter label={tool} value={progress} max={total} /> : null}
    </div>
  );
}
