import type { ComponentProps } from "react";

type Props<Tag extends "input" | "textarea"> = Omit<ComponentProps<Tag>, "onChange" | "value"> & {
  value: string;
  /** Sets it in the text font. Most of what is typed here is code. */
  isProse?: boolean;
  onChange(value: string): void;
};

function shared({ isProse }: { isProse?: boolean }) {
  return {
    className: isProse ? "input" : "input input-code",
    spellCheck: false,
    autoComplete: "off",
    autoCorrect: "off",
    autoCapitalize: "off",
  };
}

export function Input({ isProse, onChange, ...rest }: Props<"input">) {
  return <input {...shared({ isProse })} onChange={(event) => onChange(event.target.value)} {...rest} />;
}

const MOST_ROWS = 10;

/** Grows with its lines, from `rows` up. */
export function TextArea({ isProse, onChange, rows = 1, ...rest }: Props<"textarea">) {
  return (
    <textarea
      {...shared({ isProse })}
      rows={Math.max(rows, Math.min(MOST_ROWS, rest.value.split("\n").length))}
      onChange={(event) => onChange(event.target.value)}
      {...rest}
    />
  );
}
