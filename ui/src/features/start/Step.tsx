import { Check } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  number: number;
  title: string;
  text: string;
  isDone?: boolean;
  /** Beside the title. */
  action?: ReactNode;
  children?: ReactNode;
}

export function Step({ number, title, text, isDone, action, children }: Props) {
  return (
    <section className="step" aria-label={title}>
      <span className="step-mark" data-done={isDone}>
        {isDone ? <Check role="img" aria-label="Done" /> : number}
      </span>
      <div className="stack">
        <header>
          <div>
            <h2>{title}</h2>
            <p className="muted">{text}</p>
          </div>
          {action}
        </header>
        {children}
      </div>
    </section>
  );
}
