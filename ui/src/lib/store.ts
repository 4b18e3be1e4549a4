import { useSyncExternalStore } from "react";

/** State that outlives the view that shows it. */
export interface Store<T> {
  get(): T;
  set(value: T): void;
  subscribe(listener: () => void): () => void;
}

export function createStore<T>(initial: T): Store<T> {
  let current = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => current,
    set(value) {
      current = value;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** A store that also survives a restart. `parse` gets null when nothing has been saved. */
export function rememberedStore<T extends string | number>(
  name: string,
  parse: (saved: string | null) => T,
): Store<T> {
  const key = `pegboard.${name}`;
  const store = createStore(parse(localStorage.getItem(key)));
  store.subscribe(() => {
    try {
      localStorage.setItem(key, String(store.get()));
    } catch {
      // With storage full, the value still lasts as long as the window.
    }
  });
  return store;
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}
