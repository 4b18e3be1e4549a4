import { type LucideIcon, Server, SquareTerminal } from "lucide-react";
import type { ComponentType } from "react";
import { ConsoleView } from "../console/ConsoleView";
import { FailedBadge } from "../servers/FailedBadge";
import { ServersView } from "../servers/ServersView";

export interface View {
  id: string;
  title: string;
  icon: LucideIcon;
  component: ComponentType;
  /** Shown in the rail, for what needs attention while another view is open. */
  badge?: ComponentType;
}

/** An entry here gives a view its place in the rail and its Mod+digit shortcut. */
export const VIEWS: View[] = [
  { id: "servers", title: "Servers", icon: Server, component: ServersView, badge: FailedBadge },
  { id: "console", title: "Console", icon: SquareTerminal, component: ConsoleView },
];
