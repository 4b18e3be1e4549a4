import { callDesktop } from "../../api/client";
import { attempt } from "../../app/toasts";
import { Button } from "../../components/Button";
import type { ControlProps } from "../../components/Field";
import { Input } from "../../components/Input";

interface Props extends ControlProps {
  value: string;
  placeholder: string;
  onChange(path: string): void;
}

/** The path of a JSON or YAML file. A browser's picker would not tell the path, so only the app has one. */
export function DocumentInput(props: Props) {
  async function choose() {
    const path = await callDesktop?.("choose_document", {});
    if (path) props.onChange(path);
  }
  return (
    <div className="inline-form">
      <Input {...props} />
      {callDesktop && <Button label="Choose…" onClick={() => attempt(choose)} />}
    </div>
  );
}
