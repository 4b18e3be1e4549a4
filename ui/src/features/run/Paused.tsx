import type { Approval } from "../../api/generated";
import { Button } from "../../components/Button";
import { reviewApproval } from "../approvals/state";

export function Paused({ approval: { id, tool } }: { approval: Approval }) {
  return (
    <div className="buttons small">
      <p>
        The script is paused at <code>{tool}</code>, which needs your approval.
      </p>
      <Button label="Review the call" onClick={() => reviewApproval(id)} />
    </div>
  );
}
