// Serves the widget's build over HTTP, for the `serve` and `acp` commands.

import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";

/** The widget's build. `CHATBOT_DIST` selects another one, such as a brand's. */
export const DIST_DIRECTORY = process.env.CHATBOT_DIST ?? join(import.meta.dirname, "../dist");

/** @type {Record<string, string>} */
const CONTENT_TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
};

/**
 * Responds with the file of `DIST_DIRECTORY` that `request` names, or with status 404.
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 * @returns {Promise<void>}
 */
export async function serveWidget(request, response) {
  // The URL parser resolves dot segments, and the path is not percent-decoded, so it stays inside the directory.
  const path = URL.parse(request.url ?? "", "http://localhost")?.pathname.replace(/\/$/, "/index.html");
  const body = path && (await readFile(join(DIST_DIRECTORY, path)).catch(() => undefined));
  if (!body) return void response.writeHead(404, { "content-type": "text/plain" }).end("Not found");
  const contentType = CONTENT_TYPES[extname(path)] ?? "application/octet-stream";
  response.writeHead(200, { "content-type": contentType, "cache-control": "no-cache", "x-content-type-options": "nosniff" }).end(body);
}
