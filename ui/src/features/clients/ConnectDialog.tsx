import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../../api/client";
import type { AiClient, ConnectRequest } from "../../api/generated";
import { query, refresh } from "../../api/queries";
import { toast } from "../../app/toasts";
import { Checkbox } from "../../components/Checkbox";
import { FormDialog } from "../../components/FormDialog";
import { Loaded } from "../../components/Placard";
import { Diff } from "./Diff";

/** A diff is never shown from the cache, since clients rewrite their files all the time. */
function usePreview(request: ConnectRequest) {
  return useQuery({ ...query("preview_connection", request), staleTime: 0, gcTime: 0 });
}

/** Connects a client, or disconnects one that is connected, once the user has seen the change to its file. */
export function ConnectDialog({ client, onClose }: { client: AiClient; onClose(): void }) {
  const connect = !client.connected;
  const verb = connect ? "Connect" : "Disconnect";
  const [switchOff, setSwitchOff] = useState(true);
  const request = { client: client.id, connect, switch_off: switchOff, profile: null };
  const preview = usePreview(request);
  const shared = usePreview({ ...request, switch_off: true }).data?.servers.join(", ");

  async function change() {
    await call("change_connection", request);
    await refresh("list_clients", "preview_import");
    toast(`${client.name} is ${connect ? "connected" : "disconnected"}. Restart it to take up the change.`);
  }

  return (
    <FormDialog
      title={`${verb} ${client.name}`}
      verb={verb}
      onSubmit={preview.isSuccess && change}
      onClose={onClose}
    >
      <p className="muted">
        This is the change to <code>{client.file}</code>. A file that exists is backed up first.
      </p>
      <Loaded query={preview} what="the change">
        {({ diff }) => <Diff diff={diff} />}
      </Loaded>
      {shared && connect && (
        <Checkbox checked={switchOff} onChange={setSwitchOff}>
          Switch off its own entries for {shared}
          <span className="muted">. Pegboard has them too, and disconnecting brings them back.</span>
        </Checkbox>
      )}
      {shared && !connect && <p>It gets back its own entries for {shared}.</p>}
    </FormDialog>
  );
}
