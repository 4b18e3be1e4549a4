import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../../api/client";
import type { SnippetEntry } from "../../api/generated";
import { query } from "../../api/queries";
import { CopyButton } from "../../components/CopyButton";
import { CodeViewer } from "../../components/editor/CodeViewer";
import { Input } from "../../components/Input";
import { ErrorNotice } from "../../components/Notice";
import { Section } from "../../components/Section";
import { useDebounced } from "../../lib/useDebounced";

const askFor = (missing: string[]) =>
  `Give ${missing.map((name) => `${name}=…`).join(" ")} in the preview to test it.`;

/** What a snippet expands to as it is typed, with trial arguments. */
export function usePreview(snippet: SnippetEntry) {
  const [args, setArgs] = useState("");
  const trial = (entry: SnippetEntry, given: string) => ({
    snippet: { ...entry, name: entry.name || "untitled" },
    arguments: given,
  });
  const { data, error } = useQuery({
    ...query("preview_snippet", trial(useDebounced(snippet, 250), useDebounced(args))),
    placeholderData: keepPreviousData,
  });

  /** The code for what is typed at this moment, which `data` may still be catching up with. */
  async function expandNow(): Promise<string> {
    const { code, missing, problem } = await call("preview_snippet", trial(snippet, args));
    if (missing.length > 0) throw new Error(askFor(missing));
    if (problem || code === null) throw new Error(problem?.message);
    return code;
  }

  return { args, setArgs, data, error, expandNow };
}

export function Preview({
  snippet,
  preview,
}: {
  snippet: SnippetEntry;
  preview: ReturnType<typeof usePreview>;
}) {
  const { args, setArgs, data, error } = preview;
  const called = `$${snippet.name || "name"}`;
  return (
    <Section title="Preview" actions={<CopyButton label="Copy the call" text={`${called} ${args}`.trim()} />}>
      <div className="card preview">
        <div className="preview-call">
          <code>{called}</code>
          <Input
            aria-label="Trial arguments"
            value={args}
            placeholder={snippet.params.map(({ name }) => `${name}=…`).join(" ") || "It takes no arguments"}
            onChange={setArgs}
          />
        </div>
        <div className="stack">
          <ErrorNotice error={error} />
          {data?.code ? (
            <CodeViewer label="Expansion" text={data.code} language="python" />
          ) : (
            <p className="muted">
              The Python that it expands to appears here
              {data?.problem && snippet.body && ", once the problem above is fixed"}.
            </p>
          )}
          {data && data.missing.length > 0 && <p className="caption">{askFor(data.missing)}</p>}
        </div>
      </div>
    </Section>
  );
}
