import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { query } from "../../api/queries";
import { openView, viewId } from "../../app/navigation";
import { createStore, useStore } from "../../lib/store";
import { firstStart } from "../start/state";
import { VIEWS, type View } from "./views";

const isLaunching = createStore(true);

/** The view last opened, or First start at a launch with no servers. There is none until they are known. */
export function useCurrentView(): View | undefined {
  const id = useStore(viewId);
  const view = VIEWS.find((candidate) => candidate.id === id);
  const { data: servers, isPending } = useQuery(query("list_servers", {}));

  useEffect(() => {
    if (isPending || !isLaunching.get()) return;
    if (servers?.length === 0 && firstStart.get() === "open") openView("start");
    else if (!view) openView("servers");
    isLaunching.set(false);
  }, [view, servers, isPending]);

  return useStore(isLaunching) ? undefined : view;
}
