import { useMutation } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import { call } from "../../api/client";
import type { ServerView } from "../../api/generated";
import { refresh } from "../../api/queries";
import { Notice } from "../../components/Notice";
import { Switch } from "../../components/Switch";
import { StateLabel } from "./StateLabel";

interface Props {
  server: ServerView;
  selected: boolean;
  onSelect(): void;
}

export function ServerRow({ server, selected, onSelect }: Props) {
  const { name } = server;
  const save = useMutation({
    // Quick flips must reach the file in the order they were made.
    scope: { id: "config" },
    mutationFn: (enabled: boolean) => call("set_server_enabled", { name, enabled }),
    onSettled: () => refresh("list_servers"),
  });
  // Tab stops only at the selected row; the arrow keys reach the others.
  const tabIndex = selected ? 0 : -1;

  return (
    <li data-server={name} data-state={server.state}>
      <div className="server-row" data-selected={selected}>
        <button type="button" aria-current={selected} tabIndex={tabIndex} onClick={onSelect}>
          <span className="server-name truncate" title={name}>
            {name}
          </span>
          {server.overrides.length > 0 && <Bot className="muted" aria-label="Overridden by an agent" />}
          <StateLabel state={server.state} />
        </button>
        <Switch
          label={name}
          checked={save.isPending ? save.variables : server.enabled}
          tabIndex={tabIndex}
          onChange={(enabled) => save.mutate(enabled)}
        />
      </div>
      {save.error && save.variables !== server.enabled && (
        <Notice message={save.error.message} hint={save.error.hint} />
      )}
    </li>
  );
}
