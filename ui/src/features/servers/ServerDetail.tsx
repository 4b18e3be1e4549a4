import { useQuery } from "@tanstack/react-query";
import { PowerOff } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/client";
import type { ServerView } from "../../api/generated";
import { query } from "../../api/queries";
import { useSwitch } from "../../api/useSwitch";
import { confirmFirst } from "../../app/confirm";
import { ActionButton } from "../../components/ActionButton";
import { ActionMenu } from "../../components/ActionMenu";
import { Button } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { FilterInput } from "../../components/FilterInput";
import { Notice } from "../../components/Notice";
import { Loaded, Placard } from "../../components/Placard";
import { ScrollPage } from "../../components/ScrollPage";
import { Segments } from "../../components/Segments";
import { formatCount } from "../../lib/format";
import { ToolTable } from "../packs/ToolTable";
import { ServerFacts } from "./ServerFacts";
import { ServerLog } from "./ServerLog";
import { StateLabel } from "./StateLabel";
import { serverInEdit } from "./state";

export function ServerDetail({ server }: { server: ServerView }) {
  const { name, state } = server;
  const switches = useSwitch("set_server_enabled");
  const remove = () =>
    confirmFirst({
      title: `Remove the server ${name}?`,
      consequence:
        "It is stopped, and its entry is deleted from the config. To keep the entry, switch it off.",
      verb: "Remove",
      onConfirm: () => call("remove_server", { name }),
    });

  return (
    <section className="pane" aria-label="Server details">
      <header className="bar">
        <h2 className="truncate">{name}</h2>
        <StateLabel state={state} />
        <div className="bar-actions">
          <ActionButton
            action="server.restart"
            onRun={state !== "disabled" && (() => call("restart_server", { name }))}
          />
          <ActionButton action="server.edit" onRun={() => serverInEdit.set(name)} />
          <ActionMenu actions={{ "server.remove": remove }} />
        </div>
      </header>
      <ScrollPage className="summary small">
        {server.error && <Notice message={server.error} />}
        {server.description && <p className="prose">{server.description}</p>}
        <ServerFacts server={server} />
      </ScrollPage>
      {state !== "disabled" && <ToolsAndLog server={server} />}
      {state === "disabled" && (
        <Placard icon={PowerOff} title="This server is off">
          <p>Agents do not see its tools.</p>
          {!server.enabled && <Button label="Switch it on" onClick={() => switches.flip(server)} />}
        </Placard>
      )}
    </section>
  );
}

const TABS = { tools: "Tools", log: "Log" };

function ToolsAndLog({ server }: { server: ServerView }) {
  const [chosen, setChosen] = useState<keyof typeof TABS>("tools");
  const [filter, setFilter] = useState("");
  const packs = useQuery(query("list_packs", {}));
  const pack = packs.data?.find(({ name }) => name === server.name);
  const switches = useSwitch("set_tool_enabled");
  const hasTools = server.state === "connected";
  const tab = hasTools ? chosen : "log";
  return (
    <>
      <header className="bar sub-bar">
        {hasTools ? <Segments label="Show" choices={TABS} value={tab} onChange={setChosen} /> : <h3>Log</h3>}
        <span className="caption">
          {tab === "log" ? "Standard error" : formatCount(server.tool_count, "tool")}
        </span>
        <div className="bar-actions">
          {tab === "log" ? (
            <CopyButton label="Copy the log" text={server.stderr} />
          ) : (
            <FilterInput label="Filter tools" value={filter} onChange={setFilter} />
          )}
        </div>
      </header>
      {tab === "log" ? (
        <ServerLog server={server} />
      ) : (
        <Loaded query={packs} what="the tools">
          {() => pack && <ToolTable pack={pack} filter={filter} switches={switches} />}
        </Loaded>
      )}
    </>
  );
}
