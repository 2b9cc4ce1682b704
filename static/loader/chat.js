// One mounted chat: its public methods, composed from a connection and, without a `target`, a popup.

import { completeForgetInBackground, createConnection } from "./connection.js";
import { bindListen } from "./dom.js";
import { createEmitter } from "./emitter.js";
import { getForgetRequests, requestForget } from "./forget.js";
import { isPhone } from "./launcher.js";
import { resolveMessages } from "./messages.js";
import { isReloadedDocument } from "./page-id.js";
import { createPopup } from "./popup.js";
import { getUser } from "./session.js";
import { validateTool } from "./tools.js";

/** @import { Chat, MountOptions } from "./types.js" */

/** The percentages apply only where the target has a size of its own. */
const INLINE_CSS = "display:block;border:0;width:400px;min-width:100%;max-width:100%;height:560px;min-height:100%;max-height:100%";

/**
 * @param {URL} pageUrl
 * @param {MountOptions} options
 * @param {string} instanceId
 * @param {string} side The launcher's corner.
 * @param {number} row The launcher's index in its corner.
 * @param {() => void} onDestroy
 * @returns {[Chat, (options?: MountOptions, keepsListeners?: boolean) => void]} The chat, and a function that mounts it again.
 */
export function createChat(pageUrl, options, instanceId, side, row, onDestroy) {
  const controller = new AbortController();
  const { signal } = controller;
  const listen = bindListen(signal);
  const { on, emit, clear } = createEmitter();
  let { target } = options;
  let isFullScreen = false;

  const findParent = () => (typeof target === "string" ? document.querySelector(target) : (target ?? popup?.layer));

  const render = () => {
    if (signal.aborted) return;
    const appearance = popup?.status.appearance;
    const messages = resolveMessages(options.locale ?? appearance?.locale, options.title ?? appearance?.title);
    frame.render(popup?.render(messages[0], options.accent) ?? INLINE_CSS, messages);
  };

  const update = () => {
    if (session.refresh() && popup) {
      popup.status.unread = 0;
      if (!bridge.hasPort()) popup.status.state = "idle";
    }
    sync();
    render();
  };

  const load = () => {
    const parent = findParent();
    if (!parent || signal.aborted) return;
    if (frame.isLoadedIn(parent)) return frame.retry();
    // A snapshot of the page, as Turbo restores it, holds a clone of the frame that no loader serves.
    document.getElementById(instanceId)?.remove();
    dropPort();
    frame.load(parent);
  };

  /** Starts the conversation, which a hover alone does not. */
  const start = () => {
    if (!isStarted) {
      isStarted = true;
      sync();
    }
    load();
  };

  const focus = () => {
    popup?.focus(bridge.hasPort());
    if (bridge.hasPort() && document.activeElement === frame.element) bridge.post({ type: "focus" });
  };

  /** @type {(message: string) => void} */
  const reportError = (message) => {
    console.warn(message);
    emit("error", { message });
  };

  /** @type {(type: string, detail: any) => void} */
  const handleEvent = (type, detail) => {
    if (type === "connect") return focus();
    if (type === "escape") return popup?.dismiss();
    if (type === "load" && detail) reportError(detail);
    if (popup) {
      const { status } = popup;
      if (type in status) /** @type {any} */ (status)[type] = detail;
      if (type === "message" && detail.role !== "user" && !status.isOpen) status.unread++;
      if (type === "appearance" && !frame.isLoadedIn(popup.layer)) frame.remove();
    }
    if (type !== "toolCall" && type !== "data") render();
    emit(type, detail);
  };

  /** @type {(command: import("./bridge.js").Command) => void} */
  const post = (command) => {
    start();
    bridge.post(command);
  };

  /** @type {(method: string, argument?: unknown) => Promise<any>} */
  const request = (method, argument) => {
    const response = bridge.request({ type: "request", method, argument });
    if (signal.aborted) bridge.close();
    start();
    return response;
  };

  /** @type {Chat} */
  const chat = {
    on,
    send: (text, { payload } = {}) => post({ type: "send", text, payload }),
    stop: () => post({ type: "stop" }),
    reset: () => post({ type: "reset" }),
    setDraft(text) {
      if (typeof text !== "string") throw new TypeError("YewChatbot: draft must be of type string");
      post({ type: "setDraft", text });
    },
    getMessages: () => request("getMessages"),
    listConversations: () => request("listConversations"),
    newConversation: () => request("newConversation"),
    openConversation: (id) => request("openConversation", id),
    open() {
      if (!popup || popup.status.isOpen || signal.aborted) return;
      popup.open();
      start();
      render();
      focus();
    },
    close() {
      // Only the host can hide its own `target`.
      if (popup?.status.isOpen === false) return;
      popup?.close();
      render();
      emit("close");
    },
    forget() {
      const completion = requestForget(pageUrl, session.identity.user);
      if (signal.aborted) completeForgetInBackground(pageUrl, instanceId, options);
      else load();
      // This also keeps a caller that ignores the promise from getting an unhandled rejection.
      completion.catch(({ message }) => reportError(message));
      return completion;
    },
    update(changes) {
      options = { ...options, ...changes };
      if (getUser(options) !== session.identity.user) options.history = changes.history;
      update();
    },
    registerTool(tool, handler) {
      const definition = validateTool(tool, handler);
      tools.set(definition.name, [definition, handler]);
      sync();
      return () => {
        if (tools.get(definition.name)?.[1] === handler && tools.delete(definition.name)) sync();
      };
    },
    destroy() {
      if (signal.aborted) return;
      controller.abort();
      bodyObserver.disconnect();
      unsubscribe();
      clear();
      bridge.close();
      frame.remove();
      popup?.remove();
      onDestroy();
      if ([...getForgetRequests(pageUrl).values()].some(({ settle }) => settle)) completeForgetInBackground(pageUrl, instanceId, options);
    },
  };

  const getViewState = () => {
    isFullScreen = !target && isPhone();
    return { isWanted: isStarted, isFullScreen };
  };
  const { tools, session, bridge, frame, sync, dropPort } = createConnection(pageUrl, instanceId, listen, () => options, getViewState, handleEvent);
  const unsubscribe = session.subscribe(
    listen,
    () => chat.update({ history: undefined }),
    () => {
      if (popup?.status.survivesNavigation === false) popup.status.unread = 0;
      update();
    },
  );
  const handleResize = () => (isFullScreen === isPhone() ? render() : update());
  /** @type {ReturnType<typeof createPopup> | undefined} */
  const popup = target ? undefined : createPopup(side, row, session.identity, frame.element, listen, chat, load, handleResize);
  let isStarted = !popup || popup.status.isOpen || popup.status.state !== "idle";

  /** The popup is outside `<body>`, so that a router that replaces the body leaves it running. */
  const attach = () => {
    if (popup && !popup.layer.isConnected) {
      frame.remove();
      document.documentElement.append(popup.layer);
      if (isReloadedDocument() || !popup.status.appearance) frame.loadAppearance(popup.layer, options.bot);
    }
    if (isStarted || getForgetRequests(pageUrl).size) load();
    render();
  };
  const bodyObserver = new MutationObserver(attach);
  const initialize = () => {
    if (!findParent()) {
      chat.destroy();
      throw new TypeError(`YewChatbot: no element matches the target ${target}`);
    }
    attach();
    bodyObserver.observe(document.documentElement, { childList: true });
  };

  frame.element.id = instanceId;
  sync();
  if (document.readyState === "loading" && (!document.body || typeof target === "string")) listen(document, "DOMContentLoaded", initialize);
  else initialize();

  return [
    chat,
    (nextOptions = options, keepsListeners) => {
      if (!keepsListeners) {
        clear();
        tools.clear();
      }
      options = nextOptions;
      target = options.target;
      update();
      attach();
    },
  ];
}
