import { ChevronDown } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends Pick<ComponentProps<"select">, "id" | "aria-label" | "aria-describedby"> {
  choices: [value: string, label: string][];
  value: string;
  onChange(value: string): void;
}

export function Select({ choices, onChange, ...rest }: Props) {
  return (
    <span className="select">
      <select className="input" onChange={(event) => onChange(event.target.value)} {...rest}>
        {choices.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}
