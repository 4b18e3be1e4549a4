import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { serversQuery } from "../../api/queries";
import { rememberedStore, useStore } from "../../lib/store";
import { VIEWS, type View } from "./views";

const viewId = rememberedStore("view", (saved) => saved ?? "");

export const openView = viewId.set;

/** The view last opened. On a first start there is none until the servers are known. */
export function useCurrentView(): View | undefined {
  const id = useStore(viewId);
  const view = VIEWS.find((candidate) => candidate.id === id);
  const { data: servers, isError } = useQuery(serversQuery);

  useEffect(() => {
    if (view) return;
    // The Console works with no set-up, so it is the better welcome where nothing is attached.
    if (servers) openView(servers.length > 0 ? "servers" : "console");
    else if (isError) openView("servers");
  }, [view, servers, isError]);

  return view;
}
