import { expect, test } from "vitest";
import { readLines } from "./lines";

test("joins lines and characters cut across chunks, and drops blank and unfinished lines", async () => {
  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      for (const byte of new TextEncoder().encode('"工具"\n\n{"a":1}\n{"cut')) {
        controller.enqueue(Uint8Array.of(byte));
      }
      controller.close();
    },
  });
  const lines = [];
  for await (const line of readLines(stream)) lines.push(line);
  expect(lines).toEqual(['"工具"', '{"a":1}']);
});
