import type { JsonValue } from "../../api/generated";
import { Checkbox } from "../../components/Checkbox";
import { type ControlProps, Field } from "../../components/Field";
import { Input } from "../../components/Input";
import { Select } from "../../components/Select";
import { asList, asText } from "../../lib/shapes";
import { FORMATS, type QuestionField } from "./fields";

interface Props {
  field: QuestionField;
  entry: JsonValue | undefined;
  problem: string | null;
  onChange(entry: JsonValue | undefined): void;
}

export function AnswerField({ field, entry, problem, onChange }: Props) {
  const { kind, title, description, required, choices, schema } = field;

  function control(props: ControlProps) {
    if (kind === "boolean") {
      return (
        <input
          {...props}
          type="checkbox"
          checked={entry === true}
          onChange={() => onChange(entry !== true)}
        />
      );
    }
    if (kind === "one") {
      return (
        <Select
          {...props}
          choices={[
            ["-1", "Not chosen"],
            ...choices.map(({ label }, index): [string, string] => [String(index), label]),
          ]}
          value={String(choices.findIndex(({ value }) => value === entry))}
          onChange={(index) => onChange(choices[Number(index)]?.value)}
        />
      );
    }
    if (kind === "many") {
      const chosen = asList(entry);
      return (
        <fieldset {...props} className="answer-choices" aria-label={title}>
          {choices.map(({ value, label }, index) => (
            <Checkbox
              key={index}
              checked={chosen.includes(value)}
              onChange={(isOn) =>
                onChange(isOn ? [...chosen, value] : chosen.filter((other) => other !== value))
              }
            >
              {label}
            </Checkbox>
          ))}
        </fieldset>
      );
    }
    return (
      <Input
        {...props}
        isProse
        aria-required={required}
        aria-invalid={problem !== null}
        placeholder={FORMATS.get(asText(schema.format))?.example}
        value={typeof entry === "number" ? String(entry) : asText(entry)}
        onChange={onChange}
      />
    );
  }

  return (
    <Field
      label={title}
      aside={required && <span className="caption">required</span>}
      hint={description}
      problem={problem}
    >
      {control}
    </Field>
  );
}
