import { SquareTerminal, Workflow } from "lucide-react";
import type { ServiceView, WorkflowView } from "../../api/generated";
import { Button } from "../../components/Button";
import { Placard } from "../../components/Placard";
import { ScrollPage } from "../../components/ScrollPage";
import { openInConsole } from "../console/state";
import { Setting } from "../settings/Setting";
import { inputsOf, workflowCall } from "./workflowCall";

export function Workflows({ service: { name, workflows } }: { service: ServiceView }) {
  if (workflows.length === 0) {
    return (
      <Placard icon={Workflow} title="No workflows">
        <p>A workflow chains operations. Edit the service to add an Arazzo document.</p>
      </Placard>
    );
  }
  return (
    <ScrollPage>
      <section className="card" aria-label="Workflows">
        {workflows.map((workflow) => (
          <Setting
            key={workflow.id}
            title={<code>{workflow.id}</code>}
            text={<Outline workflow={workflow} />}
          >
            <Button
              label="Open in Console"
              aria-label={`Open in Console: ${workflow.id}`}
              icon={SquareTerminal}
              onClick={() => openInConsole(workflowCall(name, workflow))}
            />
          </Setting>
        ))}
      </section>
    </ScrollPage>
  );
}

function Outline({ workflow }: { workflow: WorkflowView }) {
  const inputs = inputsOf(workflow).map(({ name, isRequired }) => (isRequired ? `${name} (required)` : name));
  return (
    <>
      <p>{workflow.summary}</p>
      <dl className="facts workflow-facts">
        <dt>Inputs</dt>
        <dd>{inputs.join(", ") || "None"}</dd>
        <dt>Steps</dt>
        <dd>{workflow.steps.join(" → ")}</dd>
      </dl>
    </>
  );
}
