import { Volume2 } from "lucide-react";
import { useActions } from "../../app/handlers";
import { useStore } from "../../lib/store";
import { speaking, stopChat } from "./speech";

/** Shows in every view that a reply is being read, and lets the palette stop it. */
export function SpeechBadge() {
  const id = useStore(speaking);
  useActions({ "chat.silence": id !== null && (() => stopChat(id)) });
  return id !== null && <Volume2 className="speech-badge" role="img" aria-label="Reading aloud" />;
}
