import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { query } from "../../api/queries";
import { openView, viewId } from "../../app/navigation";
import { createStore, useStore } from "../../lib/store";
import { firstStart } from "../start/state";
import { VIEWS, type View } from "./views";

const isLaunching = createStore(true);

/** The view last opened, or First start at a launch with no servers or services. There is none until they are known. */
export function useCurrentView(): View | undefined {
  const id = useStore(viewId);
  const view = VIEWS.find((candidate) => candidate.id === id);
  const servers = useQuery(query("list_servers", {}));
  const services = useQuery(query("list_services", {}));
  const isPending = servers.isPending || services.isPending;
  const hasNoServers = servers.data?.length === 0;
  const hasServices = Boolean(services.data?.length);

  useEffect(() => {
    if (isPending || !isLaunching.get()) return;
    if (hasNoServers && !hasServices && firstStart.get() === "open") openView("start");
    else if (!view) openView(hasNoServers && hasServices ? "services" : "servers");
    isLaunching.set(false);
  }, [view, hasNoServers, hasServices, isPending]);

  return useStore(isLaunching) ? undefined : view;
}
