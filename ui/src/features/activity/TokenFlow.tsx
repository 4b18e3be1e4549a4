import type { RunDetail } from "../../api/generated";
import { formatNumber } from "../../lib/format";

/** What the servers sent, beside what the model had to read of it. */
export function TokenFlow({ run: { row, reply_tokens: read } }: { run: RunDetail }) {
  const kept = row.tokens_kept_out;
  const returned = (kept ?? 0) + read;
  if (kept === null || returned <= 0) return null;
  const bar = (label: string, tokens: number, ink: string) => (
    <>
      <span className="muted">{label}</span>
      <span
        className="flow-bar"
        data-ink={ink}
        style={{ width: `${(100 * tokens) / Math.max(returned, read)}%` }}
      />
      <span className="figures">{formatNumber(tokens)}</span>
    </>
  );
  return (
    <section className="card flow" aria-label="Tokens">
      <p>
        <strong className="figure-value">{formatNumber(Math.max(0, kept))}</strong>
        <span className="caption">
          tokens kept out of context{kept > 0 && ` · ${Math.floor((100 * kept) / returned)}%`}
        </span>
      </p>
      <div className="flow-bars">
        {bar("Servers returned", returned, "pale")}
        {bar("The model read", read, "accent")}
      </div>
    </section>
  );
}
