import type { ReactNode } from "react";
import { ErrorNotice } from "../../components/Notice";
import { ScrollPage } from "../../components/ScrollPage";
import { useApprovals } from "../approvals/state";
import { Paused } from "./Paused";
import { Progress } from "./Progress";
import { Report } from "./Report";
import { RunStatus } from "./RunStatus";
import type { Run } from "./runner";
import "./run.css";

interface Props {
  run: Run;
  actions?: ReactNode;
  /** Given where the code is in an editor. */
  onGoToLine?(line: number): void;
}

export function ResultPane({ run, actions, onGoToLine }: Props) {
  const awaited = useApprovals().find(({ id }) => run.phase === "running" && run.approvals.includes(id));
  return (
    <section className="pane" aria-label="Result">
      <header className="bar run-status">
        <RunStatus run={run} isPaused={awaited !== undefined} />
        <div className="bar-actions">{actions}</div>
      </header>
      <ScrollPage key={run.id} className="report">
        {awaited && <Paused approval={awaited} />}
        {run.phase === "running" && run.progress && <Progress progress={run.progress} />}
        {run.phase === "finished" && <Report report={run.report} onGoToLine={onGoToLine} />}
        {run.phase === "lost" && <ErrorNotice error={run.error} />}
      </ScrollPage>
    </section>
  );
}
