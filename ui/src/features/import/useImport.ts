import { useState } from "react";
import { call } from "../../api/client";
import type { ImportCandidate, ImportSource } from "../../api/generated";
import { refresh } from "../../api/queries";
import { formatCount } from "../../lib/format";
import { saveSecret } from "../secrets/secrets";

/** What the user has chosen to import from `candidates`, and the import itself. */
export function useImport(source: ImportSource, candidates: ImportCandidate[]) {
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const [movesSecrets, setMovesSecrets] = useState(true);
  const [values, setValues] = useState<ReadonlyMap<string, string>>(new Map());
  const chosen = candidates.filter(({ name, present }) => !present && !leftOut.includes(name));
  const needs = [...new Set(chosen.flatMap((candidate) => candidate.needs))];

  /** Returns the names that it added. */
  async function run(): Promise<string[]> {
    const names = chosen.map(({ name }) => name);
    const added = await call("import_servers", { source, names, move_secrets: movesSecrets });
    for (const name of needs) {
      const value = values.get(name);
      if (value) await saveSecret(name, value);
    }
    setValues(new Map());
    await refresh("list_servers", "preview_import");
    return added;
  }

  return {
    candidates,
    chosen,
    choose: (name: string, isChosen: boolean) =>
      setLeftOut(isChosen ? leftOut.filter((other) => other !== name) : [...leftOut, name]),
    tokens: [...new Set(chosen.flatMap(({ secrets }) => secrets))],
    movesSecrets,
    setMovesSecrets,
    needs,
    values,
    setValue: (name: string, value: string) => setValues(new Map(values).set(name, value)),
    verb: chosen.length > 0 ? `Import ${formatCount(chosen.length, "server")}` : "Import",
    run,
  };
}

export type Import = ReturnType<typeof useImport>;
