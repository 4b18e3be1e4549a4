import { useState } from "react";
import { call } from "../../api/client";
import { Field } from "../../components/Field";
import { Input } from "../../components/Input";
import { asList, asObject, asText } from "../../lib/shapes";
import { Content } from "./Content";
import { OfferDialog, type OfferProps } from "./OfferDialog";

export function PromptDialog({ server, offer, onClose }: OfferProps) {
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  const given = Object.fromEntries([...typed].filter(([, value]) => value !== ""));
  const fields = offer.parameters.map(({ name, description, required }) => (
    <Field
      key={name}
      label={<code>{name}</code>}
      aside={required && <span className="caption">required</span>}
      hint={description}
    >
      {(control) => (
        <Input
          {...control}
          isProse
          value={typed.get(name) ?? ""}
          onChange={(text) => setTyped(new Map(typed).set(name, text))}
        />
      )}
    </Field>
  ));
  return (
    <OfferDialog
      offer={offer}
      verb="Get the prompt"
      isReady={offer.parameters.every(({ name, required }) => !required || typed.get(name))}
      fields={fields.length > 0 && fields}
      ask={() => call("get_prompt", { server, name: offer.id, arguments: given })}
      onClose={onClose}
    >
      {({ messages }) =>
        asList(messages)
          .map(asObject)
          .map(({ role, content }, index) => <Content key={index} caption={asText(role)} block={content} />)
      }
    </OfferDialog>
  );
}
