import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

/** Markup that reaches the window, since the engine takes only formatting tags out of a description. */
export const STRAY_TAG = "<img src=x id=planted>";

const ok = { 200: { description: "Done" } };
const id = { name: "id", in: "path", required: true, schema: { type: "integer" } };

/** Five operations, and a security scheme of each kind. `note` is the summary of the first. */
export function describeTickets(url: string, note = "List the tickets") {
  const status = { name: "status", in: "query", schema: { type: "string", enum: ["open", "closed"] } };
  const guarded = ["bearerAuth", "login", "key", "oauth"].map((scheme) => ({ [scheme]: [] }));
  return {
    openapi: "3.0.3",
    info: { title: "Help desk", version: "1" },
    servers: [{ url }],
    components: {
      securitySchemes: {
        bearerAuth: { type: "http", scheme: "bearer" },
        login: { type: "http", scheme: "basic" },
        key: { type: "apiKey", in: "header", name: "X-Key" },
        oauth: { type: "oauth2", flows: { clientCredentials: { tokenUrl: `${url}/token`, scopes: {} } } },
      },
    },
    paths: {
      "/tickets": {
        get: { operationId: "listTickets", summary: note, parameters: [status], responses: ok },
        post: {
          operationId: "createTicket",
          summary: "Open a ticket",
          "x-cli-safety": { requiresApproval: true },
          responses: ok,
        },
      },
      "/tickets/{id}": {
        parameters: [id],
        put: { operationId: "closeTicket", summary: "Close a ticket", responses: ok },
        delete: { operationId: "deleteTicket", summary: "Delete a ticket for good", responses: ok },
      },
      "/me": { get: { operationId: "whoAmI", summary: "Say who calls", security: guarded, responses: ok } },
    },
  };
}

export const describeWorkflow = (summary: string) => ({
  arazzo: "1.0.1",
  info: { title: "Flows", version: "1" },
  sourceDescriptions: [{ name: "tickets", url: "tickets.json", type: "openapi" }],
  workflows: [
    {
      workflowId: "closeFirst",
      summary,
      inputs: { type: "object", properties: { status: { type: "string" } }, required: ["status"] },
      steps: [
        {
          stepId: "find",
          operationId: "listTickets",
          parameters: [{ name: "status", in: "query", value: "$inputs.status" }],
          outputs: { id: "$response.body#/0/id" },
        },
        {
          stepId: "close",
          operationId: "closeTicket",
          parameters: [{ name: "id", in: "path", value: "$steps.find.outputs.id" }],
        },
      ],
      outputs: { closed: "$steps.find.outputs.id" },
    },
  ],
});

/** The service on loopback. It serves its own description, and notes each call with its credential. */
export async function startTickets(note?: string) {
  const calls: { line: string; credential?: string }[] = [];
  const server = createServer(({ method, url: path, headers }, response) => {
    const reply = (body: unknown) =>
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (path === "/openapi.json") return reply(describeTickets(url, note));
    calls.push({
      line: `${method} ${path}`,
      credential: headers.authorization ?? headers["x-key"]?.toString(),
    });
    reply(path === "/token" ? { access_token: "granted-token", token_type: "Bearer" } : [{ id: 7 }]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, calls, files: { "tickets.json": JSON.stringify(describeTickets(url, note)) } };
}

export const WITH_TICKETS = "services:\n  tickets:\n    openapi: tickets.json\n";
