import { Bot } from "lucide-react";
import { type ReactNode, useId } from "react";
import logo from "../../../../icons/icon.svg";
import type { EngineStatus } from "../../api/generated";
import { ACTIONS, type ActionId } from "../../app/actions";
import { runAction } from "../../app/handlers";
import { Shortcut, tooltipOf } from "../../components/ActionButton";
import { formatCount } from "../../lib/format";
import { VIEWS, type View } from "./views";

export function Rail({ current, status }: { current: View; status: EngineStatus }) {
  const { clients, version } = status;
  const agents = `${clients.length === 0 ? "No agents" : formatCount(clients.length, "agent")} connected`;
  const items = (group: View["group"]) =>
    VIEWS.filter((view) => view.group === group && (!view.isPassing || view === current)).map((view) => (
      <RailItem key={view.id} action={`view.${view.id}`} isCurrent={view === current}>
        {view.badge && <view.badge />}
      </RailItem>
    ));
  return (
    <nav className="rail" aria-label="Views">
      <div className="rail-brand" title={`Pegboard ${version}`}>
        <img src={logo} alt="" width={20} height={20} />
        <span className="rail-text">Pegboard</span>
      </div>
      <div className="rail-group">
        <RailItem action="palette.open">
          <Shortcut action="palette.open" />
        </RailItem>
      </div>
      <div className="rail-group">{items("build")}</div>
      <div className="rail-group">{items("attach")}</div>
      <div className="rail-group">{items("watch")}</div>
      <div className="rail-group rail-foot">
        <p className="rail-agents" title={[agents, ...clients].join("\n")}>
          <Bot data-tone={clients.length > 0 ? "success" : "neutral"} />
          <span className="rail-text">{agents}</span>
        </p>
        {items("foot")}
      </div>
    </nav>
  );
}

function RailItem({
  action,
  isCurrent,
  children,
}: {
  action: ActionId;
  isCurrent?: boolean;
  children: ReactNode;
}) {
  const { short, icon: Icon } = ACTIONS[action];
  const badgeId = useId();
  return (
    <div className="rail-slot">
      <button
        type="button"
        className="rail-item"
        aria-label={short}
        aria-describedby={badgeId}
        aria-current={isCurrent ? "page" : undefined}
        title={tooltipOf(action)}
        onClick={() => runAction(action)}
      >
        <Icon />
        <span className="rail-text">{short}</span>
      </button>
      <span className="rail-badge" id={badgeId}>
        {children}
      </span>
    </div>
  );
}
