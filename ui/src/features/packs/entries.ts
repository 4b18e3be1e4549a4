import type { PackView, ToolRow } from "../../api/generated";
import { bestMatches, filterItems } from "../../lib/filter";

/** A row of the list: a pack, or one of its tools. */
export interface Entry {
  key: string;
  pack: PackView;
  tool?: ToolRow;
}

const packEntry = (pack: PackView): Entry => ({ key: pack.call_as, pack });
const toolEntries = (pack: PackView): Entry[] => pack.tools.map((tool) => ({ key: tool.name, pack, tool }));

const rank = ({ tools, state }: PackView) => (tools.length === 0 ? 2 : Number(state === null));

/** Each pack above its tools: the user's own, the built-in ones, then those with none to show. */
export function outline(packs: PackView[], collapsed: readonly string[]): Entry[] {
  return packs
    .toSorted((left, right) => rank(left) - rank(right))
    .flatMap((pack) => [packEntry(pack), ...(collapsed.includes(pack.call_as) ? [] : toolEntries(pack))]);
}

/**
 * Matches by name, then the engine's ranking, then matches in summaries, which cover the tools that are
 * switched off. Names come first so that the top of the list holds still when the ranking arrives.
 */
export function search(packs: PackView[], text: string, ranked: string[]): Entry[] {
  const tools = packs.flatMap(toolEntries);
  const byName = new Map(tools.map((entry) => [entry.key, entry]));
  return [
    ...new Set([
      ...bestMatches([...packs.map(packEntry), ...tools], text, ({ key }) => key),
      ...ranked.flatMap((name) => byName.get(name) ?? []),
      ...filterItems(tools, text, ({ tool }) => tool?.summary ?? ""),
    ]),
  ];
}
