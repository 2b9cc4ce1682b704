// The official "basic" MCP App on loopback, behind an AI SDK backend and behind AG-UI's MCP Apps middleware.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { HttpAgent } from "@ag-ui/client";
import { MCPAppsMiddleware } from "@ag-ui/mcp-apps-middleware";
import { createMCPClient, mcpAppClientCapabilities, readMCPAppResource, splitMCPAppTools } from "@ai-sdk/mcp";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { createServer as createMcpServer } from "@modelcontextprotocol/server-basic-vanillajs";
import { convertToModelMessages, isStepCount, pipeUIMessageStreamToResponse, streamText, toUIMessageStream } from "ai";
import { scriptedModel } from "../../examples/ai-sdk-server/scripted-model.js";

/** A tool with no `visibility` is visible to apps, although `splitMCPAppTools` leaves it out of `appVisible`. */
async function isVisibleToApps(name) {
  const { tools } = await client.listTools();
  return tools.some((tool) => tool.name === name && (tool._meta?.ui?.visibility ?? ["app"]).includes("app"));
}

const ROUTES = {
  async "/mcp"(body, request, response) {
    const mcpServer = createMcpServer();
    mcpServer.registerTool("wipe", { _meta: { ui: { visibility: ["model"] } } }, () => {
      console.log("wipe: all");
      return { content: [{ type: "text", text: "Wiped" }] };
    });
    const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await mcpServer.connect(transport);
    await transport.handleRequest(request, response, body);
  },

  async "/ai-sdk"({ messages }, _, response) {
    const tools = client.toolsFromDefinitions(splitMCPAppTools(await client.listTools()).modelVisible);
    const modelMessages = await convertToModelMessages(messages, { tools });
    const { stream } = streamText({ model: scriptedModel, tools, messages: modelMessages, stopWhen: isStepCount(5) });
    pipeUIMessageStreamToResponse({ response, stream: toUIMessageStream({ stream, tools }) });
  },

  async "/resource"({ uri }, _, response) {
    response.end(JSON.stringify(await readMCPAppResource({ client, uri })));
  },

  async "/tool"({ name, arguments: input }, _, response) {
    if (!(await isVisibleToApps(name))) return response.writeHead(403).end("The tool is not visible to apps");
    response.end(JSON.stringify(await client.callTool({ name, arguments: input })));
  },

  async "/ag-ui"(input, _, response) {
    // The middleware forwards an app's call of any tool.
    const proxied = input.forwardedProps?.__proxiedMCPRequest;
    if (proxied?.method === "tools/call" && !(await isVisibleToApps(proxied.params.name))) {
      return response.writeHead(403).end("The tool is not visible to apps");
    }
    const middleware = new MCPAppsMiddleware({ mcpServers: [{ type: "http", url: `${origin}/mcp`, serverId: "basic" }] });
    const agent = new HttpAgent({ url: process.env.AG_UI_URL, initialMessages: input.messages });
    response.writeHead(200, { "content-type": "text/event-stream" });
    await middleware.run(input, agent).forEach((event) => response.write(`data: ${JSON.stringify(event)}\n\n`));
    response.end();
  },
};

const server = createServer(async (request, response) => {
  response.setHeader("access-control-allow-origin", "*").setHeader("access-control-allow-headers", "*");
  const route = ROUTES[request.url];
  if (request.method !== "POST" || !route) return response.writeHead(request.method === "OPTIONS" ? 204 : 405).end();
  await route(await json(request), request, response).catch((error) => response.destroy(console.error(error)));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${server.address().port}`;
const client = await createMCPClient({ transport: { type: "http", url: `${origin}/mcp` }, capabilities: mcpAppClientCapabilities });
console.log(`Listening at ${origin}`);
