import { CircleCheck, CirclePause, CircleSlash, CircleX, LoaderCircle } from "lucide-react";
import { useEffect, useState } from "react";
import { formatBytes, formatCount, formatDuration } from "../../lib/format";
import type { Run } from "./runner";

const OUTCOMES = {
  running: { word: "Running", tone: "neutral", icon: LoaderCircle },
  paused: { word: "Paused", tone: "warning", icon: CirclePause },
  done: { word: "Done", tone: "success", icon: CircleCheck },
  failed: { word: "Failed", tone: "danger", icon: CircleX },
  cancelled: { word: "Cancelled", tone: "warning", icon: CircleSlash },
};

function outcomeOf(run: Run) {
  if (run.phase === "running") return OUTCOMES.running;
  const error = run.phase === "lost" ? run.error : run.report.error;
  if (!error) return OUTCOMES.done;
  return error.code === "CANCELLED" ? OUTCOMES.cancelled : OUTCOMES.failed;
}

export function RunStatus({ run, isPaused }: { run: Run; isPaused: boolean }) {
  const outcome = isPaused ? OUTCOMES.paused : outcomeOf(run);
  return (
    <>
      <p role="status" data-tone={outcome.tone}>
        <outcome.icon className={outcome === OUTCOMES.running ? "spin" : undefined} />
        {outcome.word}
      </p>
      {run.phase === "running" && <Elapsed since={run.startedAt} />}
      {run.phase === "finished" && (
        <>
          <span title="Time taken">{formatDuration(run.report.duration_ms)}</span>
          <span title="Size of the result">{formatBytes(run.report.size_bytes)}</span>
          <span title="An estimate">≈ {formatCount(run.report.tokens, "token")}</span>
        </>
      )}
    </>
  );
}

function Elapsed({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 100);
    return () => clearInterval(timer);
  }, []);
  return now - since >= 1000 && <span>{formatDuration(now - since)}</span>;
}
