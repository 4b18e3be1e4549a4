import { useState } from "react";
import type { AiClient } from "../../api/generated";
import { Button } from "../../components/Button";
import { formatCount } from "../../lib/format";
import { useProfiles } from "../profiles/state";
import { Setting } from "../settings/Setting";
import { ConnectDialog } from "./ConnectDialog";
import "./clients.css";

export function ClientList({ clients }: { clients: AiClient[] }) {
  const [changing, setChanging] = useState<{ client: AiClient; connect: boolean } | null>(null);
  const { names: profiles } = useProfiles();
  return (
    <div className="card">
      {clients.map((client) => {
        const { id, name, connected, problem } = client;
        const verb = connected ? "Disconnect" : "Connect";
        return (
          <Setting key={id} title={name} text={<Whereabouts client={client} />}>
            {connected && (
              <span className="state" data-tone="success">
                Connected
              </span>
            )}
            <div className="bar-actions">
              {connected && (profiles.length > 0 || client.profile) && (
                <Button
                  label="Profile…"
                  aria-label={`Change the profile of ${name}`}
                  onClick={() => setChanging({ client, connect: true })}
                />
              )}
              <Button
                label={`${verb}…`}
                aria-label={`${verb} ${name}`}
                disabled={problem !== null}
                onClick={() => setChanging({ client, connect: !connected })}
              />
            </div>
          </Setting>
        );
      })}
      {changing && <ConnectDialog {...changing} onClose={() => setChanging(null)} />}
    </div>
  );
}

function Whereabouts({ client: { file, server_count, profile, problem } }: { client: AiClient }) {
  if (problem) return <p data-tone="danger">{problem}</p>;
  return (
    <>
      <code>{file}</code>
      {server_count > 0 && ` · ${formatCount(server_count, "server")} of its own`}
      {profile && ` · Profile ${profile}`}
    </>
  );
}
