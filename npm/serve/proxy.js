// Forwards the page's requests to the backend that `--endpoint` names.

import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { pipeline } from "node:stream/promises";

/** They describe the loopback server. Its cookies are those of every other port of the host. */
const OMITTED_HEADERS = ["host", "origin", "referer", "cookie"];

/**
 * @param {URL} endpoint Only URLs under its path are forwarded.
 * @param {string} pathPrefix Removed from each request's path.
 * @returns {NonNullable<import("./index.js").Backend["handleRequest"]>}
 */
export function createProxy(endpoint, pathPrefix) {
  const directory = endpoint.pathname.replace(/\/?$/, "/");
  return async (request, response) => {
    const url = new URL(endpoint.origin + request.url?.slice(pathPrefix.length));
    if (!`${url.pathname}/`.startsWith(directory)) return void response.writeHead(404).end();

    const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !OMITTED_HEADERS.includes(name)));
    const upstream = (url.protocol === "https:" ? https : http).request(url, { method: request.method, headers });
    // After the headers, a failure ends the pipeline.
    upstream.on("error", () => {});
    response.on("close", () => upstream.destroy());
    request.pipe(upstream);
    try {
      const [upstreamResponse] = await once(upstream, "response");
      response.writeHead(upstreamResponse.statusCode, upstreamResponse.headers).flushHeaders();
      await pipeline(upstreamResponse, response);
    } catch (error) {
      if (response.headersSent) return void response.destroy();
      const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
      response.writeHead(502, { "content-type": "text/plain" }).end(`${endpoint.origin} cannot be reached: ${code ?? message}`);
    }
  };
}
