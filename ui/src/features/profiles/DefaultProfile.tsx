import { call } from "../../api/client";
import { attempt } from "../../app/toasts";
import { Setting } from "../settings/Setting";
import { ProfileSelect } from "./ProfileSelect";
import { useProfiles } from "./state";

export function DefaultProfile() {
  return (
    <Setting title="Default profile" text="For each agent that has none of its own.">
      <ProfileSelect
        aria-label="Default profile"
        none="None: every tool"
        value={useProfiles().default}
        onChange={(name) => attempt(() => call("set_default_profile", { name }))}
      />
    </Setting>
  );
}
