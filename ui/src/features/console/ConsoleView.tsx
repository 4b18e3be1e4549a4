import { placeholder } from "@codemirror/view";
import { useQuery } from "@tanstack/react-query";
import { SquareTerminal } from "lucide-react";
import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import { query } from "../../api/queries";
import { ActionButton, Shortcut } from "../../components/ActionButton";
import { ViewBar } from "../../components/Browser";
import { CodeEditor, type EditorHandle } from "../../components/editor/CodeEditor";
import { Placard } from "../../components/Placard";
import { Split, splitShare } from "../../components/Split";
import { useStore } from "../../lib/store";
import { useDebounced } from "../../lib/useDebounced";
import { pythonSupport } from "../python/pythonSupport";
import { useLiveRegistry } from "../python/registry";
import { ResultPane } from "../run/ResultPane";
import { RunButton } from "../run/RunButton";
import { type Run, useRunner } from "../run/runner";
import { newSnippet } from "../snippets/state";
import { quoteForJinja } from "../snippets/template";
import { HistoryDialog } from "./HistoryDialog";
import { consoleCode, editorMemory } from "./state";

const SHARES = { row: splitShare("console.row", 50), column: splitShare("console.column", 45) };
const EXTENSIONS = [pythonSupport, placeholder("pack.tool(key=value), or $snippet")];
/** Half-typed code is always wrong, so the check waits for a pause. */
const CHECK_AFTER_MS = 600;
const wideWindow = matchMedia("(min-width: 1280px)");

function onWidthChange(listener: () => void) {
  wideWindow.addEventListener("change", listener);
  return () => wideWindow.removeEventListener("change", listener);
}

export function ConsoleView() {
  const editor = useRef<EditorHandle>(null);
  const code = useStore(consoleCode);
  const runner = useRunner("console");
  const problem = useProblem(code, runner.run);
  const [showsHistory, setShowsHistory] = useState(false);
  const direction = useSyncExternalStore(onWidthChange, () => (wideWindow.matches ? "row" : "column"));
  const hasCode = code.trim() !== "";
  useLiveRegistry();
  useEffect(() => {
    if (!showsHistory) editor.current?.focus();
  }, [showsHistory]);

  return (
    <Split label="Resize the editor" direction={direction} share={SHARES[direction]}>
      <div className="pane">
        <ViewBar title="Console">
          <ActionButton action="console.history" variant="quiet" onRun={() => setShowsHistory(true)} />
          <ActionButton
            action="console.save"
            variant="quiet"
            onRun={hasCode && !/^\s*\$/.test(code) && (() => newSnippet({ body: quoteForJinja(code) }))}
          />
          <RunButton
            runner={runner}
            action="console.run"
            isPrimary
            onRun={hasCode && (() => runner.start(code))}
          />
        </ViewBar>
        <CodeEditor
          ref={editor}
          label="Python code"
          value={code}
          extensions={EXTENSIONS}
          problems={problem ? [problem] : []}
          memory={editorMemory.pin()}
          onChange={consoleCode.set}
        />
        {showsHistory && <HistoryDialog onClose={() => setShowsHistory(false)} />}
      </div>
      {runner.run ? (
        <ResultPane run={runner.run} onGoToLine={(line) => editor.current?.goToLine(line)} />
      ) : (
        <Placard icon={SquareTerminal} title="Nothing has run yet">
          <p>
            Press <Shortcut action="console.run" /> to run the code. Type a pack’s name and a dot, such as{" "}
            <code>file.</code>, to see its tools, or <code>$</code> for your snippets.
          </p>
        </Placard>
      )}
    </Split>
  );
}

/** What is wrong with this very text: where its last run failed, or else what the engine's check finds. */
function useProblem(code: string, run: Run | undefined) {
  const command = useDebounced(code, CHECK_AFTER_MS);
  const { data: found } = useQuery({ ...query("check_code", { command }), enabled: command.trim() !== "" });
  const error = run?.phase === "finished" && run.command === code ? run.report.error : null;
  if (error?.line && error.code !== "CANCELLED") return { line: error.line, message: error.kind };
  return command === code ? found : null;
}
