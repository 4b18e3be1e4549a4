import { useQuery } from "@tanstack/react-query";
import type { CallDesktop } from "../../api/client";
import { refresh } from "../../api/queries";
import { attempt, toast } from "../../app/toasts";
import { Button } from "../../components/Button";
import { Setting } from "./Setting";

export function CommandOnPath({ desktop }: { desktop: CallDesktop }) {
  const { data: isOnPath, error } = useQuery({
    queryKey: ["is_command_on_path"],
    queryFn: () => desktop("is_command_on_path", {}),
  });
  async function add() {
    await attempt(async () => toast(await desktop("put_command_on_path", {})));
    await refresh("is_command_on_path");
  }
  const text = isOnPath ? "It is set up for your terminal." : "Lets you type pegboard in a terminal.";
  return (
    <Setting title="The pegboard command" text={error?.message ?? text}>
      <Button label="Add to PATH" disabled={isOnPath !== false} onClick={add} />
    </Setting>
  );
}
