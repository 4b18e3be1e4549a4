import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./Notice";

interface Props {
  title: string;
  verb: string;
  /** False while the form is not ready. The dialog closes once it has succeeded. */
  onSubmit: (() => Promise<unknown>) | false;
  onClose(): void;
  children: ReactNode;
}

/** A dialog that makes one change, and stays open to say why if that fails. */
export function FormDialog({ title, verb, onSubmit, onClose, children }: Props) {
  const change = useMutation({
    mutationFn: async () => (onSubmit ? onSubmit() : undefined),
    onSuccess: onClose,
    // What was typed may be a secret.
    gcTime: 0,
  });
  return (
    <Dialog label={title} className="dialog dialog-wide" onClose={onClose} onSubmit={change.mutate}>
      <h2>{title}</h2>
      {children}
      <ErrorNotice error={change.error} />
      <div className="buttons">
        <Button label="Cancel" onClick={onClose} />
        <Button label={verb} type="submit" variant="primary" disabled={!onSubmit || change.isPending} />
      </div>
    </Dialog>
  );
}
