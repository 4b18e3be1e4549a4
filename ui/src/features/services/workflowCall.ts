import type { WorkflowView } from "../../api/generated";
import { asList, asObject, asText } from "../../lib/shapes";

const BLANKS: Record<string, string> = {
  string: '""',
  integer: "0",
  number: "0",
  boolean: "False",
  array: "[]",
  object: "{}",
};

export function inputsOf({ inputs }: WorkflowView) {
  const { properties, required } = asObject(inputs);
  return Object.entries(asObject(properties)).map(([name, schema]) => ({
    name,
    type: asText(asObject(schema).type),
    isRequired: asList(required).includes(name),
    hasDefault: asObject(schema).default !== undefined,
  }));
}

/** Python that runs a workflow, with a blank to fill for each input that has no default. */
export function workflowCall(service: string, workflow: WorkflowView): string {
  const blanks = inputsOf(workflow)
    .filter(({ hasDefault }) => !hasDefault)
    .map(
      ({ name, type }) => `${JSON.stringify(name)}: ${Object.hasOwn(BLANKS, type) ? BLANKS[type] : "None"}`,
    );
  return `ot.workflow(name=${JSON.stringify(`${service}:${workflow.id}`)}, inputs={${blanks.join(", ")}})`;
}
