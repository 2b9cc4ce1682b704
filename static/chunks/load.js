// Downloads and instantiates the chunks of the wasm module. scripts/split.js bundles this with the wasm-bindgen glue.
// The other end is src/lazy.rs.

const DOWNLOAD_TIMEOUT_MS = 20_000;
const RETRY_DELAYS_MS = [500, 2000];
/** @type {Record<string, string[]>} What is likely to be needed soon after a chunk. */
const SUCCESSORS = { tools: ["approval", "results"] };

/** @type {Map<string, Promise<WebAssembly.Module>>} By URL. */
const archives = new Map();
/** @type {Map<string, Promise<WebAssembly.Module>>} By the name of the module, which several archives may hold. */
const modules = new Map();
/** @type {WeakSet<WebAssembly.Module>} */
const instantiatedModules = new WeakSet();

/**
 * Returns the result of `create` for `key`, and calls it again only after that has failed.
 * @template T
 * @param {Map<string, Promise<T>>} cache
 * @param {string} key
 * @param {() => Promise<T>} create
 */
function memoize(cache, key, create) {
  const result = cache.get(key) ?? create();
  cache.set(key, result);
  result.catch(() => cache.get(key) === result && cache.delete(key));
  return result;
}

/**
 * An archive is an empty wasm module whose custom sections are the modules of a chunk.
 * @param {string} url
 */
async function downloadArchive(url) {
  for (let attempt = 0; ; attempt++) {
    try {
      // The cache may hold an error page under this URL, marked as immutable.
      const response = await fetch(url, { cache: attempt ? "reload" : "default", signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      return new WebAssembly.Module(await response.arrayBuffer());
    } catch (cause) {
      if (attempt === RETRY_DELAYS_MS.length) throw new Error(`yew-chatbot: could not load ${url}`, { cause });
      await new Promise((resolve) => setTimeout(resolve, RETRY_DELAYS_MS[attempt]));
    }
  }
}

/** @type {(name: string, archiveUrl: string) => Promise<WebAssembly.Module>} */
const compileModule = (name, archiveUrl) =>
  memoize(modules, name, async () => {
    const href = new URL(archiveUrl, import.meta.url).href;
    const archive = await memoize(archives, href, () => downloadArchive(href));
    return WebAssembly.compile(WebAssembly.Module.customSections(archive, name)[0]);
  });

/**
 * @param {Record<string, string[]>} archiveUrls The archives of a chunk, with the names of the modules in each.
 * @param {() => WebAssembly.Exports} getCoreExports
 * @param {() => void} onLoad
 */
function defineChunk(archiveUrls, getCoreExports, onLoad) {
  let isLoaded = false;
  const compile = () =>
    Promise.all(Object.entries(archiveUrls).flatMap(([url, names]) => names.map((name) => compileModule(name, url))));

  async function instantiate() {
    const imports = { __wasm_split: getCoreExports() };
    for (const module of await compile()) {
      if (!instantiatedModules.has(module)) new WebAssembly.Instance(module, imports);
      instantiatedModules.add(module);
    }
    isLoaded = true;
    onLoad();
  }

  return {
    /** Downloads and compiles, which needs no running core. */
    prefetch: () => void compile().catch(() => {}),
    /**
     * Calls back synchronously if the chunk has loaded before.
     * @param {number} callbackIndex An index into the core's function table.
     * @param {number} callbackData
     */
    async load(callbackIndex, callbackData) {
      if (!isLoaded) await instantiate().catch(console.error);
      /** @type {WebAssembly.Table} */ (getCoreExports().__indirect_function_table).get(callbackIndex)(callbackData, isLoaded);
    },
  };
}

/**
 * @param {Record<string, Record<string, string[]>>} manifest The `archiveUrls` of each chunk, by its name.
 * @param {() => WebAssembly.Exports} getCoreExports
 */
export function defineChunks(manifest, getCoreExports) {
  /** @type {Map<string, ReturnType<typeof defineChunk>>} */
  const chunks = new Map();
  for (const [name, archiveUrls] of Object.entries(manifest)) {
    const prefetchSuccessors = () => SUCCESSORS[name]?.forEach((successor) => chunks.get(successor)?.prefetch());
    chunks.set(name, defineChunk(archiveUrls, getCoreExports, prefetchSuccessors));
  }
  return chunks;
}
