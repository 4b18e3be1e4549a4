import { useQuery } from "@tanstack/react-query";
import { query } from "../../api/queries";

/** No event tells of a client's file, so it is read at each visit, and when the user comes back to the window. */
export function useClients() {
  return useQuery({ ...query("list_clients", {}), staleTime: 0 });
}
