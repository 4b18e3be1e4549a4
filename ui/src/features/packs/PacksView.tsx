import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { useMemo } from "react";
import type { PackView } from "../../api/generated";
import { query } from "../../api/queries";
import { type Switches, useSwitch } from "../../api/useSwitch";
import { ActionButton } from "../../components/ActionButton";
import { Browser } from "../../components/Browser";
import { ListView } from "../../components/ListView";
import { splitShare } from "../../components/Split";
import { formatCount, formatNumber } from "../../lib/format";
import { useStore } from "../../lib/store";
import { useDebounced } from "../../lib/useDebounced";
import { useSelection } from "../../lib/useSelection";
import { ChangedMark } from "../changes/ChangesBadge";
import { ChangesBanner } from "../changes/ChangesBanner";
import { ChangesDialog } from "../changes/ChangesDialog";
import { useChangedNames } from "../changes/state";
import { type Entry, groupOf, outline, search } from "./entries";
import { NewPackDialog } from "./NewPackDialog";
import { PackDetail } from "./PackDetail";
import { packStatus } from "./packStatus";
import { folds, hasSwitch, isCollapsed, isNamingPack, packList, setCollapsed } from "./state";
import { ToolPane } from "./ToolPane";
import "./packs.css";

const share = splitShare("packs", 32);
const RANKED = 20;

export function PacksView() {
  return (
    <>
      <ChangesBanner />
      {/* Never empty, since the built-in packs are always listed. */}
      <ListView title="Packs" query={useQuery(query("list_packs", {}))} empty={null}>
        {(packs) => <PackBrowser packs={packs} />}
      </ListView>
      {useStore(isNamingPack) && <NewPackDialog onClose={() => isNamingPack.set(false)} />}
      <ChangesDialog />
    </>
  );
}

function PackBrowser({ packs }: { packs: PackView[] }) {
  const text = useStore(packList.filter).trim();
  const closed = useStore(folds);
  const settled = useDebounced(text);
  const { data: ranked } = useQuery({
    ...query("search_tools", { query: settled, limit: RANKED }),
    enabled: settled !== "",
  });
  const entries = useMemo(
    () => (text ? search(packs, text, ranked ?? []) : outline(packs, closed)),
    [packs, text, ranked, closed],
  );
  const { current, at, list } = useSelection(
    entries,
    packList.selection,
    ({ key }) => key,
    text ? undefined : groupOf,
  );
  const switches = useSwitch("set_tool_enabled");
  const packSwitches = useSwitch("set_pack_enabled");
  const changed = useChangedNames();

  function flip() {
    if (current?.tool) switches.flip(current.tool);
    else if (current && hasSwitch(current.pack)) packSwitches.flip(current.pack);
  }

  function fold(collapse: boolean) {
    if (!current || text) return;
    if (current.tool && collapse) packList.selection.set(current.pack.call_as);
    else setCollapsed(current.pack.call_as, collapse);
  }

  function onClickRow(index: number) {
    const { key, pack, tool } = at(index);
    const isClosed = isCollapsed(pack, closed);
    // The first click only selects, unless it has nothing to hide.
    if (!tool && !text && (key === current?.key || isClosed)) setCollapsed(key, !isClosed);
  }

  return (
    <Browser
      title="Packs"
      caption={formatCount(
        packs.reduce((sum, pack) => sum + pack.tools.length, 0),
        "tool",
      )}
      actions={<ActionButton action="pack.new" variant="icon" />}
      share={share}
      filter={packList.filter}
      filterLabel="Search tools"
      list={{
        ...list,
        onClickRow,
        keys: {
          ArrowLeft: () => fold(true),
          ArrowRight: () => fold(false),
          " ": flip,
        },
        renderRow: (index) => (
          <EntryRow
            entry={at(index)}
            isOutline={!text}
            isOpen={!isCollapsed(at(index).pack, closed)}
            isChanged={changed.has(at(index).key)}
            switches={switches}
          />
        ),
      }}
    >
      {current?.tool ? (
        <ToolPane key={current.key} pack={current.pack} tool={current.tool} switches={switches} />
      ) : (
        current && (
          <PackDetail key={current.key} pack={current.pack} switches={switches} packSwitches={packSwitches} />
        )
      )}
    </Browser>
  );
}

interface RowProps {
  entry: Entry;
  isOutline: boolean;
  isOpen: boolean;
  isChanged: boolean;
  switches: Switches;
}

function EntryRow({ entry: { key, pack, tool }, isOutline, isOpen, isChanged, switches }: RowProps) {
  if (!tool) {
    return (
      <>
        {isOutline && (
          <span className="twisty" data-open={isOpen}>
            {pack.tools.length > 0 && <ChevronRight aria-label={isOpen ? "Open" : "Closed"} />}
          </span>
        )}
        <strong className={pack.enabled ? "truncate" : "truncate muted"}>{pack.name}</strong>
        <span className="row-name caption short-name">{pack.short_name}</span>
        {packStatus(pack) ?? <span className="caption">{formatNumber(pack.tools.length)}</span>}
      </>
    );
  }
  const isOn = pack.enabled && switches.isOn(tool);
  return (
    <>
      {isOutline && <span className="twisty" />}
      <code className={isOn ? "truncate" : "truncate muted"} title={tool.summary}>
        {!isOutline && <span className="muted">{pack.call_as}.</span>}
        {key.slice(pack.call_as.length + 1)}
      </code>
      <span className="row-name tool-summary caption truncate">{tool.summary}</span>
      {isChanged && <ChangedMark />}
      {!isOn && <span className="badge muted">Off</span>}
    </>
  );
}
