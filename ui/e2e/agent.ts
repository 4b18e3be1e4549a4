import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

/** An AI client on the other end of a `pegboard` bridge. Only its runs count as savings. */
export async function connectAgent(name: string, bridge: ChildProcessWithoutNullStreams) {
  onTestFinished(() => void bridge.kill());
  const lines = createInterface(bridge.stdout)[Symbol.asyncIterator]();
  const send = (message: object) => bridge.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let lastId = 0;

  async function request(method: string, params: object) {
    lastId += 1;
    send({ id: lastId, method, params });
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      if (message.id === lastId && !message.method) return message.result;
    }
  }

  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name, version: "1" },
  });
  send({ method: "notifications/initialized" });
  return { run: (command: string) => request("tools/call", { name: "run", arguments: { command } }) };
}
