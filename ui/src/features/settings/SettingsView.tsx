import { callDesktop } from "../../api/client";
import { ActionButton } from "../../components/ActionButton";
import { ScrollPage } from "../../components/ScrollPage";
import { Section } from "../../components/Section";
import { Segments } from "../../components/Segments";
import { useStore } from "../../lib/store";
import { theme } from "../../lib/theme";
import { ClientSettings } from "../clients/ClientSettings";
import { PermissionSettings } from "../permissions/PermissionSettings";
import { SecretSettings } from "../secrets/SecretSettings";
import { CommandOnPath } from "./CommandOnPath";
import { ConfigFiles } from "./ConfigFiles";
import { Configs } from "./Configs";
import { EngineFacts } from "./EngineFacts";
import { SearchModel } from "./SearchModel";
import { Setting } from "./Setting";
import { StartAtLogin } from "./StartAtLogin";
import { settingsTab } from "./state";
import "./settings.css";

const TABS = {
  general: "General",
  clients: "Clients",
  permissions: "Permissions",
  secrets: "Secrets",
  file: "Config file",
};
const PAGES = {
  general: <General />,
  clients: <ClientSettings />,
  permissions: <PermissionSettings />,
  secrets: <SecretSettings />,
};
const THEMES = { system: "System", light: "Light", dark: "Dark" };

export function SettingsView() {
  const tab = useStore(settingsTab);
  return (
    <>
      <header className="bar settings-bar">
        <h1>Settings</h1>
        <Segments label="Show" choices={TABS} value={tab} onChange={settingsTab.set} />
      </header>
      {tab === "file" ? (
        <ConfigFiles />
      ) : (
        <ScrollPage key={tab} className="settings">
          {PAGES[tab]}
        </ScrollPage>
      )}
    </>
  );
}

function General() {
  return (
    <>
      <Section title="This window">
        <div className="card">
          <Setting title="Theme" text="System follows your desktop.">
            <Segments label="Theme" choices={THEMES} value={useStore(theme)} onChange={theme.set} />
          </Setting>
          {callDesktop && <StartAtLogin desktop={callDesktop} />}
          {callDesktop && <CommandOnPath desktop={callDesktop} />}
          <Setting
            title="First start"
            text="Import servers, connect clients and run an example, step by step."
          >
            <ActionButton action="view.start" label="Open First start" />
          </Setting>
        </div>
      </Section>
      {callDesktop && <Configs desktop={callDesktop} />}
      <Section title="Search">
        <SearchModel />
      </Section>
      <EngineFacts />
    </>
  );
}
