import type { ComponentProps } from "react";

interface Props extends Pick<ComponentProps<"form">, "className" | "children"> {
  onSubmit?(): void;
}

/** Enter in one of its fields presses its submit button. */
export function Form({ onSubmit, ...rest }: Props) {
  return (
    <form
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit?.();
      }}
    />
  );
}
