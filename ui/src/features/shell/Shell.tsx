import { useQuery } from "@tanstack/react-query";
import { KeyRound, Unplug } from "lucide-react";
import { outage, statusQuery } from "../../api/queries";
import { ErrorPlacard, Loading } from "../../components/Placard";
import { configPath, useStore } from "../../lib/store";
import { Workbench } from "./Workbench";
import "./shell.css";

export function Shell() {
  const { data: status, refetch } = useQuery(statusQuery);
  const error = useStore(outage);
  const path = useStore(configPath);

  if (status && !error) return <Workbench key={path} status={status} />;
  const refused = error?.code === "NOT_AUTHORIZED";
  return (
    <main className="shell">
      {error ? (
        <ErrorPlacard
          icon={refused ? KeyRound : Unplug}
          title={refused ? "This page has no access to the engine" : "The engine cannot be reached"}
          error={error}
          onRetry={refetch}
        />
      ) : (
        <Loading label="Connecting to the engine…" />
      )}
    </main>
  );
}
