// The page's side of ./fetch-worker.js, imported by `WorkerFetch`.

/** @import { Command, Head } from "./fetch-worker.js" */

/** @param {string | URL} url */
const fetchPolicy = async (url) => (await fetch(url, { method: "HEAD" })).headers.get("content-security-policy");

/**
 * Starts a worker. Rejects if it cannot start, or if its requests could fare differently from the page's: the page has
 * wrapped `fetch`, or the worker is served with another Content Security Policy.
 * @returns {Promise<FetchWorker>}
 */
export async function startFetchWorker() {
  if (!String(fetch).includes("[native code]")) throw new Error("the global `fetch` is not the browser's own");
  const workerUrl = new URL("fetch-worker.js", import.meta.url);
  const [pagePolicy, workerPolicy] = await Promise.all([location.href, workerUrl].map(fetchPolicy));
  if (pagePolicy !== workerPolicy) throw new Error("the worker's Content Security Policy differs from the page's");
  const worker = new Worker(workerUrl, { type: "module" });
  await new Promise((resolve, reject) => {
    worker.onmessage = resolve;
    worker.onerror = reject;
  });
  return new FetchWorker(worker);
}

class FetchWorker {
  #worker;
  #requestCount = 0;
  /** @type {Map<number, { resolve: (value: any) => void, reject: () => void }>} By request id. */
  #pendingCommands = new Map();

  /** @param {Worker} worker */
  constructor(worker) {
    this.#worker = worker;
    worker.onmessage = ({ data: { id, value, hasFailed } }) => {
      this.#pendingCommands.get(id)?.[hasFailed ? "reject" : "resolve"](value);
      this.#pendingCommands.delete(id);
    };
  }

  /**
   * Like the global `fetch`, except that the response has `workerBody` instead of `body`.
   * @param {string} url
   * @param {RequestInit & { headers: Headers, signal: AbortSignal }} options
   */
  async fetch(url, options) {
    const { signal, headers, ...init } = options;
    const id = this.#requestCount++;
    signal.addEventListener("abort", () => this.#worker.postMessage({ id, command: { type: "abort" } }));
    /** @type {Head} */
    const head = await this.#sendCommand(id, {
      type: "open",
      url: new URL(url, document.baseURI).href,
      init: { ...init, headers: [...headers] },
    });
    /** @type {(pauseMs: number, byteLimit: number) => Promise<Uint8Array | undefined>} */
    const read = (pauseMs, byteLimit) => this.#sendCommand(id, { type: "read", pauseMs, byteLimit, sentAt: Date.now() });
    return { status: head.status, headers: new Headers(head.headers), workerBody: { read } };
  }

  /**
   * @param {number} id
   * @param {Command} command
   * @returns {Promise<any>}
   */
  #sendCommand(id, command) {
    this.#worker.postMessage({ id, command });
    return new Promise((resolve, reject) => this.#pendingCommands.set(id, { resolve, reject }));
  }
}
