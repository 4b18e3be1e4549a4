import { useQuery } from "@tanstack/react-query";
import { useLayoutEffect, useRef } from "react";
import type { ServerView } from "../../api/generated";
import { query } from "../../api/queries";

const POLL_MS = 1000;

const SILENCE = {
  starting: "Waiting for the server to answer…",
  failed: "The server wrote nothing. Edit it to check its command or address.",
  connected: "The server has written nothing so far.",
  idle: "The server starts at its first call.",
  needs_login: "The server has written nothing so far.",
  disabled: "",
};

/** The end of a server's stderr, which it follows until the user scrolls up. */
export function ServerLog({ server: { stderr, state } }: { server: ServerView }) {
  // No event tells of a new line.
  useQuery({ ...query("list_servers", {}), refetchInterval: POLL_MS, refetchOnMount: "always" });
  const box = useRef<HTMLElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (stderr && follows.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [stderr]);
  return (
    <section
      ref={box}
      className="scroll server-log"
      aria-label="Standard error"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls.
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        follows.current = scrollTop + clientHeight >= scrollHeight - 4;
      }}
    >
      {stderr ? <pre>{stderr}</pre> : <p className="muted small">{SILENCE[state]}</p>}
    </section>
  );
}
