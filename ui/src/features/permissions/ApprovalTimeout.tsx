import { Select } from "../../components/Select";
import { formatCount } from "../../lib/format";
import { Setting } from "../settings/Setting";

const USUAL = [15, 30, 50, 120, 300, 600];

const inWords = (seconds: number) =>
  seconds % 60 === 0 ? formatCount(seconds / 60, "minute") : formatCount(seconds, "second");

export function ApprovalTimeout({ seconds, onChange }: { seconds: number; onChange(seconds: number): void }) {
  // The config may hold any number.
  const choices = [...new Set([...USUAL, seconds])].sort((left, right) => left - right);
  return (
    <Setting title="Time to answer" text="No answer is a denial. Many clients give up after a minute.">
      <Select
        aria-label="Time to answer"
        choices={choices.map((choice) => [String(choice), inWords(choice)])}
        value={String(seconds)}
        onChange={(choice) => onChange(Number(choice))}
      />
    </Setting>
  );
}
