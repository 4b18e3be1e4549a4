import { question } from "../../app/confirm";
import { attempt } from "../../app/toasts";
import { Button } from "../../components/Button";
import { Dialog } from "../../components/Dialog";
import { useStore } from "../../lib/store";

export function Confirmation() {
  const asked = useStore(question);
  if (!asked) return null;
  const close = () => question.set(null);
  return (
    <Dialog label={asked.title} className="dialog" onClose={close}>
      <h2>{asked.title}</h2>
      <p className="muted">{asked.consequence}</p>
      <div className="buttons">
        <Button label="Cancel" onClick={close} />
        <Button
          label={asked.verb}
          variant="danger"
          onClick={() => {
            close();
            void attempt(asked.onConfirm);
          }}
        />
      </div>
    </Dialog>
  );
}
