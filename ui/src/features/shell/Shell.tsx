import { useQuery } from "@tanstack/react-query";
import { KeyRound, Unplug } from "lucide-react";
import { outage, statusQuery } from "../../api/queries";
import { ErrorPlacard, Loading } from "../../components/Placard";
import { useStore } from "../../lib/store";
import { ConfigBanner } from "./ConfigBanner";
import { useCurrentView } from "./navigation";
import { Rail } from "./Rail";
import { ViewBoundary } from "./ViewBoundary";
import "./shell.css";

export function Shell() {
  const { data: status, refetch } = useQuery(statusQuery);
  const error = useStore(outage);
  const view = useCurrentView();

  if (error) {
    const refused = error.code === "NOT_AUTHORIZED";
    return (
      <main className="shell">
        <ErrorPlacard
          icon={refused ? KeyRound : Unplug}
          title={refused ? "This page has no access to the engine" : "The engine cannot be reached"}
          error={error}
          onRetry={refetch}
        />
      </main>
    );
  }
  if (!status || !view) {
    return (
      <main className="shell">
        <Loading label="Connecting to the engine…" />
      </main>
    );
  }
  return (
    <div className="shell">
      <Rail current={view} status={status} />
      <main className="pane workspace">
        <ConfigBanner status={status} />
        <ViewBoundary key={view.id}>
          <view.component />
        </ViewBoundary>
      </main>
    </div>
  );
}
