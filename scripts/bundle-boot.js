// Writes `boot.js` into a build: static/boot.js and its imports, with the prerendered shell and its messages.
//
//     node scripts/bundle-boot.js dist

import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { build } from "rolldown";

const ROOT = join(import.meta.dirname, "..");
const MESSAGE = /^(boot-[\w-]+|embed-reload) = (.+)$/gm;
/** static/boot/prerendered.d.ts describes it. */
const GENERATED_MODULE = "/prerendered.js";

/** @type {(locale: string) => Promise<Record<string, string>>} */
async function readMessages(locale) {
  const sources = await Promise.all(["boot.ftl", "embed.ftl"].map((name) => readFile(join(ROOT, "locales", locale, name), "utf8")));
  return Object.fromEntries(sources.join("\n").matchAll(MESSAGE).map(([, id, text]) => [id, text]));
}

/** @type {(directory: string, locales: string[]) => Promise<object | null>} */
async function prerender(directory, locales) {
  const worker = new Worker(join(import.meta.dirname, "prerender.js"), { workerData: { directory, locales } });
  try {
    return (await once(worker, "message"))[0];
  } catch (error) {
    // A brand's code may need a browser API that the simulated DOM lacks.
    console.warn("The page will be blank until its wasm module starts, because prerendering it failed:", error);
    return null;
  } finally {
    await worker.terminate();
  }
}

const outputDirectory = resolve(process.argv[2]);
const locales = (await readdir(join(ROOT, "locales"))).sort((first, second) => Number(second === "en-US") - Number(first === "en-US"));
const generated = {
  MESSAGES: Object.fromEntries(await Promise.all(locales.map(async (locale) => [locale, await readMessages(locale)]))),
  PRERENDERED: await prerender(outputDirectory, locales),
};

await build({
  input: join(ROOT, "static/boot.js"),
  plugins: [
    {
      name: "prerendered",
      resolveId: (id) => (id.endsWith(GENERATED_MODULE) ? GENERATED_MODULE : null),
      load: (id) => (id === GENERATED_MODULE ? Object.entries(generated).map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`).join("\n") : null),
    },
  ],
  output: { file: join(outputDirectory, "boot.js") },
});
