// The entry point of the classic `embed.js`, which defines the global `YewChatbot`.

import { mountChat } from "./mount.js";

/** Other tools put attributes on script tags too. */
const MOUNTING_ATTRIBUTE = /^(auto|target|position|bot|locale|theme|title|accent|placeholder|toolGroup(Title)?|protocol|endpoint|channel|user|welcome)$/;

// A tag with `type="module"` is not the current script.
const script = /** @type {HTMLScriptElement} */ (document.currentScript ?? document.querySelector('[src*="embed.js"]'));

const pageUrl = new URL("index.html", script.src);
const attributes = { ...script.dataset };
const isAutomatic = Object.keys(attributes).some((name) => MOUNTING_ATTRIBUTE.test(name));
delete attributes.auto;

/** @type {any} */ (window).YewChatbot = {
  mount: (options = {}) => mountChat(pageUrl, options),
  chat: isAutomatic ? mountChat(pageUrl, attributes, true) : /** @type {any} */ (window).YewChatbot?.chat,
};
