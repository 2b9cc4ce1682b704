// Performs requests for ./fetch.js and buffers their bodies, so that the page has a task for each read, not each chunk.

/**
 * @typedef {{ type: "open", url: string, init: RequestInit }
 *   | { type: "read", pauseMs: number, byteLimit: number, sentAt: number }
 *   | { type: "abort" }} Command
 * @typedef {{ status: number, headers: [string, string][] }} Head
 */

class Exchange {
  controller = new AbortController();
  /** @type {Uint8Array[]} */
  #chunks = [];
  #byteCount = 0;
  /** @type {"open" | "closed" | "failed"} */
  #state = "open";
  #onChange = () => {};

  /**
   * @param {string} url
   * @param {RequestInit} init
   * @returns {Promise<Head>}
   */
  async open(url, init) {
    const { status, headers, body } = await fetch(url, { ...init, signal: this.controller.signal });
    this.#receiveBody(body);
    return { status, headers: [...headers] };
  }

  /**
   * What has arrived after `pauseMs`, or else the next chunk. `byteLimit` buffered bytes end the pause and the batch.
   * @param {number} pauseMs
   * @param {number} byteLimit
   * @returns {Promise<Uint8Array | undefined>} Undefined at the end. Rejects after the last byte of a failed body.
   */
  async read(pauseMs, byteLimit) {
    if (pauseMs > 0) await this.#waitForBytes(byteLimit, pauseMs);
    await this.#waitForBytes(1);
    if (this.#byteCount === 0) {
      if (this.#state === "failed") throw new Error("the connection was lost");
      return undefined;
    }
    let [chunkCount, byteCount] = [0, 0];
    while (byteCount < Math.min(byteLimit, this.#byteCount)) byteCount += this.#chunks[chunkCount++].length;
    this.#byteCount -= byteCount;
    const bytes = new Uint8Array(byteCount);
    let offset = 0;
    for (const chunk of this.#chunks.splice(0, chunkCount)) {
      bytes.set(chunk, offset);
      offset += chunk.length;
    }
    return bytes;
  }

  /**
   * A read is always pending, because a stream that fails discards the chunks that it has queued.
   * @param {ReadableStream<Uint8Array> | null} body
   */
  async #receiveBody(body) {
    const reader = body?.getReader();
    try {
      for (let chunk; (chunk = (await reader?.read())?.value); this.#onChange()) {
        this.#chunks.push(chunk);
        this.#byteCount += chunk.length;
      }
      this.#state = "closed";
    } catch {
      this.#state = "failed";
    }
    this.#onChange();
  }

  /**
   * Waits until `byteCount` bytes are buffered, the body has ended or `timeoutMs` has passed.
   * @param {number} byteCount
   * @param {number} [timeoutMs]
   * @returns {Promise<void> | undefined}
   */
  #waitForBytes(byteCount, timeoutMs) {
    const isReady = () => this.#byteCount >= byteCount || this.#state !== "open";
    if (isReady()) return;
    return new Promise((resolve) => {
      if (timeoutMs) setTimeout(resolve, timeoutMs);
      this.#onChange = () => isReady() && resolve();
    });
  }
}

/** @type {Map<number, Exchange>} By request id. */
const exchanges = new Map();

/**
 * @param {number} id
 * @param {Command} command
 */
function handleCommand(id, command) {
  const exchange = exchanges.get(id) ?? new Exchange();
  exchanges.set(id, exchange);
  switch (command.type) {
    case "open":
      return exchange.open(command.url, command.init);
    case "read":
      // The time that the command took to arrive is a part of the pause.
      return exchange.read(command.pauseMs - Math.abs(Date.now() - command.sentAt), command.byteLimit);
    case "abort":
      exchanges.delete(id);
      return exchange.controller.abort();
  }
}

onmessage = async ({ data: { id, command } }) => {
  try {
    const value = await handleCommand(id, command);
    postMessage({ id, value }, { transfer: value instanceof Uint8Array ? [value.buffer] : [] });
  } catch {
    postMessage({ id, hasFailed: true });
  }
};
postMessage("ready");

export {};
