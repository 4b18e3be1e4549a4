import type { ReactNode } from "react";
import { ScrollPage } from "../../components/ScrollPage";
import { Segments } from "../../components/Segments";
import { useStore } from "../../lib/store";
import { SettingsPage } from "./SettingsPage";
import { chatPage, PAGES, type SettingsProps } from "./state";
import { ToolsPage } from "./ToolsPage";

interface Props extends SettingsProps {
  title: string;
  actions?: ReactNode;
  composer: ReactNode;
  /** The messages. */
  children: ReactNode;
}

/** A chat's three pages, over the box to write in. */
export function ChatFrame({ title, actions, composer, children, ...editing }: Props) {
  const page = useStore(chatPage);
  return (
    <div className="pane">
      <header className="bar">
        <h2 className="truncate">{title}</h2>
        <div className="bar-actions">
          <Segments label="Page of the chat" choices={PAGES} value={page} onChange={chatPage.set} />
          {actions}
        </div>
      </header>
      {page === "messages" ? (
        children
      ) : (
        <ScrollPage key={page} className="chat-page">
          {page === "tools" ? <ToolsPage {...editing} /> : <SettingsPage {...editing} />}
        </ScrollPage>
      )}
      {composer}
    </div>
  );
}
