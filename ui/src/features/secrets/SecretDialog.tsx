import { useState } from "react";
import type { SecretView } from "../../api/generated";
import { Field } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import { Input } from "../../components/Input";
import { reference, saveSecret } from "./secrets";

interface Props {
  /** Empty for a new one. */
  name: string;
  secrets: SecretView[];
  onClose(): void;
}

export function SecretDialog({ name: given, secrets, onClose }: Props) {
  const [typed, setTyped] = useState(given);
  const [value, setValue] = useState("");
  const name = typed.trim();
  const verb = secrets.some((secret) => secret.name === name && secret.place) ? "Replace" : "Set";
  return (
    <FormDialog
      title={given ? `${verb} ${given}` : "New secret"}
      verb={verb}
      onSubmit={name !== "" && value !== "" && (() => saveSecret(name, value))}
      onClose={onClose}
    >
      {!given && (
        <Field
          label="Name"
          hint={
            <>
              The config uses it as <code>{reference(name || "NAME")}</code>.
            </>
          }
        >
          {(control) => <Input {...control} value={typed} onChange={setTyped} />}
        </Field>
      )}
      <Field label="Value" hint="Once it is saved, it cannot be shown again.">
        {(control) => <Input {...control} type="password" value={value} onChange={setValue} />}
      </Field>
    </FormDialog>
  );
}
