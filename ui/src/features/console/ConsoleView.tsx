import { useQuery } from "@tanstack/react-query";
import { Play, Square } from "lucide-react";
import { useSyncExternalStore } from "react";
import { toolsQuery } from "../../api/queries";
import { Button } from "../../components/Button";
import { Split, splitShare } from "../../components/Split";
import { formatCount } from "../../lib/format";
import { shortcutLabel, useShortcut } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import { editor, runDraft } from "./editor";
import { ResultPane } from "./ResultPane";
import { cancelRun, runState } from "./run";
import "./console.css";

const SHARES = { row: splitShare("console.row", 50), column: splitShare("console.column", 42) };
const wideWindow = matchMedia("(min-width: 1280px)");

function onWidthChange(listener: () => void) {
  wideWindow.addEventListener("change", listener);
  return () => wideWindow.removeEventListener("change", listener);
}

function attachEditor(host: HTMLDivElement) {
  host.append(editor.dom);
  editor.focus();
  return () => editor.dom.remove();
}

export function ConsoleView() {
  const run = useStore(runState);
  const direction = useSyncExternalStore(onWidthChange, () => (wideWindow.matches ? "row" : "column"));
  // Also keeps the list fresh for completion, which reads it from the cache.
  const { data: tools } = useQuery(toolsQuery);
  const running = run.phase === "running";

  useShortcut("Mod+Enter", runDraft);
  useShortcut("Escape", cancelRun);

  return (
    <Split label="Resize the editor" direction={direction} share={SHARES[direction]}>
      <div className="pane">
        <header className="bar">
          <h1>Console</h1>
          {tools && <span className="caption truncate">Python · {formatCount(tools.length, "tool")}</span>}
          <kbd className="push">{shortcutLabel(running ? "Escape" : "Mod+Enter")}</kbd>
          {running ? (
            <Button label="Cancel" icon={Square} onClick={cancelRun} />
          ) : (
            <Button label="Run" icon={Play} variant="primary" onClick={runDraft} />
          )}
        </header>
        <div className="console-editor" ref={attachEditor} />
      </div>
      <ResultPane run={run} />
    </Split>
  );
}
