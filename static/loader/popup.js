// The behaviour of a chat behind a launcher: opening, closing, focus, Back, and the state that survives a navigation.

import { createLauncher, getViewport, isPhone } from "./launcher.js";
import { computeHash, readEntry, writeEntry } from "./storage.js";

/** @import { Listen } from "./dom.js" */
/** @import { LauncherState } from "./launcher.js" */
/** @import { Identity } from "./session.js" */
/** @import { Options } from "./types.js" */
/** @typedef {Pick<Options, "accent" | "title" | "locale">} Appearance */

/** Whether the current history entry is the one that a full-screen chat has pushed. */
const hasHistoryEntry = () => history.state?.yewChatbot;

/**
 * @param {string} side
 * @param {number} row
 * @param {Identity} identity
 * @param {HTMLIFrameElement} frame
 * @param {Listen} listen
 * @param {{ open(): void, close(): void }} chat
 * @param {() => void} preload
 * @param {() => void} onResize
 */
export function createPopup(side, row, identity, frame, listen, chat, preload, onResize) {
  const [layer, button, render] = createLauncher(side, row);
  const key = `yew-chatbot:${identity.seat}`;
  /** @type {LauncherState & { survivesNavigation: boolean, badgeKey?: string, appearance: Appearance | null }} */
  const status = { isOpen: false, state: "idle", unread: 0, survivesNavigation: true, labels: {}, appearance: null, ...readEntry("sessionStorage", key) };
  /** @type {HTMLElement} Gets the focus back when the chat closes. */
  let opener = button;
  /** @type {Element | null | undefined} The frame takes the focus only from this element. */
  let focusSource;

  /** Identifies the conversation that `state` and `unread` describe. */
  const computeBadgeKey = () => computeHash([identity.user, identity.generation, status.survivesNavigation || identity.pageId]);
  if ((status.badgeKey ?? computeBadgeKey()) !== computeBadgeKey()) {
    status.state = "idle";
    status.unread = 0;
  }

  const pushHistoryEntry = () => {
    if (status.isOpen && isPhone() && !hasHistoryEntry()) history.pushState({ ...history.state, yewChatbot: true }, "");
  };

  // `close()` leaves the history entry, because going back would cancel a navigation that the host starts next.
  const dismiss = () => {
    if (status.isOpen && hasHistoryEntry()) history.back();
    chat.close();
  };

  listen(button, "pointerenter", preload);
  listen(button, "focus", preload);
  listen(button, "click", () => (status.isOpen ? dismiss() : chat.open()));
  listen(document, "keydown", (event) => event.key === "Escape" && [button, document.body].includes(event.target) && dismiss());
  listen(window, "popstate", () => isPhone() && !hasHistoryEntry() && chat.close());
  listen(window, "beforeprint", () => (layer.style.display = "none"));
  listen(window, "afterprint", onResize);
  for (const type of ["resize", "scroll"]) {
    // Pinching an open chat must magnify it.
    listen(getViewport(), type, () => (status.isOpen && getViewport().scale > 1.01) || onResize());
  }
  pushHistoryEntry();

  return {
    layer,
    status,
    dismiss,

    /** @type {(title: string, accent?: string) => string} Also stores `status`. Returns the frame's CSS. */
    render(title, accent = "") {
      writeEntry("sessionStorage", key, { ...status, badgeKey: computeBadgeKey() });
      return render(status, title, CSS.supports("color", accent) ? accent : `var(--chatbot-accent,${status.appearance?.accent ?? "#3b55e6"})`);
    },

    open() {
      const active = /** @type {HTMLElement | null} */ (document.activeElement);
      status.isOpen = true;
      status.unread = 0;
      opener = active && active !== document.body ? active : button;
      // A user who is typing keeps the focus.
      focusSource = opener.matches(":read-write") ? undefined : active;
      pushHistoryEntry();
    },

    close() {
      status.isOpen = false;
      if (document.activeElement === frame) (opener.isConnected ? opener : button).focus({ preventScroll: true });
    },

    /** @type {(isLoaded: boolean) => void} Called again once the page has loaded, since Firefox may ignore it until then. */
    focus(isLoaded) {
      if (status.isOpen && document.activeElement === focusSource) frame.focus({ preventScroll: true });
      if (isLoaded) focusSource = undefined;
    },

    remove() {
      writeEntry("sessionStorage", key);
      layer.remove();
    },
  };
}
