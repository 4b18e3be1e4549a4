import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { onEngineEvent } from "../../api/client";
import type { Chat, ChatModel } from "../../api/generated";
import { query, refresh } from "../../api/queries";
import { Meter } from "../../components/Meter";
import { formatCount, formatNumber } from "../../lib/format";
import { useDebounced } from "../../lib/useDebounced";
import { tokensInUse } from "./turns";

const TYPING_MS = 500;

/** How full the model's context window is. */
export function ContextGauge({ chat, provider, model }: ChatModel & { chat: Chat | null }) {
  const settled = useDebounced(model, TYPING_MS);
  const { data: size } = useQuery({
    ...query("context_window", { provider, model }),
    enabled: model !== "" && model === settled,
    refetchOnMount: "always",
  });
  const id = chat?.id;
  useEffect(() => {
    // A local server knows the window only once a reply has loaded the model.
    return onEngineEvent((event) => {
      if (event.type === "chat_updated" && event.id === id && event.change.kind === "ended") {
        void refresh("context_window");
      }
    });
  }, [id]);

  const used = chat && tokensInUse(chat.messages);
  return (
    <div className="context-gauge caption push" title="The context window, as of the last reply">
      {size && used !== null ? (
        <>
          <Meter label="Context window" value={Math.min(used, size)} max={size} />
          <span data-tone={used >= size * 0.8 ? "warning" : undefined}>
            {formatNumber(used)} of {formatCount(size, "token")}
          </span>
        </>
      ) : size ? (
        `Window of ${formatCount(size, "token")}`
      ) : (
        used !== null && `${formatCount(used, "token")}, window unknown`
      )}
    </div>
  );
}
