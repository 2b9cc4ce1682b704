// The id of the host page, which a reload preserves and any other navigation replaces. `persist: "reload"` is bound to it.

import { createId, readEntry, writeEntry } from "./storage.js";

/** Shared with src/browser/store/page.rs. */
const PAGE_KEY = "yew-chatbot:page";
/** Covers the coarsening of `Date.now()` and `performance.timeOrigin`. */
const CLOCK_TOLERANCE_MS = 100;

/** @type {() => boolean} */
export const isReloadedDocument = () =>
  /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0])?.type === "reload";

/** @type {(isReload: boolean) => string} */
export const resolvePageId = (isReload) => {
  const { id, hiddenAt } = readEntry("sessionStorage", PAGE_KEY) ?? {};
  const marker = Symbol.for(PAGE_KEY);
  // A navigation starts before the previous document is hidden. An entry without `hiddenAt` is this document's, a
  // crashed or discarded one's, or a copy from the tab that opened this one.
  const isSamePage = hiddenAt
    ? isReload && hiddenAt > performance.timeOrigin - CLOCK_TOLERANCE_MS
    : /** @type {any} */ (window)[marker] === id || isReload || /** @type {any} */ (document).wasDiscarded;
  const pageId = id && isSamePage ? id : createId();
  /** @type {any} */ (window)[marker] = pageId;
  writeEntry("sessionStorage", PAGE_KEY, { id: pageId });
  return pageId;
};

/** @type {(id: string) => void} */
export const markPageHidden = (id) => void writeEntry("sessionStorage", PAGE_KEY, { id, hiddenAt: Date.now() });

/** @type {() => void} */
export const clearPageId = () => void writeEntry("sessionStorage", PAGE_KEY);
