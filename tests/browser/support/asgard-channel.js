// One conversation on the Asgard test server: its transcript, its live run and the streams that follow it.

import { envelope, Run } from "./asgard-run.js";

/** The events that enter the transcript. The others take no number, and carry the cursor of the entry before. */
const DURABLE = /^(message\.(user|feedback|(thinking\.|canvas\.)?complete)|tool_call\.complete)$/;

export class Channel {
  title = null;
  runState = "IDLE";
  conversationStatus = null;
  /** The live run, if any. */
  run = null;
  /** The frame of the consent that the channel is paused on, if any. */
  consent = null;
  /** The tools allowed always, as `toolset/tool`. */
  allowList = new Set();

  #frames = [];
  #cursor = 0;
  #streams = new Set();

  constructor(id) {
    this.id = id;
  }

  get metadata() {
    const { id: customChannelId, title, runState, conversationStatus } = this;
    return { customChannelId, title, runState, conversationStatus, lastActivityAt: Date.now(), launchedSandboxes: [] };
  }

  get cursor() {
    return this.#cursor;
  }

  /** How many responses are following the live run. */
  get connections() {
    return this.#streams.size;
  }

  hasReply(messageId) {
    return this.#frames.some(({ type, fact }) => type === "message.complete" && fact.message.messageId === messageId);
  }

  /** Starts a run, streamed to `response` if there is one. */
  startRun(id, request, { response, ...userFields } = {}) {
    this.#settleConsent(request.toolCallConsents ?? []);
    this.run = new Run(this, id, request);
    this.runState = "RUNNING";
    if (request.text || request.blobIds?.length) {
      const { text, customMessageId, blobIds } = request;
      // Published before the stream joins: a user's message appears only in a replay.
      this.publish("message.user", { messageId: `${id}-user`, text, customMessageId, blobIds, ...userFields }, id);
    }
    if (response) this.#follow(response);
    return this.run.emit("run.init");
  }

  endRun(runState) {
    this.run = null;
    this.runState = runState;
    this.disconnect({ clean: true });
  }

  publish(type, fact, requestId) {
    const isDurable = DURABLE.test(type);
    const frame = { type, fact, requestId, isDurable, id: isDurable ? ++this.#cursor : this.#cursor };
    this.#frames.push(frame);
    if (type === "channel.title.update") this.title = fact.title;
    if (type === "channel.status.update") this.conversationStatus = fact.status;
    if (type === "tool_call.consent") this.consent = frame;
    this.write(this.#encode(frame));
  }

  write(bytes) {
    for (const stream of this.#streams) stream.write(bytes);
  }

  /** Streams the transcript after `cursor`, then the live run or a made-up end. */
  rejoin(response, cursor, { replaysTransients, replaysConsent }) {
    const after = Number(cursor ?? 0);
    const requestId = this.run?.id ?? "replay";
    const isMissed = (frame) =>
      frame.isDurable
        ? frame.id > after
        : replaysTransients && frame.requestId === requestId && frame.id >= after && frame.type !== "run.init";
    const frames = [{ type: "run.init", fact: {}, requestId, id: after }, ...this.#frames.filter(isMissed)];
    if (!this.run) {
      if (replaysConsent && this.consent) frames.push(this.consent);
      frames.push({ type: "run.done", fact: {}, requestId, id: this.#cursor });
    }
    for (const frame of frames) response.write(this.#encode(frame));
    if (this.run) this.#follow(response);
    else response.end();
  }

  disconnect({ clean }) {
    // Ending the socket, unlike destroying it, first delivers what was written.
    for (const stream of this.#streams) (clean ? stream : stream.socket)?.end();
    this.#streams.clear();
  }

  /** Forgets the conversation, but not the allow-list. */
  clear() {
    this.run?.done();
    this.#frames = [];
    this.title = this.consent = this.conversationStatus = null;
  }

  #settleConsent(answers) {
    for (const { toolCallId, toolsetName, toolName } of this.consent?.fact.pendingCalls ?? []) {
      const isAlways = answers.some((answer) => answer.toolCallId === toolCallId && answer.result === "ALLOW_ALWAYS");
      if (isAlways) this.allowList.add(`${toolsetName}/${toolName}`);
    }
    this.consent = null;
  }

  #follow(response) {
    this.#streams.add(response);
    response.on("close", () => this.#streams.delete(response));
  }

  #encode({ type, fact, requestId, id }) {
    const data = envelope(type, fact, { requestId, customChannelId: this.id });
    return `id: ${id}\nevent: ${data.eventType}\ndata: ${JSON.stringify(data)}\n\n`;
  }
}
