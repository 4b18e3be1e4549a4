import type { ReactNode } from "react";

interface Props {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}

/** One titled part of a run's report. */
export function Part({ title, actions, children }: Props) {
  return (
    <section className="result-part" aria-label={title}>
      <header>
        <h2 className="caption">{title}</h2>
        {actions}
      </header>
      {children}
    </section>
  );
}
