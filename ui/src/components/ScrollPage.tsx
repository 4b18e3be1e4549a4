import type { ReactNode } from "react";

/** The scrolling body of a pane. */
export function ScrollPage({ className = "", children }: { className?: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus.
    <div className={`scroll page ${className}`} tabIndex={0}>
      {children}
    </div>
  );
}
