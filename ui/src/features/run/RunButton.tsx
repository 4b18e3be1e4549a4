import type { ActionId } from "../../app/actions";
import type { Handler } from "../../app/handlers";
import { ActionButton } from "../../components/ActionButton";
import type { Runner } from "./runner";

interface Props {
  runner: Runner;
  action: ActionId;
  onRun: Handler;
  isPrimary?: boolean;
  title?: string;
}

/** Starts a run, and cancels it while it lasts. */
export function RunButton({ runner, isPrimary, ...rest }: Props) {
  if (runner.cancel) return <ActionButton action="run.cancel" onRun={runner.cancel} />;
  return <ActionButton variant={isPrimary ? "primary" : undefined} {...rest} />;
}
