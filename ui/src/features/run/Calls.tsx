import { Check, X } from "lucide-react";
import type { CallSummary } from "../../api/generated";
import { Section } from "../../components/Section";
import { VirtualList } from "../../components/VirtualList";
import { formatDuration, formatNumber } from "../../lib/format";
import { summarise } from "./excerpts";

export function Calls({ calls }: { calls: CallSummary[] }) {
  return (
    <Section title="Calls" actions={<span className="caption">{formatNumber(calls.length)}</span>}>
      <VirtualList label="Tool calls" className="calls" items={calls} rowHeight={24}>
        {(call) => (
          <div className="call">
            {call.error ? <X data-tone="danger" /> : <Check data-tone="success" aria-label="Succeeded" />}
            <code className="truncate" title={call.arguments}>
              {call.tool} <span className="muted">{summarise(call.arguments)}</span>
            </code>
            {call.error && <span data-tone="danger">{call.error}</span>}
            <span className="muted">{formatDuration(call.duration_ms)}</span>
          </div>
        )}
      </VirtualList>
    </Section>
  );
}
