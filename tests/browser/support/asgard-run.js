// One run of the Asgard test server's agent, which a test plays frame by frame.

/** `tool_call.start` travels under the key `toolCallStart`. */
const factKey = (type) => type.replace(/[._](.)/g, (_, letter) => letter.toUpperCase());

export function envelope(type, fact, { requestId, customChannelId }) {
  return {
    eventType: `asgard.${type}`,
    requestId,
    namespace: "test",
    botProviderName: "bot",
    customChannelId,
    fact: { runDone: null, runError: null, [factKey(type)]: fact },
  };
}

export class Run {
  /** Whether the client has asked to stop it. */
  isSuspended = false;
  isOver = false;

  #channel;
  #calls = 0;
  #messages = 0;

  /** `request` is the body of the POST that started it. */
  constructor(channel, id, request) {
    this.#channel = channel;
    this.id = id;
    this.request = request;
  }

  /** Sends any event, named without `asgard.`: `emit("channel.title.update", { title })`. Ignored once the run is over. */
  emit(type, fact = {}) {
    if (!this.isOver) this.#channel.publish(type, fact, this.id);
    return this;
  }

  /** Writes a string or bytes to the open streams as they are, unrecorded. */
  raw(bytes) {
    this.#channel.write(bytes);
    return this;
  }

  /** Starts a message, to be continued with `.delta(text)` and `.complete()`. `kind` may be `message.thinking` or `message.canvas`. */
  message({ kind = "message", ...fields } = {}) {
    const blank = {
      messageId: `${this.id}-m${this.#messages++}`,
      replyToCustomMessageId: this.request.customMessageId ?? "",
      text: "",
      payload: null,
      isDebug: false,
      idx: null,
      template: null,
      ...fields,
    };
    const send = (stage, changes) => this.emit(`${kind}.${stage}`, { message: { ...blank, ...changes } });
    const deltas = [];
    send("start", { template: null });
    const message = {
      id: blank.messageId,
      delta(text) {
        send("delta", { text, idx: deltas.push(text) - 1, template: null });
        return message;
      },
      complete: (changes) => send("complete", { text: deltas.join(""), ...changes }),
    };
    return message;
  }

  /** A whole message. An array is sent as one delta an item. `fields` may hold `template` or `parentToolUseId`. */
  text(text, fields) {
    const message = this.message(fields);
    for (const delta of [text].flat()) message.delta(delta);
    return message.complete();
  }

  thinking(text, fields) {
    return this.text(text, { kind: "message.thinking", ...fields });
  }

  /**
   * Starts a tool call, to be ended with `.complete(result, fields)` or `.fail(result)`, here or by a later run's `complete`.
   * `options` may hold `reason`, `toolsetName`, `toolUseId` and `parentToolUseId`.
   */
  call(toolName, parameter = {}, { reason = "", toolsetName = "", ...fields } = {}) {
    const callSeq = this.#calls++;
    const toolCall = { toolsetName, toolName, parameter, reason };
    const fact = { processId: `${this.id}-p`, callSeq, toolUseId: `${this.id}-t${callSeq}`, toolCall, ...fields };
    this.emit("tool_call.start", fact);
    const call = {
      id: fact.toolUseId,
      fact,
      complete: (result, extra) => this.complete(call, result, extra),
      fail: (result) => this.complete(call, result, { isError: true }),
    };
    return call;
  }

  /** Ends a call of this run or, after a consent, of the one before. `fields` may hold `isError` and `toolUseResultSidecar`. */
  complete(call, toolCallResult = "", fields = {}) {
    return this.emit("tool_call.complete", { ...call.fact, toolCallResult, ...fields });
  }

  /** A whole tool call. */
  tool(toolName, parameter, result, options) {
    return this.call(toolName, parameter, options).complete(result);
  }

  /** Asks for consent to these calls and ends the run. The answer starts the next, whose `request.toolCallConsents` holds it. */
  askConsent(...calls) {
    const pendingCalls = calls.map(({ id, fact }) => ({ toolCallId: id, ...fact.toolCall, alreadyAllowed: false }));
    this.emit("tool_call.consent", { processId: `${this.id}-p`, pendingCalls }).done();
  }

  done() {
    this.emit("run.done").#end("IDLE");
  }

  error(message, code = "INTERNAL") {
    this.emit("run.error", { error: { message, code, inner: "", location: {} } }).#end("ERROR");
  }

  /** Fails as some relays do: the streams close with no terminal, and only the channel's metadata tells. */
  crash() {
    this.#end("ERROR");
  }

  /** Drops the open connections, or with `clean` ends them properly. The run goes on. */
  cut({ clean = false } = {}) {
    this.#channel.disconnect({ clean });
    return this;
  }

  #end(runState) {
    if (this.isOver) return;
    this.isOver = true;
    this.#channel.endRun(runState);
  }
}
