import { useState } from "react";
import type { ToolView } from "../../api/generated";
import type { ControlProps } from "../../components/Field";
import { Input } from "../../components/Input";
import { useChoices } from "../../components/useChoices";
import { bestMatches } from "../../lib/filter";

const SHOWN = 8;

interface Props extends ControlProps {
  tools: ToolView[];
  value: string;
  onChange(value: string): void;
}

/** Completes a tool's name, but takes any: its server may be off just now. */
export function TargetInput({ tools, value, onChange, ...control }: Props) {
  const [isOpen, setIsOpen] = useState(false);
  const matches = isOpen ? bestMatches(tools, value, ({ name }) => name).slice(0, SHOWN) : [];
  const choices = useChoices(matches, ({ name }) => {
    onChange(name);
    setIsOpen(false);
  });
  return (
    <div className="suggesting">
      <Input
        {...control}
        {...choices.input}
        value={value}
        placeholder="pack.tool"
        onChange={(text) => {
          onChange(text);
          setIsOpen(true);
        }}
        onKeyUp={({ key }) => key === "Escape" && setIsOpen(false)}
        onFocus={() => setIsOpen(value === "")}
        onBlur={() => setIsOpen(false)}
      />
      {/* biome-ignore lint/a11y/useAriaPropsSupportedByRole: the role is spread in. */}
      <div {...choices.list} className="menu" aria-label="Tools" hidden={matches.length === 0}>
        {matches.map(({ name, description }, index) => (
          <div key={name} {...choices.option(index)}>
            <code className="truncate">{name}</code>
            <span className="aside truncate">{description.slice(0, 200)}</span>
          </div>
        ))}
      </div>
    </div>
  );
}
