import { useState } from "react";
import type { ChatParameters } from "../../api/generated";
import { Field } from "../../components/Field";
import { Input, TextArea } from "../../components/Input";
import { Segments } from "../../components/Segments";
import { ModelFields } from "./ModelFields";
import { Providers } from "./Providers";
import type { SettingsProps } from "./state";

const THINKING = { default: "Provider’s default", on: "On", off: "Off" };

export function SettingsPage({ settings, onChange }: SettingsProps) {
  const { temperature, top_p, max_tokens, thinking } = settings.parameters;
  const tune = (change: Partial<ChatParameters>) =>
    onChange({ parameters: { ...settings.parameters, ...change } });
  return (
    <>
      <div className="form">
        <ModelFields settings={settings} onChange={onChange} />
        <Field label="System prompt">
          {(control) => (
            <TextArea
              {...control}
              isProse
              rows={4}
              value={settings.system_prompt}
              onChange={(system_prompt) => onChange({ system_prompt })}
            />
          )}
        </Field>
        <Parameter
          label="Temperature"
          least={0}
          most={2}
          value={temperature}
          onChange={(temperature) => tune({ temperature })}
        />
        <Parameter label="Top p" least={0} most={1} value={top_p} onChange={(top_p) => tune({ top_p })} />
        <Parameter
          label="Max tokens"
          least={1}
          most={2 ** 32 - 1}
          isWhole
          value={max_tokens}
          onChange={(max_tokens) => tune({ max_tokens })}
        />
        <div className="field">
          <span className="field-label">Thinking</span>
          <Segments
            label="Thinking"
            choices={THINKING}
            value={thinking === null ? "default" : thinking ? "on" : "off"}
            onChange={(choice) => tune({ thinking: choice === "default" ? null : choice === "on" })}
          />
        </div>
      </div>
      <Providers />
    </>
  );
}

interface ParameterProps {
  label: string;
  least: number;
  most: number;
  isWhole?: boolean;
  value: number | null;
  onChange(value: number | null): void;
}

/** A number that may be left to the provider, as it is while the text is not a valid one. */
function Parameter({ label, least, most, isWhole, value, onChange }: ParameterProps) {
  const [typed, setTyped] = useState<string | null>(null);
  function parse(text: string): number | null {
    const number = text.trim() === "" ? Number.NaN : Number(text);
    return number >= least && number <= most && (!isWhole || Number.isInteger(number)) ? number : null;
  }
  const isWrong = typed !== null && typed.trim() !== "" && parse(typed) === null;
  const wanted = isWhole ? `a whole number from ${least}` : `a number from ${least} to ${most}`;
  return (
    <Field
      label={label}
      problem={isWrong ? `Give ${wanted}. Until then, the provider’s default applies.` : null}
    >
      {(control) => (
        <div className="parameter">
          <Input
            {...control}
            inputMode={isWhole ? "numeric" : "decimal"}
            placeholder="Provider’s default"
            aria-invalid={isWrong}
            value={typed ?? String(value ?? "")}
            onChange={(text) => {
              setTyped(text);
              onChange(parse(text));
            }}
            onBlur={() => isWrong || setTyped(null)}
          />
        </div>
      )}
    </Field>
  );
}
