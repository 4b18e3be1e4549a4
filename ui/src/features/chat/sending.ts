import { call } from "../../api/client";
import type { ChatSettings, ChatTurn } from "../../api/generated";
import { refresh } from "../../api/queries";
import { listenTo, speaking, stopChat } from "./speech";
import { chatList, justMade, NEW, newSettings, setUnsent } from "./state";

export const isSpoken = (settings: ChatSettings) => settings.capabilities.includes("speak");

export async function sendTurn(turn: ChatTurn, settings: ChatSettings): Promise<void> {
  if (speaking.get() === turn.id) await stopChat(turn.id);
  if (isSpoken(settings)) listenTo(turn.id);
  await call("send_chat", turn);
}

/** A chat is stored with its first message, and not at all if that is refused. */
export async function beginChat(text: string, settings: ChatSettings): Promise<void> {
  const { id } = await call("create_chat", settings);
  try {
    await sendTurn({ id, text, keep: null }, settings);
  } catch (cause) {
    await call("delete_chat", { id });
    throw cause;
  }
  const [chat] = await Promise.all([call("read_chat", { id }), refresh("list_chats")]);
  if (chatList.selection.get() === NEW) {
    justMade.set(chat);
    chatList.show(String(id));
  }
  setUnsent(NEW, "");
  newSettings.set(null);
}
