import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { EngineStatus } from "../../api/generated";
import { query } from "../../api/queries";
import { runShortcut, useActions } from "../../app/handlers";
import { openView, viewId } from "../../app/navigation";
import { useStore } from "../../lib/store";
import { ConfigBanner } from "./ConfigBanner";
import { Confirmation } from "./Confirmation";
import { GLOBAL_HANDLERS } from "./globalHandlers";
import { Palette } from "./Palette";
import { Rail } from "./Rail";
import { Toasts } from "./Toasts";
import { ViewBoundary } from "./ViewBoundary";
import { VIEWS, type View } from "./views";

/** The window, for one config. */
export function Workbench({ status }: { status: EngineStatus }) {
  const view = useCurrentView();
  const [showsPalette, setShowsPalette] = useState(false);
  useActions({ ...GLOBAL_HANDLERS, "palette.open": () => setShowsPalette(true) });
  useEffect(() => {
    window.addEventListener("keydown", runShortcut);
    return () => window.removeEventListener("keydown", runShortcut);
  }, []);

  if (!view) return null;
  return (
    <div className="shell">
      <Rail current={view} status={status} />
      <main className="pane workspace">
        <ConfigBanner status={status} />
        <ViewBoundary key={view.id}>
          <view.component />
        </ViewBoundary>
        <Toasts />
      </main>
      {showsPalette && <Palette onClose={() => setShowsPalette(false)} />}
      <Confirmation />
    </div>
  );
}

/** The view last opened. On a first start there is none until the servers are known. */
function useCurrentView(): View | undefined {
  const id = useStore(viewId);
  const view = VIEWS.find((candidate) => candidate.id === id);
  const { data: servers, isError } = useQuery(query("list_servers", {}));

  useEffect(() => {
    if (view) return;
    // The Console works with no set-up, so it is the better welcome where nothing is attached.
    if (servers) openView(servers.length > 0 ? "servers" : "console");
    else if (isError) openView("servers");
  }, [view, servers, isError]);

  return view;
}
