import { Search } from "lucide-react";
import type { Ref } from "react";

interface Props {
  label: string;
  value: string;
  ref?: Ref<HTMLInputElement>;
  onChange(value: string): void;
  /** Called on Enter or the down arrow, to move on to the list. */
  onLeave?(): void;
}

export function FilterInput({ label, value, ref, onChange, onLeave }: Props) {
  return (
    <label className="filter">
      <Search />
      <input
        ref={ref}
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Escape" && value) onChange("");
          else if (["ArrowDown", "Enter"].includes(event.key) && onLeave) onLeave();
          else return;
          event.preventDefault();
        }}
      />
    </label>
  );
}
