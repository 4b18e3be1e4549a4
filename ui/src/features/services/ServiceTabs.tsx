import { useState } from "react";
import type { ServiceView } from "../../api/generated";
import { FilterInput } from "../../components/FilterInput";
import { Segments } from "../../components/Segments";
import { PackTools } from "../packs/PackTools";
import { Credentials } from "./Credentials";
import { Workflows } from "./Workflows";

const TABS = { tools: "Tools", workflows: "Workflows", credentials: "Credentials" };

export function ServiceTabs({ service }: { service: ServiceView }) {
  const [tab, setTab] = useState<keyof typeof TABS>("tools");
  const [filter, setFilter] = useState("");
  const lacksCredentials = service.schemes.length > 0 && !service.schemes.some(({ is_set }) => is_set);
  return (
    <>
      <header className="bar sub-bar">
        <Segments label="Show" choices={TABS} value={tab} onChange={setTab} />
        {lacksCredentials && (
          <span className="state" data-tone="warning">
            None is set
          </span>
        )}
        <div className="bar-actions">
          {tab === "tools" && <FilterInput label="Filter tools" value={filter} onChange={setFilter} />}
        </div>
      </header>
      {tab === "tools" && <PackTools callAs={service.call_as} filter={filter} />}
      {tab === "workflows" && <Workflows service={service} />}
      {tab === "credentials" && <Credentials service={service} />}
    </>
  );
}
