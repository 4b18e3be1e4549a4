import { TriangleAlert } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Button } from "../../components/Button";
import { CopyButton } from "../../components/CopyButton";
import { Input } from "../../components/Input";
import { ErrorNotice } from "../../components/Notice";
import type { Editing } from "./useDraft";

interface Props<T> {
  editing: Editing<T>;
  rename?(name: string): Partial<T>;
}

/** Both versions of an entry that changed in the file while it was being edited. */
export function Clash<T>({ editing, rename }: Props<T>) {
  const { kind, value, saved, error } = editing;
  const [name, setName] = useState(`${kind.keyOf(value)}_mine`);
  const mine = kind.describe(value);
  const theirs = saved === null ? "" : kind.describe(saved);

  return (
    <section className="clash" aria-label="Clash">
      <p role="alert">
        <TriangleAlert data-tone="warning" />
        <strong>
          This was {saved === null ? "deleted from" : "changed in"} the file while you were editing.
        </strong>
      </p>
      <div className="clash-versions">
        <Version title="In the file" text={theirs} other={mine} />
        <Version title="Yours" text={mine} other={theirs} />
      </div>
      <div className="buttons">
        <Button label="Keep the file’s" onClick={editing.discard} />
        <Button label="Keep mine" onClick={editing.overwrite} />
        {rename && saved !== null && (
          <>
            <span className="push" />
            <Input aria-label="Name for your version" value={name} onChange={setName} />
            <Button
              label="Keep both"
              title="Save yours under this name"
              variant="primary"
              onClick={() => editing.saveAsNew(rename(name))}
            />
          </>
        )}
      </div>
      <ErrorNotice error={error} />
    </section>
  );
}

function Version({ title, text, other }: { title: string; text: string; other: string }) {
  const body = useRef<HTMLPreElement>(null);
  const shared = new Set(other.split("\n"));
  useEffect(() => {
    const first = body.current?.querySelector("mark");
    if (first) body.current?.scrollTo({ top: first.offsetTop - 40 });
  }, []);
  return (
    <figure className="card" aria-label={title}>
      <figcaption className="caption">
        {title}
        <CopyButton label={`Copy: ${title}`} text={text} />
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls. */}
      <pre ref={body} tabIndex={0}>
        {text === "" && <span className="muted">Nothing</span>}
        {text
          .split("\n")
          .map((line, index) => (shared.has(line) ? `${line}\n` : <mark key={index}>{`${line}\n`}</mark>))}
      </pre>
    </figure>
  );
}
