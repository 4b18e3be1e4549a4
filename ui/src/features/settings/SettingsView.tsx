import { callDesktop } from "../../api/client";
import { ScrollPage } from "../../components/ScrollPage";
import { Section } from "../../components/Section";
import { Segments } from "../../components/Segments";
import { useStore } from "../../lib/store";
import { theme } from "../../lib/theme";
import { ConfigFiles } from "./ConfigFiles";
import { Configs } from "./Configs";
import { EngineFacts } from "./EngineFacts";
import { SearchModel } from "./SearchModel";
import { Setting } from "./Setting";
import { StartAtLogin } from "./StartAtLogin";
import { settingsTab } from "./state";
import "./settings.css";

const TABS = { general: "General", file: "Config file" };
const THEMES = { system: "System", light: "Light", dark: "Dark" };

export function SettingsView() {
  const tab = useStore(settingsTab);
  return (
    <>
      <header className="bar settings-bar">
        <h1>Settings</h1>
        <Segments label="Show" choices={TABS} value={tab} onChange={settingsTab.set} />
      </header>
      {tab === "file" ? <ConfigFiles /> : <General />}
    </>
  );
}

function General() {
  return (
    <ScrollPage className="settings">
      <Section title="This window">
        <div className="card">
          <Setting title="Theme" text="System follows your desktop.">
            <Segments label="Theme" choices={THEMES} value={useStore(theme)} onChange={theme.set} />
          </Setting>
          {callDesktop && <StartAtLogin desktop={callDesktop} />}
        </div>
      </Section>
      {callDesktop && <Configs desktop={callDesktop} />}
      <SearchModel />
      <EngineFacts />
    </ScrollPage>
  );
}
