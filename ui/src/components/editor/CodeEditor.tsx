import {
  acceptCompletion,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
} from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyField,
  historyKeymap,
  indentWithTab,
  isolateHistory,
} from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useLayoutEffect, useRef } from "react";
import type { Store } from "../../lib/store";
import { codeStyle } from "./codeStyle";
import { difference } from "./difference";
import { type Problem, Problems, toDiagnostic } from "./Problems";
import "./editor.css";

export interface EditorHandle {
  focus(): void;
  goToLine(line: number): void;
}

interface CodeEditorProps {
  label: string;
  value: string;
  /** The language and its aids. It must keep its identity. */
  extensions: Extension;
  problems?: Problem[];
  /** Keeps the cursor and undo history while the editor is off screen, and lets undo take back a new `value`. */
  memory?: Store<unknown>;
  ref?: Ref<EditorHandle>;
  onChange(value: string): void;
}

const FIELDS = { history: historyField };
const fromProps = Annotation.define<true>();

const BASICS = [
  keymap.of([
    // Mod+Enter goes on to the window, and an open list would take the Escape that is meant for the run.
    { key: "Mod-Enter", run: (view) => closeCompletion(view) && false },
    { key: "Tab", run: acceptCompletion },
    indentWithTab,
    ...closeBracketsKeymap,
    ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
    ...historyKeymap,
  ]),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  history(),
  lineNumbers(),
  codeStyle,
];

export function CodeEditor({
  label,
  value,
  extensions,
  problems = [],
  memory,
  ref,
  onChange,
}: CodeEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const report = useEffectEvent(onChange);
  const initialValue = useEffectEvent(() => value);

  useLayoutEffect(() => {
    const config = {
      extensions: [
        extensions,
        BASICS,
        EditorView.contentAttributes.of({
          "aria-label": label,
          "aria-description": "Tab indents. Press Escape, then Tab, to leave the editor.",
          tabindex: "0",
        }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((step) => step.annotation(fromProps)))
            report(state.doc.toString());
        }),
      ],
    };
    const saved = memory?.get();
    const state = saved
      ? EditorState.fromJSON(saved, config, FIELDS)
      : EditorState.create({ doc: initialValue(), ...config });
    const view = new EditorView({ parent: host.current ?? undefined, state });
    editor.current = view;
    return () => {
      memory?.set(view.state.toJSON(FIELDS));
      view.destroy();
    };
  }, [label, extensions, memory]);

  useLayoutEffect(() => {
    const view = editor.current;
    const changes = view && difference(view.state.doc.toString(), value);
    const undo = memory ? isolateHistory.of("full") : Transaction.addToHistory.of(false);
    if (changes) view.dispatch({ changes, annotations: [fromProps.of(true), undo] });
  }, [value, memory]);

  useEffect(() => {
    const view = editor.current;
    const marks = problems.flatMap((problem) => (view ? toDiagnostic(problem, view.state.doc) : []));
    view?.dispatch(setDiagnostics(view.state, marks));
  }, [problems]);

  function goToLine(line: number) {
    const view = editor.current;
    if (!view) return;
    const { to } = view.state.doc.line(Math.max(1, Math.min(line, view.state.doc.lines)));
    view.dispatch({ selection: { anchor: to }, effects: EditorView.scrollIntoView(to, { y: "center" }) });
    view.focus();
  }
  useImperativeHandle(ref, () => ({ goToLine, focus: () => editor.current?.focus() }));

  return (
    <div className="pane editor">
      <div className="editor-host" ref={host} />
      <Problems problems={problems} onGoTo={goToLine} />
    </div>
  );
}
