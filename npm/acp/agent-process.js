// An ACP agent as a child process that exchanges JSON-RPC messages on stdio.

import { spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import { ErrorCode, createError, formatMessage, parseMessage } from "./json-rpc.js";

/** @import { Message, Outcome } from "./json-rpc.js" */
/** @typedef {{ command: string[], cwd: string, env?: NodeJS.ProcessEnv }} AgentOptions */

/** How long stdout is still read after the exit. A process that the agent started can keep the pipe open. */
const DRAIN_TIMEOUT_MS = 500;

/** Emits `message` for each request or notification of the agent, and `exit` once, after failing the open requests. */
export class AgentProcess extends EventEmitter {
  #child;
  /** @type {Map<unknown, (outcome: Outcome) => void>} */
  #pendingRequests = new Map();
  #requestCount = 0;
  #partialLine = "";
  /** @type {Outcome | undefined} */
  #exitError;

  /** @param {AgentOptions} options */
  constructor({ command: [program, ...args], cwd, env }) {
    super();
    const child = (this.#child = spawn(program, args, { cwd, env, stdio: ["pipe", "pipe", "inherit"] }));
    child.on("spawn", () => this.emit("spawn"));
    child.on("error", (error) => this.#handleExit(error.message));
    child.on("exit", () => setTimeout(() => child.stdout.destroy(), DRAIN_TIMEOUT_MS).unref());
    child.on("close", (code, signal) => this.#handleExit(signal ?? `exit code ${code}`));
    // A write fails with EPIPE only if the agent is exiting, which `close` reports.
    child.stdin.on("error", () => {});
    child.stdout.setEncoding("utf8").on("data", (text) => this.#readLines(String(text)));
  }

  /** @param {Message} message */
  send(message) {
    this.#child.stdin.write(`${formatMessage(message)}\n`);
  }

  /**
   * @param {string} method
   * @param {unknown} params
   * @returns {Promise<Outcome>} Never rejects.
   */
  async request(method, params) {
    if (this.#exitError) return this.#exitError;
    const id = ++this.#requestCount;
    this.send({ id, method, params });
    return new Promise((resolve) => this.#pendingRequests.set(id, resolve));
  }

  stop() {
    this.#child.stdin.end();
    this.#child.kill();
  }

  /**
   * `node:readline` would also split at U+2028 and U+2029, which JSON strings may contain.
   * @param {string} text
   */
  #readLines(text) {
    const lines = text.split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? "";
    for (const line of lines.filter((line) => line.trim())) {
      const message = parseMessage(line);
      if (!message) {
        // Some agents log to stdout.
        console.error(line);
      } else if (message.method) {
        this.emit("message", message);
      } else {
        this.#pendingRequests.get(message.id)?.(message.error ? { error: message.error } : { result: message.result ?? {} });
        this.#pendingRequests.delete(message.id);
      }
    }
  }

  /** @param {string} reason */
  #handleExit(reason) {
    if (this.#exitError) return;
    this.#exitError = createError(ErrorCode.AGENT_EXITED, reason);
    for (const resolve of this.#pendingRequests.values()) resolve(this.#exitError);
    this.emit("exit", reason);
  }
}
