import { useQuery } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import type { SecretView } from "../../api/generated";
import { query } from "../../api/queries";
import { confirmFirst } from "../../app/confirm";
import { Button } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { Loaded } from "../../components/Placard";
import { Section } from "../../components/Section";
import { Setting } from "../settings/Setting";
import { SecretDialog } from "./SecretDialog";
import { reference, saveSecret } from "./secrets";

const PLACES = { keychain: "In the keychain", file: "In a file that only you can read" };

export function SecretSettings() {
  // The command line and other engines share the store.
  const secrets = useQuery({ ...query("list_secrets", {}), staleTime: 0 });
  const [inEdit, setInEdit] = useState<string | null>(null);
  const add = <Button label="New secret" icon={Plus} variant="quiet" onClick={() => setInEdit("")} />;
  return (
    <Section title="Secrets" actions={add}>
      <div className="card">
        <Loaded query={secrets} what="the secrets">
          {(all) =>
            all.length === 0 ? (
              <p className="note">No secrets yet.</p>
            ) : (
              all.map((secret) => (
                <Secret key={secret.name} {...secret} onEdit={() => setInEdit(secret.name)} />
              ))
            )
          }
        </Loaded>
      </div>
      <p className="caption footnote">
        Write <code>{reference("NAME")}</code> in a server’s or a service’s entry to use one. Values are never
        shown.
      </p>
      {inEdit !== null && (
        <SecretDialog name={inEdit} secrets={secrets.data ?? []} onClose={() => setInEdit(null)} />
      )}
    </Section>
  );
}

function Secret({ name, place, used_by, onEdit }: SecretView & { onEdit(): void }) {
  const users = used_by.join(", ");
  const verb = place ? "Replace" : "Set";
  const remove = () =>
    confirmFirst({
      title: `Delete the secret ${name}?`,
      consequence: `Its value cannot be brought back.${users && ` It is used by ${users}.`}`,
      verb: "Delete",
      onConfirm: () => saveSecret(name, null),
    });
  const text = place
    ? `${PLACES[place]} · ${users ? `Used by ${users}` : "Not used by this config"}`
    : `Needed by ${users}`;
  return (
    <Setting title={<code>{name}</code>} text={text}>
      {!place && (
        <span className="state" data-tone="warning">
          Not set
        </span>
      )}
      <div className="bar-actions">
        <Button label={`${verb}…`} aria-label={`${verb} ${name}`} onClick={onEdit} />
        <CopyButton label={`Copy ${reference(name)}`} text={reference(name)} />
        <Button label={`Delete ${name}`} icon={Trash2} variant="icon" disabled={!place} onClick={remove} />
      </div>
    </Setting>
  );
}
