import { useQuery } from "@tanstack/react-query";
import { Blocks, ChevronRight } from "lucide-react";
import { useMemo } from "react";
import type { PackView } from "../../api/generated";
import { query } from "../../api/queries";
import { type Switches, useSwitch } from "../../api/useSwitch";
import { ActionButton } from "../../components/ActionButton";
import { Browser } from "../../components/Browser";
import { ListView } from "../../components/ListView";
import { Placard } from "../../components/Placard";
import { splitShare } from "../../components/Split";
import { formatCount, formatNumber } from "../../lib/format";
import { useStore } from "../../lib/store";
import { useDebounced } from "../../lib/useDebounced";
import { useSelection } from "../../lib/useSelection";
import { StateLabel } from "../servers/StateLabel";
import { type Entry, outline, search } from "./entries";
import { PackDetail } from "./PackDetail";
import { collapsed, packList, setCollapsed } from "./state";
import { ToolPane } from "./ToolPane";
import "./packs.css";

const share = splitShare("packs", 32);
const RANKED = 20;

export function PacksView() {
  const empty = (
    <Placard icon={Blocks} title="No packs">
      <p>Each server that you add is a pack of tools.</p>
      <ActionButton action="server.new" variant="primary" />
    </Placard>
  );
  return (
    <ListView title="Packs" query={useQuery(query("list_packs", {}))} empty={empty}>
      {(packs) => packs.length > 0 && <PackBrowser packs={packs} />}
    </ListView>
  );
}

function PackBrowser({ packs }: { packs: PackView[] }) {
  const text = useStore(packList.filter).trim();
  const closed = useStore(collapsed);
  const settled = useDebounced(text);
  const { data: ranked } = useQuery({
    ...query("search_tools", { query: settled, limit: RANKED }),
    enabled: settled !== "",
  });
  const entries = useMemo(
    () => (text ? search(packs, text, ranked ?? []) : outline(packs, closed)),
    [packs, text, ranked, closed],
  );
  const { current, at, list } = useSelection(entries, packList.selection, ({ key }) => key);
  const switches = useSwitch("set_tool_enabled");

  function fold(isCollapsed: boolean) {
    if (!current || text) return;
    if (current.tool && isCollapsed) packList.selection.set(current.pack.call_as);
    else setCollapsed(current.pack.call_as, isCollapsed);
  }

  function onClickRow(index: number) {
    const { key, tool } = at(index);
    // The first click only selects, unless it has nothing to hide.
    if (!tool && !text && (key === current?.key || closed.includes(key)))
      setCollapsed(key, !closed.includes(key));
  }

  return (
    <Browser
      title="Packs"
      caption={formatCount(
        packs.reduce((sum, pack) => sum + pack.tools.length, 0),
        "tool",
      )}
      share={share}
      filter={packList.filter}
      filterLabel="Search tools"
      list={{
        ...list,
        onClickRow,
        keys: {
          ArrowLeft: () => fold(true),
          ArrowRight: () => fold(false),
          " ": () => current?.tool && switches.flip(current.tool),
        },
        renderRow: (index) => (
          <EntryRow
            entry={at(index)}
            isOutline={!text}
            isOpen={!closed.includes(at(index).key)}
            switches={switches}
          />
        ),
      }}
    >
      {current?.tool ? (
        <ToolPane key={current.key} tool={current.tool} switches={switches} />
      ) : (
        current && <PackDetail key={current.key} pack={current.pack} switches={switches} />
      )}
    </Browser>
  );
}

interface RowProps {
  entry: Entry;
  isOutline: boolean;
  isOpen: boolean;
  switches: Switches;
}

function EntryRow({ entry: { key, pack, tool }, isOutline, isOpen, switches }: RowProps) {
  if (!tool) {
    return (
      <>
        {isOutline && (
          <span className="twisty" data-open={isOpen}>
            {pack.tools.length > 0 && <ChevronRight aria-label={isOpen ? "Open" : "Closed"} />}
          </span>
        )}
        <strong className="row-name truncate">{pack.name}</strong>
        {pack.state && pack.state !== "connected" ? (
          <StateLabel state={pack.state} />
        ) : (
          <span className="caption">{formatNumber(pack.tools.length)}</span>
        )}
      </>
    );
  }
  const isOn = switches.isOn(tool);
  return (
    <>
      {isOutline && <span className="twisty" />}
      <code className={isOn ? "truncate" : "truncate muted"} title={tool.summary}>
        {!isOutline && <span className="muted">{pack.call_as}.</span>}
        {key.slice(pack.call_as.length + 1)}
      </code>
      <span className="row-name tool-summary caption truncate">{tool.summary}</span>
      {!isOn && <span className="badge muted">Off</span>}
    </>
  );
}
