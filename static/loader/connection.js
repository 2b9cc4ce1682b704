// Keeps one chat page in step with the host: its options, its user, and the host's functions that it calls.

import { createBridge } from "./bridge.js";
import { bindListen } from "./dom.js";
import { completeForget, FORGET_TIMEOUT_MS, getForgetRequests } from "./forget.js";
import { createFrame } from "./frame.js";
import { createSession } from "./session.js";
import { VERSION } from "./version.js";

/** @import { Listen } from "./dom.js" */
/** @import { Handler, MountOptions, Tool } from "./types.js" */

/**
 * @param {URL} pageUrl
 * @param {string} instanceId
 * @param {Listen} listen
 * @param {() => MountOptions} getOptions
 * @param {() => object} getViewState The fields of the `update` message that describe the frame on screen.
 * @param {(type: string, detail?: any) => void} onEvent Also gets `connect`, and `load` with the error of a failed load.
 */
export function createConnection(pageUrl, instanceId, listen, getOptions, getViewState, onEvent) {
  /** @type {Map<string, [Tool, Handler]>} */
  const tools = new Map();
  const session = createSession(pageUrl, instanceId, getOptions);

  const bridge = createBridge(
    ({ detail, epoch }, signal) => {
      const { headers, conversationSource } = /** @type {any} */ (getOptions());
      // One user's request must not get the next user's headers, or run their tools.
      if (epoch !== session.identity.epoch) throw new Error("the conversation changed");
      if (!detail) return headers();
      return detail.method ? conversationSource[detail.method](...detail.arguments) : tools.get(detail.name)?.[1](detail, signal);
    },
    ({ type, detail, epoch }) => {
      if (epoch && epoch !== session.identity.epoch) return;
      if (type === "storeChannel") return session.storeChannel(detail) && sync();
      if (type === "forgotten") completeForget(pageUrl, detail);
      onEvent(type, detail);
    },
  );

  /** @type {MessagePort | undefined} The page's shell also gets each update, since it shows before the bridge connects. */
  let shellPort;

  const sync = () => {
    const options = getOptions();
    const command = {
      type: "update",
      version: VERSION,
      options: { ...options, target: undefined, conversationSource: undefined },
      sourceMethods: options.conversationSource && Object.keys(options.conversationSource),
      asksForHeaders: typeof options.headers === "function",
      tools: [...tools.values()].map(([tool]) => tool),
      ...session.serialize(),
      ...getViewState(),
    };
    shellPort?.postMessage(JSON.stringify(command));
    bridge.post(command);
  };

  /** A page that loads again has none of the previous page's state. */
  const dropPort = () => {
    if (!bridge.hasPort()) return;
    bridge.close();
    sync();
  };

  const frame = createFrame(
    pageUrl,
    listen,
    (data, port) => {
      if (data?.appearance) onEvent("appearance", data.appearance);
      if (!port) return;
      if (data !== "yew-chatbot") {
        shellPort = port;
        return sync();
      }
      dropPort();
      bridge.connect(port);
      onEvent("connect");
    },
    (error) => {
      dropPort();
      if (error) bridge.close(error);
      onEvent("load", error);
    },
  );

  return { tools, session, bridge, frame, sync, dropPort };
}

/** @type {(pageUrl: URL, instanceId: string, options: MountOptions) => void} Completes `forget()` for a destroyed chat. */
export const completeForgetInBackground = (pageUrl, instanceId, options) => {
  const controller = new AbortController();
  const stop = () => {
    controller.abort();
    clearTimeout(timer);
    bridge.close();
    frame.remove();
  };
  const timer = setTimeout(stop, FORGET_TIMEOUT_MS);
  const stopIfComplete = () => getForgetRequests(pageUrl).size || stop();
  const { bridge, frame, sync } = createConnection(pageUrl, instanceId, bindListen(controller.signal), () => options, () => ({}), stopIfComplete);
  sync();
  frame.element.hidden = true;
  frame.load(document.documentElement);
};
