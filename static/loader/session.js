// Whose conversation a chat shows, and what the host page stores for it.

import { forgetListeners, getForgetRequests, readGeneration, restoreForgetRequests } from "./forget.js";
import { isReloadedDocument, markPageHidden, resolvePageId } from "./page-id.js";
import { computeHash, formatUserKey, readEntry, writeEntry } from "./storage.js";

/** @import { Area } from "./storage.js" */
/** @import { Listen } from "./dom.js" */
/** @import { MountOptions } from "./types.js" */

/**
 * The fields of the `update` message that identify the conversation. See `Update` in src/embed/bridge.rs.
 * @typedef {{ seat: string, epoch: number, user: string, generation: string, pageId: string, isChannelLost: boolean }} Identity
 */

/** @type {(options: MountOptions) => string} */
export const getUser = (options) => `${options.user ?? ""}`.trim();

/**
 * @param {URL} pageUrl
 * @param {string} instanceId
 * @param {() => MountOptions} getOptions
 */
export function createSession(pageUrl, instanceId, getOptions) {
  /** The channel that release 0.1.0 stored. */
  const legacyChannelKey = `yew-chatbot:${instanceId}:channel`;
  /** @type {Identity} */
  const identity = { seat: instanceId, epoch: 0, user: "", generation: "", pageId: "", isChannelLost: false };
  let channelSlot = "";

  /** @type {(area: Area) => Record<string, string>} The user's generated channels, by slot. */
  const readChannels = (area) => {
    const key = formatUserKey(pageUrl, "channels", identity.user);
    const entry = readEntry(area, key);
    if (entry && identity.generation && entry.generation !== identity.generation) writeEntry(area, key);
    else if (entry) return entry.channels;
    return {};
  };

  /** @type {() => boolean} Starts a new epoch if the user, the backend or the generation has changed. */
  const refresh = () => {
    const options = getOptions();
    const user = getUser(options);
    const generation = readGeneration(pageUrl, user);
    const slot = computeHash([instanceId, options.bot, options.endpoint]);
    if (user === identity.user && generation === identity.generation && slot === channelSlot) return false;
    channelSlot = slot;
    Object.assign(identity, { epoch: identity.epoch + 1, user, generation, isChannelLost: false });
    return true;
  };
  refresh();

  return {
    identity,
    refresh,

    serialize: () => ({
      ...identity,
      forgetRequests: [...getForgetRequests(pageUrl).values()],
      localChannel: readChannels("localStorage")[channelSlot],
      sessionChannel: readChannels("sessionStorage")[channelSlot],
      lodged: readEntry("sessionStorage", legacyChannelKey),
    }),

    /** @type {(request: { area: Area, value?: string, isRenewal: boolean }) => boolean} Whether `identity` has changed. */
    storeChannel({ area, value, isRenewal }) {
      const channels = readChannels(area);
      const entry = { generation: identity.generation, channels: { ...channels, [channelSlot]: value } };
      const wasLost = identity.isChannelLost;
      identity.isChannelLost = (isRenewal && !channels[channelSlot]) || !writeEntry(area, formatUserKey(pageUrl, "channels", identity.user), entry);
      writeEntry("sessionStorage", legacyChannelKey);
      return identity.isChannelLost !== wasLost;
    },

    /**
     * Follows the host page's lifecycle, and each `forget()` in this tab or another.
     * @param {Listen} listen
     * @param {() => void} onForget
     * @param {() => void} onRestore Called when the page returns from the back-forward cache.
     * @returns {() => void} Unsubscribes from `forget()`.
     */
    subscribe(listen, onForget, onRestore) {
      const checkGeneration = () => {
        if (readGeneration(pageUrl, identity.user) === identity.generation) return;
        writeEntry("sessionStorage", legacyChannelKey);
        onForget();
      };
      identity.pageId = resolvePageId(isReloadedDocument());
      restoreForgetRequests(pageUrl);
      forgetListeners.add(checkGeneration);
      listen(window, "storage", checkGeneration);
      listen(window, "pagehide", () => markPageHidden(identity.pageId));
      listen(window, "pageshow", (event) => {
        if (!event.persisted) return;
        identity.pageId = resolvePageId(false);
        checkGeneration();
        onRestore();
      });
      return () => forgetListeners.delete(checkGeneration);
    },
  };
}
