// Fixtures for the scripted agent of acp-agent.js.
//
// acpServer    The SDK's own WebSocket server: `endpoint`, the agent's `state`, and `dropConnections()`.
// startBridge  Runs `yew-chatbot acp` with these arguments, and gives its `pageUrl`, `socketUrl` and `process`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { createNodeWebSocketUpgradeHandler } from "@agentclientprotocol/sdk/experimental/node";
import { AcpServer } from "@agentclientprotocol/sdk/experimental/server";
import { WebSocketServer } from "ws";
import { AgentState, createAgent } from "./acp-agent.js";
import { test as base } from "./index.js";

export const CLI_PATH = resolve("npm/cli.js");
export const AGENT_COMMAND = [process.execPath, resolve(import.meta.dirname, "acp-agent.js")];

export const test = base.extend({
  acpServer: async ({ site }, use) => {
    const state = new AgentState();
    const sockets = new WebSocketServer({ noServer: true });
    const acp = new AcpServer({ createAgent: () => createAgent(state) });
    const server = createServer().on("upgrade", createNodeWebSocketUpgradeHandler(acp, sockets));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const origin = `ws://127.0.0.1:${server.address().port}`;
    const dropConnections = () => sockets.clients.forEach((socket) => socket.terminate());
    site.csp = site.csp.replace("connect-src", `connect-src ${origin}`);
    await use({ endpoint: `${origin}/acp`, state, dropConnections });
    dropConnections();
    await acp.close();
    server.close();
  },

  startBridge: async ({ dist }, use) => {
    const children = [];
    await use(async (args = ["--", ...AGENT_COMMAND], env = {}) => {
      const options = { env: { ...process.env, CHATBOT_DIST: resolve(dist), ...env }, stdio: ["ignore", "pipe", "ignore"] };
      const child = spawn(process.execPath, [CLI_PATH, "acp", ...args], options);
      children.push(child);
      const [line] = await once(createInterface(child.stdout), "line");
      const [pageUrl] = line.match(/http\S+/);
      const { endpoint } = await (await fetch(`${pageUrl}config.json`)).json();
      return { pageUrl, socketUrl: endpoint, process: child };
    });
    for (const child of children) child.kill();
  },
});
