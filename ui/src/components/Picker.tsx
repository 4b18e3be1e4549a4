import { Search } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { attempt } from "../app/toasts";
import { Dialog } from "./Dialog";
import { useChoices } from "./useChoices";

export interface Pick {
  key: string;
  group: string;
  content: ReactNode;
  onPick(): unknown;
}

interface Props {
  label: string;
  placeholder: string;
  text: string;
  picks: Pick[];
  /** Shown when there is nothing to pick. */
  empty: string;
  onText(text: string): void;
  onClose(): void;
}

/** A dialog in which one types to narrow a list, and picks with Enter. */
export function Picker({ label, placeholder, text, picks, empty, onText, onClose }: Props) {
  const choices = useChoices(picks, (pick) => {
    // Closing moves the focus back, and what is picked may want to move it on.
    flushSync(onClose);
    void attempt(pick.onPick);
  });
  return (
    <Dialog label={label} className="picker" onClose={onClose}>
      <label className="picker-input">
        <Search />
        <input
          {...choices.input}
          aria-label={label}
          placeholder={placeholder}
          spellCheck={false}
          value={text}
          onChange={(event) => onText(event.target.value)}
        />
        <kbd>Esc</kbd>
      </label>
      {/* biome-ignore lint/a11y/useAriaPropsSupportedByRole: the role is spread in. */}
      <div {...choices.list} className="picker-list" aria-label="Matches" hidden={picks.length === 0}>
        {picks.map(({ key, group, content }, index) => (
          <Fragment key={`${group}:${key}`}>
            {group !== picks[index - 1]?.group && (
              <p className="caption" aria-hidden>
                {group}
              </p>
            )}
            <div {...choices.option(index)}>{content}</div>
          </Fragment>
        ))}
      </div>
      {picks.length === 0 && <p className="placard">{empty}</p>}
    </Dialog>
  );
}
