// The HTTP server of the bridge: the widget at `/TOKEN/`, and the agent at `/acp?token=TOKEN`.
//
// The token is never a cookie, which a browser would also send to every other port of the host.

import { hash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { basename } from "node:path";
import { WebSocketServer } from "ws";
import { isLoopbackHost } from "../loopback.js";
import { serveWidget } from "../widget-files.js";
import { Bridge } from "./bridge.js";
import { ErrorCode, createError, formatMessage, parseMessage } from "./json-rpc.js";

/** @import { IncomingMessage, ServerResponse } from "node:http" */
/** @import { AddressInfo } from "node:net" */
/** @import { WebSocket } from "ws" */
/** @import { AgentOptions } from "./agent-process.js" */
/** @typedef {AgentOptions & { port: number, token: string, allowedOrigins: string[] }} ServerOptions */

/** The close reason, which may have 123 bytes, is the exit code or the signal. */
const AGENT_EXITED_CLOSE_CODE = 4000;

/**
 * Starts the agent and listens on loopback. Rejects if the port is in use or the command cannot start.
 * @param {ServerOptions} options
 * @returns {Promise<{ pageUrl: string, socketUrl: string, close: () => void }>}
 */
export async function startBridgeServer(options) {
  /** @type {Bridge | undefined} */
  let bridge;
  /** Starts the agent again if it has exited. */
  const getBridge = () => {
    if (bridge) return bridge;
    bridge = new Bridge(options);
    bridge.agent.on("exit", (reason) => {
      bridge = undefined;
      if (server.listening) console.error(`The agent exited: ${reason}`);
    });
    return bridge;
  };

  const sockets = new WebSocketServer({ noServer: true });
  const server = createServer((request, response) => servePage(request, response, options));
  server.on("upgrade", (request, socket, head) => {
    const url = URL.parse(request.url ?? "", "http://localhost");
    const reason = findRejectionReason(request, url?.searchParams.get("token") ?? "", options);
    if (!reason && url?.pathname === "/acp") return sockets.handleUpgrade(request, socket, head, (webSocket) => connectClient(webSocket, getBridge()));
    if (reason) console.error(`Rejected a connection: ${reason}`);
    socket.on("error", () => {}).end(`HTTP/1.1 ${reason ? "403 Forbidden" : "404 Not Found"}\r\nConnection: close\r\n\r\n`);
  });
  const close = () => {
    server.close().closeAllConnections();
    for (const socket of sockets.clients) socket.terminate();
    bridge?.agent.stop();
  };

  await once(server.listen(options.port, "127.0.0.1"), "listening");
  const { agent } = getBridge();
  const startError = await new Promise((resolve) => agent.on("spawn", () => resolve(undefined)).on("exit", resolve));
  if (startError) {
    close();
    throw new Error(`The command "${options.command[0]}" did not start. Check that it is installed and on PATH.`);
  }
  const host = `127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}`;
  return { pageUrl: `http://${host}/${options.token}/`, socketUrl: formatSocketUrl(host, options), close };
}

/**
 * @param {string | undefined} host
 * @param {ServerOptions} options
 * @returns {string}
 */
function formatSocketUrl(host, { token }) {
  return `ws://${host}/acp?token=${token}`;
}

/**
 * @param {IncomingMessage} request
 * @param {string} token The token in the URL of `request`.
 * @param {ServerOptions} options
 * @returns {string | undefined}
 */
function findRejectionReason({ headers: { host = "", origin } }, token, options) {
  if (!isLoopbackHost(host)) return `the Host header ${JSON.stringify(host)} is not a loopback address.`;
  // A browser always sends `Origin` with a WebSocket handshake. Any other client could forge it.
  if (origin !== undefined && ![`http://${host}`, ...options.allowedOrigins].includes(origin)) {
    return `the origin ${JSON.stringify(origin)} is not allowed by --allow-origin.`;
  }
  const isTokenValid = timingSafeEqual(hash("sha256", token, "buffer"), hash("sha256", options.token, "buffer"));
  return isTokenValid ? undefined : "the token is missing or wrong. Use the URL that `yew-chatbot acp` printed.";
}

/**
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 * @param {ServerOptions} options
 */
function servePage(request, response, options) {
  const [, token = "", path = ""] = /^\/([^/?]*)(.*)$/.exec(request.url ?? "") ?? [];
  const reason = findRejectionReason(request, token, options);
  response.setHeader("referrer-policy", "no-referrer").setHeader("content-security-policy", "frame-ancestors 'none'");
  if (reason) {
    response.writeHead(403, { "content-type": "text/plain", "x-content-type-options": "nosniff" }).end(`Forbidden: ${reason}`);
  } else if (!path.startsWith("/")) {
    response.writeHead(302, { location: `/${token}/${path}` }).end();
  } else if (path === "/config.json") {
    const endpoint = formatSocketUrl(request.headers.host, options);
    const config = { protocol: "acp", endpoint, title: basename(options.cwd), conversations: true, usage: true };
    response.writeHead(200, { "content-type": "application/json", "cache-control": "no-store" }).end(JSON.stringify(config));
  } else {
    void serveWidget(Object.assign(request, { url: path }), response);
  }
}

/**
 * @param {WebSocket} socket
 * @param {Bridge} bridge
 */
function connectClient(socket, bridge) {
  /** @type {import("./bridge.js").Client} */
  const client = { send: (message) => socket.send(formatMessage(message)), close: (reason) => socket.close(AGENT_EXITED_CLOSE_CODE, reason.slice(0, 40)) };
  bridge.addClient(client);
  socket.on("message", (data) => {
    const message = parseMessage(String(data));
    if (message) bridge.handleClientMessage(client, message).catch(console.error);
    else client.send({ id: null, ...createError(ErrorCode.PARSE_ERROR, "A frame must hold one JSON object.") });
  });
  socket.on("close", () => bridge.removeClient(client));
  socket.on("error", (error) => console.error(`A connection failed: ${error.message}`));
}
