import { Pencil } from "lucide-react";
import { memo, useState } from "react";
import { Button } from "../../components/Button";
import { formatCount } from "../../lib/format";
import { Clipped } from "./Clipped";
import { MessageBox } from "./MessageBox";

interface Props {
  text: string;
  position: number;
  onEdit(position: number): void;
}

export const UserMessage = memo(function UserMessage({ text, position, onEdit }: Props) {
  return (
    <article className="user-message" aria-label="Your message">
      <Button label="Edit the message" icon={Pencil} variant="icon" onClick={() => onEdit(position)} />
      <div className="bubble">
        <Clipped text={text}>{(shown) => <p className="prose">{shown}</p>}</Clipped>
      </div>
    </article>
  );
});

interface EditorProps {
  text: string;
  /** How many messages follow it. */
  later: number;
  onSend: ((text: string) => void) | false;
  onClose(): void;
}

export function MessageEditor({ text: original, later, onSend, onClose }: EditorProps) {
  const [text, setText] = useState(original);
  const canSend = onSend && text.trim() !== "";
  const send = () => canSend && onSend(text);
  return (
    <div className="message-box message-editor">
      <MessageBox
        aria-label="Edited message"
        value={text}
        takesFocus
        onChange={setText}
        onSend={send}
        onEscape={onClose}
      />
      <div className="message-box-foot">
        <span className="caption row-name" data-tone="warning">
          {later > 0 && `Sending drops the ${formatCount(later, "message")} after this one.`}
        </span>
        <Button label="Cancel" onClick={onClose} />
        <Button label="Send the edit" variant="primary" disabled={!canSend} onClick={send} />
      </div>
    </div>
  );
}
