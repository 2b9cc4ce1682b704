// The iframe, and the notice that replaces it if the chat page does not load.
//
// A cross-origin frame reports no errors. So static/boot.js announces each load, and a load that it does not announce
// has failed.

import { createElement, setStyle } from "./dom.js";
import { VERSION } from "./version.js";

/** @import { Listen } from "./dom.js" */
/** @import { Messages } from "./messages.js" */

const LOAD_TIMEOUT_MS = 20_000;
/** How long after the `load` event the announcement may arrive. */
const ANNOUNCEMENT_TIMEOUT_MS = 2000;

/**
 * @param {URL} pageUrl
 * @param {Listen} listen
 * @param {(data: any, port?: MessagePort) => void} onMessage Receives the frame's window messages.
 * @param {(error?: string) => void} onStatusChange `error` is given if the load has failed.
 */
export function createFrame(pageUrl, listen, onMessage, onStatusChange) {
  const element = createElement("iframe");
  const notice = createElement("div");
  const retryButton = createElement("button");
  const loadError = `Check baseUrl: there is no yew-chatbot ${VERSION} at ${pageUrl}`;
  /** The frame is for the chat page, and not for static/appearance.html. */
  let isChatRequested = false;
  let hasFailed = false;
  let loadCount = 0;
  let announcementCount = 0;
  let timer = 0;

  /** @type {(value: boolean) => void} */
  const setFailed = (value) => {
    if (hasFailed === value) return;
    hasFailed = value;
    onStatusChange(value ? loadError : undefined);
  };

  /** @type {(delayMs: number) => void} */
  const scheduleCheck = (delayMs) => {
    clearTimeout(timer);
    timer = setTimeout(() => setFailed(announcementCount < (loadCount || 1)), delayMs);
  };

  /** @type {(parent: ParentNode, path: string, bot?: string) => void} Inserts the frame anew, which adds no history entry. */
  const navigate = (parent, path, bot = "") => {
    element.remove();
    // The page posts to this origin alone, so a response proves it. A host's own variable may have replaced `origin`.
    element.src = `${new URL(path, pageUrl)}#loader=${location.origin === "null" ? self.origin : location.origin}&bot=${encodeURIComponent(bot)}`;
    parent.append(element);
  };

  /** @type {(parent: ParentNode) => void} */
  const load = (parent) => {
    loadCount = announcementCount = 0;
    isChatRequested = true;
    navigate(parent, "");
    scheduleCheck(LOAD_TIMEOUT_MS);
    setFailed(false);
  };

  const retry = () => {
    if (hasFailed && element.parentNode) load(element.parentNode);
  };

  element.allow = "clipboard-write";
  notice.role = "alert";
  notice.dataset.part = "error";
  retryButton.type = "button";
  listen(retryButton, "click", retry);
  listen(window, "online", retry);
  listen(element, "load", () => {
    if (!isChatRequested) return;
    loadCount++;
    scheduleCheck(ANNOUNCEMENT_TIMEOUT_MS);
  });
  listen(window, "message", ({ source, origin, data, ports }) => {
    if (source !== element.contentWindow || origin !== pageUrl.origin) return;
    if (data === "yew-chatbot:boot") {
      announcementCount++;
      setFailed(false);
    }
    if (!hasFailed) onMessage(data, ports[0]);
  });

  return {
    element,
    load,
    retry,

    /** @type {(parent: ParentNode) => boolean} */
    isLoadedIn: (parent) => isChatRequested && element.parentNode === parent,

    /** @type {(parent: ParentNode, bot?: string) => void} Loads only static/appearance.html, which reads `config.json`. */
    loadAppearance: (parent, bot) => navigate(parent, "appearance.html", bot),

    /** @type {(css: string, messages: Messages) => void} */
    render(css, [title, failure, retryLabel]) {
      element.title = title;
      setStyle(element, hasFailed ? "display:none" : css);
      if (!hasFailed) return notice.remove();
      setStyle(notice, `${css};display:grid;place-content:center;text-align:center;gap:20px;color:CanvasText`);
      if (notice.isConnected) return;
      retryButton.textContent = retryLabel;
      notice.replaceChildren(navigator.onLine ? `${failure} ${loadError}` : failure, retryButton);
      element.after(notice);
    },

    remove() {
      clearTimeout(timer);
      element.remove();
      notice.remove();
    },
  };
}
