import { once } from "node:events";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Text, a Chat Completions delta, an error in mid-stream, or something to wait for. */
type Piece = string | { delta: object } | { error: string } | Promise<unknown>;

interface Request {
  model: string;
  messages: { role: string; content: string }[];
  tools?: { function: { name: string } }[];
  temperature?: number;
  authorization?: string;
}

export const thought = (text: string): Piece => ({ delta: { reasoning_content: text } });

export function toolCall(index: number, name: string, written: object | string): Piece {
  const text = typeof written === "string" ? written : JSON.stringify(written);
  const call = { index, id: `call_${name}_${index}`, type: "function", function: { name, arguments: text } };
  return { delta: { tool_calls: [call] } };
}

/** Holds a reply at that point until it is opened. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return Object.assign(opened, { open });
}

/** Serves on loopback until the test ends, and returns the origin. */
export async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function stream(response: ServerResponse, pieces: Piece[]) {
  const send = (event: object) => response.write(`data: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  let finish_reason = "stop";
  for (const piece of pieces) {
    if (piece instanceof Promise) await piece;
    else if (typeof piece === "string") send({ choices: [{ index: 0, delta: { content: piece } }] });
    else if ("error" in piece) return send({ error: { message: piece.error, type: "server_error" } });
    else {
      send({ choices: [{ index: 0, ...piece }] });
      if ("tool_calls" in piece.delta) finish_reason = "tool_calls";
    }
  }
  send({ choices: [{ index: 0, delta: {}, finish_reason }] });
  send({ choices: [], usage: { prompt_tokens: 1200, completion_tokens: 34 } });
  response.write("data: [DONE]\n\n");
}

/** An OpenAI-compatible server that gives the replies queued with `reply`, and keeps the requests. */
export async function startModel(models = ["small"]) {
  const replies: Piece[][] = [];
  const requests: Request[] = [];
  const origin = await serve(async (request, response) => {
    if (request.url === "/v1/models") {
      // As a local server, it knows the window only once the model is loaded.
      const data = models.map((id) => ({ id, max_model_len: requests.length > 0 ? 8192 : undefined }));
      response.write(JSON.stringify({ object: "list", data }));
    } else if (request.url === "/v1/chat/completions") {
      requests.push({ ...((await json(request)) as Request), authorization: request.headers.authorization });
      await stream(response, replies.shift() ?? [{ error: "The script has no more replies" }]);
    } else response.writeHead(404);
    response.end();
  });
  return {
    origin,
    url: `${origin}/v1`,
    requests,
    reply: (...pieces: Piece[]) => void replies.push(pieces),
    /** The last request's messages, without the system prompt. */
    lastSent: () => requests.at(-1)?.messages.filter(({ role }) => role !== "system") ?? [],
  };
}
