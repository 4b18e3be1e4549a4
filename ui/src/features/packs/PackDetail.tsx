import { Server, Unplug } from "lucide-react";
import { useState } from "react";
import type { PackView } from "../../api/generated";
import type { Switches } from "../../api/useSwitch";
import { Button } from "../../components/Button";
import { FilterInput } from "../../components/FilterInput";
import { Placard } from "../../components/Placard";
import { Prose } from "../../components/Prose";
import { ScrollPage } from "../../components/ScrollPage";
import { Section } from "../../components/Section";
import { formatNumber } from "../../lib/format";
import { StateLabel } from "../servers/StateLabel";
import { showServer } from "../servers/state";
import { ToolTable } from "./ToolTable";

export function PackDetail({ pack, switches }: { pack: PackView; switches: Switches }) {
  const { name, state, description, instructions, tools } = pack;
  const [filter, setFilter] = useState("");
  return (
    <section className="pane" aria-label="Pack details">
      <header className="bar">
        <h2 className="truncate">{name}</h2>
        {state ? <StateLabel state={state} /> : <span className="badge muted">Built in</span>}
        <div className="bar-actions">
          {state && (
            <Button label="Open in Servers" icon={Server} variant="quiet" onClick={() => showServer(name)} />
          )}
        </div>
      </header>
      {(description || instructions) && (
        <ScrollPage className="summary">
          {description && <p className="prose">{description}</p>}
          {instructions && (
            <Section title="What agents are told">
              <p className="prose muted small">
                <Prose text={instructions} />
              </p>
            </Section>
          )}
        </ScrollPage>
      )}
      {tools.length > 0 || state === "connected" ? (
        <>
          <header className="bar sub-bar">
            <h3>Tools</h3>
            <span className="caption">{formatNumber(tools.length)}</span>
            <div className="bar-actions">
              <FilterInput label="Filter tools" value={filter} onChange={setFilter} />
            </div>
          </header>
          <ToolTable pack={pack} filter={filter} switches={switches} />
        </>
      ) : (
        <Placard icon={Unplug} title="Its server is not connected">
          <p>
            The tools appear here once it is. Open it in Servers to switch it on, or to see what went wrong.
          </p>
        </Placard>
      )}
    </section>
  );
}
