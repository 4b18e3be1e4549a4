import { Progress as Bar } from "@base-ui/react/progress";
import { Notice } from "../../components/Notice";
import type { ActiveRun } from "./run";

export function Progress({ run: { progress, cancelError } }: { run: ActiveRun }) {
  return (
    <div className="result-part">
      {progress && (
        <Bar.Root
          className="progress"
          value={progress.total ? progress.progress : null}
          max={progress.total || 1}
        >
          <Bar.Label render={<code />}>{progress.tool}</Bar.Label>
          <span className="muted truncate">{progress.message}</span>
          <span className="muted">
            {progress.progress.toLocaleString("en")}
            {progress.total ? ` of ${progress.total.toLocaleString("en")}` : ""}
          </span>
          {Boolean(progress.total) && (
            <Bar.Track className="progress-track">
              <Bar.Indicator className="progress-fill" />
            </Bar.Track>
          )}
        </Bar.Root>
      )}
      {cancelError && <Notice message={`Could not cancel: ${cancelError.message}`} hint={cancelError.hint} />}
    </div>
  );
}
