import { openView } from "../../app/navigation";
import { configStore } from "../../lib/store";
import { createListState } from "../../lib/useSelection";

/** A key is a pack's Python name, or `pack.tool`. */
export const packList = createListState();

/** The Python names of the packs whose tools are hidden. */
export const collapsed = configStore<readonly string[]>([]);

export function setCollapsed(pack: string, isCollapsed: boolean): void {
  const others = collapsed.get().filter((name) => name !== pack);
  collapsed.set(isCollapsed ? [...others, pack] : others);
}

export function showTool(name: string): void {
  setCollapsed(name.replace(/\..*/, ""), false);
  packList.show(name);
  openView("packs");
}
