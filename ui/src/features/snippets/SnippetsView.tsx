import { useQuery } from "@tanstack/react-query";
import { Braces } from "lucide-react";
import { query } from "../../api/queries";
import { ActionButton } from "../../components/ActionButton";
import { ListView } from "../../components/ListView";
import { Placard } from "../../components/Placard";
import { splitShare } from "../../components/Split";
import { useStore } from "../../lib/store";
import { DraftBrowser } from "../drafts/DraftBrowser";
import { listWithDrafts } from "../drafts/drafts";
import { SnippetEditor } from "./SnippetEditor";
import { isBundled, SNIPPETS, snippetList } from "./state";
import "./snippets.css";

const share = splitShare("snippets", 26);

export function SnippetsView() {
  const snippets = useQuery(query("list_snippets", {}));
  const ownFirst = (snippets.data ?? []).toSorted(
    (left, right) => Number(isBundled(left)) - Number(isBundled(right)),
  );
  const rows = listWithDrafts(ownFirst, ({ entry }) => entry.name, useStore(SNIPPETS.drafts));
  const empty = (
    <Placard icon={Braces} title="No snippets yet">
      <p>
        A snippet is a script with a name and parameters. You or an agent can then run it in one line, such as{" "}
        <code>$changes count=5</code>.
      </p>
      <ActionButton action="snippet.new" variant="primary" />
    </Placard>
  );
  return (
    <ListView title="Snippets" query={snippets} empty={empty}>
      {() =>
        rows.length > 0 && (
          <DraftBrowser
            title="Snippets"
            rows={rows}
            state={snippetList}
            share={share}
            newAction="snippet.new"
            asideOf={({ entry }) => entry.description}
            groupOf={
              ownFirst.some(isBundled) ? ({ saved }) => (isBundled(saved) ? "Bundled" : "Yours") : undefined
            }
          >
            {(row) => <SnippetEditor key={row.key} row={row} />}
          </DraftBrowser>
        )
      }
    </ListView>
  );
}
