import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { query } from "../../api/queries";
import { Loaded } from "../../components/Placard";
import { VirtualList } from "../../components/VirtualList";
import { filterItems } from "../../lib/filter";
import { type Offer, type OfferKind, offersOf } from "./offers";
import { PromptDialog } from "./PromptDialog";
import { ResourceDialog } from "./ResourceDialog";
import "./offers.css";

/** A server's resources or prompts, each of which opens. */
export function OfferList({ server, kind, filter }: { server: string; kind: OfferKind; filter: string }) {
  // Asking starts an idle server, so only a visit does it, and no event.
  const offers = useQuery({
    ...query("server_offers", { name: server }),
    staleTime: 0,
    refetchOnWindowFocus: false,
  });
  const [opened, setOpened] = useState<Offer | null>(null);
  const all = offers.data ? offersOf(offers.data, kind) : [];
  const shown = filterItems(all, filter, ({ id, description }) => `${id} ${description}`);
  const Opened = kind === "prompts" ? PromptDialog : ResourceDialog;
  return (
    <>
      <Loaded query={offers} what={`the ${kind}`}>
        {() =>
          shown.length === 0 ? (
            <p className="placard">
              {filter ? "Nothing matches the filter." : `This server offers no ${kind}.`}
            </p>
          ) : (
            <VirtualList label={`The server’s ${kind}`} className="scroll" items={shown} rowHeight={53}>
              {(offer) => (
                <div className="tool">
                  <button type="button" onClick={() => setOpened(offer)}>
                    <code className="truncate">{offer.id}</code>
                    <span className="muted truncate">{offer.description || "No description."}</span>
                  </button>
                  {offer.isTemplate && <span className="badge muted">Template</span>}
                </div>
              )}
            </VirtualList>
          )
        }
      </Loaded>
      {opened && <Opened server={server} offer={opened} onClose={() => setOpened(null)} />}
    </>
  );
}
