// Keeps each run independent of its connection, so that a client can resume it, stop it, or repeat its POST.

import { createUIMessageStream } from "ai";

/** @typedef {ReadableStream<import("ai").UIMessageChunk>} ChunkStream */

/** How long a finished run can be replayed. It may finish while the client is loading its next page. */
const RETENTION_MS = 60_000;

/** The runs of every chat, oldest first. @type {Set<Run>} */
const runs = new Set();

export class Run {
  #abortController = new AbortController();
  #chunks;

  /**
   * Starts a run, and registers it until `RETENTION_MS` after its end.
   * @param {string} chatId
   * @param {string | undefined} requestId
   * @param {(abortSignal: AbortSignal) => Promise<ChunkStream>} generate
   */
  constructor(chatId, requestId, generate) {
    this.chatId = chatId;
    this.requestId = requestId;
    this.#chunks = createUIMessageStream({
      execute: async ({ writer }) => writer.merge(await generate(this.#abortController.signal)),
    });
    runs.add(this);
    this.replay()
      .pipeTo(new WritableStream())
      .catch(console.error)
      .finally(() => setTimeout(() => runs.delete(this), RETENTION_MS));
  }

  /**
   * Returns every chunk of the run, past and future.
   * @returns {ChunkStream}
   */
  replay() {
    const [copy, retained] = this.#chunks.tee();
    this.#chunks = retained;
    return copy;
  }

  /** @returns {void} */
  stop() {
    this.#abortController.abort();
  }
}

/**
 * Returns the run that `requestId` started, or the chat's latest run if `requestId` is undefined.
 * @param {string} chatId
 * @param {string} [requestId]
 * @returns {Run | undefined}
 */
export function findRun(chatId, requestId) {
  return [...runs].findLast((run) => run.chatId === chatId && (!requestId || run.requestId === requestId));
}

/**
 * @param {string} chatId
 * @returns {void}
 */
export function stopAllRuns(chatId) {
  for (const run of runs) if (run.chatId === chatId) run.stop();
}
