import { FileDiff } from "lucide-react";
import { ActionButton } from "../../components/ActionButton";
import { formatCount } from "../../lib/format";
import { useChanges } from "./state";

export function ChangesBanner() {
  const changes = useChanges();
  const [first] = changes;
  if (!first) return null;
  const [has, them] = changes.length === 1 ? ["has", "it"] : ["have", "them"];
  return (
    <section className="banner banner-line" aria-label="Changed tools">
      <FileDiff data-tone="warning" />
      <p className="truncate">
        <strong>
          {formatCount(changes.length, "tool")} {has} changed.
        </strong>{" "}
        {first.is_blocked ? `Agents cannot use ${them} until you accept.` : `Agents can still use ${them}.`}
      </p>
      <ActionButton action="changes.review" />
    </section>
  );
}
