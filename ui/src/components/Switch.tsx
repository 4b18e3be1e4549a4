import { Switch as BaseSwitch } from "@base-ui/react/switch";

interface Props {
  label: string;
  checked: boolean;
  tabIndex?: number;
  onChange(checked: boolean): void;
}

export function Switch({ label, onChange, ...rest }: Props) {
  return (
    <BaseSwitch.Root className="switch" aria-label={label} onCheckedChange={onChange} {...rest}>
      <BaseSwitch.Thumb className="switch-thumb" />
    </BaseSwitch.Root>
  );
}
