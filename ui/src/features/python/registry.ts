import { useQuery } from "@tanstack/react-query";
import { query, queryClient } from "../../api/queries";
import type { Registry } from "./names";

const TOOLS = query("list_tools", {});
const ALIASES = query("list_aliases", {});
const SNIPPETS = query("list_snippets", {});

/** Keeps `currentRegistry` fresh while the component is on screen. */
export function useLiveRegistry(): void {
  useQuery(TOOLS);
  useQuery(ALIASES);
  useQuery(SNIPPETS);
}

export function currentRegistry(): Registry {
  return {
    tools: queryClient.getQueryData(TOOLS.queryKey) ?? [],
    aliases: queryClient.getQueryData(ALIASES.queryKey)?.map(({ entry }) => entry) ?? [],
    snippets: queryClient.getQueryData(SNIPPETS.queryKey)?.map(({ entry }) => entry) ?? [],
  };
}
