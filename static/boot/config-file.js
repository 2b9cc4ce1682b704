// Reads `config.json` where the wasm module is not running. Only appearance depends on the result: src/embed/options
// validates the file, and decides whom to trust.

const DOWNLOAD_TIMEOUT_MS = 20_000;

/** @typedef {{ status: number, bytes: Uint8Array }} Download */
/** @typedef {Record<string, any>} Layer The unvalidated options of one source. */

/** @type {(url: string, cache?: RequestCache) => Promise<Download>} Revalidates by default, whatever the host's caching. */
export async function download(url, cache = "no-cache") {
  const response = await fetch(url, { cache, signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
  return { status: response.status, bytes: new Uint8Array(await response.arrayBuffer()) };
}

/** @type {() => Promise<Download>} Uses the page's preload, unless that came from the cache without revalidation. */
export async function downloadConfig() {
  const url = new URL("config.json", location.href).href;
  const preloaded = await download(url, "default");
  const requests = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByName(url));
  return requests.length && requests.every(({ transferSize }) => transferSize > 0) ? preloaded : download(url);
}

/** @type {(download: Download) => Layer} An absent file has no options. Throws if the file is unreadable. */
export function parseConfig({ status, bytes }) {
  const text = new TextDecoder().decode(bytes).trim();
  if ([403, 404, 410].includes(status) || (status < 300 && /^(<|$)/.test(text))) return {};
  if (status >= 300) throw new Error(`config.json has the HTTP status ${status}`);
  return JSON.parse(text);
}

/** @type {(file: Layer | null, requestedBot: unknown) => Layer} Overlays `file` with the requested or default bot. */
export function applyBot(file, requestedBot) {
  const botNames = Object.keys(file?.bots ?? {});
  const bot = requestedBot || file?.bot || (botNames.length === 1 && !file?.endpoint && botNames[0]);
  return { ...file, ...file?.bots?.[bot] };
}

/** @type {(origin: string, allowedParents: unknown) => boolean} */
export const isAllowedParent = (origin, allowedParents) =>
  [location.href, allowedParents].flat().some((url) => URL.canParse(`${url}`) && new URL(`${url}`).origin === origin);
