import { useEffect, useState } from "react";
import { call } from "../../api/client";
import type { Chat } from "../../api/generated";
import { refresh } from "../../api/queries";
import { confirmFirst } from "../../app/confirm";
import { saveExport } from "../../app/saveExport";
import { ActionMenu } from "../../components/ActionMenu";
import { Field } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import { Input } from "../../components/Input";
import { ErrorPlacard, Loading } from "../../components/Placard";
import { ChatFrame } from "./ChatFrame";
import { Composer } from "./Composer";
import { sendTurn } from "./sending";
import { stopChat } from "./speech";
import { justMade, setUnsent } from "./state";
import { Transcript } from "./Transcript";
import { useChat } from "./useChat";
import { useSavedSettings } from "./useSavedSettings";
import { useSend } from "./useSend";

export function SavedChat({ id }: { id: number }) {
  const [made] = useState(() => (justMade.get()?.id === id ? justMade.get() : null));
  useEffect(() => justMade.set(null), []);
  const { chat, error, failure, reread } = useChat(id, made);
  // A deleted chat is about to leave the list.
  if (error && !(chat && error.code === "NOT_FOUND")) {
    return <ErrorPlacard title="Could not load the chat" error={error} onRetry={reread} />;
  }
  if (!chat) return <Loading label="Loading the chat…" />;
  return <OpenChat chat={chat} failure={failure} reread={reread} takesFocus={made !== null} />;
}

interface Props {
  chat: Chat;
  failure: string | null;
  takesFocus: boolean;
  reread(): Promise<void>;
}

function OpenChat({ chat, failure, takesFocus, reread }: Props) {
  const { id } = chat;
  const title = chat.title || "Untitled";
  const [isRenaming, setIsRenaming] = useState(false);
  const { settings, onChange, save } = useSavedSettings(chat, reread);
  const sender = useSend(settings, async (turn) => {
    await save();
    await sendTurn({ id, ...turn }, settings);
  });

  async function remove() {
    await save().catch(() => {});
    await stopChat(id);
    await call("delete_chat", { id });
    setUnsent(String(id), "");
    await refresh("list_chats");
  }

  const menu = (
    <ActionMenu
      actions={{
        "chat.rename": () => setIsRenaming(true),
        "chat.export": () => saveExport({ type: "chat", id }),
        "chat.delete": () =>
          confirmFirst({
            title: `Delete “${title}”?`,
            consequence: "Its messages are deleted for good. Its calls stay in Activity.",
            verb: "Delete",
            onConfirm: remove,
          }),
      }}
    />
  );
  return (
    <>
      <ChatFrame
        title={title}
        actions={menu}
        settings={settings}
        onChange={onChange}
        composer={
          <Composer
            chat={chat}
            draftKey={String(id)}
            settings={settings}
            sender={sender}
            takesFocus={takesFocus}
          />
        }
      >
        <Transcript chat={chat} failure={failure} sender={sender} />
      </ChatFrame>
      {isRenaming && <RenameDialog chat={chat} onClose={() => setIsRenaming(false)} />}
    </>
  );
}

function RenameDialog({ chat, onClose }: { chat: Chat; onClose(): void }) {
  const [title, setTitle] = useState(chat.title);
  const rename = () => call("edit_chat", { id: chat.id, title, settings: null });
  return (
    <FormDialog
      title="Rename the chat"
      verb="Rename"
      onSubmit={title.trim() !== "" && rename}
      onClose={onClose}
    >
      <Field label="Title">
        {(control) => (
          <Input
            {...control}
            isProse
            value={title}
            onChange={setTitle}
            onFocus={({ target }) => target.select()}
          />
        )}
      </Field>
    </FormDialog>
  );
}
