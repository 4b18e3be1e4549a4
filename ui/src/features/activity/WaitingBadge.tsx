import { useApprovals } from "../approvals/state";
import { useQuestions } from "../questions/useQuestions";

export function WaitingBadge() {
  const count = useQuestions().length + useApprovals().length;
  return count > 0 && <span data-tone="warning">{count} waiting</span>;
}
