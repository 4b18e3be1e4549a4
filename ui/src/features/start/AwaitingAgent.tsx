import { useQuery } from "@tanstack/react-query";
import { Radio, X } from "lucide-react";
import { useEffect } from "react";
import { query, statusQuery } from "../../api/queries";
import { Button } from "../../components/Button";
import { useClients } from "../clients/useClients";
import { showSettings } from "../settings/state";
import { awaitsAgent } from "./state";

const NEWEST = { text: "", client: "", failed_only: false, newest_id: null, offset: 0, limit: 20 };

/** Says what is left to do for an agent's first call, and goes when that has come. */
export function AwaitingAgent() {
  const { data: agents = [] } = useQuery({ ...statusQuery, select: ({ clients }) => clients });
  const { data: clients } = useClients();
  // Only an agent's runs count tokens.
  const hasCome = useQuery(query("list_runs", NEWEST)).data?.runs.some((run) => run.tokens_kept_out !== null);
  useEffect(() => {
    if (hasCome) awaitsAgent.set(false);
  }, [hasCome]);
  if (hasCome !== false || !clients) return null;

  const connected = clients.filter((client) => client.connected).map(({ name }) => name);
  const hasClient = agents.length + connected.length > 0;
  const first =
    agents.length > 0 ? `Ask ${agents.join(" or ")}` : `Restart ${connected.join(" or ")}, then ask it`;
  return (
    <section
      className="banner banner-line"
      data-severity="info"
      role="status"
      aria-label="Waiting for an agent"
    >
      <Radio />
      <p>
        <strong>Waiting for an agent’s first call.</strong>{" "}
        {hasClient ? `${first}: “Which tools does Pegboard have?”` : "No client is connected yet."}
      </p>
      {!hasClient && <Button label="Connect a client" onClick={() => showSettings("clients")} />}
      <Button label="Stop waiting" icon={X} variant="icon" onClick={() => awaitsAgent.set(false)} />
    </section>
  );
}
