import type { ComponentProps } from "react";
import { Select } from "../../components/Select";
import { useProfiles } from "./state";

interface Props extends Omit<ComponentProps<typeof Select>, "choices" | "value" | "onChange"> {
  /** What having no profile is called. Without it, one must be chosen. */
  none?: string;
  value: string | null;
  onChange(profile: string | null): void;
}

export function ProfileSelect({ none, value, onChange, ...rest }: Props) {
  const { names } = useProfiles();
  const choices = names.map((name): [string, string] => [name, name]);
  if (none) choices.unshift(["", none]);
  if (value && !names.includes(value)) choices.push([value, `${value} (not in the config)`]);
  return (
    <Select {...rest} choices={choices} value={value ?? ""} onChange={(name) => onChange(name || null)} />
  );
}
