const IS_MAC = navigator.userAgent.includes("Mac");

const NAMES: Record<string, string> = {
  Mod: IS_MAC ? "⌘" : "Ctrl",
  Shift: IS_MAC ? "⇧" : "Shift",
  Escape: "Esc",
};

/** Spells a shortcut such as `Mod+Enter` for this keyboard. */
export function keyLabel(shortcut: string): string {
  return shortcut
    .split("+")
    .map((part) => NAMES[part] ?? part)
    .join(IS_MAC ? "" : " ");
}

/** A key press as the table of actions writes it. */
export function keyOf({ key, code, metaKey, ctrlKey, shiftKey }: KeyboardEvent): string {
  const mod = IS_MAC ? metaKey : ctrlKey;
  // Some layouts need Shift for digits and punctuation.
  const digit = mod ? code.match(/^Digit(\d)$/)?.[1] : undefined;
  const name = digit ?? (key.length === 1 ? key.toUpperCase() : key);
  const other = IS_MAC ? ctrlKey : metaKey;
  return [other && "Other", mod && "Mod", shiftKey && /^[A-Z]/.test(name) && "Shift", name]
    .filter(Boolean)
    .join("+");
}

export function isTyping({ target }: KeyboardEvent): boolean {
  return (
    target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea, select"))
  );
}
