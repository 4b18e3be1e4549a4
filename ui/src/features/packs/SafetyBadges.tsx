import type { Safety } from "../../api/generated";

const CLAIM = "As its pack describes it";

export function SafetyBadges({ safety, isBrief }: { safety: Safety; isBrief?: boolean }) {
  const badge = (text: string, tone = "neutral") => (
    <span className="badge" data-tone={tone} title={CLAIM}>
      {text}
    </span>
  );
  // The other hints mean something only for a tool that writes.
  if (safety.read_only) return badge("Read-only");
  return (
    <>
      {safety.destructive
        ? badge("Destructive", "danger")
        : safety.read_only === false && badge("Writes", "warning")}
      {safety.idempotent && !isBrief && badge("Safe to repeat")}
    </>
  );
}
