import { splitHidden } from "./shownArguments";

/** Text that a decision rests on, with nothing in it out of sight. */
export function Literal({ text }: { text: string }) {
  return splitHidden(text).map((part, index) =>
    index % 2 === 1 ? (
      <mark key={index} className="hidden-character" title="A character that would not show">
        {part}
      </mark>
    ) : (
      part
    ),
  );
}
