import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

export const markErrorLine = StateEffect.define<number | null>();

const MARK = Decoration.line({ class: "cm-error-line" });

/** Tints the line that the last run failed on, until the next edit. */
export const errorLine = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    for (const effect of effects) {
      if (!effect.is(markErrorLine)) continue;
      const line = effect.value;
      return line && line <= newDoc.lines
        ? Decoration.set(MARK.range(newDoc.line(line).from))
        : Decoration.none;
    }
    return docChanged ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});
