import { useQuery } from "@tanstack/react-query";
import { query } from "../../api/queries";
import { stateOf } from "./ServiceState";

export function ServicesBadge() {
  const { data: services = [] } = useQuery(query("list_services", {}));
  const { length } = services.filter((service) => stateOf(service) === "Failed");
  return length > 0 && <span data-tone="danger">{length} failed</span>;
}
