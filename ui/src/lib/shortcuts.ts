import { useEffect, useEffectEvent } from "react";

const IS_MAC = navigator.userAgent.includes("Mac");

/** Spells a shortcut such as `Mod+Enter` for this keyboard. */
export function shortcutLabel(shortcut: string): string {
  return shortcut.replace("Mod+", IS_MAC ? "⌘" : "Ctrl ").replace("Escape", "Esc");
}

/** Binds a key, or `Mod+` and a key, across the window. A control that has used the key goes first. */
export function useShortcut(shortcut: string, action: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.isComposing || event.altKey) return;
    const mod = IS_MAC ? event.metaKey : event.ctrlKey;
    if (`${mod ? "Mod+" : ""}${event.key}` !== shortcut) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}
