import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import type { JsonValue } from "../../api/generated";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { ErrorNotice } from "../../components/Notice";
import { Loading } from "../../components/Placard";
import { asObject, type JsonObject } from "../../lib/shapes";
import type { Offer } from "./offers";

export interface OfferProps {
  server: string;
  offer: Offer;
  onClose(): void;
}

interface Props extends Omit<OfferProps, "server"> {
  verb: string;
  isReady: boolean;
  fields: ReactNode;
  ask(): Promise<JsonValue>;
  children(reply: JsonObject): ReactNode;
}

/** What a resource or prompt needs to be asked for, above the server's reply. */
export function OfferDialog({ offer, verb, isReady, fields, ask, onClose, children }: Props) {
  const reply = useMutation({ mutationFn: ask, gcTime: 0 });
  const askUnlessThereAreFields = useEffectEvent(() => fields || reply.mutate());
  useEffect(() => void askUnlessThereAreFields(), []);
  return (
    <Dialog label={offer.id} className="dialog dialog-wide" onClose={onClose} onSubmit={reply.mutate}>
      <h2>{offer.id}</h2>
      {offer.description && <p className="muted prose">{offer.description}</p>}
      {fields}
      <ErrorNotice error={reply.error} />
      {reply.isPending && <Loading label="Waiting for the server…" />}
      {reply.isSuccess && (
        <section className="stack" aria-label="Reply">
          {children(asObject(reply.data))}
        </section>
      )}
      <div className="buttons">
        <Button label="Close" onClick={onClose} />
        <Button label={verb} type="submit" variant="primary" disabled={!isReady || reply.isPending} />
      </div>
    </Dialog>
  );
}
