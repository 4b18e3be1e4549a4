import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { MODULES } from "./harness";

const load = createRequire(join(MODULES, "index.js"));
const sdk = (path: string) => load(`@modelcontextprotocol/sdk/${path}.js`);

/** An MCP server on loopback behind the SDK's demo OAuth provider, which lets in whoever visits its login page. */
export async function startGuardedServer(): Promise<string> {
  const app = load("express")();
  const listener = app.listen(0, "127.0.0.1");
  await once(listener, "listening");
  onTestFinished(() => {
    listener.closeAllConnections();
    listener.close();
  });

  const url = new URL(`http://127.0.0.1:${listener.address().port}/mcp`);
  const provider = new (sdk("examples/server/demoInMemoryOAuthProvider").DemoInMemoryAuthProvider)();
  const { mcpAuthRouter, getOAuthProtectedResourceMetadataUrl } = sdk("server/auth/router");
  app.use(mcpAuthRouter({ provider, issuerUrl: new URL(url.origin), resourceServerUrl: url }));
  const guard = sdk("server/auth/middleware/bearerAuth").requireBearerAuth({
    verifier: provider,
    resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(url),
  });
  app.post("/mcp", guard, async (request: unknown, response: unknown) => {
    const server = new (sdk("server/mcp").McpServer)({ name: "guarded", version: "1" });
    server.registerTool("enter", {}, () => ({ content: [{ type: "text", text: "welcome" }] }));
    const transport = new (sdk("server/streamableHttp").StreamableHTTPServerTransport)({});
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  return url.href;
}
