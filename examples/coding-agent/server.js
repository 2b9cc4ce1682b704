// Serves the coding agent at POST /api/chat, to pages on loopback only.

import { randomBytes } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { convertToModelMessages, isStepCount, pipeUIMessageStreamToResponse, streamText, toUIMessageStream, validateUIMessages } from "ai";
import { repositoryPath, resetRepository } from "./repository.js";
import { scriptedModel } from "./scripted-model.js";
import { tools } from "./tools.js";

const { PORT = "8789" } = process.env;
const LOOPBACK_ORIGIN = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;
// Without a signature, a client could approve a call that the model never made.
const approvalSecret = randomBytes(32).toString("hex");

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 * @returns {Promise<unknown>}
 */
async function handleRequest(request, response) {
  const { origin = "http://localhost", "access-control-request-headers": requestedHeaders = "" } = request.headers;
  if (!LOOPBACK_ORIGIN.test(origin)) return response.writeHead(403).end();
  response.setHeaders(new Headers({ "access-control-allow-origin": origin, "access-control-allow-headers": requestedHeaders }));
  if (request.method === "OPTIONS") return response.writeHead(204).end();
  if (request.method !== "POST" || request.url !== "/api/chat") return response.writeHead(404).end();

  const body = /** @type {{ messages: unknown }} */ (await json(request));
  const messages = await validateUIMessages({ messages: body.messages });
  if (messages.at(-1)?.role === "user") resetRepository();
  const controller = new AbortController();
  response.on("close", () => controller.abort());
  const { stream } = streamText({
    model: scriptedModel,
    tools,
    toolApproval: { move_file: "user-approval" },
    experimental_toolApprovalSecret: approvalSecret,
    messages: await convertToModelMessages(messages, { tools }),
    stopWhen: isStepCount(20),
    abortSignal: controller.signal,
  });
  return pipeUIMessageStreamToResponse({ response, stream: toUIMessageStream({ stream, tools, originalMessages: messages }) });
}

const server = createServer((request, response) => {
  handleRequest(request, response).catch((error) => {
    console.error(error);
    response.statusCode = 400;
    response.end(error.message);
  });
});
server.listen(Number(PORT), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`Working in ${repositoryPath} and listening at http://127.0.0.1:${port}/api/chat`);
});

// `process.exit` runs the handler that deletes the repository.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());
