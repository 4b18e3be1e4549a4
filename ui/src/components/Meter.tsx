import { Progress } from "@base-ui/react/progress";

export function Meter({ label, value, max }: { label: string; value: number; max: number }) {
  return (
    <Progress.Root aria-label={label} value={value} max={max}>
      <Progress.Track className="meter">
        <Progress.Indicator className="meter-fill" />
      </Progress.Track>
    </Progress.Root>
  );
}
