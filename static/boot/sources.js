// Collects what the shell depends on, as it arrives: `config.json`, the loader's updates and the site's stylesheet.

import { parseConfig } from "./config-file.js";
import { resolveOptions } from "./options.js";

/** @import { Download } from "./config-file.js" */
/** @import { ShellOptions, Sources } from "./options.js" */

/**
 * The fields of `Update` in src/embed/command.rs that the shell reads.
 * @typedef {{ options: Record<string, any>, epoch: number, user: string, isWanted: boolean, isFullScreen: boolean, sourceMethods?: string[] }} Update
 */

/** How long the first render waits for a slow source. A later one may shift the layout. */
const SOURCE_TIMEOUT_MS = 250;

/**
 * @param {Promise<Download>} config
 * @param {(options: ShellOptions, update: Update | undefined) => void} onChange
 */
export function watchSources(config, onChange) {
  const hasLoader = location.hash.startsWith("#loader=") && parent !== window;
  /** @type {Sources} */
  const sources = { file: undefined, loader: {}, loadedStylesheet: undefined };
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet" });
  /** @type {Update | undefined} */
  let update;
  let mayWait = true;
  let isStylesheetReleased = false;

  let resolveFirstChange = () => {};
  /** @type {Promise<void>} */
  const firstChange = new Promise((resolve) => (resolveFirstChange = resolve));

  const emitChange = () => {
    // Input would belong to no known user.
    if (hasLoader && !update) return;
    const options = resolveOptions(sources);
    const stylesheet = options.isRejected || isStylesheetReleased ? undefined : options.stylesheet;
    if (stylesheet && stylesheet !== link.getAttribute("href")) {
      link.href = stylesheet;
      link.onload = link.onerror = () => {
        sources.loadedStylesheet = stylesheet;
        emitChange();
      };
      document.head.append(link);
    }
    mayWait &&= !sources.file || (!!stylesheet && stylesheet !== sources.loadedStylesheet);
    if (mayWait) return;
    onChange(options, update);
    resolveFirstChange();
  };

  config.then(parseConfig).then(
    (file) => {
      sources.file = file;
      emitChange();
    },
    // The wasm module reports the error.
    () => {},
  );
  setTimeout(() => {
    if (!mayWait) return;
    mayWait = false;
    emitChange();
    resolveFirstChange();
  }, SOURCE_TIMEOUT_MS);

  if (hasLoader) {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => {
      update = /** @type {Update} */ (JSON.parse(data));
      sources.loader = { ...update.options, ...(update.sourceMethods && { conversations: true }) };
      emitChange();
    };
    // The loader treats a load without this message as failed. Nothing is sent on the port, so any origin may have it.
    parent.postMessage("yew-chatbot:boot", "*", [port2]);
  }

  return {
    /** Resolves after the first call of `onChange`, or after the timeout if the loader has not responded. */
    firstChange,
    resolveOptions: () => resolveOptions(sources),

    /** Removes the site's stylesheet, which the wasm module has linked itself by now. */
    releaseStylesheet() {
      isStylesheetReleased = true;
      link.remove();
    },
  };
}
