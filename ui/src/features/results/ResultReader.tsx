import { useEffect, useRef, useState } from "react";
import { call } from "../../api/client";
import type { ResultRow } from "../../api/generated";
import { confirmFirst } from "../../app/confirm";
import { useActions } from "../../app/handlers";
import { saveExport } from "../../app/saveExport";
import { copyText } from "../../app/toasts";
import { ActionButton } from "../../components/ActionButton";
import { ActionMenu } from "../../components/ActionMenu";
import { FilterInput } from "../../components/FilterInput";
import { Input } from "../../components/Input";
import { ErrorNotice } from "../../components/Notice";
import { Segments } from "../../components/Segments";
import { Select } from "../../components/Select";
import { formatBytes, formatCount, formatTime } from "../../lib/format";
import { Lines } from "./Lines";
import { resultList } from "./state";
import { useSearch } from "./useSearch";

const MODES = { regex: "Regex", fuzzy: "Fuzzy" };
const CONTEXTS = [0, 1, 2, 5, 10].map((lines): [string, string] => [
  String(lines),
  lines === 0 ? "No context" : `± ${formatCount(lines, "line")}`,
]);

export function ResultReader({ result }: { result: ResultRow }) {
  const { handle, total_lines, expires_at, pinned } = result;
  const search = useSearch(result);
  const [target, setTarget] = useState<{ line: number }>();
  const [lineText, setLineText] = useState("");
  const searchBox = useRef<HTMLInputElement>(null);
  const lineBox = useRef<HTMLInputElement>(null);
  const lines = useRef<{ focus(): void }>(null);
  useActions({
    "result.search": () => searchBox.current?.select(),
    "result.jump": () => lineBox.current?.select(),
  });

  useEffect(() => {
    if (target) lines.current?.focus();
  }, [target]);

  function goTo(line: number) {
    search.setText("");
    setTarget({ line: Math.max(1, Math.min(total_lines, line)) });
  }

  // Someone who is reading a result does not want the next to take its place.
  const stay = () => resultList.selection.set(handle);
  const { selection } = search;
  return (
    <section className="pane" aria-label="Stored result" onPointerDown={stay} onFocus={stay}>
      <ResultBar result={result} />
      <div className="bar result-search">
        <FilterInput
          ref={searchBox}
          label="Search the result"
          value={search.text}
          onChange={search.setText}
          onLeave={() => lines.current?.focus()}
        />
        <Segments label="Search by" choices={MODES} value={search.mode} onChange={search.setMode} />
        <Select
          aria-label="Context"
          choices={CONTEXTS}
          value={String(search.context)}
          onChange={(count) => search.setContext(Number(count))}
        />
      </div>
      {search.error && (
        <div className="pane-notice">
          <ErrorNotice error={search.error} />
        </div>
      )}
      {selection?.numbers.length === 0 ? (
        <p className="placard">
          No line matches.{search.mode === "regex" && " Fuzzy search forgives a typo."}
        </p>
      ) : (
        <Lines
          key={JSON.stringify(selection?.key)}
          ref={lines}
          result={result}
          selection={selection}
          target={selection ? undefined : target}
          onOpenLine={goTo}
        />
      )}
      <footer className="bar result-foot">
        <span className="caption truncate" role="status">
          {search.summary ??
            [
              formatCount(total_lines, "line"),
              formatBytes(result.size_bytes),
              pinned ? "pinned" : expires_at && `expires ${formatTime(expires_at)}`,
            ]
              .filter(Boolean)
              .join(" · ")}
        </span>
        <form
          className="bar-actions"
          onSubmit={(event) => {
            event.preventDefault();
            const digits = lineText.replace(/\D/g, "");
            if (digits) goTo(Number(digits));
          }}
        >
          <Input
            ref={lineBox}
            isProse
            aria-label="Go to line"
            placeholder="Go to line"
            inputMode="numeric"
            value={lineText}
            onChange={setLineText}
          />
          <ActionButton action="result.tail" variant="icon" onRun={() => goTo(total_lines)} />
        </form>
      </footer>
    </section>
  );
}

function ResultBar({ result: { handle, pinned, command } }: { result: ResultRow }) {
  const remove = () =>
    confirmFirst({
      title: "Delete this result?",
      consequence: "An agent that holds its handle can no longer read it.",
      verb: "Delete",
      onConfirm: () => call("delete_result", { handle }),
    });
  return (
    <header className="bar">
      <h2 className="truncate" title={command}>
        <code>{handle}</code>
      </h2>
      <div className="bar-actions">
        <ActionButton
          action={pinned ? "result.unpin" : "result.pin"}
          title="A pinned result does not expire"
          onRun={() => call("pin_result", { handle, pinned: !pinned })}
        />
        <ActionButton action="result.save" onRun={() => saveExport({ type: "result", handle })} />
        <ActionMenu
          actions={{ "result.copy": () => copyText(handle, "the handle"), "result.delete": remove }}
        />
      </div>
    </header>
  );
}
