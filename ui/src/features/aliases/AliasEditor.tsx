import { useQuery } from "@tanstack/react-query";
import { Blocks } from "lucide-react";
import { call } from "../../api/client";
import type { AliasEntry, AliasView, ToolView } from "../../api/generated";
import { query } from "../../api/queries";
import { confirmFirst } from "../../app/confirm";
import { ActionMenu } from "../../components/ActionMenu";
import { Button } from "../../components/Button";
import { CodeViewer } from "../../components/editor/CodeViewer";
import { Field } from "../../components/Field";
import { Prose } from "../../components/Prose";
import { ScrollPage } from "../../components/ScrollPage";
import { Section } from "../../components/Section";
import { fileName } from "../../lib/format";
import { openInConsole } from "../console/state";
import { DraftBar } from "../drafts/DraftControls";
import type { Listed } from "../drafts/drafts";
import { NameField } from "../drafts/NameField";
import { useDraft } from "../drafts/useDraft";
import { showTool } from "../packs/state";
import { ALIASES } from "./state";
import { TargetInput } from "./TargetInput";

export function AliasEditor({ row: { key, name, saved } }: { row: Listed<AliasView, AliasEntry> }) {
  const editing = useDraft(ALIASES, key, saved?.entry ?? null);
  const { target } = editing.value;
  const { data: tools = [] } = useQuery(query("list_tools", {}));
  const tool = tools.find((candidate) => candidate.name === target);

  function remove({ entry }: AliasView) {
    confirmFirst({
      title: `Delete the alias ${name}?`,
      consequence: `Code that calls it will fail. ${entry.target} itself stays.`,
      verb: "Delete",
      onConfirm: () => call("edit_alias", { before: entry, after: null }).then(editing.discard),
    });
  }

  return (
    <section className="pane" aria-label="Alias">
      <DraftBar editing={editing} title={name} caption={saved && fileName(saved.file)}>
        <ActionMenu
          actions={{
            "code.open": saved ? () => openInConsole(`${name}()`) : false,
            "alias.delete": saved ? () => remove(saved) : false,
          }}
        />
      </DraftBar>
      <ScrollPage>
        <div className="form">
          <NameField editing={editing} example="log" />
          <Field label="Target" problem={saved?.entry.target === target ? saved.problem : null}>
            {(control) => (
              <TargetInput
                {...control}
                tools={tools}
                value={target}
                onChange={(next) => editing.change({ target: next })}
              />
            )}
          </Field>
        </div>
        {tool && <Usage alias={name} tool={tool} />}
      </ScrollPage>
    </section>
  );
}

function Usage({ alias, tool }: { alias: string; tool: ToolView }) {
  const open = (
    <Button label="Open in Packs" icon={Blocks} variant="quiet" onClick={() => showTool(tool.name)} />
  );
  return (
    <Section title="How to call it" actions={open}>
      <div className="code-block">
        <CodeViewer label="Signature" text={alias + tool.signature.replace(/^[^(]*/, "")} language="python" />
      </div>
      <p className="prose muted small">
        <Prose text={tool.description} />
      </p>
    </Section>
  );
}
