import { useQuery } from "@tanstack/react-query";
import { query } from "../../api/queries";

export function FailedBadge() {
  const { data: servers = [] } = useQuery(query("list_servers", {}));
  const failed = servers.filter((server) => server.state === "failed").length;
  return failed > 0 && <span data-tone="danger">{failed} failed</span>;
}
