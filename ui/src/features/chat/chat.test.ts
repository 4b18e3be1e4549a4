import { describe, expect, test } from "vitest";
import type { Chat, ChatCall, ChatMessage, ChatSettings } from "../../api/generated";
import { advance, applyChange, createFollower, type Update } from "./follower";
import { keptByRetry, remarkOn, tokensInUse } from "./turns";

function step(fields: Partial<ChatMessage> = {}): ChatMessage {
  const empty = { ending: null, error: null, notice: null, input_tokens: null, output_tokens: null };
  return { is_user: false, created_at: 0, model: "", thoughts: "", text: "", calls: [], ...empty, ...fields };
}

const user = step({ is_user: true, text: "Hi" });
const CALL: ChatCall = { id: "1", name: "run", tool: "run", arguments: "{}", result: null, is_native: false };
const called = step({ ending: "complete", calls: [CALL] });

function chat(sequence: number, text: string): Chat {
  const messages = [{ ...user }, step({ text })];
  return {
    id: 1,
    title: "",
    settings: {} as ChatSettings,
    messages,
    is_replying: true,
    status: null,
    sequence,
  };
}

const more = (sequence: number, text: string): Update => ({
  sequence,
  change: { kind: "streamed", thoughts: "", text },
});

describe("a change", () => {
  test("that saves a message drops those after it, and ends any wait", () => {
    const before = { ...chat(1, "old"), is_replying: false, status: "Waiting" };
    const message = step({ is_user: true, text: "Edited" });
    expect(applyChange(before, { kind: "saved", position: 0, message })).toEqual({
      ...chat(1, ""),
      messages: [message],
    });
  });

  test("that streams adds to the last message, and leaves the others as they are", () => {
    const before = chat(1, "a");
    const after = applyChange(before, { kind: "streamed", thoughts: "hm", text: "b" });
    expect(after.messages[1]).toEqual(step({ thoughts: "hm", text: "ab" }));
    expect(after.messages[0]).toBe(before.messages[0]);
    expect(before).toEqual(chat(1, "a"));
  });

  test("that ends the reply clears its status", () => {
    const waiting = applyChange(chat(1, "a"), { kind: "status", status: "Waiting" });
    expect(waiting.status).toBe("Waiting");
    expect(applyChange(waiting, { kind: "ended", error: null })).toEqual({
      ...chat(1, "a"),
      is_replying: false,
    });
  });

  test("counts only when it is the next", () => {
    expect([4, 5, 6, 7].map((sequence) => advance(chat(5, "a"), more(sequence, "b")))).toEqual([
      chat(5, "a"),
      chat(5, "a"),
      chat(6, "ab"),
      null,
    ]);
  });
});

describe("the follower", () => {
  function follow() {
    const readings: { resolve(chat: Chat): void; reject(cause: unknown): void }[] = [];
    const shown: Chat[] = [];
    const errors: unknown[] = [];
    const follower = createFollower({
      read: () => new Promise((resolve, reject) => readings.push({ resolve, reject })),
      onChat: (next) => shown.push(next),
      onError: (cause) => errors.push(cause),
    });
    void follower.reread();
    const answer = async (read: Chat) => readings.at(-1)?.resolve(read);
    return { ...follower, readings, shown, errors, answer };
  }

  test("adds what came during a reading, but not what the reading includes", async () => {
    const { update, answer, shown, readings } = follow();
    update(more(2, "b"));
    update(more(3, "c"));
    await answer(chat(2, "ab"));
    expect(shown).toEqual([chat(3, "abc")]);
    expect(readings).toHaveLength(1);
  });

  test("reads again after a gap, once", async () => {
    const { update, answer, shown, readings } = follow();
    await answer(chat(1, "a"));
    update(more(3, "c"));
    update(more(4, "d"));
    await answer(chat(3, "abc"));
    expect(shown).toEqual([chat(1, "a"), chat(4, "abcd")]);
    expect(shown[1]?.messages[0]).toBe(shown[0]?.messages[0]);
    expect(readings).toHaveLength(2);
  });

  test("reads again after a gap that opened during a reading", async () => {
    const { update, answer, shown } = follow();
    update(more(3, "c"));
    await answer(chat(1, "a"));
    await answer(chat(3, "abc"));
    expect(shown).toEqual([chat(1, "a"), chat(3, "abc")]);
  });

  test("goes on streaming during a reading, and does not step back after it", async () => {
    const { update, answer, shown, reread } = follow();
    await answer(chat(1, "a"));
    void reread();
    update(more(2, "b"));
    await answer(chat(1, "a"));
    expect(shown).toEqual([chat(1, "a"), chat(2, "ab"), chat(2, "ab")]);
  });

  test("takes up a new engine's count, even if told of it during a reading", async () => {
    const { update, answer, shown, reread } = follow();
    void reread();
    await answer(chat(90, "old"));
    await answer(chat(0, "a"));
    update(more(1, "b"));
    expect(shown.at(-1)).toEqual(chat(1, "ab"));
  });

  test("reports a failed reading, and tries again at the next update", async () => {
    const { update, answer, shown, readings, errors } = follow();
    await readings[0]?.reject("gone");
    update(more(2, "b"));
    await answer(chat(2, "ab"));
    expect({ errors, shown }).toEqual({ errors: ["gone"], shown: [chat(2, "ab")] });
  });
});

describe("a turn", () => {
  test.each([
    ["an answer", [user, called, step({ ending: "complete" })], 1],
    ["an error", [user, called, step({ ending: "failed" })], 2],
    ["an interruption", [user, called, step()], 2],
    ["a stop among its calls", [user, step({ ending: "stopped", calls: [CALL] })], 2],
    [
      "an answer with the provider's own call",
      [user, { ...called, calls: [{ ...CALL, is_native: true }] }],
      1,
    ],
    ["no step", [user, step({ ending: "complete" }), user], 3],
  ])("is retried after %s", (_, messages, kept) => {
    expect(keptByRetry(messages)).toBe(kept);
  });

  test("is interrupted if a step has no ending, or its calls led nowhere", () => {
    expect([remarkOn(step(), true), remarkOn(called, true), remarkOn(called, false)]).toEqual([
      "Interrupted.",
      "Interrupted.",
      null,
    ]);
  });

  test("fills the window by the provider's last count", () => {
    const counted = (input_tokens: number) => step({ input_tokens, output_tokens: 5 });
    expect(tokensInUse([counted(900), counted(100), user, step()])).toBe(105);
    expect(tokensInUse([user])).toBeNull();
  });
});
