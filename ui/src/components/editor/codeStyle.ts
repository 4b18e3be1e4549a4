import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView, highlightSpecialChars } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--code-keyword)" },
  { tag: [tags.string, tags.escape], color: "var(--code-string)" },
  { tag: tags.number, color: "var(--code-number)" },
  { tag: [tags.propertyName, tags.function(tags.variableName), tags.className], color: "var(--code-name)" },
  { tag: tags.definition(tags.propertyName), color: "var(--code-name)" },
  { tag: tags.comment, color: "var(--text-muted)" },
]);

const popup = {
  border: "1px solid var(--border)",
  borderRadius: "var(--radius)",
  background: "var(--surface)",
  boxShadow: "var(--shadow)",
};

const chrome = EditorView.theme({
  // The caret shows where the focus is.
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "13px / 20px var(--font-code)", fontVariantLigatures: "none" },
  ".cm-content": { padding: "0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0" },
  ".cm-placeholder": { color: "var(--text-muted)" },
  ".cm-specialChar": { color: "var(--danger)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--selected)" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--text-muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "42px", padding: "0 10px", fontSize: "12px" },
  ".cm-foldGutter .cm-gutterElement": { width: "22px", cursor: "pointer" },
  ".cm-foldGutter .cm-fold-marker": {
    display: "block",
    width: "6px",
    height: "6px",
    margin: "6px 0 0 4px",
    padding: "0",
    border: "solid var(--control)",
    borderWidth: "0 1.5px 1.5px 0",
    transform: "rotate(-45deg)",
  },
  ".cm-foldGutter .cm-fold-open": { transform: "rotate(45deg)" },
  ".cm-foldPlaceholder": {
    padding: "0 4px",
    border: "none",
    background: "var(--selected)",
    color: "inherit",
  },
  ".cm-tooltip": popup,
  ".cm-lintRange-error, .cm-lintRange-warning": {
    backgroundImage: "none",
    textDecoration: "underline wavy var(--danger) 1px",
    textUnderlineOffset: "4px",
  },
  ".cm-lintRange-warning": { textDecorationColor: "var(--warning)" },
  ".cm-diagnostic": { maxWidth: "420px", padding: "6px 10px", border: "none", fontSize: "13px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": {
    maxHeight: "200px",
    padding: "4px",
    font: "13px var(--font-code)",
    "& > li": { padding: "0 8px", borderRadius: "4px", lineHeight: "24px" },
    "& > li[aria-selected]": { background: "var(--selection)", color: "var(--text)" },
  },
  ".cm-completionMatchedText": { color: "var(--accent)", textDecoration: "none" },
  ".cm-completionDetail": { color: "var(--text-muted)", font: "12px var(--font-text)" },
  ".cm-tooltip.cm-completionInfo": {
    maxHeight: "240px",
    margin: "0 4px",
    padding: "8px 10px",
    overflow: "auto",
    font: "12px / 18px var(--font-code)",
    fontVariantLigatures: "none",
  },
});

/** The look of every CodeMirror view. It uses only tokens, so it follows the theme by itself. */
export const codeStyle = [
  chrome,
  syntaxHighlighting(colours),
  highlightSpecialChars(),
  EditorView.lineWrapping,
];
