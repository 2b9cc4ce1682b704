// The command `yew-chatbot serve`.

import { once } from "node:events";
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { isLoopbackHost, parsePort } from "../loopback.js";
import { serveWidget } from "../widget-files.js";
import { createProxy } from "./proxy.js";
import { SCRIPTED_BACKEND } from "./scripted-agent.js";

/** @import { IncomingMessage, ServerResponse } from "node:http" */

/**
 * @typedef {object} Backend
 * @property {object} config The page's `config.json`. Its `endpoint` is under `BACKEND_PATH`, unless it is a WebSocket.
 * @property {(request: IncomingMessage, response: ServerResponse) => Promise<void>} [handleRequest]
 */

const PROTOCOLS = ["asgard", "ai-sdk", "ag-ui", "openai", "responses", "acp"];
const USAGE = `Usage: yew-chatbot serve [OPTIONS]

Serves a chat on loopback. Without --endpoint, a scripted agent replies.

  --protocol NAME  ${PROTOCOLS.join(", ")}
  --endpoint URL   Your backend. HTTP requests go through this server, so it needs no CORS headers
  --model NAME     For openai and responses
  --port PORT      Default: any free port`;

const BACKEND_PATH = "/backend";

/**
 * @param {string[]} args The arguments after `serve`.
 * @returns {Promise<void>} Resolves once the server listens.
 */
export async function runServeCommand(args) {
  const { values } = parseArgs({
    args,
    options: {
      protocol: { type: "string" },
      endpoint: { type: "string" },
      model: { type: "string" },
      port: { type: "string", default: "0" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return console.log(USAGE);
  const port = parsePort(values.port);
  const backend = values.endpoint || values.protocol || values.model ? createBackend(values) : SCRIPTED_BACKEND;

  const server = createServer((request, response) => {
    handleRequest(request, response, backend).catch((error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(400, { "content-type": "text/plain" }).end(error.message);
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  console.log(`Open http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`);
}

/** @type {(values: { protocol?: string, endpoint?: string, model?: string }) => Backend} */
function createBackend({ protocol = "", endpoint = "", model }) {
  if (!PROTOCOLS.includes(protocol)) throw new Error(`--protocol must be one of ${PROTOCOLS.join(", ")}, not "${protocol}".`);
  const scheme = protocol === "acp" ? "ws" : "http";
  const url = URL.parse(endpoint);
  if (!url || ![`${scheme}:`, `${scheme}s:`].includes(url.protocol)) {
    throw new Error(`--endpoint must be a URL such as ${scheme}://localhost:3000/api/chat, not "${endpoint}".`);
  }
  if (!model && ["openai", "responses"].includes(protocol)) throw new Error(`--protocol ${protocol} needs --model.`);
  if (protocol === "acp") return { config: { protocol, endpoint } };
  return { config: { protocol, model, endpoint: BACKEND_PATH + url.pathname + url.search }, handleRequest: createProxy(url, BACKEND_PATH) };
}

/** @type {(request: IncomingMessage, response: ServerResponse, backend: Backend) => Promise<void>} */
async function handleRequest(request, response, backend) {
  const { host = "", origin = `http://${host}` } = request.headers;
  // Other sites must not reach the backend through this server.
  if (!isLoopbackHost(host) || origin !== `http://${host}`) return void response.writeHead(403).end();
  if (request.url === "/config.json") {
    return void response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(backend.config));
  }
  const isForBackend = request.url?.startsWith(`${BACKEND_PATH}/`);
  await ((isForBackend && backend.handleRequest) || serveWidget)(request, response);
}
