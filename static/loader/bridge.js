// The host's end of the `MessageChannel` to src/embed/bridge.rs. Each message is a JSON object with a `type`.

/** @typedef {{ type: string, [field: string]: unknown }} Command */
/** @typedef {{ type: string, id: number, detail: any, epoch?: number }} PageMessage A message about a conversation has its `epoch`. */

/** @type {(key: string, value: unknown) => unknown} As JSON, a `Headers` object would be empty. */
const replaceHeaders = (_, value) => (value instanceof Headers ? Object.fromEntries(value) : value);

/**
 * @param {(message: PageMessage, signal: AbortSignal) => unknown} handleCall Runs the host's function that `message` names.
 * @param {(message: PageMessage) => void} handleEvent
 */
export function createBridge(handleCall, handleEvent) {
  /** @type {Command[]} */
  const queue = [];
  /** @type {Map<number, AbortController>} The page's calls that are running. */
  const calls = new Map();
  /** @type {Map<number, (response: { value?: unknown, error?: string }) => void>} The host's unanswered requests. */
  const requests = new Map();
  let lastRequestId = 0;
  /** @type {MessagePort | undefined} */
  let port;

  /** @type {(command: Command) => void} Queues `command` until the page has connected. */
  const post = (command) => {
    if (port) return port.postMessage(JSON.stringify(command, replaceHeaders));
    if (command.type === "update" && queue.at(-1)?.type === "update") queue.pop();
    queue.push(command);
  };

  /** @type {(message: PageMessage) => Promise<void>} */
  const respond = async (message) => {
    const { id } = message;
    const controller = new AbortController();
    const isCurrent = () => calls.get(id) === controller;
    calls.set(id, controller);
    try {
      const value = await handleCall(message, controller.signal);
      if (isCurrent()) post({ type: "answer", id, value });
    } catch (error) {
      if (isCurrent()) post({ type: "answer", id, error: `${/** @type {any} */ (error)?.message ?? error}` });
    }
    if (isCurrent()) calls.delete(id);
  };

  return {
    post,

    /** @type {(command: Command) => Promise<any>} */
    request: (command) =>
      new Promise((resolve, reject) => {
        const id = ++lastRequestId;
        requests.set(id, ({ value, error }) => {
          requests.delete(id);
          if (error) reject(new Error(`YewChatbot: ${error}`));
          else resolve(value);
        });
        post({ ...command, id });
      }),

    /** @type {(pagePort: MessagePort) => void} */
    connect(pagePort) {
      port = pagePort;
      port.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if (message.type === "ask") respond(message);
        else if (message.type === "abort") calls.get(message.id)?.abort();
        else if (message.type === "response") requests.get(message.id)?.(message.detail);
        else handleEvent(message);
      };
      queue.splice(0).forEach(post);
      post({ type: "flush" });
    },

    hasPort: () => !!port,

    /** @type {(error?: string) => void} Aborts the page's calls, and rejects the host's requests with `error`. */
    close(error = "the chat was unloaded") {
      port?.close();
      port = undefined;
      for (const call of calls.values()) call.abort();
      calls.clear();
      for (const settle of requests.values()) settle({ error });
    },
  };
}
