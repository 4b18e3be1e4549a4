import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../../api/client";
import type { CatalogImported } from "../../api/generated";
import { query } from "../../api/queries";
import { toast } from "../../app/toasts";
import { Field } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import { ErrorNotice } from "../../components/Notice";
import { Warnings } from "../../components/Warnings";
import { formatCount } from "../../lib/format";
import { useDebounced } from "../../lib/useDebounced";
import { DocumentInput } from "./DocumentInput";

/** Imports an ocli `.cli.json`, once the user has seen what it adds. */
export function CatalogDialog({ onClose }: { onClose(): void }) {
  const [typed, setTyped] = useState("");
  const file = useDebounced(typed.trim(), 300);
  const preview = useQuery({
    ...query("import_catalog", { file, dry_run: true }),
    enabled: file !== "",
    staleTime: 0,
    gcTime: 0,
  });
  const isReady = file === typed.trim() && preview.isSuccess && preview.data.added.length > 0;

  async function importAll() {
    const { added } = await call("import_catalog", { file, dry_run: false });
    toast(`Added ${formatCount(added.length, "item")} to the config`);
  }

  return (
    <FormDialog title="Import an ocli config" verb="Import" onSubmit={isReady && importAll} onClose={onClose}>
      <p className="muted">
        Its services, MCP servers, profiles and rules are added to your config, and nothing there is replaced.
        Its servers then start, so import only a file that you trust.
      </p>
      <Field label="File">
        {(control) => (
          <DocumentInput
            {...control}
            value={typed}
            placeholder="Such as ~/project/.cli.json"
            onChange={setTyped}
          />
        )}
      </Field>
      <ErrorNotice error={preview.error} />
      {preview.isSuccess && <Preview {...preview.data} />}
    </FormDialog>
  );
}

function Preview({ added, notes }: CatalogImported) {
  return (
    <>
      {added.length === 0 ? (
        <p>It has nothing to add.</p>
      ) : (
        <div className="field">
          <span className="field-label">Adds</span>
          <ul className="catalog-entries" aria-label="Adds">
            {added.map((key) => (
              <li key={key}>
                <code>{key}</code>
              </li>
            ))}
          </ul>
        </div>
      )}
      <Warnings label="Notes" messages={notes} />
    </>
  );
}
