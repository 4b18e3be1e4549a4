import type { PackView } from "../../api/generated";
import { openView } from "../../app/navigation";
import { configStore } from "../../lib/store";
import { createListState } from "../../lib/useSelection";

/** A key is a pack's Python name, or `pack.tool`. */
export const packList = createListState();

export type Folds = ReadonlyMap<string, boolean>;

/** Whether a pack's tools are hidden, by its Python name, for the packs that the user has opened or closed. */
export const folds = configStore<Folds>(new Map());

export const isNamingPack = configStore(false);

/** Built-in packs begin closed, which keeps the user's own in sight. */
export function isCollapsed(pack: PackView, chosen: Folds): boolean {
  return chosen.get(pack.call_as) ?? pack.kind === "built_in";
}

export function setCollapsed(pack: string, collapsed: boolean): void {
  folds.set(new Map(folds.get()).set(pack, collapsed));
}

/** A server has its own switch, and `ot` is always on. */
export const hasSwitch = ({ kind, name }: PackView) => kind !== "server" && name !== "ot";

/** Also takes a pack's name alone. */
export function showTool(name: string): void {
  setCollapsed(name.replace(/\..*/, ""), false);
  packList.show(name);
  openView("packs");
}

export function newPythonPack(): void {
  isNamingPack.set(true);
  openView("packs");
}
