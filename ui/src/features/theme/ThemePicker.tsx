import { Radio } from "@base-ui/react/radio";
import { RadioGroup } from "@base-ui/react/radio-group";
import { Monitor, Moon, Sun } from "lucide-react";
import { useStore } from "../../lib/store";
import { theme } from "./theme";
import "./theme.css";

const CHOICES = [
  { value: "light", label: "Light theme", icon: Sun },
  { value: "dark", label: "Dark theme", icon: Moon },
  { value: "system", label: "System theme", icon: Monitor },
];

export function ThemePicker() {
  return (
    <RadioGroup className="theme-picker" aria-label="Theme" value={useStore(theme)} onValueChange={theme.set}>
      {CHOICES.map(({ value, label, icon: Icon }) => (
        <Radio.Root key={value} className="theme-choice" value={value} aria-label={label} title={label}>
          <Icon />
        </Radio.Root>
      ))}
    </RadioGroup>
  );
}
