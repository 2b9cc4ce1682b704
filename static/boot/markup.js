// Fills the prerendered markup with the options. What is unknown keeps its space, and is invisible or neutral.

import { getVariantIndex } from "./variants.js";

/** @import { ShellOptions } from "./options.js" */
/** @import { Prerendered } from "./prerendered.js" */

/** `MIN_SIDEBAR_WIDTH_PX` in src/ui/conversations/panel.rs. */
const MIN_SIDEBAR_WIDTH_PX = 720;
const NEUTRAL_ACCENT = "#767676";

/** @type {(scope: ParentNode, name: string) => HTMLElement | null} */
export const findPart = (scope, name) => scope.querySelector(`[data-part="${name}"]`);

/** @type {(scope: ParentNode) => HTMLTextAreaElement | null} */
export const findComposer = (scope) => scope.querySelector('textarea[data-part="composer"]');

/** An on-screen keyboard has no Shift+Enter, so there Enter adds a line and the button sends. */
export const isTouchOnly = () => matchMedia("(hover: none) and (pointer: coarse)").matches;

/** @type {(element: HTMLElement | null) => void} */
const hide = (element) => element?.style.setProperty("visibility", "hidden");

/** @type {(queue: Element, messages: string[]) => void} Repeats the queue's one row for each message. */
function fillQueue(queue, messages) {
  const rows = messages.map((message) => {
    const row = /** @type {Element} */ (queue.children[0].cloneNode(true));
    row.querySelector(".ycb-queued-text")?.replaceChildren(message);
    return row;
  });
  if (rows.length) queue.replaceChildren(...rows);
  else queue.remove();
}

/**
 * Builds the chat's root element, and styles the document around it.
 * @param {Prerendered} prerendered
 * @param {ShellOptions} options
 * @param {string[]} messages Those that the user has sent.
 * @returns {HTMLElement}
 */
export function buildChat({ markup, defaults }, options, messages) {
  const { hasBuiltInText, variant, theme = defaults.theme, accent = defaults.accent } = options;
  const { title = hasBuiltInText ? undefined : null, placeholder = hasBuiltInText ? undefined : null } = options;
  const parser = Object.assign(document.createElement("div"), { innerHTML: markup[options.locale][getVariantIndex(variant)] });
  const chat = /** @type {HTMLElement} */ (parser.firstElementChild);

  const titleElement = findPart(chat, "title");
  if (title === null) hide(titleElement);
  else if (title !== undefined) titleElement?.replaceChildren(title);
  if (title !== null && titleElement) document.title = titleElement.textContent;
  const composer = findComposer(chat);
  // The CSS detects an empty field by its placeholder, so there must be one.
  if (placeholder !== undefined) composer?.setAttribute("placeholder", placeholder || " ");
  if (isTouchOnly()) composer?.setAttribute("enterkeyhint", "enter");
  if (!options.hasDefaultAvatar || accent === null) hide(findPart(chat, "avatar"));
  const queue = chat.querySelector(".ycb-queue");
  if (queue) fillQueue(queue, messages);
  if (!hasBuiltInText) for (const label of chat.querySelectorAll(".ycb-loading, .ycb-queued-label")) label.lastChild?.remove();
  if (findPart(chat, "conversations-toggle") && innerWidth >= MIN_SIDEBAR_WIDTH_PX) {
    chat.querySelector(".ycb-layout")?.prepend(Object.assign(document.createElement("div"), { className: "ycb-sidebar" }));
    findPart(chat, "conversation-new")?.remove();
  }

  const fixedTheme = theme === "auto" ? null : theme;
  chat.dataset.theme = fixedTheme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  // With an unknown theme, the page keeps the blank canvas that the browser has shown so far.
  if (theme === null) chat.style.setProperty("--chatbot-background", "Canvas");
  else document.documentElement.style.colorScheme = fixedTheme ?? "light dark";
  // Also on the body, because the running chat sets its own only after its first paint.
  for (const { style } of [chat, document.body]) style.setProperty("--chatbot-accent", accent ?? NEUTRAL_ACCENT);
  document.documentElement.lang = chat.lang;
  return chat;
}

/**
 * Makes the children of `parent` equal to `chat`. The composer and its ancestors stay connected, so that its focus,
 * selection and composition survive.
 * @param {Element} parent
 * @param {Element} chat
 */
export function patchChildren(parent, chat) {
  /** @type {(Element | null)[]} */
  let [current, next] = [findComposer(parent), findComposer(chat)];
  if (!current || !next) return parent.replaceChildren(chat);
  for (; current && next && current !== parent; [current, next] = [current.parentElement, next.parentElement]) {
    for (const { name } of [...current.attributes]) if (!next.hasAttribute(name)) current.removeAttribute(name);
    for (const { name, value } of next.attributes) {
      // A strict CSP rejects a `style` attribute.
      if (name === "style") /** @type {HTMLElement} */ (current).style.cssText = value;
      else current.setAttribute(name, value);
    }
    patchSiblings(current, next);
  }
}

/** @type {(current: Element, next: Element) => void} Keeps each equal sibling, and so its focus and animation. */
function patchSiblings(current, next) {
  const parent = /** @type {Element} */ (current.parentNode);
  const unmatched = new Set([...parent.childNodes].filter((node) => node !== current));
  const nodes = [...(next.parentNode?.childNodes ?? [])].map((node) => {
    const match = node === next ? current : [...unmatched].find((candidate) => candidate.isEqualNode(node));
    if (match) unmatched.delete(match);
    return match ?? node;
  });
  for (const node of unmatched) node.remove();
  nodes.forEach((node, index) => node.parentNode === parent || parent.insertBefore(node, parent.childNodes[index] ?? null));
}
