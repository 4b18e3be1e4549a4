import { Field } from "../../components/Field";
import { Input } from "../../components/Input";
import type { Editing } from "./useDraft";

/** A new entry starts here. */
export function NameField<T extends { name: string }>({
  editing,
  example,
  isFixed,
}: {
  editing: Editing<T>;
  example: string;
  isFixed?: boolean;
}) {
  return (
    <Field label="Name">
      {(control) => (
        <Input
          {...control}
          value={editing.value.name}
          placeholder={`Such as ${example}`}
          readOnly={isFixed}
          autoFocus={editing.value.name === ""}
          onChange={(name) => editing.change({ name } as Partial<T>)}
        />
      )}
    </Field>
  );
}
