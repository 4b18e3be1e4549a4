import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useRef, useState } from "react";
import { Button } from "../../components/Button";
import { Form } from "../../components/Form";
import { Input } from "../../components/Input";
import { ErrorNotice } from "../../components/Notice";
import { dropRepeatedClicks } from "../../lib/clicks";

interface Props {
  items: string[];
  empty: string;
  /** Without it, items can only be removed. */
  adding?: { label: string; placeholder: string; verb: string };
  isBusy: boolean;
  onChange(items: string[]): Promise<unknown>;
}

/** A list in the config, saved at each change. */
export function RuleList({ items, empty, adding, isBusy, onChange }: Props) {
  const card = useRef<HTMLDivElement>(null);
  const [typed, setTyped] = useState("");
  const change = useMutation({ mutationFn: onChange });
  const add = () => change.mutate([...new Set([...items, typed.trim()])], { onSuccess: () => setTyped("") });
  function remove(item: string) {
    dropRepeatedClicks();
    change.mutate(
      items.filter((other) => other !== item),
      // The button that had the focus has gone.
      { onSuccess: () => card.current?.focus() },
    );
  }
  return (
    <div className="card rules" tabIndex={-1} ref={card}>
      {items.length === 0 && <p className="note">{empty}</p>}
      {[...new Set(items)].map((item) => (
        <div key={item} className="rule">
          <code>{item}</code>
          <Button
            label={`Remove ${item}`}
            icon={Trash2}
            variant="icon"
            disabled={isBusy}
            onClick={() => remove(item)}
          />
        </div>
      ))}
      {adding && (
        <Form className="inline-form" onSubmit={add}>
          <Input
            aria-label={adding.label}
            placeholder={adding.placeholder}
            value={typed}
            onChange={setTyped}
          />
          <Button label={adding.verb} type="submit" disabled={isBusy || typed.trim() === ""} />
        </Form>
      )}
      <ErrorNotice error={change.error} />
    </div>
  );
}
