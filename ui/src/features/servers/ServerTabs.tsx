import { useState } from "react";
import type { ServerView } from "../../api/generated";
import { FilterInput } from "../../components/FilterInput";
import { Segments } from "../../components/Segments";
import { OfferList } from "../offers/OfferList";
import { PackTools } from "../packs/PackTools";
import { LogControls, ServerLog, silenceOf } from "./ServerLog";

const TABS = { tools: "Tools", resources: "Resources", prompts: "Prompts", log: "Log" };

export function ServerTabs({ server }: { server: ServerView }) {
  const { name, state } = server;
  const [chosen, setChosen] = useState<keyof typeof TABS>();
  const [filter, setFilter] = useState("");
  // Opening a tab may be what starts an idle server.
  const hasOffers = state === "connected" || state === "idle" || (state === "starting" && chosen);
  const tab = hasOffers ? (chosen ?? "tools") : "log";

  function choose(next: keyof typeof TABS) {
    setChosen(next);
    setFilter("");
  }

  return (
    <>
      <header className="bar sub-bar">
        {hasOffers ? <Segments label="Show" choices={TABS} value={tab} onChange={choose} /> : <h3>Log</h3>}
        <div className="bar-actions">
          {tab === "log" ? (
            <LogControls name={name} />
          ) : (
            <FilterInput label={`Filter ${tab}`} value={filter} onChange={setFilter} />
          )}
        </div>
      </header>
      {tab === "tools" && <PackTools callAs={server.call_as} filter={filter} />}
      {(tab === "resources" || tab === "prompts") && <OfferList server={name} kind={tab} filter={filter} />}
      {tab === "log" && <ServerLog name={name} silence={silenceOf(state)} />}
    </>
  );
}
