import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../components/Button";
import { Split, splitShare } from "../../components/Split";
import { ResultPane } from "./ResultPane";
import type { Runner } from "./runner";

const share = splitShare("dock", 55);

/** Shows a run's result under the page that started it. */
export function RunDock({ runner, children }: { runner: Runner; children: ReactNode }) {
  const close = <Button label="Close the result" icon={X} variant="icon" onClick={runner.clear} />;
  return (
    <Split label="Resize the result" direction="column" share={share}>
      {children}
      {runner.run && <ResultPane run={runner.run} actions={!runner.cancel && close} />}
    </Split>
  );
}
