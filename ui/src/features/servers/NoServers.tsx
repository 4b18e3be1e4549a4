import { useQuery } from "@tanstack/react-query";
import { Server } from "lucide-react";
import { statusQuery } from "../../api/queries";
import { CopyButton } from "../../components/CopyButton";
import { Placard } from "../../components/Placard";

const EXAMPLE = `servers:
  git:
    command: uvx
    args: [mcp-server-git]
  docs:
    url: https://example.com/mcp
`;

export function NoServers() {
  const path = useQuery(statusQuery).data?.config_path ?? "";
  return (
    <Placard icon={Server} title="No servers yet">
      <p>Add an MCP server to the config file. Changes apply as soon as you save, with no restart.</p>
      <figure className="config-example code-block">
        <figcaption>
          <code>{path}</code>
          <CopyButton label="Copy the path" text={path} />
        </figcaption>
        <div>
          <pre>{EXAMPLE}</pre>
          <CopyButton label="Copy the example" text={EXAMPLE} />
        </div>
      </figure>
    </Placard>
  );
}
