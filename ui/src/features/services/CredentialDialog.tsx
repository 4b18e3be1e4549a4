import { useState } from "react";
import type { JsonValue, SchemeView, ServiceView } from "../../api/generated";
import { Field } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import { Input } from "../../components/Input";
import { Segments } from "../../components/Segments";
import { asObject, asText } from "../../lib/shapes";
import { SHAPES, type Shape, saveCredential } from "./auth";

const GRANTS = { client: "Client credentials", token: "An access token" };

interface Props {
  service: ServiceView;
  scheme: SchemeView;
  /** What the config has for it now. */
  written: JsonValue | undefined;
  verb: string;
  onClose(): void;
}

export function CredentialDialog({ service, scheme, written, verb, onClose }: Props) {
  const [grant, setGrant] = useState<keyof typeof GRANTS>(typeof written === "string" ? "token" : "client");
  const byKind: Record<string, Shape> = { basic: SHAPES.login, apiKey: SHAPES.key, oauth2: SHAPES[grant] };
  const shape: Shape = byKind[scheme.kind] ?? SHAPES.token;
  const [name, setName] = useState(() => (shape.name ? asText(asObject(written)[shape.name.key]) : ""));
  const [secret, setSecret] = useState("");
  const isComplete = secret !== "" && (!shape.name || name.trim() !== "");
  return (
    <FormDialog
      title={`${verb} ${scheme.name}`}
      verb={verb}
      onSubmit={isComplete && (() => saveCredential(service.name, scheme.name, shape, name.trim(), secret))}
      onClose={onClose}
    >
      {service.base_url && (
        <p className="muted">
          It is for calls to <code>{service.base_url}</code>.
        </p>
      )}
      {scheme.kind === "oauth2" && (
        <div className="field">
          <span className="field-label">Log in with</span>
          <Segments label="Log in with" choices={GRANTS} value={grant} onChange={setGrant} />
        </div>
      )}
      {shape.name && (
        <Field label={shape.name.label}>
          {(control) => <Input {...control} value={name} onChange={setName} />}
        </Field>
      )}
      <Field label={shape.secret.label} hint="Once it is saved, it cannot be shown again.">
        {(control) => <Input {...control} type="password" value={secret} onChange={setSecret} />}
      </Field>
    </FormDialog>
  );
}
