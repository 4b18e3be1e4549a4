import { useState } from "react";
import { call } from "../../api/client";
import { refresh } from "../../api/queries";
import { Field } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import { Input } from "../../components/Input";
import { showTool } from "./state";

export function NewPackDialog({ onClose }: { onClose(): void }) {
  const [typed, setTyped] = useState("");
  const name = typed.trim();
  async function create() {
    await call("create_python_pack", { name });
    await refresh("list_packs");
    showTool(name);
  }
  const hint = (
    <>
      It starts with one tool, <code>{name || "name"}.greet</code>.
    </>
  );
  return (
    <FormDialog title="New Python pack" verb="Create" onSubmit={name !== "" && create} onClose={onClose}>
      <p className="muted">
        A pack is a Python file whose functions become tools. It runs in your own Python.
      </p>
      <Field label="Name" hint={hint}>
        {(control) => <Input {...control} value={typed} placeholder="Such as notes" onChange={setTyped} />}
      </Field>
    </FormDialog>
  );
}
