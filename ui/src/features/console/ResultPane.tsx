import { SquareTerminal } from "lucide-react";
import { Notice } from "../../components/Notice";
import { Placard } from "../../components/Placard";
import { shortcutLabel } from "../../lib/shortcuts";
import { Progress } from "./Progress";
import { Report } from "./Report";
import { RunStatus } from "./RunStatus";
import type { RunState } from "./run";

export function ResultPane({ run }: { run: RunState }) {
  return (
    <section className="pane result" aria-label="Result" data-phase={run.phase}>
      <RunStatus run={run} />
      <div className="pane scroll">
        {run.phase === "idle" && (
          <Placard icon={SquareTerminal} title="Nothing has run yet">
            <p>
              Press {shortcutLabel("Mod+Enter")} to run the code. Type <code>ot.</code> to see the built-in
              tools, or a server’s name and a dot to see its own.
            </p>
          </Placard>
        )}
        {run.phase === "running" && <Progress run={run} />}
        {run.phase === "finished" && <Report key={run.id} report={run.report} />}
        {run.phase === "lost" && (
          <div className="result-part">
            <Notice message={run.error.message} hint={run.error.hint} />
          </div>
        )}
      </div>
    </section>
  );
}
