import { useQuery } from "@tanstack/react-query";
import { useLayoutEffect, useRef } from "react";
import type { LogEntry, LogKind, ServerState } from "../../api/generated";
import { query } from "../../api/queries";
import { Checkbox } from "../../components/Checkbox";
import { CopyButton } from "../../components/CopyButton";
import { Loaded } from "../../components/Placard";
import { formatTime } from "../../lib/format";
import { createStore, useStore } from "../../lib/store";
import { useLogNews } from "./useLogNews";

const KINDS: Record<LogKind, string> = {
  output: "Output",
  sent: "Sent",
  received: "Received",
  note: "Pegboard",
};

const SILENCE: Partial<Record<ServerState, string>> = {
  idle: "The server starts at its first call.",
  starting: "Waiting for the server to answer…",
  failed: "The server wrote nothing. Edit it to check its command or address.",
};

const showsWire = createStore(false);

function useEntries(name: string) {
  const log = useQuery({ ...query("server_log", { name }), staleTime: 0 });
  const withWire = useStore(showsWire);
  const entries = (log.data ?? []).filter(({ kind }) => withWire || kind === "output" || kind === "note");
  return { log, withWire, entries };
}

export function LogControls({ name }: { name: string }) {
  const { withWire, entries } = useEntries(name);
  const lines = entries.map(({ at, kind, text }) => `${new Date(at).toISOString()} ${kind} ${text}`);
  return (
    <>
      <Checkbox checked={withWire} onChange={showsWire.set}>
        Wire messages
      </Checkbox>
      <CopyButton label="Copy the log" text={lines.join("\n")} />
    </>
  );
}

export const silenceOf = (state: ServerState) => SILENCE[state] ?? "The server has written nothing so far.";

/** Of a server or a Python pack. `silence` stands in for an empty one. */
export function ServerLog({ name, silence }: { name: string; silence: string }) {
  const { log, entries } = useEntries(name);
  useLogNews(name);
  return (
    <Loaded query={log} what="the log">
      {() => <Entries entries={entries} silence={silence} />}
    </Loaded>
  );
}

/** Follows the end until the user scrolls up. */
function Entries({ entries, silence }: { entries: LogEntry[]; silence: string }) {
  const box = useRef<HTMLElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  });
  return (
    <section
      ref={box}
      className="scroll server-log"
      aria-label="Log"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls.
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        follows.current = scrollTop + clientHeight >= scrollHeight - 4;
      }}
    >
      {entries.length === 0 && <p className="muted small">{silence}</p>}
      {entries.map(({ number, at, kind, text }) => (
        <div key={number} className="log-entry" data-kind={kind}>
          <span className="caption">{formatTime(at)}</span>
          <span className="caption">{KINDS[kind]}</span>
          {kind === "sent" || kind === "received" ? (
            <details>
              <summary>
                <pre>{text}</pre>
              </summary>
            </details>
          ) : (
            <pre>{text.trimEnd()}</pre>
          )}
        </div>
      ))}
    </section>
  );
}
