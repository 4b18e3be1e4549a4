import { configStore, type Store, useStore } from "./store";

/** What is typed into a list's filter, and the key of its selected item. */
export interface ListState {
  filter: Store<string>;
  selection: Store<string>;
}

export function createListState() {
  const text = configStore("");
  const selection = configStore("");
  const filter = {
    ...text,
    set(typed: string) {
      // Typing leads to the best match, and clearing stays on what was chosen.
      if (typed !== "") selection.set("");
      text.set(typed);
    },
  };
  return {
    filter,
    selection,
    /** Selects an item that the filter may be hiding. */
    show(key: string) {
      text.set("");
      selection.set(key);
    },
  };
}

/**
 * The selected one of `items`, or else the first, with the props that tell a `RowList` so.
 * With `groupOf`, a heading takes a row of its own wherever the group changes.
 */
export function useSelection<T>(
  items: T[],
  selection: Store<string>,
  keyOf: (item: T) => string,
  groupOf?: (item: T) => string,
) {
  const key = useStore(selection);
  const current = items.find((item) => keyOf(item) === key) ?? items[0];
  const headings = new Map<number, string>();
  // A heading's row holds the item under it.
  const rows = !groupOf
    ? items
    : items.flatMap((item, index) => {
        if (index > 0 && groupOf(items[index - 1] as T) === groupOf(item)) return [item];
        headings.set(index + headings.size, groupOf(item));
        return [item, item];
      });
  return {
    current,
    at: (row: number) => rows[row] as T,
    list: {
      count: rows.length,
      headings,
      selected: current ? rows.lastIndexOf(current) : -1,
      selectedKey: current && keyOf(current),
      onSelect: (row: number) => selection.set(keyOf(rows[row] as T)),
    },
  };
}
