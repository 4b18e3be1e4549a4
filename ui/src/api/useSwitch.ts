import { useMutation } from "@tanstack/react-query";
import { toastError } from "../app/toasts";
import { call } from "./client";
import { refresh } from "./queries";

const LISTS = {
  set_server_enabled: ["list_servers"],
  set_tool_enabled: ["list_packs"],
  set_pack_enabled: ["list_packs", "list_services"],
} as const;

/** Saves the switches of servers, services, packs or tools, and shows a flip before the engine has answered. */
export function useSwitch(command: keyof typeof LISTS) {
  const save = useMutation({
    // Quick flips must reach the file in the order they were made.
    scope: { id: "config" },
    mutationFn: (change: { name: string; enabled: boolean }) => call(command, change),
    onError: toastError,
    onSettled: () => refresh(...LISTS[command]),
  });
  const isOn = ({ name, enabled }: { name: string; enabled: boolean }) =>
    save.isPending && save.variables.name === name ? save.variables.enabled : enabled;
  return {
    isOn,
    flip: (item: { name: string; enabled: boolean }) =>
      save.mutate({ name: item.name, enabled: !isOn(item) }),
  };
}

export type Switches = ReturnType<typeof useSwitch>;
