import { CircleCheck, CircleX } from "lucide-react";
import type { RunRow as Run } from "../../api/generated";
import { formatCount, formatDuration, formatTime, gist } from "../../lib/format";

export function Outcome({ error }: { error: string | null }) {
  const Icon = error ? CircleX : CircleCheck;
  return <Icon data-tone={error ? "danger" : "success"} role="img" aria-label={error ? "Failed" : "Done"} />;
}

export function RunRow({ run }: { run: Run | undefined }) {
  if (!run) return <span className="skeleton" role="img" aria-label="Loading" />;
  return (
    <div className="two-lines">
      <div>
        <Outcome error={run.error} />
        <code className="truncate">{gist(run.command)}</code>
      </div>
      <div className="caption">
        <span className="truncate run-facts">
          {run.client} · {run.error ?? formatCount(run.call_count, "call")}
          <span className="run-duration"> · {formatDuration(run.duration_ms)}</span>
        </span>
        <span className="push">{formatTime(run.started_at)}</span>
      </div>
    </div>
  );
}
