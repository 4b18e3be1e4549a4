import { json } from "@codemirror/lang-json";
import { python } from "@codemirror/lang-python";
import { foldGutter, foldKeymap } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { useLayoutEffect, useRef } from "react";
import { codeStyle } from "./codeStyle";

const LANGUAGES = {
  text: [],
  json: [json(), foldGutter({ markerDOM: foldMarker }), keymap.of(foldKeymap)],
  // A wrapped line hangs, so that it does not read as a new statement.
  python: [
    python(),
    EditorView.theme({ ".cm-content .cm-line": { paddingLeft: "4ch", textIndent: "-4ch" } }),
  ],
};

interface Props {
  label: string;
  text: string;
  language?: keyof typeof LANGUAGES;
}

/** Read-only text of any length: only the lines in sight are drawn. JSON is coloured and folds. */
export function CodeViewer({ label, text, language = "text" }: Props) {
  const host = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: host.current ?? undefined,
      doc: text,
      extensions: [
        codeStyle,
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        LANGUAGES[language],
      ],
    });
    return () => view.destroy();
  }, [label, text, language]);

  return <div ref={host} />;
}

function foldMarker(open: boolean): HTMLElement {
  const marker = document.createElement("span");
  marker.className = open ? "cm-fold-marker cm-fold-open" : "cm-fold-marker";
  marker.title = open ? "Fold" : "Unfold";
  return marker;
}
