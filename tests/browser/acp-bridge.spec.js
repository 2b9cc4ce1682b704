// `yew-chatbot acp` as a server, with a WebSocket client in place of the widget.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { WebSocket } from "ws";
import { AGENT_COMMAND, CLI_PATH, test } from "./support/acp.js";
import { expect } from "./support/index.js";

/** The status of the WebSocket handshake. */
function getHandshakeStatus(url, headers) {
  return new Promise((resolve) => {
    const socket = new WebSocket(url, { headers });
    socket.on("open", () => (socket.close(), resolve(101))).on("unexpected-response", (_, response) => resolve(response.statusCode));
  });
}

async function getStatus(url, headers) {
  const [response] = await once(get(url, { headers, agent: false }), "response");
  return response.resume().statusCode;
}

async function connectClient(url) {
  const socket = new WebSocket(url);
  const messages = [];
  socket.on("message", (data) => messages.push(JSON.parse(data)));
  await once(socket, "open");
  const send = (message) => socket.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  async function waitForMessage(predicate) {
    while (!messages.some(predicate)) await once(socket, "message");
    return messages.find(predicate);
  }
  function request(method, params) {
    const id = crypto.randomUUID();
    send({ id, method, params });
    return waitForMessage((message) => message.id === id);
  }
  await request("initialize", { protocolVersion: 1 });
  return { socket, messages, send, request, waitForMessage };
}

test("the bridge requires its token, a loopback Host and an allowed Origin", async ({ startBridge }) => {
  const { pageUrl, socketUrl } = await startBridge(["--allow-origin", "http://localhost:8080", "--", ...AGENT_COMMAND]);
  const { origin, hostname, port } = new URL(pageUrl);
  expect(hostname).toBe("127.0.0.1");

  expect(await getHandshakeStatus(socketUrl, { origin })).toBe(101);
  expect(await getHandshakeStatus(socketUrl, { origin: "http://localhost:8080" })).toBe(101);
  expect(await getHandshakeStatus(socketUrl.split("?")[0], { origin })).toBe(403);
  expect(await getHandshakeStatus(`${socketUrl}0`, { origin })).toBe(403);
  expect(await getHandshakeStatus(socketUrl, { origin: "http://localhost:8081" })).toBe(403);
  expect(await getHandshakeStatus(socketUrl, { origin: "null" })).toBe(403);
  const reboundHost = `other.test:${port}`;
  expect(await getHandshakeStatus(socketUrl, { host: reboundHost, origin: `http://${reboundHost}` })).toBe(403);

  expect(await getStatus(pageUrl)).toBe(200);
  expect(await getStatus(`${origin}/`)).toBe(403);
  expect(await getStatus(`${origin}/config.json`)).toBe(403);
  expect(await getStatus(`${pageUrl}config.json`, { host: reboundHost })).toBe(403);
});

test("the bridge sets the session's parameters, survives bad frames, and shares a turn between clients", async ({ startBridge }) => {
  const bridge = await startBridge(["--cwd", "docs", "--", ...AGENT_COMMAND], { YEW_CHATBOT_TOKEN: "t".repeat(32) });
  expect(bridge.socketUrl).toMatch(/token=t{32}$/);
  const first = await connectClient(bridge.socketUrl);
  for (const frame of ["{", "null", "[]", '{"id":7}', '{"id":8,"method":"session/prompt","params":null}']) first.socket.send(frame);
  expect((await first.waitForMessage(({ id }) => id === null)).error.code).toBe(-32700);
  expect((await first.request("session/fork", {})).error.code).toBe(-32601);

  const mcpServers = [{ name: "extra", command: "true", args: [], env: [] }];
  const { sessionId } = (await first.request("session/new", { cwd: "/", mcpServers, _meta: { options: {} } })).result;
  const sendPrompt = (client, text) => client.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
  await sendPrompt(first, "Show the session");
  const { params } = await first.waitForMessage(({ params }) => params?.update?.content);
  expect(JSON.parse(params.update.content.text)).toEqual({ cwd: resolve("docs"), mcpServers: [], hasToken: false });

  const isPermissionRequest = ({ method }) => method === "session/request_permission";
  const turn = sendPrompt(first, "Fix the cart");
  await first.waitForMessage(isPermissionRequest);
  const second = await connectClient(bridge.socketUrl);
  expect((await second.request("session/load", { sessionId })).result._meta).toEqual({ "yew-chatbot": { isRunning: true } });
  expect((await sendPrompt(second, "Fix the cart")).error.code).toBe(-32600);
  const { id } = await second.waitForMessage(isPermissionRequest);
  second.send({ id, result: { outcome: { outcome: "selected", optionId: "yes" } } });
  expect((await first.waitForMessage(({ method }) => method === "$/cancel_request")).params).toEqual({ requestId: id });
  expect((await turn).result).toEqual({ stopReason: "end_turn" });

  bridge.process.kill();
  expect(await once(bridge.process, "exit")).toEqual([0, null]);
});

test("the command names what is wrong with its arguments", async () => {
  const cases = [
    [[], "COMMAND is missing"],
    [["--cwd", "missing", "--", "agent"], "--cwd must be a directory"],
    [["--", "./missing-agent"], 'The command "./missing-agent" did not start'],
  ];
  for (const [args, expected] of cases) {
    const { code, stderr } = await promisify(execFile)(process.execPath, [CLI_PATH, "acp", ...args]).catch((error) => error);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(expected) });
  }
});
