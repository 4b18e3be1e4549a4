import { useQuery } from "@tanstack/react-query";
import { type LucideIcon, Wrench } from "lucide-react";
import { useState } from "react";
import { query } from "../../api/queries";
import { ACTIONS, type ActionId } from "../../app/actions";
import { availableActions, runAction } from "../../app/handlers";
import { Shortcut } from "../../components/ActionButton";
import { type Pick, Picker } from "../../components/Picker";
import { bestMatches } from "../../lib/filter";
import { showAlias } from "../aliases/state";
import { showTool } from "../packs/state";
import { showProfile, useProfiles } from "../profiles/state";
import { showServer } from "../servers/state";
import { showService } from "../services/state";
import { showSnippet } from "../snippets/state";

const PER_GROUP = 8;

interface Named {
  name: string;
  description: string;
}

/** Finds what can be done here, and any tool, snippet, alias, server, service or profile. */
export function Palette({ onClose }: { onClose(): void }) {
  const [text, setText] = useState("");
  const [actions] = useState(() => availableActions().filter((id) => id !== "palette.open"));
  const { data: tools = [] } = useQuery(query("list_tools", {}));
  const { data: snippets = [] } = useQuery(query("list_snippets", {}));
  const { data: aliases = [] } = useQuery(query("list_aliases", {}));
  const { data: servers = [] } = useQuery(query("list_servers", {}));
  const { data: services = [] } = useQuery(query("list_services", {}));
  const { names: profiles } = useProfiles();

  function find(group: string, Icon: LucideIcon, items: Named[], show: (name: string) => void): Pick[] {
    if (text.trim() === "") return [];
    return bestMatches(items, text.replace(/^\$/, ""), ({ name }) => name)
      .slice(0, PER_GROUP)
      .map(({ name, description }) => ({
        key: name,
        group,
        content: (
          <>
            <Icon />
            <code className="truncate">{name}</code>
            <span className="aside truncate">{description.slice(0, 200)}</span>
          </>
        ),
        onPick: () => show(name),
      }));
  }

  const picks = [
    ...bestMatches(actions, text, (id) => ACTIONS[id].title).map(actionPick),
    ...find("Servers", ACTIONS["view.servers"].icon, servers, showServer),
    ...find(
      "Services",
      ACTIONS["view.services"].icon,
      services.map(({ name, title }) => ({ name, description: title })),
      showService,
    ),
    ...find(
      "Profiles",
      ACTIONS["view.profiles"].icon,
      profiles.map((name) => ({ name, description: "" })),
      showProfile,
    ),
    ...find(
      "Snippets",
      ACTIONS["view.snippets"].icon,
      snippets.map(({ entry }) => entry),
      showSnippet,
    ),
    ...find(
      "Aliases",
      ACTIONS["view.aliases"].icon,
      aliases.map(({ entry }) => ({ name: entry.name, description: entry.target })),
      showAlias,
    ),
    ...find("Tools", Wrench, tools, showTool),
  ];

  return (
    <Picker
      label="Search and commands"
      placeholder="Find a command, tool, snippet or server…"
      text={text}
      picks={picks}
      empty="Nothing has that name. Packs also searches by what a tool does."
      onText={setText}
      onClose={onClose}
    />
  );
}

function actionPick(id: ActionId): Pick {
  const { title, icon: Icon } = ACTIONS[id];
  return {
    key: id,
    group: "Commands",
    content: (
      <>
        <Icon />
        {title}
        <Shortcut action={id} />
      </>
    ),
    onPick: () => runAction(id),
  };
}
