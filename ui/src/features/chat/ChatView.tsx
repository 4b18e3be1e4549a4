import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { ChatRow } from "../../api/generated";
import { query } from "../../api/queries";
import { ActionButton } from "../../components/ActionButton";
import { Browser } from "../../components/Browser";
import { ListView } from "../../components/ListView";
import { ErrorNotice } from "../../components/Notice";
import { TALL_ROW } from "../../components/RowList";
import { splitShare } from "../../components/Split";
import { formatNumber, formatTime } from "../../lib/format";
import { useStore } from "../../lib/store";
import { useDebounced } from "../../lib/useDebounced";
import { useSelection } from "../../lib/useSelection";
import { NewChat } from "./NewChat";
import { SavedChat } from "./SavedChat";
import { chatList, NEW } from "./state";
import "./chat.css";

const share = splitShare("chats", 26);

type Listed = ChatRow | typeof NEW;

const keyOf = (row: Listed) => (row === NEW ? NEW : String(row.id));

export function ChatView() {
  return (
    <ListView title="Chat" query={useQuery(query("list_chats", { search: "" }))} empty={null}>
      {(all) => <ChatBrowser all={all} />}
    </ListView>
  );
}

function ChatBrowser({ all }: { all: ChatRow[] }) {
  const typed = useStore(chatList.filter);
  const settled = useDebounced(typed);
  const search = typed && settled;
  const found = useQuery({ ...query("list_chats", { search }), placeholderData: keepPreviousData });
  const saved = found.data ?? [];
  const isNew = useStore(chatList.selection) === NEW || (all.length === 0 && search === "");
  const { current, at, list } = useSelection<Listed>(
    isNew ? [NEW, ...saved] : saved,
    chatList.selection,
    keyOf,
  );
  useEffect(() => {
    // The first row is only a default, and a reply elsewhere or a cleared search would put another chat there.
    if (list.selectedKey) chatList.selection.set(list.selectedKey);
  }, [list.selectedKey]);

  return (
    <Browser
      title="Chat"
      caption={formatNumber(all.length)}
      actions={<ActionButton action="chat.new" variant="icon" />}
      share={share}
      filter={chatList.filter}
      filterLabel="Search chats"
      tools={<ErrorNotice error={found.error} />}
      list={{ ...list, rowHeight: TALL_ROW, renderRow: (index) => <Row row={at(index)} /> }}
    >
      {current === NEW ? (
        <NewChat last={all[0]} />
      ) : (
        current && <SavedChat key={current.id} id={current.id} />
      )}
    </Browser>
  );
}

function Row({ row }: { row: Listed }) {
  return (
    <div className="two-lines">
      <div>
        <span className="truncate">{row === NEW ? "New chat" : row.title || "Untitled"}</span>
      </div>
      <div className="caption">
        <span className="truncate">{row === NEW ? "Saved with its first message" : row.model}</span>
        {row !== NEW && <span className="push">{formatTime(row.updated_at)}</span>}
      </div>
    </div>
  );
}
