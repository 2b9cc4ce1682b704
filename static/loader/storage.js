// JSON entries in the host page's Web Storage, which may be blocked or full.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @type {(area: Area, key: string) => any} */
export const readEntry = (area, key) => {
  try {
    return JSON.parse(window[area][key]);
  } catch {
    // The entry is absent, or storage is blocked.
  }
};

/** @type {(area: Area, key: string, value?: unknown) => boolean} Without a `value`, removes the entry. */
export const writeEntry = (area, key, value) => {
  try {
    if (value) window[area].setItem(key, JSON.stringify(value));
    else window[area].removeItem(key);
    return true;
  } catch {
    return false;
  }
};

/** @type {(key: string) => any} */
export const readDurableEntry = (key) => readEntry("sessionStorage", key) ?? readEntry("localStorage", key);

/** @type {(key: string, value?: unknown) => void} Uses `sessionStorage` if `localStorage` is full. */
export const writeDurableEntry = (key, value) => {
  writeEntry("sessionStorage", key, writeEntry("localStorage", key, value) ? undefined : value);
};

/** @type {(value: unknown) => string} 64-bit FNV-1a, so that a key holds neither a user nor an endpoint's token. */
export const computeHash = (value) =>
  new TextEncoder()
    .encode(JSON.stringify(value))
    .reduce((hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n), 0xcbf29ce484222325n)
    .toString(36);

/** @type {() => string} Unique, but no secret. */
export const createId = () => `${Math.random()}`;

/** @type {(pageUrl: URL, name: string) => string} The key of an entry that belongs to the chat page at `pageUrl`. */
export const formatKey = (pageUrl, name) => `yew-chatbot:${pageUrl.host}${pageUrl.pathname}:${name}`;

/** @type {(pageUrl: URL, kind: string, user: string) => string} */
export const formatUserKey = (pageUrl, kind, user) => formatKey(pageUrl, `${kind}:${computeHash(user)}`);
