import { CopyButton } from "./CopyButton";

/** A row of `.facts` whose value is for pasting elsewhere. */
export function CopyFact({ term, text }: { term: string; text: string }) {
  return (
    <>
      <dt>{term}</dt>
      <dd className="copy-fact">
        <code>{text}</code>
        <CopyButton label={`Copy ${text}`} text={text} />
      </dd>
    </>
  );
}
