import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { call } from "../../api/client";
import { query } from "../../api/queries";
import { confirmFirst } from "../../app/confirm";
import { ActionMenu } from "../../components/ActionMenu";
import { Loaded } from "../../components/Placard";
import { Split, splitShare } from "../../components/Split";
import { DraftBar } from "../drafts/DraftControls";
import type { Listed } from "../drafts/drafts";
import { useDraft } from "../drafts/useDraft";
import { EffectiveView } from "./EffectiveView";
import { type ProfileForm, toEntry, toForm } from "./form";
import { ProfileFields } from "./ProfileFields";
import { newProfile, PROFILES } from "./state";

export interface SavedProfile {
  name: string;
  isDefault: boolean;
  /** The names of the connected agents that have it. */
  agents: string[];
  problem: null;
}

type Row = Listed<SavedProfile, ProfileForm>;

const share = splitShare("profile", 56);

export function ProfileEditor({ row }: { row: Row }) {
  const entry = useQuery({
    ...query("read_entry", { kind: "profile", name: row.key }),
    enabled: row.saved !== undefined,
  });
  const saved = useMemo(() => entry.data && toForm(entry.data), [entry.data]);
  if (!row.saved) return <Editor row={row} saved={null} />;
  // A rename takes the entry away a moment before its row.
  if (saved) return <Editor row={row} saved={saved} />;
  return (
    <Loaded query={entry} what="the profile">
      {() => null}
    </Loaded>
  );
}

function Editor({ row, saved }: { row: Row; saved: ProfileForm | null }) {
  const editing = useDraft(PROFILES, row.key, saved);
  const { definition } = useMemo(() => toEntry(editing.value), [editing.value]);
  const agents = [...new Set(row.saved?.agents)].join(", ");

  function remove(before: ProfileForm) {
    confirmFirst({
      title: `Delete the profile ${row.name}?`,
      consequence: `An agent that has it can call nothing until it gets another.${agents && ` In use by ${agents}.`}`,
      verb: "Delete",
      onConfirm: () =>
        call("edit_entry", { kind: "profile", before: toEntry(before), after: null }).then(editing.discard),
    });
  }

  return (
    <section className="pane" aria-label="Profile">
      <DraftBar editing={editing} title={row.name} caption={agents && `In use by ${agents}`}>
        <ActionMenu
          actions={{
            "profile.duplicate": () => newProfile(definition),
            "profile.delete": saved ? () => remove(saved) : false,
          }}
        />
      </DraftBar>
      <Split label="Resize the effective view" direction="column" share={share}>
        <ProfileFields editing={editing} />
        <EffectiveView definition={definition} />
      </Split>
    </section>
  );
}
