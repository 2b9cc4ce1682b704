// Starts the servers in examples/ on free loopback ports, each with its library's scripted model.
// `./dev test` installs them, and puts a Python that has pydantic-ai first on PATH.
//
// examples/ai-sdk-server/README.md lists the messages that script the model. `startProxy` records requests and injects faults.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { allowCors, listen, respond } from "./http.js";
import { startOpenAi } from "./openai.js";

async function start(directory, command, file, variables = {}) {
  const env = { ...process.env, PORT: "0", MODEL: "", PYTHONDONTWRITEBYTECODE: "1", OTEL_SDK_DISABLED: "true", ...variables };
  const server = spawn(command, [file], { cwd: directory, env });
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const outputLines = [];
  const output = createInterface(server.stdout).on("line", (line) => outputLines.push(line));
  const [line] = await Promise.race([once(output, "line"), once(server, "close")]);
  if (typeof line !== "string") throw new Error(`${directory} did not start; try ./dev test browser\n${log}`);
  return {
    endpoint: line.split(" ").at(-1),
    /** How often `send_email` has run for this `to`, or `pay` for this `amount`. Each logs a line when it starts. */
    countToolRuns: (name, argument) => outputLines.filter((line) => line === `${name}: ${argument}`).length,
    close: () => server.kill("SIGKILL"),
  };
}

export const startAiSdk = () => start("examples/ai-sdk-server", process.execPath, "server.js");
export const startAgUi = () => start("examples/ag-ui-server", "python3", "server.py");
/** fastresponses, around the scripted model of the AG-UI example. */
export const startResponses = () => start("tests/responses-server", "python3", "server.py", { PYTHONPATH: "../../examples/ag-ui-server" });
/** An official MCP App behind `@ai-sdk/mcp`, and behind AG-UI's middleware in front of `agUiServer`. `endpoint` is its origin. */
export const startMcpApps = (agUiServer) => start("tests/mcp-apps", process.execPath, "server.js", { AG_UI_URL: agUiServer.endpoint });

const STARTERS = { "ai-sdk": startAiSdk, "ag-ui": startAgUi, openai: startOpenAi, responses: startResponses };

/** A worker fixture: a function from a protocol to its server, which is started when a test first needs it. */
export const getServer = [
  async ({}, use) => {
    const servers = {};
    await use((protocol) => (servers[protocol] ??= STARTERS[protocol]()));
    for (const server of Object.values(servers)) await (await server).close();
  },
  { scope: "worker" },
];

/**
 * Starts a proxy in front of `server`. Point the widget at its `endpoint`.
 *
 * requests        Each request so far as `{ method, path, headers, body }`, without preflights.
 * missingRoutes   Add "stream" or "stop" to answer that AI SDK route with 404.
 * holdNext()      Forwards the next POST to `endpoint`, and withholds its response, headers included.
 * repeatNext()    Forwards the next POST to `endpoint`, drops that connection at its first bytes, and forwards it again.
 * disconnect()    Destroys every open response.
 */
export async function startProxy(server) {
  const upstreamUrl = new URL(server.endpoint);
  const openResponses = new Set();
  const requests = [];
  const missingRoutes = new Set();
  let nextFault;

  const listener = await listen(async (request, response, { pathname }) => {
    // Chromium repeats a POST that fails on a reused connection, which would hide the injected fault.
    response.setHeader("connection", "close");
    if (allowCors(request, response)) return;
    const { method, headers, url } = request;
    const bytes = await buffer(request);
    requests.push({ method, path: pathname, headers, body: bytes.length > 0 ? JSON.parse(bytes) : undefined });
    if (missingRoutes.has(pathname.split("/").at(-1))) return respond(response, { status: 404 });

    let fault;
    if (pathname === upstreamUrl.pathname) [fault, nextFault] = [nextFault, undefined];
    const forward = (onResponse) => {
      const upstream = httpRequest(new URL(url, upstreamUrl), { method, headers, agent: false }, onResponse);
      response.on("close", () => upstream.destroy());
      upstream.on("error", () => response.destroy()).end(bytes);
    };
    openResponses.add(response.on("close", () => openResponses.delete(response)));
    if (fault === "repeat") await new Promise((resolve) => forward((first) => first.once("data", () => resolve(first.destroy()))));
    forward((upstream) => {
      upstream.on("error", () => response.destroy());
      if (fault === "hold") upstream.resume();
      else upstream.pipe(response.writeHead(upstream.statusCode, { ...upstream.headers, connection: "close" }));
    });
  });

  return {
    endpoint: listener.origin + upstreamUrl.pathname,
    requests,
    missingRoutes,
    holdNext: () => (nextFault = "hold"),
    repeatNext: () => (nextFault = "repeat"),
    disconnect: () => openResponses.forEach((response) => response.destroy()),
    close: listener.close,
  };
}
