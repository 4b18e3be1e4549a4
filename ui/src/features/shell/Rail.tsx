import { Bot } from "lucide-react";
import { useId } from "react";
import logo from "../../../../icons/icon.svg";
import type { EngineStatus } from "../../api/generated";
import { formatCount } from "../../lib/format";
import { shortcutLabel, useShortcut } from "../../lib/shortcuts";
import { ThemePicker } from "../theme/ThemePicker";
import { openView } from "./navigation";
import { VIEWS, type View } from "./views";

export function Rail({ current, status }: { current: View; status: EngineStatus }) {
  const { clients, version } = status;
  const agents =
    clients.length === 0 ? "No agents connected" : `${formatCount(clients.length, "agent")} connected`;
  return (
    <div className="rail">
      <div className="rail-brand" title={`Pegboard ${version}`}>
        <img src={logo} alt="" width={22} height={22} />
        <span className="rail-text">Pegboard</span>
      </div>
      <nav aria-label="Views">
        {VIEWS.map((view, index) => (
          <RailItem
            key={view.id}
            view={view}
            shortcut={`Mod+${(index + 1) % 10}`}
            current={view === current}
          />
        ))}
      </nav>
      <p className="rail-agents" title={[agents, ...clients].join("\n")}>
        <Bot data-tone={clients.length > 0 ? "success" : "neutral"} />
        <span className="rail-text">{agents}</span>
      </p>
      <ThemePicker />
    </div>
  );
}

function RailItem({ view, shortcut, current }: { view: View; shortcut: string; current: boolean }) {
  const badgeId = useId();
  useShortcut(shortcut, () => openView(view.id));
  return (
    <button
      type="button"
      className="rail-item"
      aria-label={view.title}
      aria-describedby={badgeId}
      aria-current={current ? "page" : undefined}
      title={`${view.title} (${shortcutLabel(shortcut)})`}
      onClick={() => openView(view.id)}
    >
      <view.icon />
      <span className="rail-text">{view.title}</span>
      <span className="rail-badge" id={badgeId}>
        {view.badge && <view.badge />}
      </span>
    </button>
  );
}
