import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { OfferedTool } from "../../api/generated";
import { Button } from "../../components/Button";
import { Checkbox } from "../../components/Checkbox";
import { FilterInput } from "../../components/FilterInput";
import { Section } from "../../components/Section";
import { filterItems } from "../../lib/filter";
import { formatCount, formatNumber } from "../../lib/format";
import { byPack, chosenTools, switchTools } from "./toolRules";

/** Of one pack. A service can have thousands. */
const SHOWN = 200;

interface Props {
  tools: OfferedTool[];
  /** Null for the default. */
  rules: string[] | null;
  onChange(rules: string[] | null): void;
}

export function ToolSelector({ tools, rules, onChange }: Props) {
  const [filter, setFilter] = useState("");
  const chosen = chosenTools(tools, rules);
  const packs = [...byPack(filterItems(tools, filter, ({ name, summary }) => `${name} ${summary}`))];
  const actions = (
    <>
      <Button
        label="Select none"
        variant="quiet"
        disabled={rules?.length === 0}
        onClick={() => onChange([])}
      />
      <Button
        label="Use the default"
        variant="quiet"
        disabled={rules === null}
        onClick={() => onChange(null)}
      />
    </>
  );
  return (
    <Section title="Tools" actions={actions}>
      <FilterInput label="Filter tools" value={filter} onChange={setFilter} />
      <ul className="card choices">
        {packs.map(([name, members]) => (
          <Pack
            key={name}
            name={name}
            tools={members}
            chosen={chosen}
            isOpenAtFirst={filter.trim() !== ""}
            onSwitch={(switched, isOn) => onChange(switchTools(tools, rules, switched, isOn))}
          />
        ))}
        {packs.length === 0 && (
          <li className="note">{filter ? "No tool matches." : "There are no tools."}</li>
        )}
      </ul>
    </Section>
  );
}

interface PackProps {
  name: string;
  tools: OfferedTool[];
  chosen: ReadonlySet<string>;
  isOpenAtFirst: boolean;
  onSwitch(tools: OfferedTool[], isOn: boolean): void;
}

function Pack({ name, tools, chosen, isOpenAtFirst, onSwitch }: PackProps) {
  const [wanted, setWanted] = useState<boolean>();
  const isOpen = wanted ?? isOpenAtFirst;
  const count = tools.filter((tool) => chosen.has(tool.name)).length;
  const isWhole = count === tools.length;
  return (
    <li>
      <div className="choice">
        <Checkbox
          checked={isWhole}
          isMixed={count > 0 && !isWhole}
          onChange={(isOn) => onSwitch(tools, isOn)}
        >
          <code>{name}</code>
        </Checkbox>
        <button
          type="button"
          className="fold-line caption row-name"
          aria-expanded={isOpen}
          onClick={() => setWanted(!isOpen)}
        >
          <span className="twisty" data-open={isOpen}>
            <ChevronRight />
          </span>
          <span className="unseen">{name}: </span>
          {formatNumber(count)} of {formatCount(tools.length, "tool")}
        </button>
        <span className="caption">
          {formatCount(
            tools.reduce((sum, tool) => sum + tool.tokens, 0),
            "token",
          )}
        </span>
      </div>
      {isOpen && (
        <ul aria-label={`Tools of ${name}`}>
          {tools.slice(0, SHOWN).map((tool) => (
            <li key={tool.name} className="choice">
              <Checkbox checked={chosen.has(tool.name)} onChange={(isOn) => onSwitch([tool], isOn)}>
                <code>{tool.name}</code>
              </Checkbox>
              <span className="caption row-name truncate" title={tool.summary}>
                {tool.summary}
              </span>
              <span className="caption">{formatNumber(tool.tokens)}</span>
            </li>
          ))}
          {tools.length > SHOWN && (
            <li className="note">Filter to find the other {formatNumber(tools.length - SHOWN)}.</li>
          )}
        </ul>
      )}
    </li>
  );
}
