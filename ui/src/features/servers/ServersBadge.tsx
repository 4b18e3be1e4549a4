import { useQuery } from "@tanstack/react-query";
import type { ServerState } from "../../api/generated";
import { query } from "../../api/queries";

export function ServersBadge() {
  const { data: servers = [] } = useQuery(query("list_servers", {}));
  const count = (state: ServerState) => servers.filter((server) => server.state === state).length;
  if (count("failed") > 0) return <span data-tone="danger">{count("failed")} failed</span>;
  return count("needs_login") > 0 && <span data-tone="warning">Log in</span>;
}
