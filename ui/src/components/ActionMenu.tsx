import { Menu } from "@base-ui/react/menu";
import { Ellipsis } from "lucide-react";
import { ACTIONS, type ActionId } from "../app/actions";
import { type Handlers, runAction, useActions } from "../app/handlers";
import { Shortcut } from "./ActionButton";

/** The actions that do not earn a button. Their shortcuts work while it is closed. */
export function ActionMenu({ actions }: { actions: Handlers }) {
  useActions(actions);
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="button" data-variant="icon" aria-label="More actions" title="More actions">
        <Ellipsis />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Positioner className="menu-positioner" align="end" sideOffset={4}>
          <Menu.Popup className="menu">
            {(Object.keys(actions) as ActionId[]).map((id) => {
              const { title, icon: Icon, isDestructive } = ACTIONS[id];
              return (
                <Menu.Item
                  key={id}
                  className="menu-item"
                  data-tone={isDestructive ? "danger" : undefined}
                  disabled={!actions[id]}
                  onClick={() => runAction(id)}
                >
                  <Icon />
                  {title}
                  <Shortcut action={id} />
                </Menu.Item>
              );
            })}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
