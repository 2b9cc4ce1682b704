// Syntax highlighting, imported by the widget on first use. It runs in a worker, because a grammar can take seconds.

/** After this long the worker is taken to be stuck, and the next listing gets a new one. */
const PATIENCE_MS = 15_000;

/** @type {Worker | undefined} */
let worker;
let isUnavailable = false;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * A colour for each UTF-8 byte of `code`, or null if it cannot be highlighted.
 * @param {string} code
 * @param {string} language A name, an alias or a file extension.
 * @returns {Promise<Uint8Array | null>}
 */
export function highlight(code, language) {
  const colours = queue.then(() => (isUnavailable ? null : ask(code, language)));
  queue = colours.catch(() => (isUnavailable = true));
  return colours;
}

/**
 * @param {string} code
 * @param {string} language
 * @returns {Promise<Uint8Array | null>}
 */
function ask(code, language) {
  const asked = (worker ??= new Worker(new URL("highlight-worker.js", import.meta.url), { type: "module" }));
  return new Promise((resolve, reject) => {
    const timeout = setTimeout(() => {
      asked.terminate();
      worker = undefined;
      resolve(null);
    }, PATIENCE_MS);
    asked.onmessage = ({ data }) => {
      clearTimeout(timeout);
      resolve(data);
    };
    asked.onerror = reject;
    asked.postMessage({ code, language });
  });
}
