import type { PackView } from "../../api/generated";
import type { Switches } from "../../api/useSwitch";
import { Switch } from "../../components/Switch";
import { VirtualList } from "../../components/VirtualList";
import { filterItems } from "../../lib/filter";
import { ChangedMark } from "../changes/ChangesBadge";
import { useChangedNames } from "../changes/state";
import { SafetyBadges } from "./SafetyBadges";
import { showTool } from "./state";

interface Props {
  pack: PackView;
  switches: Switches;
  filter: string;
}

/** One pack's tools, each with its switch. */
export function ToolTable({ pack: { tools, call_as }, switches, filter }: Props) {
  const shown = filterItems(tools, filter, (tool) => `${tool.name} ${tool.summary}`);
  const changed = useChangedNames();
  return shown.length === 0 ? (
    <p className="placard">{filter ? "No tool matches the filter." : "It offers no tools."}</p>
  ) : (
    <VirtualList label="Tools" className="scroll" items={shown} rowHeight={53}>
      {(tool) => (
        <div className="tool">
          <button type="button" onClick={() => showTool(tool.name)}>
            <code className="truncate">{tool.name.slice(call_as.length + 1)}</code>
            <span className="muted truncate">{tool.summary || "No description."}</span>
          </button>
          {changed.has(tool.name) && <ChangedMark />}
          <SafetyBadges safety={tool.safety} isBrief />
          <Switch label={tool.name} checked={switches.isOn(tool)} onChange={() => switches.flip(tool)} />
        </div>
      )}
    </VirtualList>
  );
}
