import { type ReactNode, useState } from "react";
import { Button } from "../../components/Button";

/** About three screens, however the text wraps. */
const MOST_LINES = 100;
const MOST_CHARACTERS = 8000;

/** The start of a long text, with a button for the rest. */
export function Clipped({ text, children }: { text: string; children(shown: string): ReactNode }) {
  const [showsAll, setShowsAll] = useState(false);
  const start = text.slice(0, MOST_CHARACTERS).split("\n", MOST_LINES).join("\n");
  if (start.length >= text.trimEnd().length) return children(text);
  return (
    <>
      {children(showsAll ? text : start)}
      <Button
        label={showsAll ? "Show less" : "Show all"}
        variant="quiet"
        aria-expanded={showsAll}
        onClick={() => setShowsAll(!showsAll)}
      />
    </>
  );
}
