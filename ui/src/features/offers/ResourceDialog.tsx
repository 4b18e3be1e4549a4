import { useState } from "react";
import { call } from "../../api/client";
import { Field } from "../../components/Field";
import { Input } from "../../components/Input";
import { asList } from "../../lib/shapes";
import { Content } from "./Content";
import { OfferDialog, type OfferProps } from "./OfferDialog";

export function ResourceDialog({ server, offer, onClose }: OfferProps) {
  const [uri, setUri] = useState(offer.id);
  const field = (
    <Field label="URI" hint="Replace each part in braces.">
      {(control) => <Input {...control} value={uri} onChange={setUri} />}
    </Field>
  );
  return (
    <OfferDialog
      offer={offer}
      verb={offer.isTemplate ? "Read" : "Read again"}
      isReady={!offer.isTemplate || uri !== offer.id}
      fields={offer.isTemplate && field}
      ask={() => call("read_resource", { server, uri })}
      onClose={onClose}
    >
      {({ contents }) => asList(contents).map((item, index) => <Content key={index} block={item} />)}
    </OfferDialog>
  );
}
