// Shares one agent process between any number of clients.
//
// Each request to the agent is rebuilt from known fields. `cwd`, `mcpServers` and an agent's `_meta` options can name
// commands to run, so a client never sets them.

import { AgentProcess } from "./agent-process.js";
import { ErrorCode, createError } from "./json-rpc.js";
import { Session } from "./session.js";

/** @import { AgentOptions } from "./agent-process.js" */
/** @import { Message, Outcome, Peer } from "./json-rpc.js" */
/** @typedef {Peer & { close: (exitReason: string) => void }} Client */

const INITIALIZE_PARAMS = { protocolVersion: 1, clientCapabilities: { elicitation: { form: {} }, _meta: { terminal_output: true } } };
const FORWARDED_REQUESTS = ["session/request_permission", "elicitation/create"];
/** An unused session is closed after this time, if the agent can load it again. Claude runs a process for each. */
const SESSION_TIMEOUT_MS = 600_000;

/** The state of one run of the agent. After `agent` has exited, clients must connect to a new `Bridge`. */
export class Bridge {
  agent;
  #cwd;
  /** @type {Set<Client>} */
  #clients = new Set();
  /** @type {Map<string, Session>} */
  #sessions = new Map();
  /** @type {Map<string, NodeJS.Timeout>} */
  #closeTimers = new Map();
  #initializing;

  /** @param {AgentOptions} options */
  constructor(options) {
    this.#cwd = options.cwd;
    this.agent = new AgentProcess(options);
    this.agent.on("message", (message) => this.#handleAgentMessage(message));
    // The errors of the open requests are sent first, in microtasks.
    this.agent.on("exit", (reason) => setImmediate(() => this.#clients.forEach((client) => client.close(reason))));
    this.#initializing = this.agent.request("initialize", INITIALIZE_PARAMS);
  }

  /** @param {Client} client */
  addClient(client) {
    this.#clients.add(client);
  }

  /** @param {Client} client */
  removeClient(client) {
    this.#clients.delete(client);
    for (const [sessionId, session] of this.#sessions) if (session.detach(client)) this.#scheduleClose(sessionId);
  }

  /**
   * @param {Client} client
   * @param {Message} message
   */
  async handleClientMessage(client, message) {
    const { id, method, params } = message;
    if (!method) {
      for (const session of this.#sessions.values()) session.respond(message, client);
    } else if (id === undefined) {
      if (method === "session/cancel") this.#sessions.get(params?.sessionId)?.cancelPrompt();
    } else {
      const outcome = await this.#handleRequest(client, id, method, params ?? {});
      if (outcome) client.send({ id, ...outcome });
    }
  }

  /**
   * @param {Client} client
   * @param {Message["id"]} id
   * @param {string} method
   * @param {any} params
   * @returns {Promise<Outcome | void>} The response, unless it has been sent.
   */
  async #handleRequest(client, id, method, params) {
    const { sessionId, cursor, configId, value, modeId, modelId } = params;
    switch (method) {
      case "initialize": {
        const { result, error } = await this.#initializing;
        return error ? { error } : { result: { ...result, agentCapabilities: { ...result.agentCapabilities, loadSession: true } } };
      }
      case "session/new":
      case "session/load": {
        const { result, error } = await (method === "session/new" ? this.#createSession() : this.#loadSession(sessionId));
        if (error) return { error };
        const openedId = method === "session/new" ? result.sessionId : sessionId;
        return this.#clients.has(client) ? this.#getSession(openedId).attach(client, id, method) : this.#scheduleClose(openedId);
      }
      case "session/list":
        return this.agent.request(method, { cwd: this.#cwd, cursor });
      case "session/delete": {
        const outcome = await this.agent.request(method, { sessionId });
        if (!outcome.error) this.#sessions.delete(sessionId);
        return outcome;
      }
      case "session/prompt":
        return this.#withSession(sessionId, (session) => session.runPrompt(client, params).finally(() => this.#scheduleClose(sessionId)));
      case "session/set_config_option":
      case "session/set_mode":
      case "session/set_model":
        return this.#withSession(sessionId, async (session) => {
          const outcome = await this.agent.request(method, { sessionId, configId, value, modeId, modelId });
          if (!outcome.error) session.updateState({ configOptions: outcome.result.configOptions, modeId, modelId });
          return outcome;
        });
      default:
        return createError(ErrorCode.METHOD_NOT_FOUND, `Method not found: ${JSON.stringify(method)}`);
    }
  }

  /** @returns {Promise<Outcome>} */
  async #createSession() {
    const outcome = await this.agent.request("session/new", { cwd: this.#cwd, mcpServers: [] });
    if (!outcome.error) Object.assign(this.#getSession(outcome.result.sessionId), { opening: Promise.resolve(outcome), state: outcome.result });
    return outcome;
  }

  /**
   * Loads a session from the agent once. Later loads replay the bridge's log.
   * @param {string} sessionId
   * @returns {Promise<Outcome>}
   */
  #loadSession(sessionId) {
    const session = this.#getSession(sessionId);
    return (session.opening ??= this.#initializing.then(async ({ result }) => {
      const method = result?.agentCapabilities?.loadSession ? "session/load" : "session/resume";
      const outcome = await this.agent.request(method, { sessionId, cwd: this.#cwd, mcpServers: [] });
      if (outcome.error) this.#sessions.delete(sessionId);
      else session.state = outcome.result;
      return outcome;
    }));
  }

  /**
   * @param {string} sessionId
   * @param {(session: Session) => Promise<Outcome>} handle
   * @returns {Promise<Outcome>}
   */
  async #withSession(sessionId, handle) {
    const session = this.#sessions.get(sessionId);
    return session?.opening ? handle(session) : createError(ErrorCode.NOT_FOUND, `The session ${JSON.stringify(sessionId)} is not loaded.`);
  }

  /**
   * Adds the session if it is unknown: its first updates can precede the response to `session/new`.
   * @param {string} sessionId
   * @returns {Session}
   */
  #getSession(sessionId) {
    return this.#sessions.getOrInsertComputed(sessionId, () => new Session(sessionId, this.agent));
  }

  /** @param {string} sessionId */
  #scheduleClose(sessionId) {
    const closeSession = async () => {
      this.#closeTimers.delete(sessionId);
      const capabilities = (await this.#initializing).result?.agentCapabilities;
      if (!capabilities?.loadSession || !capabilities.sessionCapabilities?.close || !this.#sessions.get(sessionId)?.isUnused) return;
      this.#sessions.delete(sessionId);
      await this.agent.request("session/close", { sessionId });
    };
    clearTimeout(this.#closeTimers.get(sessionId));
    this.#closeTimers.set(sessionId, setTimeout(closeSession, SESSION_TIMEOUT_MS).unref());
  }

  /** @param {Message} message */
  #handleAgentMessage(message) {
    const { id, method = "", params } = message;
    if (id !== undefined) {
      const session = FORWARDED_REQUESTS.includes(method) ? this.#sessions.get(params?.sessionId) : undefined;
      if (session) session.handleRequest(message);
      else this.agent.send({ id, ...createError(ErrorCode.METHOD_NOT_FOUND, `Method not found: ${JSON.stringify(method)}`) });
    } else if (method === "session/update" && params?.sessionId) {
      this.#getSession(params.sessionId).handleUpdate(params);
    } else if (method === "$/cancel_request") {
      for (const session of this.#sessions.values()) session.cancelRequest(params?.requestId);
    }
  }
}
