// A static web server, for a build of the widget or for the pages that embed it.

import { readFile } from "node:fs/promises";
import { extname, join, normalize } from "node:path";
import { listen, respond } from "./http.js";

const TEST_SERVERS = "http://127.0.0.1:* http://localhost:* http://*.test:*";

/** No inline script or style, no `eval`, and no code from another origin. */
export const STRICT_CSP = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "font-src 'self'",
  "base-uri 'none'",
  `connect-src 'self' ${TEST_SERVERS}`,
  `img-src 'self' data: blob: ${TEST_SERVERS}`,
  `media-src 'self' data: blob: ${TEST_SERVERS}`,
].join("; ");

const CONTENT_TYPES = {
  ".css": "text/css",
  ".ftl": "text/plain; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export class Site {
  /** The folder's path on the server, with a slash at both ends. */
  base = "/";
  /** The name in `origin` and `url()`. One under `.test` is neither loopback nor a secure context to the page. */
  hostname = "127.0.0.1";
  /** The Content-Security-Policy header, or null for none. */
  csp = STRICT_CSP;
  /** The path of each request so far. */
  requests = [];

  #folder;
  #server;
  #files = new Map();
  #routes = [];

  /** Serves `folder`, or without one only what `file()` and `route()` add. */
  static async start(folder) {
    const site = new Site();
    site.#folder = folder;
    site.#server = await listen((...exchange) => site.#handle(...exchange));
    return site;
  }

  get origin() {
    return `http://${this.hostname}:${this.#server.port}`;
  }

  url(path = "", query = {}) {
    const url = new URL(path, this.origin + this.base);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    return url.href;
  }

  /** Adds or replaces a file and returns its URL. An object is served as JSON; null removes the file. */
  file(path, body) {
    this.#files.set(path, body);
    return this.url(path);
  }

  /** Adds an HTML page with this body and returns its URL. */
  page(body, path = "index.html") {
    const head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Host</title>';
    return this.file(path, `<!doctype html><html lang="en"><head>${head}</head><body>${body}</body></html>`);
  }

  /** Calls `handle(request, response)` for matching paths. The file is served afterwards unless it has answered. */
  route(pattern, handle) {
    this.#routes.unshift({ pattern, handle });
  }

  close() {
    return this.#server.close();
  }

  async #handle(request, response, { pathname }) {
    this.requests.push(pathname);
    await this.#routes.find(({ pattern }) => pattern.test(pathname))?.handle(request, response);
    if (response.headersSent) return;

    const path = normalize(pathname).slice(this.base.length).replace(/(^|\/)$/, "$1index.html");
    const body = pathname.startsWith(this.base) ? await this.#read(path) : null;
    if (body === null) return respond(response, { status: 404, body: "Not found" });
    if (this.csp) response.setHeader("content-security-policy", this.csp);
    respond(response, { headers: { "content-type": CONTENT_TYPES[extname(path)] ?? "application/octet-stream" }, body });
  }

  async #read(path) {
    if (this.#files.has(path)) return this.#files.get(path);
    return this.#folder ? readFile(join(this.#folder, path)).catch(() => null) : null;
  }
}
