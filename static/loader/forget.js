// `forget()` on the host's side. A request is stored synchronously, so that a later page completes it if this one cannot.

import { createId, formatKey, formatUserKey, readDurableEntry, writeDurableEntry, writeEntry } from "./storage.js";

/** @typedef {{ id: string, user: string, settle?: (error?: string) => void }} ForgetRequest */

export const FORGET_TIMEOUT_MS = 30_000;

/** @type {Map<string, string>} By storage key, the id of a user's last `forget()`. It outlives a clearing of storage. */
const generations = new Map();
/** @type {Record<string, Map<string, ForgetRequest>>} */
const pendingRequestsByPage = {};

/** @type {Set<() => void>} One for each mounted chat, called after each `forget()`. */
export const forgetListeners = new Set();

/** @type {(pageUrl: URL) => Map<string, ForgetRequest>} The unacknowledged requests, by id. */
export const getForgetRequests = (pageUrl) => (pendingRequestsByPage[pageUrl.href] ??= new Map());

/** @type {(pageUrl: URL) => ForgetRequest[]} */
const readStoredRequests = (pageUrl) => readDurableEntry(formatKey(pageUrl, "forget")) ?? [];

/** @type {(pageUrl: URL, requests: ForgetRequest[]) => void} */
const writeStoredRequests = (pageUrl, requests) => writeDurableEntry(formatKey(pageUrl, "forget"), requests.length && requests);

/** @type {(pageUrl: URL) => void} Adds the requests that earlier pages left unacknowledged. */
export const restoreForgetRequests = (pageUrl) => {
  const requests = getForgetRequests(pageUrl);
  for (const request of readStoredRequests(pageUrl)) if (!requests.has(request.id)) requests.set(request.id, request);
};

/** @type {(pageUrl: URL, user: string) => string} */
export const readGeneration = (pageUrl, user) => {
  const key = formatUserKey(pageUrl, "generation", user);
  const generation = readDurableEntry(key) ?? generations.get(key) ?? "";
  generations.set(key, generation);
  return generation;
};

/** @type {(pageUrl: URL, user: string) => Promise<void>} */
export const requestForget = (pageUrl, user) =>
  new Promise((resolve, reject) => {
    const id = createId();
    const key = formatUserKey(pageUrl, "generation", user);
    /** @type {(error?: string) => void} */
    const settle = (error) => {
      clearTimeout(timer);
      if (error) reject(new Error(`YewChatbot: forget(): ${error}`));
      else resolve();
    };
    const timer = setTimeout(settle, FORGET_TIMEOUT_MS, "the chat did not respond");
    writeEntry("localStorage", formatUserKey(pageUrl, "channels", user));
    writeEntry("sessionStorage", formatUserKey(pageUrl, "channels", user));
    generations.set(key, id);
    writeDurableEntry(key, id);
    writeStoredRequests(pageUrl, [...readStoredRequests(pageUrl).filter((request) => request.user !== user), { id, user }]);
    getForgetRequests(pageUrl).set(id, { id, user, settle });
    for (const listener of forgetListeners) listener();
  });

/** @type {(pageUrl: URL, acknowledgement: { id: string, error?: string, isRetryable: boolean }) => void} */
export const completeForget = (pageUrl, { id, error, isRetryable }) => {
  if (!isRetryable) writeStoredRequests(pageUrl, readStoredRequests(pageUrl).filter((request) => request.id !== id));
  getForgetRequests(pageUrl).get(id)?.settle?.(error);
  getForgetRequests(pageUrl).delete(id);
};
