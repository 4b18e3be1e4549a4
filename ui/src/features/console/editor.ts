import {
  acceptCompletion,
  autocompletion,
  type CompletionSource,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python, pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { queryClient, toolsQuery } from "../../api/queries";
import { codeStyle } from "../../components/codeStyle";
import { rememberedStore } from "../../lib/store";
import { errorLine, markErrorLine } from "./errorLine";
import { cancelRun, startRun } from "./run";
import { suggest } from "./suggestions";

const FIRST_EXAMPLE = `# Plain Python, with every tool in reach.
# The last expression is the result.
from collections import Counter

names = ot.tools(info="min")
packs = Counter(name.split(".")[0] for name in names)

{"tools": len(names), "packs": dict(packs)}
`;

const draft = rememberedStore("console.draft", (saved) => saved ?? FIRST_EXAMPLE);

const completeTools: CompletionSource = (context) => {
  const tools = queryClient.getQueryData(toolsQuery.queryKey) ?? [];
  const found = suggest(context.state.sliceDoc(0, context.pos), tools);
  if (!found) return null;
  // Before a word is begun, only tools and parameters are worth an interruption.
  const begun = context.explicit || found.from < context.pos;
  return begun || found.options[0]?.type !== "namespace" ? found : null;
};

/** One editor for the life of the page, so that its cursor and undo history survive other views. */
export const editor = new EditorView({
  doc: draft.get(),
  extensions: [
    keymap.of([
      {
        key: "Mod-Enter",
        run() {
          void runDraft();
          return true;
        },
      },
      { key: "Escape", run: cancelRun },
      { key: "Tab", run: acceptCompletion },
      indentWithTab,
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...historyKeymap,
    ]),
    python(),
    pythonLanguage.data.of({ autocomplete: completeTools }),
    autocompletion({ icons: false }),
    indentUnit.of("    "),
    indentOnInput(),
    bracketMatching(),
    closeBrackets(),
    history(),
    lineNumbers(),
    placeholder("pack.tool(key=value)"),
    errorLine,
    codeStyle,
    EditorView.contentAttributes.of({
      "aria-label": "Python code",
      "aria-description": "Tab indents. Press Escape, then Tab, to leave the editor.",
    }),
    EditorView.updateListener.of((update) => {
      if (update.docChanged) draft.set(update.state.doc.toString());
    }),
  ],
});

export async function runDraft(): Promise<void> {
  const { doc } = editor.state;
  // An open list would take the Escape that is meant for the run.
  closeCompletion(editor);
  editor.dispatch({ effects: markErrorLine.of(null) });
  const line = (await startRun(doc.toString()))?.error?.line;
  // After an edit, the number may point at other code.
  if (line && editor.state.doc === doc) editor.dispatch({ effects: markErrorLine.of(line) });
}

export function goToLine(line: number): void {
  const { doc } = editor.state;
  editor.dispatch({ selection: { anchor: doc.line(Math.min(line, doc.lines)).to }, scrollIntoView: true });
  editor.focus();
}
