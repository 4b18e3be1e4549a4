import type { Chat, ChatSettings } from "../../api/generated";
import { ActionButton } from "../../components/ActionButton";
import { ErrorNotice } from "../../components/Notice";
import { useStore } from "../../lib/store";
import { ContextGauge } from "./ContextGauge";
import { MessageBox } from "./MessageBox";
import { isSpoken } from "./sending";
import { speaking, stopChat } from "./speech";
import { chatPage, setUnsent, unsent } from "./state";
import type { Sender } from "./useSend";
import { VoiceState } from "./VoiceState";

interface Props {
  /** Null before the first message. */
  chat: Chat | null;
  draftKey: string;
  settings: ChatSettings;
  sender: Sender;
  takesFocus: boolean;
}

export function Composer({ chat, draftKey, settings, sender, takesFocus }: Props) {
  const text = useStore(unsent)[draftKey] ?? "";
  const isSpeaking = useStore(speaking) === chat?.id;
  const canSend = text.trim() !== "" && !chat?.is_replying && !sender.isPending;

  async function send() {
    if (canSend && (await sender.send({ text, keep: null }))) setUnsent(draftKey, "");
  }

  return (
    <div className="composer stack">
      <ErrorNotice error={sender.error} />
      {isSpoken(settings) && <VoiceState />}
      <div className="message-box">
        <MessageBox
          aria-label="Message"
          placeholder="Write a message. Enter sends it, and Shift+Enter begins a line."
          value={text}
          readOnly={sender.isPending}
          takesFocus={takesFocus}
          onChange={(typed) => setUnsent(draftKey, typed)}
          onSend={send}
        />
        <div className="message-box-foot">
          <button
            type="button"
            className="caption truncate chat-model"
            title="Change the model"
            onClick={() => chatPage.set("settings")}
          >
            {settings.provider} · {settings.model || "no model"}
          </button>
          <ContextGauge chat={chat} provider={settings.provider} model={settings.model} />
          {chat && (chat.is_replying || isSpeaking) && (
            <ActionButton action="chat.stop" onRun={() => stopChat(chat.id)} />
          )}
          <ActionButton action="chat.send" variant="primary" onRun={canSend && send} />
        </div>
      </div>
    </div>
  );
}
