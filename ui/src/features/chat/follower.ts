import { replaceEqualDeep } from "@tanstack/react-query";
import type { Chat, ChatChange } from "../../api/generated";

export interface Update {
  sequence: number;
  change: ChatChange;
}

/** As the engine's `ChatChange::apply`. A message that does not change keeps its identity. */
export function applyChange(chat: Chat, change: ChatChange): Chat {
  switch (change.kind) {
    case "saved": {
      const messages = [...chat.messages.slice(0, change.position), change.message];
      return { ...chat, messages, is_replying: true, status: null };
    }
    case "streamed": {
      const last = chat.messages.at(-1);
      if (!last) return chat;
      const longer = { ...last, thoughts: last.thoughts + change.thoughts, text: last.text + change.text };
      return { ...chat, messages: chat.messages.with(-1, longer) };
    }
    case "status":
      return { ...chat, status: change.status };
    case "ended":
      return { ...chat, is_replying: false, status: null };
  }
}

/** The chat after an update, or null if one before it was missed. */
export function advance(chat: Chat, { sequence, change }: Update): Chat | null {
  if (sequence <= chat.sequence) return chat;
  return sequence === chat.sequence + 1 ? { ...applyChange(chat, change), sequence } : null;
}

interface Ends {
  read(): Promise<Chat>;
  onChat(chat: Chat): void;
  onError(cause: unknown): void;
}

/** Keeps one chat up to date from readings of all of it, and the updates between them. */
export function createFollower({ read, onChat, onError }: Ends) {
  let shown: Chat | null = null;
  let reading: Promise<void> | null = null;
  let isStale = false;
  /** Those since the reading began, which may or may not include them. */
  let heard: Update[] = [];

  function show(chat: Chat) {
    shown = chat;
    onChat(chat);
  }

  async function readUntilFresh() {
    while (isStale) {
      isStale = false;
      heard = [];
      try {
        let chat = await read();
        for (const update of heard) {
          const next = advance(chat, update);
          if (next) chat = next;
          else isStale = true;
        }
        show(replaceEqualDeep(shown, chat));
      } catch (cause) {
        onError(cause);
      }
    }
    reading = null;
  }

  /** Ends once a reading that began after the call is shown. */
  function reread(): Promise<void> {
    isStale = true;
    reading ??= readUntilFresh();
    return reading;
  }

  function update(update: Update): void {
    const next = shown && advance(shown, update);
    if (next) show(next);
    if (reading) heard.push(update);
    else if (!next) void reread();
  }

  return { reread, update };
}
