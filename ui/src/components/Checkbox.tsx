import type { ReactNode } from "react";

interface Props {
  checked: boolean;
  /** It stands for several, of which only some are checked. */
  isMixed?: boolean;
  onChange(checked: boolean): void;
  /** Its label. */
  children: ReactNode;
}

export function Checkbox({ checked, isMixed = false, onChange, children }: Props) {
  return (
    <label className="checkbox">
      <input
        type="checkbox"
        ref={(input) => {
          if (input) input.indeterminate = isMixed;
        }}
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
      />
      <span>{children}</span>
    </label>
  );
}
