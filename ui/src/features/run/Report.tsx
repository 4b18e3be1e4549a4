import type { RunReport } from "../../api/generated";
import { CopyButton } from "../../components/CopyButton";
import { CodeViewer } from "../../components/editor/CodeViewer";
import { Section } from "../../components/Section";
import { Calls } from "./Calls";
import { Failure } from "./Failure";
import { MediaItem } from "./MediaItem";
import { StoredValue, Value } from "./Value";

export function Report({ report, onGoToLine }: { report: RunReport; onGoToLine?(line: number): void }) {
  const { calls, printed, error, handle, output, media } = report;
  return (
    <>
      {error && <Failure error={error} onGoToLine={onGoToLine} />}
      {printed && (
        <Section title="Printed" actions={<CopyButton label="Copy the printed text" text={printed} />}>
          <div className="printed">
            <CodeViewer label="Printed text" text={printed.replace(/\n$/, "")} />
          </div>
        </Section>
      )}
      {media.length > 0 && (
        <Section title="Media">
          {media.map((item, index) => (
            <MediaItem key={index} media={item} />
          ))}
        </Section>
      )}
      {handle && <StoredValue handle={handle} />}
      {!handle && output && <Value output={output} isJson={report.is_json} />}
      {!error && !handle && !output && media.length === 0 && (
        <Section title="Value">
          <p className="muted">No value. End the code with an expression, or return one.</p>
        </Section>
      )}
      {calls.length > 0 && <Calls calls={calls} />}
    </>
  );
}
