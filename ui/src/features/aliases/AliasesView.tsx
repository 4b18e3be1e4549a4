import { useQuery } from "@tanstack/react-query";
import { AtSign } from "lucide-react";
import { query } from "../../api/queries";
import { ActionButton } from "../../components/ActionButton";
import { ListView } from "../../components/ListView";
import { Placard } from "../../components/Placard";
import { splitShare } from "../../components/Split";
import { useStore } from "../../lib/store";
import { DraftBrowser } from "../drafts/DraftBrowser";
import { listWithDrafts } from "../drafts/drafts";
import { AliasEditor } from "./AliasEditor";
import { ALIASES, aliasList } from "./state";

const share = splitShare("aliases", 32);

export function AliasesView() {
  const aliases = useQuery(query("list_aliases", {}));
  const rows = listWithDrafts(aliases.data ?? [], ({ entry }) => entry.name, useStore(ALIASES.drafts));
  const empty = (
    <Placard icon={AtSign} title="No aliases yet">
      <p>
        An alias is a short name for a tool that you call often: <code>log()</code> in place of{" "}
        <code>git.git_log()</code>.
      </p>
      <ActionButton action="alias.new" variant="primary" />
    </Placard>
  );
  return (
    <ListView title="Aliases" query={aliases} empty={empty}>
      {() =>
        rows.length > 0 && (
          <DraftBrowser
            title="Aliases"
            rows={rows}
            state={aliasList}
            share={share}
            newAction="alias.new"
            asideOf={({ entry }) => entry.target}
          >
            {(row) => <AliasEditor key={row.key} row={row} />}
          </DraftBrowser>
        )
      }
    </ListView>
  );
}
