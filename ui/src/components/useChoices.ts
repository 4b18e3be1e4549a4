import { type KeyboardEvent, type MouseEvent, useEffect, useId, useState } from "react";

/** The wiring of a text box that steers a list of options: ids, the active option, and keys. */
export function useChoices<T>(choices: T[], onChoose: (choice: T) => void) {
  const id = useId();
  const [wanted, setWanted] = useState(0);
  const active = Math.min(wanted, choices.length - 1);
  const activeId = active >= 0 ? `${id}-${active}` : undefined;
  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
  }, [activeId]);

  function onKeyDown(event: KeyboardEvent) {
    const choice = choices[active];
    if (choice === undefined || event.nativeEvent.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setWanted((active + step + choices.length) % choices.length);
    else if (event.key === "Enter") onChoose(choice);
    else return;
    event.preventDefault();
  }

  return {
    input: {
      role: "combobox",
      "aria-expanded": choices.length > 0,
      "aria-controls": id,
      "aria-activedescendant": activeId,
      onKeyDown,
      onInput: () => setWanted(0),
    },
    list: { id, role: "listbox" },
    option: (index: number) => ({
      id: `${id}-${index}`,
      role: "option",
      className: "menu-item",
      "aria-selected": index === active,
      onPointerMove: () => setWanted(index),
      // The text box keeps the focus.
      onMouseDown: (event: MouseEvent) => event.preventDefault(),
      onClick: () => onChoose(choices[index] as T),
    }),
  };
}
