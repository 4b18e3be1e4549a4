import { useMutation, useQuery } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/client";
import type { ServerEntry } from "../../api/generated";
import { query, refresh } from "../../api/queries";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { Input, TextArea } from "../../components/Input";
import { ErrorNotice } from "../../components/Notice";
import { formatCount } from "../../lib/format";
import { useDebounced } from "../../lib/useDebounced";
import { showServer } from "./state";

const EXAMPLE = `{
  "mcpServers": {
    "git": { "command": "uvx", "args": ["mcp-server-git"] }
  }
}`;

export function PasteDialog({ onClose }: { onClose(): void }) {
  const [text, setText] = useState("");
  const settled = useDebounced(text);
  const { data: found = [], error } = useQuery({
    ...query("parse_servers", { text: settled }),
    enabled: settled.trim() !== "",
  });
  return (
    <Dialog label="Paste servers" className="dialog dialog-wide" onClose={onClose}>
      <h2>Paste servers</h2>
      <p className="muted">Paste the JSON or YAML from a server’s README, or from another client’s config.</p>
      <TextArea aria-label="JSON or YAML" rows={7} placeholder={EXAMPLE} value={text} onChange={setText} />
      <ErrorNotice error={error} />
      <Found key={settled} servers={found} onClose={onClose} />
    </Dialog>
  );
}

/** Shows what each server would run, before it is started. */
function Found({ servers, onClose }: { servers: ServerEntry[]; onClose(): void }) {
  const [names, setNames] = useState<Record<number, string>>({});
  // After a refusal, the next try leaves out those that went in.
  const [addedCount, setAddedCount] = useState(0);
  const named = servers.map((server, index) => ({ ...server, name: names[index] ?? server.name }));
  const left = named.slice(addedCount);

  const adding = useMutation({
    async mutationFn() {
      for (const after of left) {
        await call("edit_server", { before: null, after });
        setAddedCount((count) => count + 1);
      }
      await refresh("list_servers");
      showServer(named[0]?.name ?? "");
      onClose();
    },
  });

  return (
    <>
      {named.map(({ name, definition: { command, args, url } }, index) => (
        <div key={index} className="found-server">
          <Input
            aria-label={`Name of server ${index + 1}`}
            placeholder="Give it a name"
            disabled={index < addedCount}
            value={name}
            onChange={(typed) => setNames({ ...names, [index]: typed })}
          />
          <code className="muted">{[url, command, args].flat().filter(Boolean).join(" ")}</code>
          {index < addedCount && <Check data-tone="success" role="img" aria-label="Added" />}
        </div>
      ))}
      <ErrorNotice error={adding.error} />
      <div className="buttons">
        <Button label="Cancel" onClick={onClose} />
        <Button
          label={left.length > 0 ? `Add ${formatCount(left.length, "server")}` : "Add"}
          variant="primary"
          disabled={left.length === 0 || adding.isPending || left.some(({ name }) => name === "")}
          onClick={() => adding.mutate()}
        />
      </div>
    </>
  );
}
