import type { PackView, ToolRow } from "../../api/generated";
import { bestMatches, filterItems } from "../../lib/filter";
import { type Folds, isCollapsed } from "./state";

/** A row of the list: a pack, or one of its tools. */
export interface Entry {
  key: string;
  pack: PackView;
  tool?: ToolRow;
}

const packEntry = (pack: PackView): Entry => ({ key: pack.call_as, pack });
const toolEntries = (pack: PackView): Entry[] => pack.tools.map((tool) => ({ key: tool.name, pack, tool }));

const GROUPS = {
  python: "Your Python packs",
  server: "Your servers",
  service: "Your services",
  built_in: "Built in",
};

export const groupOf = ({ pack }: Entry) => GROUPS[pack.kind];

const rank = ({ kind, tools }: PackView) =>
  Object.keys(GROUPS).indexOf(kind) * 2 + Number(kind === "server" && tools.length === 0);

/** Each pack above its tools, group by group. Servers with no tools to show end theirs. */
export function outline(packs: PackView[], folds: Folds): Entry[] {
  return packs
    .toSorted((left, right) => rank(left) - rank(right))
    .flatMap((pack) => [packEntry(pack), ...(isCollapsed(pack, folds) ? [] : toolEntries(pack))]);
}

/**
 * Matches by name, then the engine's ranking, then matches in summaries, which cover the tools that are
 * switched off. Names come first so that the top of the list holds still when the ranking arrives.
 */
export function search(packs: PackView[], text: string, ranked: string[]): Entry[] {
  const packEntries = packs.map(packEntry);
  const tools = packs.flatMap(toolEntries);
  const byName = new Map(tools.map((entry) => [entry.key, entry]));
  return [
    ...new Set([
      ...packEntries.filter(({ pack }) => pack.short_name === text),
      ...bestMatches([...packEntries, ...tools], text, ({ key }) => key),
      ...ranked.flatMap((name) => byName.get(name) ?? []),
      ...filterItems(tools, text, ({ tool }) => tool?.summary ?? ""),
    ]),
  ];
}
