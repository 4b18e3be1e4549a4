import { useQuery } from "@tanstack/react-query";
import { MessageSquare } from "lucide-react";
import { useState } from "react";
import type { ChatRow, ChatSettings } from "../../api/generated";
import { query } from "../../api/queries";
import { Loaded, Loading, Placard } from "../../components/Placard";
import { useStore } from "../../lib/store";
import { ChatFrame } from "./ChatFrame";
import { Composer } from "./Composer";
import { ModelFields } from "./ModelFields";
import { Providers } from "./Providers";
import { beginChat } from "./sending";
import { NEW, newSettings } from "./state";
import { useSend } from "./useSend";

const BLANK: ChatSettings = {
  provider: "",
  model: "",
  system_prompt: "",
  parameters: { temperature: null, top_p: null, max_tokens: null, thinking: null },
  is_direct: false,
  tools: null,
  capabilities: [],
  folder: null,
};

export function NewChat({ last }: { last: ChatRow | undefined }) {
  const providers = useQuery(query("list_providers", {}));
  const [lastId] = useState(last?.id);
  const model = useQuery({
    ...query("read_chat", { id: lastId ?? 0 }),
    enabled: lastId !== undefined,
    gcTime: 0,
  });
  if (model.isLoading) return <Loading label="Loading the last chat’s settings…" />;
  const inherited = model.data?.settings ?? BLANK;
  return (
    <Loaded query={providers} what="the providers">
      {(all) => {
        const ready = all.filter(({ problem }) => problem === null).map(({ name }) => name);
        if (ready[0] === undefined) return <NoProvider />;
        const isUsable = ready.includes(inherited.provider);
        return <Opening initial={isUsable ? inherited : { ...inherited, provider: ready[0], model: "" }} />;
      }}
    </Loaded>
  );
}

function NoProvider() {
  return (
    <div className="pane scroll">
      <div className="chat-opening">
        <Placard icon={MessageSquare} title="Set up a provider to start">
          <p>
            A chat shows how a model uses your tools. Give a provider’s key, or the address of your own
            server.
          </p>
        </Placard>
        <Providers />
      </div>
    </div>
  );
}

function Opening({ initial }: { initial: ChatSettings }) {
  const settings = useStore(newSettings) ?? initial;
  const onChange = (change: Partial<ChatSettings>) => newSettings.set({ ...settings, ...change });
  const sender = useSend(settings, ({ text }) => beginChat(text ?? "", settings));
  return (
    <ChatFrame
      title="New chat"
      settings={settings}
      onChange={onChange}
      composer={<Composer chat={null} draftKey={NEW} settings={settings} sender={sender} takesFocus />}
    >
      <div className="pane scroll">
        <div className="chat-opening">
          <Placard icon={MessageSquare} title="Watch a model use your tools">
            <p>Its calls show here and in Activity, and they ask for approval as any agent’s do.</p>
          </Placard>
          <div className="form">
            <ModelFields settings={settings} onChange={onChange} />
          </div>
        </div>
      </div>
    </ChatFrame>
  );
}
