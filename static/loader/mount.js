// Mounts a chat, or mounts an existing one again when a router or a tag manager runs the same script twice.

import { createChat } from "./chat.js";
import { clearPageId } from "./page-id.js";
import { computeHash } from "./storage.js";

/** @import { Chat, MountOptions } from "./types.js" */

/**
 * @typedef {object} Instance
 * @property {string} kind The page, the backend, and whether it has a launcher.
 * @property {number} index The lowest that was free in `kind`, so that a chat finds its storage again on the next page.
 * @property {string} side
 * @property {number} row
 * @property {string} hash Of the options that it was mounted with.
 * @property {MountOptions["target"]} target
 * @property {Node | undefined} owner The target or script that it belongs to. Once that has left the page, it is stale.
 * @property {ReturnType<typeof createChat>} handles
 */

/** @type {(usedIndexes: number[]) => number} */
const findFreeIndex = (usedIndexes) => {
  let index = 0;
  while (usedIndexes.includes(index)) index++;
  return index;
};

/**
 * @param {URL} pageUrl
 * @param {MountOptions} options
 * @param {boolean} [isAutomatic] The options are a script tag's attributes, so other scripts own the chat's listeners.
 * @returns {Chat}
 */
export function mountChat(pageUrl, options, isAutomatic) {
  const { target, ...otherOptions } = options;
  if (target === null) throw new TypeError("YewChatbot: target is null");
  /** @type {Set<Instance>} Shared by every copy of the loader. */
  const instances = (/** @type {any} */ (window)[Symbol.for("yew-chatbot:chat")] ??= new Set());
  const kind = [pageUrl.pathname, !target, options.bot, options.endpoint].join();
  const hash = computeHash([pageUrl, otherOptions]);
  const node = target instanceof Node ? target : (document.currentScript ?? document.body);
  const owner = node?.isConnected ? node : undefined;
  const siblings = [...instances].filter((instance) => instance.kind === kind);

  const duplicate = siblings.find((instance) => instance.hash === hash && instance.target === target);
  const existing = duplicate ?? siblings.find((instance) => instance.owner?.isConnected === false);
  if (existing) {
    const [chat, remount] = existing.handles;
    Object.assign(existing, { hash, target, owner });
    remount(duplicate && isAutomatic ? undefined : options, isAutomatic);
    return chat;
  }

  const index = findFreeIndex(siblings.map((instance) => instance.index));
  const side = target ? "" : options.position === "left" ? "left" : "right";
  const row = findFreeIndex([...instances].filter((instance) => instance.side === side).map((instance) => instance.row));
  const instance = /** @type {Instance} */ ({ kind, index, side, row, hash, target, owner });
  instances.add(instance);
  instance.handles = createChat(pageUrl, options, kind + index, side, row, () => {
    instances.delete(instance);
    // A single-page app signs users in without navigating.
    if (!instances.size) clearPageId();
  });
  return instance.handles[0];
}
