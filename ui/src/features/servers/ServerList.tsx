import { type KeyboardEvent, useRef } from "react";
import type { ServerView } from "../../api/generated";
import { FilterInput } from "../../components/FilterInput";
import { useShortcut } from "../../lib/shortcuts";
import { ServerRow } from "./ServerRow";

interface Props {
  servers: ServerView[];
  selected: ServerView | undefined;
  filter: string;
  onSelect(name: string): void;
  onFilter(filter: string): void;
}

export function ServerList({ servers, selected, filter, onSelect, onFilter }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLUListElement>(null);
  const position = selected ? servers.indexOf(selected) : 0;

  useShortcut("Mod+f", () => input.current?.focus());

  function moveTo(index: number) {
    const server = servers[index];
    if (!server) return;
    onSelect(server.name);
    list.current?.children[index]?.querySelector("button")?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    const targets: Record<string, number> = {
      ArrowUp: position - 1,
      ArrowDown: position + 1,
      Home: 0,
      End: servers.length - 1,
    };
    const target = targets[event.key];
    if (target === undefined) return;
    event.preventDefault();
    if (target < 0) input.current?.focus();
    else moveTo(target);
  }

  return (
    <>
      <div className="server-filter">
        <FilterInput
          ref={input}
          label="Filter servers"
          value={filter}
          onChange={onFilter}
          onLeave={() => moveTo(position)}
        />
      </div>
      <ul className="server-list scroll" aria-label="Servers" ref={list} onKeyDown={onKeyDown}>
        {servers.map((server) => (
          <ServerRow
            key={server.name}
            server={server}
            selected={server === selected}
            onSelect={() => onSelect(server.name)}
          />
        ))}
      </ul>
    </>
  );
}
