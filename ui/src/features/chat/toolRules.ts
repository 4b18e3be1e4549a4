import type { OfferedTool } from "../../api/generated";

/** Tools by pack, in the order given. */
export function byPack(tools: OfferedTool[]): Map<string, OfferedTool[]> {
  const packs = new Map<string, OfferedTool[]>();
  for (const tool of tools) {
    const [name = ""] = tool.name.split(".");
    const pack = packs.get(name) ?? [];
    pack.push(tool);
    packs.set(name, pack);
  }
  return packs;
}

/** A tool's name or `pack.*`, which is all that the selector writes. */
const isPlain = (rule: string) => /^[^*?[.:]+\.(\*|[^*?[:]+)$/.test(rule);

/** The chosen tools' names. Plain rules are read here, so that a click need not wait for the engine. */
export function chosenTools(tools: OfferedTool[], rules: string[] | null): Set<string> {
  const plain = rules?.every(isPlain) ? new Set(rules) : null;
  const isChosen = ({ name, is_selected }: OfferedTool) =>
    plain ? plain.has(name) || plain.has(`${name.split(".")[0]}.*`) : is_selected;
  return new Set(tools.filter(isChosen).map(({ name }) => name));
}

/** The rules once these tools are switched. A whole pack is `pack.*`, so that it takes in later tools. */
export function switchTools(
  tools: OfferedTool[],
  rules: string[] | null,
  switched: OfferedTool[],
  isOn: boolean,
) {
  const chosen = chosenTools(tools, rules);
  for (const { name } of switched) chosen[isOn ? "add" : "delete"](name);
  const packs = byPack(tools);
  const offered = [...packs].flatMap(([pack, members]) => {
    const names = members.map(({ name }) => name).filter((name) => chosen.has(name));
    return names.length === members.length ? [`${pack}.*`] : names;
  });
  // A server that is off just now keeps its place.
  const absent = (rules ?? []).filter((rule) => isPlain(rule) && !packs.has(rule.split(".")[0] ?? ""));
  return [...offered, ...absent];
}
