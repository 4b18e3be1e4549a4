import { useQuery } from "@tanstack/react-query";
import { query } from "../../api/queries";
import { useSwitch } from "../../api/useSwitch";
import { Loaded } from "../../components/Placard";
import { ToolTable } from "./ToolTable";

/** The tools of a server or a service, for its own view. */
export function PackTools({ callAs, filter }: { callAs: string; filter: string }) {
  const packs = useQuery(query("list_packs", {}));
  const pack = packs.data?.find((candidate) => candidate.call_as === callAs);
  const switches = useSwitch("set_tool_enabled");
  return (
    <Loaded query={packs} what="the tools">
      {() => pack && <ToolTable pack={pack} filter={filter} switches={switches} />}
    </Loaded>
  );
}
