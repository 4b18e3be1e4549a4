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

/** The selected one of `items`, or else the first, with the props that tell a `RowList` so. */
export function useSelection<T>(items: T[], selection: Store<string>, keyOf: (item: T) => string) {
  const key = useStore(selection);
  const index = Math.max(
    0,
    items.findIndex((item) => keyOf(item) === key),
  );
  const current = items[index];
  return {
    current,
    at: (row: number) => items[row] as T,
    list: {
      count: items.length,
      selected: current ? index : -1,
      selectedKey: current && keyOf(current),
      onSelect: (row: number) => selection.set(keyOf(items[row] as T)),
    },
  };
}
