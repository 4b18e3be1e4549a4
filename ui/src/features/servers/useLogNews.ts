import { useEffect } from "react";
import { onEngineEvent } from "../../api/client";
import { refresh } from "../../api/queries";

const PAUSE_MS = 250;

/** Keeps a server's log fresh. The engine tells of news once for each fetch, so the pause throttles both. */
export function useLogNews(name: string): void {
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const unsubscribe = onEngineEvent((event) => {
      // A server that was started afresh has a log that has not been asked for yet.
      const isNews = event.type === "server_logged" ? event.name === name : event.type === "servers_changed";
      if (!isNews) return;
      timer ??= setTimeout(() => {
        timer = undefined;
        void refresh("server_log");
      }, PAUSE_MS);
    });
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [name]);
}
