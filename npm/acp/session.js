// One ACP session, which outlives the sockets of its clients.
//
// ACP version 1 cannot rejoin a running turn, so the bridge adds these extensions:
// - A prompt's `_meta["yew-chatbot"].messageId` becomes the `messageId` of its user message in a replay.
// - A `tool_call_update` with `_meta["yew-chatbot"].isRejected` records that a client rejected the call.
// - The result of `session/load` has `_meta["yew-chatbot"].isRunning`.
// - The notification `_yew-chatbot/turn_end` has the `result` or `error` of a prompt that another socket sent.

import { randomUUID } from "node:crypto";
import { ErrorCode, createError } from "./json-rpc.js";

/** @import { AgentProcess } from "./agent-process.js" */
/** @import { Message, Outcome, Peer } from "./json-rpc.js" */

const EXTENSION = "yew-chatbot";

export class Session {
  /** @type {Promise<Outcome> | undefined} The agent's response to `session/new` or `session/load`. */
  opening;
  /** @type {any} The result of `opening`, with the current mode, model and configuration. */
  state = {};
  #id;
  #agent;
  /** @type {Set<Peer>} */
  #clients = new Set();
  /** @type {Message[]} The notifications to replay. */
  #log = [];
  /** @type {Map<unknown, Message>} The agent's unanswered requests, by id. */
  #openRequests = new Map();
  #isRunning = false;

  /**
   * @param {string} id
   * @param {AgentProcess} agent
   */
  constructor(id, agent) {
    this.#id = id;
    this.#agent = agent;
  }

  /** Whether no client and no turn uses the session. */
  get isUnused() {
    return this.#clients.size === 0 && !this.#isRunning;
  }

  /**
   * Subscribes `client`, and sends it the history, the response to its request `id` and the open requests.
   * @param {Peer} client
   * @param {Message["id"]} id
   * @param {"session/new" | "session/load"} method
   */
  attach(client, id, method) {
    this.#clients.add(client);
    const response = { id, result: { ...this.state, _meta: { ...this.state._meta, [EXTENSION]: { isRunning: this.#isRunning } } } };
    // A client knows the id of a new session only from the response.
    const messages = method === "session/new" ? [response, ...this.#log] : [...this.#log, response];
    for (const message of [...messages, ...this.#openRequests.values()]) client.send(message);
  }

  /**
   * @param {Peer} client
   * @returns {boolean} Whether `client` was subscribed.
   */
  detach(client) {
    return this.#clients.delete(client);
  }

  /**
   * Runs a turn, which continues if `client` disconnects.
   * @param {Peer} client
   * @param {any} params
   * @returns {Promise<Outcome>}
   */
  async runPrompt(client, { prompt, _meta }) {
    if (!Array.isArray(prompt)) return createError(ErrorCode.INVALID_PARAMS, "`prompt` must be an array of content blocks.");
    if (this.#isRunning) return createError(ErrorCode.INVALID_REQUEST, "The session is already running a prompt.");
    const sessionId = this.#id;
    const messageId = _meta?.[EXTENSION]?.messageId ?? randomUUID();
    for (const content of prompt) {
      this.#publish({ method: "session/update", params: { sessionId, update: { sessionUpdate: "user_message_chunk", messageId, content } } }, client);
    }
    this.#isRunning = true;
    const outcome = await this.#agent.request("session/prompt", { sessionId, prompt });
    this.#isRunning = false;
    this.#cancelRequests();
    this.#publish({ method: `_${EXTENSION}/turn_end`, params: { sessionId, ...outcome } }, client);
    return outcome;
  }

  cancelPrompt() {
    this.#agent.send({ method: "session/cancel", params: { sessionId: this.#id } });
    this.#cancelRequests();
  }

  /** @param {any} params The parameters of the agent's `session/update`. */
  handleUpdate(params) {
    const { sessionUpdate, configOptions, currentModeId } = params.update ?? {};
    if (sessionUpdate === "config_option_update") this.updateState({ configOptions });
    if (sessionUpdate === "current_mode_update") this.updateState({ modeId: currentModeId });
    this.#publish({ method: "session/update", params });
  }

  /** @param {{ configOptions?: unknown, modeId?: string, modelId?: string }} change */
  updateState({ configOptions, modeId, modelId }) {
    if (configOptions) this.state.configOptions = configOptions;
    if (modeId && this.state.modes) this.state.modes = { ...this.state.modes, currentModeId: modeId };
    if (modelId && this.state.models) this.state.models = { ...this.state.models, currentModelId: modelId };
  }

  /** @param {Message} request A request of the agent, which stays open until a client responds. */
  handleRequest(request) {
    this.#openRequests.set(request.id, request);
    this.#broadcast(request);
  }

  /**
   * Forwards the first response to an open request, and withdraws the request from the other clients.
   * @param {Message} response
   * @param {Peer} [client] The sender of `response`.
   */
  respond({ id, result, error }, client) {
    const request = this.#openRequests.get(id);
    if (!request || (client && !this.#clients.has(client))) return;
    this.#openRequests.delete(id);
    this.#agent.send(error ? { id, error } : { id, result });
    this.#broadcast({ method: "$/cancel_request", params: { requestId: id } }, client);
    const option = request.params.options?.find((/** @type {any} */ option) => option.optionId === result?.outcome?.optionId);
    if (option?.kind?.startsWith("reject")) {
      const update = { ...request.params.toolCall, sessionUpdate: "tool_call_update", _meta: { [EXTENSION]: { isRejected: true } } };
      this.#publish({ method: "session/update", params: { sessionId: this.#id, update } }, client);
    }
  }

  /** @param {Message["id"]} id */
  cancelRequest(id) {
    const isPermission = this.#openRequests.get(id)?.method === "session/request_permission";
    this.respond({ id, result: isPermission ? { outcome: { outcome: "cancelled" } } : { action: "cancel" } });
  }

  #cancelRequests() {
    for (const request of this.#openRequests.values()) this.cancelRequest(request.id);
  }

  /**
   * @param {Message} notification
   * @param {Peer} [excludedClient]
   */
  #publish(notification, excludedClient) {
    this.#broadcast(notification, excludedClient);
    const lastParams = this.#log.at(-1)?.params;
    const merged = lastParams?.update && notification.params.update && mergeUpdates(lastParams.update, notification.params.update);
    if (merged) lastParams.update = merged;
    else this.#log.push(notification);
  }

  /**
   * @param {Message} message
   * @param {Peer} [excludedClient]
   */
  #broadcast(message, excludedClient) {
    for (const client of this.#clients) if (client !== excludedClient) client.send(message);
  }
}

/**
 * Compacts the log. Text arrives a token at a time, and OpenCode repeats a command's whole output in each update.
 * @param {any} first
 * @param {any} second
 * @returns {object | undefined} One update with the effect of both, if there is one.
 */
function mergeUpdates(first, second) {
  if (first.sessionUpdate !== second.sessionUpdate || first._meta || second._meta) return undefined;
  if (first.sessionUpdate === "tool_call_update" && first.toolCallId === second.toolCallId) {
    return { ...first, ...Object.fromEntries(Object.entries(second).filter(([, value]) => value !== null)) };
  }
  const isText = [first, second].every((update) => update.content?.type === "text");
  if (/^agent_(message|thought)_chunk$/.test(first.sessionUpdate) && isText && first.messageId === second.messageId) {
    return { ...first, content: { type: "text", text: first.content.text + second.content.text } };
  }
  return undefined;
}
