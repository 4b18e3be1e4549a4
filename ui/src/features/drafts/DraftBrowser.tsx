import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ActionId } from "../../app/actions";
import { ActionButton } from "../../components/ActionButton";
import { Browser } from "../../components/Browser";
import { filterItems } from "../../lib/filter";
import { formatNumber } from "../../lib/format";
import { type Store, useStore } from "../../lib/store";
import { type ListState, useSelection } from "../../lib/useSelection";
import { UnsavedMark } from "./DraftControls";
import type { Listed } from "./drafts";

interface Props<Saved, T> {
  title: string;
  rows: Listed<Saved, T>[];
  state: ListState;
  share: Store<number>;
  newAction: ActionId;
  /** Shown after a saved entry's name, and searched with it. */
  asideOf(saved: Saved): string;
  /** The heading that a row stands under. */
  groupOf?(row: Listed<Saved, T>): string;
  children(row: Listed<Saved, T>): ReactNode;
}

/** A list of entries that are edited in place, with marks on the unsaved and the faulty. */
export function DraftBrowser<Saved extends { problem: string | null }, T>(props: Props<Saved, T>) {
  const { title, rows, state, share, newAction, asideOf, groupOf, children } = props;
  const aside = ({ saved }: Listed<Saved, T>) => (saved ? asideOf(saved) : "");
  const shown = filterItems(rows, useStore(state.filter), (row) => `${row.name} ${aside(row)}`);
  const { current, at, list } = useSelection(shown, state.selection, ({ key }) => key, groupOf);

  function renderRow(index: number) {
    const row = at(index);
    return (
      <>
        <code className="entry-name truncate">{row.name}</code>
        <span className="row-name caption truncate">{aside(row)}</span>
        {row.saved?.problem && <TriangleAlert data-tone="warning" role="img" aria-label="Has a problem" />}
        {row.draft && <UnsavedMark />}
      </>
    );
  }

  return (
    <Browser
      title={title}
      caption={formatNumber(rows.length)}
      actions={<ActionButton action={newAction} variant="icon" />}
      share={share}
      filter={state.filter}
      filterLabel={`Filter ${title.toLowerCase()}`}
      list={{ ...list, renderRow }}
    >
      {current && children(current)}
    </Browser>
  );
}
