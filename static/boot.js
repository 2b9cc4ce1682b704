// Starts the iframe page without an inline script, and does what must work while the wasm does not.
// The other end is src/embed/boot.rs. scripts/bundle-boot.js bundles this file with its imports.

import { download, downloadConfig } from "./boot/config-file.js";
import { buildNotice, listenForCrash } from "./boot/failure.js";
import { getLanguage } from "./boot/options.js";
import { MESSAGES } from "./boot/prerendered.js";
import { createShell } from "./boot/shell.js";
import { watchSources } from "./boot/sources.js";

/** Keeps the blocking `loadStorage` out of the shell's first frames. */
const STORAGE_DELAY_MS = 200;
/** An iframe that is out of view is not painted. */
const PAINT_TIMEOUT_MS = 100;

const [glueUrl, wasmUrl] = ["glue", "wasm"].map((name) => /** @type {HTMLLinkElement} */ (document.getElementById(`chatbot-${name}`)).href);
const config = downloadConfig();
const shell = createShell();

/** @type {{ draft: string, identity: string } | null} What `reload` has kept from the previous load. */
let saved = history.state;
if (saved) history.replaceState(null, "");
/** @type {string | undefined} Identifies the conversation that the shell's input is for. */
let identity;
let epoch = 0;

const sources = watchSources(config, (options, update) => {
  const previousIdentity = identity;
  epoch = update?.epoch ?? 0;
  identity = JSON.stringify([epoch, update?.user, update?.options.channel, update?.options.identityHint]);
  if (identity !== previousIdentity) shell.discardInput();
  document.documentElement.toggleAttribute("data-full-screen", !!update?.isFullScreen);
  shell.update(options);
  if (saved?.identity === identity) shell.setDraft(saved.draft);
  saved = null;
  // On a phone the keyboard would cover the messages.
  if (update?.isWanted && !update.isFullScreen) shell.claimFocus();
  prefetchChunks([`${options.protocol}`.replace("-", "_"), getLanguage(options.locale), options.variant.conversations ? "conversations" : ""]);
});

/** Starting the wasm module would delay the shell's first frame. */
const glue = sources.firstChange.then(waitForPaint).then(() => import(glueUrl));

/** @returns {Promise<void>} */
function waitForPaint() {
  return new Promise((resolve) => {
    if (document.hidden) return resolve();
    // Its first callback follows the next frame, even in a host's test that has paused the clock.
    new IntersectionObserver((_, observer) => resolve(observer.disconnect())).observe(document.body);
    setTimeout(resolve, PAINT_TIMEOUT_MS);
  });
}

/** @type {(names: string[]) => Promise<void>} Only a split build has chunks. It ignores a name that it does not have. */
async function prefetchChunks(names) {
  const exports = await glue.catch(() => undefined);
  for (const name of names) exports?.prefetchChunk?.(name);
}

/** Reloads after a failed start. The history entry carries the draft across, so nothing is put in storage. */
function reload() {
  history.replaceState({ draft: shell.getDraft(), identity }, "");
  location.reload();
}

/** @type {(() => void) | undefined} */
let onCrash;

function crash() {
  onCrash?.();
  onCrash = undefined;
}
listenForCrash(crash);

Object.assign(globalThis, {
  yewChatbotBoot: {
    config: () => config,
    download,
    crash,
    /** @param {string} url */
    importModule: (url) => import(url),
    /** @type {(url: string) => Promise<unknown>} */
    loadImage: (src) => new Promise((onload, onerror) => Object.assign(new Image(), { onload, onerror, src })),
    createContainer() {
      sources.releaseStylesheet();
      return shell.createContainer();
    },
    /** @type {(pageEpoch: number) => string[]} */
    takeEarlyMessages(pageEpoch) {
      if (pageEpoch !== epoch) shell.discardInput();
      return shell.takeMessages();
    },
    /** @type {(title: string, detail: string, reloadLabel: string, port: MessagePort | undefined, report: string) => void} */
    prepareForCrash(title, detail, reloadLabel, port, report) {
      onCrash = () => {
        document.body.replaceChildren(buildNotice(title, [detail], reloadLabel, () => location.reload()));
        port?.postMessage(report);
      };
    },
  },
});

/** The first read of either storage blocks until the browser has loaded it, which costs nothing during the download. */
function loadStorage() {
  try {
    for (const storage of [localStorage, sessionStorage]) storage.key(0);
  } catch {
    // It is blocked, which the chat finds out for itself.
  }
}

setTimeout(loadStorage, STORAGE_DELAY_MS);

/** @type {() => Promise<ArrayBuffer>} Streaming compilation would decode and hash the module on the main thread. */
async function downloadWasm() {
  const response = await fetch(wasmUrl);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.arrayBuffer();
}

let file = glueUrl;
try {
  const { default: init } = await glue;
  file = wasmUrl;
  await init({ module_or_path: downloadWasm() });
} catch (error) {
  addEventListener("online", reload);
  const { locale } = sources.resolveOptions();
  const messages = MESSAGES[locale];
  const details = navigator.onLine ? [messages["boot-cause"], file, String(error)] : [messages["boot-offline"]];
  const notice = Object.assign(buildNotice(messages["boot-failed"], details, messages["embed-reload"], reload), { lang: locale });
  if (!shell.showFailure(notice)) document.body.replaceChildren(notice);
}
