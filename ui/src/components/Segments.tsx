import { Radio } from "@base-ui/react/radio";
import { RadioGroup } from "@base-ui/react/radio-group";

interface Props<T extends string> {
  label: string;
  /** The label of each value. */
  choices: Record<T, string>;
  value: T;
  onChange(value: NoInfer<T>): void;
}

/** One of a few choices, all in sight. */
export function Segments<T extends string>({ label, choices, value, onChange }: Props<T>) {
  return (
    <RadioGroup
      className="segments"
      aria-label={label}
      value={value}
      onValueChange={(next) => onChange(next)}
    >
      {Object.entries<string>(choices).map(([choice, text]) => (
        <Radio.Root key={choice} className="segment" value={choice} aria-label={text}>
          {text}
        </Radio.Root>
      ))}
    </RadioGroup>
  );
}
