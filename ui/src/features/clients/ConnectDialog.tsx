import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../../api/client";
import type { AiClient, ConnectRequest } from "../../api/generated";
import { query, refresh } from "../../api/queries";
import { toast } from "../../app/toasts";
import { Checkbox } from "../../components/Checkbox";
import { Field } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import { Loaded } from "../../components/Placard";
import { ProfileSelect } from "../profiles/ProfileSelect";
import { useProfiles } from "../profiles/state";
import { Diff } from "./Diff";

/** A diff is never shown from the cache, since clients rewrite their files all the time. */
function usePreview(request: ConnectRequest) {
  return useQuery({ ...query("preview_connection", request), staleTime: 0, gcTime: 0 });
}

interface Props {
  client: AiClient;
  /** For one that is connected already, this changes its profile. */
  connect: boolean;
  onClose(): void;
}

/** Connects or disconnects a client, once the user has seen the change to its file. */
export function ConnectDialog({ client, connect, onClose }: Props) {
  const isUpdate = connect && client.connected;
  const verb = connect ? "Connect" : "Disconnect";
  const [switchOff, setSwitchOff] = useState(!isUpdate);
  const [profile, setProfile] = useState(client.profile);
  const profiles = useProfiles();
  const request = { client: client.id, connect, switch_off: switchOff, profile: connect ? profile : null };
  const preview = usePreview(request);
  const shared = usePreview({ ...request, switch_off: true }).data?.servers.join(", ");

  async function change() {
    await call("change_connection", request);
    await refresh("list_clients", "preview_import");
    const outcome = isUpdate ? "is updated" : `is ${verb.toLowerCase()}ed`;
    toast(`${client.name} ${outcome}. Restart it to take up the change.`);
  }

  return (
    <FormDialog
      title={isUpdate ? `Profile of ${client.name}` : `${verb} ${client.name}`}
      verb={isUpdate ? "Save" : verb}
      onSubmit={preview.isSuccess && change}
      onClose={onClose}
    >
      {connect && (profiles.names.length > 0 || client.profile) && (
        <Field label="Profile">
          {(control) => (
            <ProfileSelect
              {...control}
              none={profiles.default ? `The default, now ${profiles.default}` : "None: every tool"}
              value={profile}
              onChange={setProfile}
            />
          )}
        </Field>
      )}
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
