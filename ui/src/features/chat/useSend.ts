import { useMutation } from "@tanstack/react-query";
import type { ChatSettings, ChatTurn } from "../../api/generated";
import { isSpoken } from "./sending";
import { allowSound } from "./speech";
import { chatPage } from "./state";

type Turn = Omit<ChatTurn, "id">;

/** The one way in which a chat's pane asks for a reply: a new message, an edit or a retry. */
export function useSend(settings: ChatSettings, deliver: (turn: Turn) => Promise<void>) {
  const { mutateAsync, isPending, error } = useMutation({ mutationFn: deliver });
  return {
    isPending,
    error,
    /** Call it within the user's gesture. Tells whether the engine took the turn; `error` says why not. */
    send(turn: Turn): Promise<boolean> {
      if (isSpoken(settings)) allowSound();
      chatPage.set("messages");
      return mutateAsync(turn).then(
        () => true,
        () => false,
      );
    },
  };
}

export type Sender = ReturnType<typeof useSend>;
