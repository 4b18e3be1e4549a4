import { reference } from "./secrets";

export function VariablesHint() {
  return (
    <>
      Write <code>{reference("NAME")}</code> for a secret from Settings, or <code>$&#123;NAME&#125;</code> for
      a variable.
    </>
  );
}
