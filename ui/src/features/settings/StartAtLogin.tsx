import { useQuery } from "@tanstack/react-query";
import type { CallDesktop } from "../../api/client";
import { refresh } from "../../api/queries";
import { attempt } from "../../app/toasts";
import { Switch } from "../../components/Switch";
import { Setting } from "./Setting";

export function StartAtLogin({ desktop }: { desktop: CallDesktop }) {
  const { data = false, error } = useQuery({
    queryKey: ["starts_at_login"],
    queryFn: () => desktop("starts_at_login", {}),
  });
  async function save(enabled: boolean) {
    await attempt(() => desktop("set_start_at_login", { enabled }));
    await refresh("starts_at_login");
  }
  return (
    <Setting
      title="Start at login"
      text={error?.message ?? "Your servers are then ready before your editor is."}
    >
      <Switch label="Start at login" checked={data} onChange={save} />
    </Setting>
  );
}
