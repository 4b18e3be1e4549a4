import { Check, Copy, X } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "./Button";

const COPIED = { label: "Copied", icon: Check };
const REFUSED = { label: "The clipboard is not available", icon: X };

export function CopyButton({ label, text }: { label: string; text: string }) {
  const [outcome, setOutcome] = useState<typeof COPIED | null>(null);

  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(null), 1500);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome(COPIED);
    } catch {
      setOutcome(REFUSED);
    }
  }

  return <Button variant="icon" onClick={copy} {...(outcome ?? { label, icon: Copy })} />;
}
