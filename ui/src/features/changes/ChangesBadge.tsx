import { formatNumber } from "../../lib/format";
import { useChanges } from "./state";

export function ChangesBadge() {
  const { length } = useChanges();
  return length > 0 && <span data-tone="warning">{formatNumber(length)} changed</span>;
}

export function ChangedMark() {
  return (
    <span className="badge" data-tone="warning">
      Changed
    </span>
  );
}
