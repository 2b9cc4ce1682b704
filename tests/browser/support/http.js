// What the test servers share.

import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** Serves `handle(request, response, url)` on a free loopback port. */
export async function listen(handle) {
  const server = createServer((request, response) => handle(request, response, new URL(request.url, "http://test")));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  return {
    port,
    origin: `http://127.0.0.1:${port}`,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}

/** Answers with a string or bytes as they are, and with anything else as JSON. */
export function respond(response, { status = 200, headers = {}, body = "" }) {
  const isRaw = typeof body === "string" || body instanceof Uint8Array;
  if (!isRaw) response.setHeader("content-type", "application/json");
  response.writeHead(status, headers).end(isRaw ? body : JSON.stringify(body));
}

/** The request's body: parsed JSON, `FormData`, or undefined. */
export async function readBody(request) {
  const type = request.headers["content-type"] ?? "";
  const body = new Response(await buffer(request), { headers: { "content-type": type } });
  if (type.startsWith("multipart/form-data")) return body.formData();
  return type.startsWith("application/json") ? body.json() : undefined;
}

/** Lets any origin call with any header and with cookies. Returns whether that answered a preflight. */
export function allowCors(request, response) {
  response.setHeader("access-control-allow-origin", request.headers.origin ?? "*");
  response.setHeader("access-control-allow-credentials", "true");
  response.setHeader("access-control-expose-headers", "retry-after, x-trace-id, content-disposition");
  if (request.method !== "OPTIONS") return false;
  response.setHeader("access-control-allow-methods", "GET, POST, DELETE");
  response.setHeader("access-control-allow-headers", request.headers["access-control-request-headers"] ?? "");
  respond(response, { status: 204 });
  return true;
}
