import type { RunError } from "../../api/generated";
import { Notice } from "../../components/Notice";
import { goToLine } from "./editor";

export function Failure({ error }: { error: RunError }) {
  const { kind, code, message, line, source_line, details, hint, traceback } = error;
  if (code === "CANCELLED") {
    return (
      <p className="result-part muted">The run was cancelled. Calls that had finished are not undone.</p>
    );
  }
  return (
    <div className="result-part failure">
      <Notice
        message={
          <>
            <strong data-tone="danger">{code ? `${kind} [${code}]` : kind}</strong> {message}
          </>
        }
        hint={hint}
      >
        {line !== null && line > 0 && (
          <button
            type="button"
            className="failure-line"
            title="Go to this line"
            onClick={() => goToLine(line)}
          >
            <span>Line {line}</span> <code className="truncate">{source_line}</code>
          </button>
        )}
        {details && <pre>{details}</pre>}
        {traceback && <pre>{traceback}</pre>}
      </Notice>
    </div>
  );
}
