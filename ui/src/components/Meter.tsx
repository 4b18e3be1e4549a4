import { Progress } from "@base-ui/react/progress";

/** A `value` of null is work whose size is not known. */
export function Meter({ label, value, max }: { label: string; value: number | null; max: number }) {
  return (
    <Progress.Root aria-label={label} value={value} max={max}>
      <Progress.Track className="meter">
        <Progress.Indicator className="meter-fill" />
      </Progress.Track>
    </Progress.Root>
  );
}
