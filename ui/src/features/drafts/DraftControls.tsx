import type { ReactNode } from "react";
import { ActionButton } from "../../components/ActionButton";
import { ErrorNotice } from "../../components/Notice";
import { Clash } from "./Clash";
import type { Editing } from "./useDraft";
import "./drafts.css";

export function SaveButtons<T>({ editing }: { editing: Editing<T> }) {
  return (
    <>
      {editing.isDirty && <ActionButton action="draft.discard" variant="quiet" onRun={editing.discard} />}
      <ActionButton action="draft.save" variant={editing.save ? "primary" : undefined} onRun={editing.save} />
    </>
  );
}

export function UnsavedMark() {
  return <span className="unsaved" role="img" aria-label="Unsaved" title="Unsaved" />;
}

interface TroubleProps<T> {
  editing: Editing<T>;
  /** The changes that give the draft another name, if it can have one. */
  rename?(name: string): Partial<T>;
}

/** Why the draft is not saved: a clash, or the engine's refusal. */
export function SaveTrouble<T>({ editing, rename }: TroubleProps<T>) {
  const { hasClash, error } = editing;
  if (hasClash) return <Clash editing={editing} rename={rename} />;
  return (
    error && (
      <div className="pane-notice">
        <ErrorNotice error={error} />
      </div>
    )
  );
}

interface BarProps<T> {
  editing: Editing<T>;
  title: string;
  caption?: string;
  /** More actions. */
  children?: ReactNode;
}

/** The head of a named entry's editor. */
export function DraftBar<T extends { name: string }>({ editing, title, caption, children }: BarProps<T>) {
  return (
    <>
      <header className="bar">
        <h2 className="truncate">{title}</h2>
        {editing.isDirty && <UnsavedMark />}
        <span className="caption truncate">{caption}</span>
        <div className="bar-actions">
          <SaveButtons editing={editing} />
          {children}
        </div>
      </header>
      <SaveTrouble editing={editing} rename={(name) => ({ name }) as Partial<T>} />
    </>
  );
}
