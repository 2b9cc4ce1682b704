// Serves the agent: POST /api/chat starts a run, GET /api/chat/{id}/stream replays it, POST /api/chat/{id}/stop stops it.
// /api/conversations lists, loads, renames and deletes the saved conversations.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { pipeUIMessageStreamToResponse, simulateReadableStream, validateUIMessages } from "ai";
import { answer, tools } from "./agent.js";
import { deleteConversation, listConversations, loadMessages, renameConversation, saveRequest } from "./conversations.js";
import { findRun, Run, stopAllRuns } from "./runs.js";

const { PORT = "8787", ALLOWED_ORIGIN } = process.env;
const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/**
 * Stands in for authentication: each `Authorization` header is a user. Replace it with your session lookup.
 * @param {import("node:http").IncomingMessage} request
 * @returns {string}
 */
const getUserId = (request) => request.headers.authorization ?? "";

/**
 * Starts a run, unless `requestId` already has one: a browser repeats a POST when a reused connection fails.
 * @param {string} userId
 * @param {{ id: string, messages: unknown }} body
 * @param {string | undefined} requestId
 * @returns {Promise<Run>}
 */
async function startRun(userId, { id, messages }, requestId) {
  const history = await validateUIMessages({ messages, tools });
  const existingRun = requestId && findRun(id, requestId);
  if (existingRun) return existingRun;
  stopAllRuns(id);
  const saveReply = saveRequest(userId, id, history);
  return new Run(id, requestId, (abortSignal) => answer(history, abortSignal, saveReply));
}

/**
 * Stops a run. If this request overtook the POST, an aborted run takes `requestId`, so that the POST starts nothing.
 * @param {string} chatId
 * @param {string | undefined} requestId
 * @returns {void}
 */
function stopRun(chatId, requestId) {
  const run = findRun(chatId, requestId);
  if (run) run.stop();
  else if (requestId) new Run(chatId, requestId, async () => simulateReadableStream({ chunks: [{ type: "abort" }] }));
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 * @param {URL} url Below /api/conversations.
 * @returns {Promise<unknown>}
 */
async function handleConversations(request, response, url) {
  const [userId, id] = [getUserId(request), decodeURIComponent(url.pathname.split("/")[3] ?? "")];
  /** @param {unknown} body */
  const sendJson = (body) =>
    response.writeHead(200, { "content-type": "application/json", "cache-control": "no-store" }).end(JSON.stringify(body));

  switch (request.method) {
    case "GET":
      return sendJson(id ? loadMessages(userId, id) : listConversations(userId, Object.fromEntries(url.searchParams)));
    case "PATCH": {
      const { title } = /** @type {{ title: string }} */ (await json(request));
      return response.writeHead(renameConversation(userId, id, title) ? 204 : 404).end();
    }
    case "DELETE":
      if (loadMessages(userId, id)) stopAllRuns(id);
      deleteConversation(userId, id);
      return response.writeHead(204).end();
    default:
      return response.writeHead(405).end();
  }
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 */
async function handle(request, response) {
  const { origin, "access-control-request-headers": headers = "" } = request.headers;
  if (origin) {
    if (origin !== ALLOWED_ORIGIN && !LOOPBACK.test(origin)) return response.writeHead(403).end();
    response.setHeader("access-control-allow-origin", origin).setHeader("access-control-allow-headers", headers);
    response.setHeader("access-control-allow-methods", "PATCH, DELETE");
  }
  if (request.method === "OPTIONS") return response.writeHead(204).end();

  const url = new URL(request.url ?? "", "http://localhost");
  if (/^\/api\/conversations(\/|$)/.test(url.pathname)) return handleConversations(request, response, url);

  const userId = getUserId(request);
  const [, encodedId, action] = request.url?.match(/^\/api\/chat(?:\/([^/]+)\/(stream|stop))?(?:\?|$)/) ?? [];
  const chatId = decodeURIComponent(encodedId ?? "");
  const requestId = request.headers.accept?.match(/request-id=([\w-]+)/)?.[1];
  /** @param {Run | undefined} run */
  const sendRun = (run) =>
    run
      ? pipeUIMessageStreamToResponse({ response, stream: run.replay(), keepAliveMs: 15_000 })
      : response.writeHead(204).end();

  switch (`${request.method} ${action ?? request.url?.split("?")[0]}`) {
    case "POST /api/chat":
      return sendRun(await startRun(userId, /** @type {{ id: string, messages: unknown }} */ (await json(request)), requestId));
    case "GET stream":
      return sendRun(findRun(chatId, requestId));
    case "POST stop":
      stopRun(chatId, requestId);
      return response.writeHead(204).end();
    default:
      return response.writeHead(404).end();
  }
}

const server = createServer((request, response) => {
  handle(request, response).catch((error) => {
    console.error(error);
    if (!response.headersSent) response.writeHead(400, { "content-type": "text/plain" }).write(error.message);
    response.end();
  });
});
server.listen(Number(PORT), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`Listening at http://127.0.0.1:${port}/api/chat`);
});
