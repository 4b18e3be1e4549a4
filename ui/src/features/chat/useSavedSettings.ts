import { useEffect, useEffectEvent, useRef, useState } from "react";
import { call } from "../../api/client";
import type { Chat, ChatSettings } from "../../api/generated";
import { attempt } from "../../app/toasts";
import { configPath } from "../../lib/store";

const PAUSE_MS = 400;

/** A chat's settings as they are edited. They are saved after a pause, on leaving, and by `save`. */
export function useSavedSettings({ id, settings: stored }: Chat, reread: () => Promise<void>) {
  const [edited, setEdited] = useState<ChatSettings | null>(null);
  const [config] = useState(configPath.get);
  const latest = useRef<Promise<unknown>>(Promise.resolve());
  const settings = edited ?? stored;

  async function save(): Promise<void> {
    // After a switch of config, the id would name another chat.
    if (!edited || config !== configPath.get()) return;
    const write = () => call("edit_chat", { id, title: null, settings: edited });
    latest.current = latest.current.then(write, write);
    await latest.current;
    await reread();
    setEdited((now) => (now === edited ? null : now));
  }

  const saveNow = useEffectEvent(() => void attempt(save));
  useEffect(() => {
    if (!edited) return;
    const timer = setTimeout(() => saveNow(), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [edited]);
  useEffect(() => () => saveNow(), []);

  return {
    settings,
    save,
    onChange: (change: Partial<ChatSettings>) => setEdited({ ...settings, ...change }),
  };
}
