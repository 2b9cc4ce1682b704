// A worker that runs a build's own wasm module in a simulated DOM, and posts what it renders while the conversation
// loads. So the shell has the markup, text and CSS of the real components, and a brand's props.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { parentPort, workerData } from "node:worker_threads";
import { GlobalRegistrator } from "@happy-dom/global-registrator";
import { transform } from "lightningcss";
import schema from "../static/config.schema.json" with { type: "json" };
import { VARIANTS } from "../static/boot/variants.js";

/** @typedef {{ html: string, css: string, values: Record<string, string | undefined> }} Snapshot */

const RENDER_TIMEOUT_MS = 30_000;
/** Classes that static/boot/markup.js adds. */
const RUNTIME_CLASSES = ["ycb-sidebar"];
/** WebAssembly and Node.js accept only their own. */
const NATIVE_GLOBALS = { Response, URL };

/** @type {{ directory: string, locales: string[] }} */
const { directory, locales } = workerData;
const page = await readFile(join(directory, "index.html"), "utf8");
const [gluePath, wasmPath] = ["glue", "wasm"].map((name) => {
  const link = page.match(new RegExp(`<link[^>]*chatbot-${name}[^>]*>`))?.[0];
  return join(directory, link?.match(/href="?(?:[^" >]*\/)?([^" >]+)/)?.[1] ?? "");
});
const wasmModule = await WebAssembly.compile(await readFile(wasmPath));
let instanceCount = 0;
let hasCrashed = false;

/** @type {(selector: string) => Promise<any>} */
async function waitForElement(selector) {
  const deadline = Date.now() + RENDER_TIMEOUT_MS;
  while (!document.querySelector(selector)) {
    if (hasCrashed) throw new Error("the wasm module crashed");
    if (Date.now() > deadline) throw new Error(`no element matches ${selector} after ${RENDER_TIMEOUT_MS} ms`);
    await sleep(1);
  }
  return document.querySelector(selector);
}

/** @type {(url: unknown) => Promise<Response>} Reads a chunk of a split wasm module. Any other request stays pending. */
async function fetchChunk(url) {
  if (!`${url}`.startsWith("file:")) return new Promise(() => {});
  return new Response(await readFile(new URL(`${url}`)), { headers: { "content-type": "application/wasm" } });
}

/** @type {(config: Record<string, unknown>, sheets: string[]) => void} Collects the CSS text in `sheets`. */
function installBrowser(config, sheets) {
  GlobalRegistrator.register({ url: "http://localhost/?channel=shell" });
  // web-sys checks the class of the global object, to which the simulated window's properties are only copied.
  Object.defineProperty(Window, Symbol.hasInstance, { value: (value) => value === globalThis, configurable: true });
  addEventListener("error", () => (hasCrashed = true));
  // The simulated CSSOM drops the syntax that it does not know.
  CSSStyleSheet.prototype.replaceSync = (css) => void sheets.push(css);
  HTMLCanvasElement.prototype.getContext = () => null;
  Object.assign(globalThis, {
    ...NATIVE_GLOBALS,
    fetch: fetchChunk,
    origin: location.origin,
    // A database that never opens keeps the conversation loading.
    indexedDB: { open: () => new EventTarget() },
    yewChatbotBoot: {
      config: async () => ({ status: 200, bytes: new TextEncoder().encode(JSON.stringify(config)) }),
      createContainer: () => document.body,
      takeEarlyMessages: () => ["…"],
      prepareForCrash() {},
      crash: () => (hasCrashed = true),
    },
  });
}

/** @type {(options: Record<string, unknown>) => Promise<Snapshot | undefined>} `undefined` if the page rejects `options`. */
async function takeSnapshot(options) {
  /** @type {string[]} */
  const sheets = [];
  installBrowser({ endpoint: "/", model: "shell", persist: "local", ...options }, sheets);
  try {
    const { default: init } = await import(`${pathToFileURL(gluePath)}?${instanceCount++}`);
    await init({ module_or_path: wasmModule });
    await waitForElement(".ycb-queue, .ycb-page-fatal");
    const chat = document.querySelector("[data-part=chatbot]");
    if (!chat) return undefined;
    const scheme = document.documentElement.style.getPropertyValue("color-scheme");
    const values = {
      title: chat.querySelector("[data-part=title]")?.textContent,
      placeholder: chat.querySelector("[data-part=composer]")?.getAttribute("placeholder"),
      theme: scheme === "light dark" ? "auto" : scheme,
      accent: chat.style.getPropertyValue("--chatbot-accent"),
    };
    // Only a running chat has a state. A strict CSP rejects a `style` attribute.
    chat.removeAttribute("data-state");
    for (const element of [chat, ...chat.querySelectorAll("[style]")]) element.removeAttribute("style");
    for (const control of chat.querySelectorAll("button:not([data-part=send]), input, select")) control.setAttribute("disabled", "");
    return { html: chat.outerHTML, css: sheets.join(""), values };
  } finally {
    await GlobalRegistrator.unregister();
  }
}

/** @type {() => Promise<[protocol: string, snapshot: Snapshot]>} A brand may have built only some protocols. */
async function findProtocol() {
  for (const protocol of schema.properties.protocol.enum) {
    const snapshot = await takeSnapshot({ protocol, locale: locales[0] });
    if (snapshot) return [protocol, snapshot];
  }
  throw new Error("the page shows a chat for no protocol");
}

/** @type {(css: string, html: string) => string} Removes the rules for classes that are not in `html`. */
function pruneCss(css, html) {
  const usedWords = new Set([...html.split(/[^\w-]+/), ...RUNTIME_CLASSES]);
  const unusedSymbols = [...new Set(css.match(/(?<=\.)ycb[\w-]*/g)).difference(usedWords)];
  return transform({ filename: "shell.css", code: Buffer.from(css), minify: true, unusedSymbols }).code.toString();
}

const [protocol, { css, values: defaults }] = await findProtocol();

const probeValues = { title: "probe", placeholder: "probe", accent: "#123456", theme: defaults.theme === "dark" ? "light" : "dark" };
const probe = await takeSnapshot({ protocol, locale: locales[0], ...probeValues });
const overriddenOptions = Object.keys(probeValues).filter((name) => probe?.values[name] !== probeValues[name]);

/** @type {Record<string, string[]>} */
const markup = {};
for (const locale of locales) {
  markup[locale] = [];
  for (const variant of VARIANTS) markup[locale].push((await takeSnapshot({ protocol, locale, ...variant })).html);
}

parentPort.postMessage({
  markup,
  css: pruneCss(css, Object.values(markup).join()),
  defaults: { theme: defaults.theme, accent: defaults.accent },
  overriddenOptions,
});
