import type { Diagnostic } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { CircleAlert, TriangleAlert } from "lucide-react";
import type { Severity } from "../../api/generated";
import { Prose } from "../Prose";

export interface Problem {
  line: number | null;
  message: string;
  severity?: Severity;
}

/** Marks a problem's line, if it has one. */
export function toDiagnostic({ line, message, severity = "error" }: Problem, doc: Text): Diagnostic[] {
  if (!line) return [];
  const { from, to, text } = doc.line(Math.min(line, doc.lines));
  return [{ from: from + Math.max(0, text.search(/\S/)), to, message, severity }];
}

/** The problems in words, under an editor. */
export function Problems({ problems, onGoTo }: { problems: Problem[]; onGoTo(line: number): void }) {
  if (problems.length === 0) return null;
  return (
    <ul className="problems" aria-label="Problems">
      {problems.map(({ line, message, severity }, index) => (
        <li key={index}>
          <button type="button" onClick={() => line && onGoTo(line)}>
            {severity === "warning" ? (
              <TriangleAlert data-tone="warning" />
            ) : (
              <CircleAlert data-tone="danger" />
            )}
            {line !== null && <span className="muted">Line {line}</span>}
            <span className="prose">
              <Prose text={message} />
            </span>
          </button>
        </li>
      ))}
    </ul>
  );
}
