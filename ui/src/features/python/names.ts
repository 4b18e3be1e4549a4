import type { AliasEntry, SnippetEntry, ToolView } from "../../api/generated";

/** The names that code can use. */
export interface Registry {
  tools: ToolView[];
  aliases: AliasEntry[];
  snippets: SnippetEntry[];
}

export function findTool(callee: string, { tools, aliases }: Registry): ToolView | undefined {
  const target = aliases.find(({ name }) => name === callee)?.target ?? callee;
  return tools.find(({ name }) => name === target);
}
