import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useState } from "react";
import type { ServerView } from "../../api/generated";
import { serversQuery } from "../../api/queries";
import { Button } from "../../components/Button";
import { ErrorPlacard, Loading, Placard } from "../../components/Placard";
import { Split, splitShare } from "../../components/Split";
import { filterItems } from "../../lib/filter";
import { createStore, useStore } from "../../lib/store";
import { NoServers } from "./NoServers";
import { ServerDetail } from "./ServerDetail";
import { ServerList } from "./ServerList";
import "./servers.css";

const share = splitShare("servers", 30);
const selectedName = createStore("");

export function ServersView() {
  const { data: servers, error, refetch } = useQuery(serversQuery);
  if (servers?.length && !error) return <Browser servers={servers} />;
  return (
    <>
      <header className="bar">
        <h1>Servers</h1>
      </header>
      <div className="pane scroll">
        {error && <ErrorPlacard title="The servers could not be listed" error={error} onRetry={refetch} />}
        {!error && (servers ? <NoServers /> : <Loading label="Loading servers…" />)}
      </div>
    </>
  );
}

function Browser({ servers }: { servers: ServerView[] }) {
  const [filter, setFilter] = useState("");
  const name = useStore(selectedName);
  const shown = filterItems(servers, filter, (server) => `${server.name} ${server.description}`);
  const selected = shown.find((server) => server.name === name) ?? shown[0];
  const connected = servers.filter((server) => server.state === "connected").length;

  return (
    <Split label="Resize the server list" direction="row" share={share}>
      <div className="pane">
        <header className="bar">
          <h1>Servers</h1>
          <span className="caption truncate">
            {connected} of {servers.length} connected
          </span>
        </header>
        <ServerList
          servers={shown}
          selected={selected}
          filter={filter}
          onSelect={selectedName.set}
          onFilter={setFilter}
        />
      </div>
      {selected ? (
        <ServerDetail key={selected.name} server={selected} />
      ) : (
        <Placard icon={Search} title="No server matches">
          <p>No name or description holds “{filter.trim()}”.</p>
          <Button label="Clear the filter" onClick={() => setFilter("")} />
        </Placard>
      )}
    </Split>
  );
}
