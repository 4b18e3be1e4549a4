import { QueryClient, queryOptions } from "@tanstack/react-query";
import { createStore } from "../lib/store";
import { call, onEngineEvent } from "./client";
import { toApiError } from "./errors";
import type { ApiError, Commands, EngineEvent } from "./generated";

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: ApiError;
  }
}

const RETRY_MS = 2000;

export const queryClient = new QueryClient({
  defaultOptions: {
    // Events say when data is stale, and a local engine is there with or without a network.
    queries: { staleTime: Infinity, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** Why the engine cannot be reached. Unlike a query's error, it holds steady during retries. */
export const outage = createStore<ApiError | null>(null);

export const statusQuery = queryOptions({
  queryKey: ["status"],
  async queryFn() {
    try {
      const status = await call("status", {});
      if (outage.get()) void refresh("list_servers", "list_tools");
      outage.set(null);
      return status;
    } catch (error) {
      outage.set(toApiError(error));
      throw error;
    }
  },
  refetchInterval: () => (outage.get() ? RETRY_MS : false),
});

export const serversQuery = queryOptions({
  queryKey: ["list_servers"],
  queryFn: () => call("list_servers", {}),
});

export const toolsQuery = queryOptions({
  queryKey: ["list_tools"],
  queryFn: () => call("list_tools", {}),
});

/** Fetches the results of these commands again. Every query key starts with its command's name. */
export async function refresh(...commands: (keyof Commands)[]): Promise<void> {
  await Promise.all(
    commands.map(async (command) => {
      // Invalidating alone would keep a first fetch that began before the change.
      await queryClient.cancelQueries({ queryKey: [command] });
      await queryClient.invalidateQueries({ queryKey: [command] });
    }),
  );
}

const STALE_AFTER: Partial<Record<EngineEvent["type"], (keyof Commands)[]>> = {
  servers_changed: ["list_servers", "list_tools"],
  config_changed: ["status", "list_servers", "list_tools"],
  // An agent's overrides leave with it.
  clients_changed: ["status", "list_servers"],
  resync: ["status", "list_servers", "list_tools"],
};

onEngineEvent((event) => refresh(...(STALE_AFTER[event.type] ?? [])));
