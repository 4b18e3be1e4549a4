import type { ReactNode } from "react";

/** One row of a card: what it is on the left, its control on the right. */
export function Setting({
  title,
  text,
  children,
}: {
  title: ReactNode;
  text: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="setting">
      <div>
        <h3>{title}</h3>
        <div className="muted">{text}</div>
      </div>
      {children}
    </div>
  );
}
