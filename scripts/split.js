// Replaces the wasm module and glue of a staged release build with a core and chunks that load on first use.
// It takes Cargo's output, since the splitter needs the relocations that wasm-bindgen drops.
//
//     node scripts/split.js target/wasm32-unknown-unknown/release/chatbot.wasm dist

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, mkdtempDisposable, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "rolldown";

/** They make the code compress better. The first kilobyte of memory is unused, because it is the far end of the stack. */
const WASM_OPT_ARGUMENTS = [
  "-Oz --one-caller-inline-max-function-size=40 --low-memory-unused --flatten --rereloop -Oz --flatten --rereloop -Oz -Oz",
  "--reorder-functions-by-name --strip-debug --strip-producers --strip-target-features",
  "--enable-bulk-memory --enable-multivalue --enable-nontrapping-float-to-int --enable-reference-types",
].flatMap((line) => line.split(" "));
/** Optimising a smaller module gains less than a hundred bytes, and each run of wasm-opt takes a second to start. */
const MIN_OPTIMISED_BYTES = 2000;
/** A shared module that is smaller goes into the archive of each chunk that needs it, which saves a request. */
const MIN_SEPARATE_BYTES = 8000;
const WASM_HEADER = Buffer.from([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);

const run = promisify(execFile);

/**
 * Reads the modules of each chunk from the loader that the splitter writes.
 * @param {string} loaderSource
 * @returns {Map<string, string[]>}
 */
function parseChunks(loaderSource) {
  const definitions = loaderSource.matchAll(/__wasm_split_load_(\w+) = wrapAsyncCb\(makeLoad\(([^]*?), \[([\w, ]*)\]\)\);/g);
  return new Map(
    definitions.map(([, name, fetcher, shared]) => [name, [...(shared.match(/chunk_\d+/g) ?? []), ...(fetcher.match(/split_\w+/) ?? [])]]),
  );
}

/** @param {number} value @returns {number[]} */
const encodeLeb128 = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...encodeLeb128(value >> 7)]);

/**
 * An empty wasm module with each of `modules` in a custom section, which the browser can take apart.
 * @param {[name: string, bytes: Buffer][]} modules
 */
function encodeArchive(modules) {
  const sections = modules.flatMap(([name, bytes]) => {
    const payload = Buffer.concat([Buffer.from(encodeLeb128(name.length)), Buffer.from(name), bytes]);
    return [Buffer.from([0, ...encodeLeb128(payload.length)]), payload];
  });
  return Buffer.concat([WASM_HEADER, ...sections]);
}

/** @param {string | Buffer} content */
const hashContent = (content) => createHash("sha256").update(content).digest("hex").slice(0, 16);

/**
 * Optimises the files in place, one on each core, and returns their contents.
 * @param {string[]} paths
 */
async function optimiseModules(paths) {
  const queue = paths.values();
  const runWorker = async () => {
    for (const path of queue) {
      if ((await readFile(path)).length >= MIN_OPTIMISED_BYTES) await run("wasm-opt", [path, "-o", path, ...WASM_OPT_ARGUMENTS]);
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, runWorker));
  return Promise.all(paths.map((path) => readFile(path)));
}

const [cargoOutput, stagingDirectory] = process.argv.slice(2);
await using work = await mkdtempDisposable(join(tmpdir(), "yew-chatbot-split-"));

await run("wasm-split-cli", [cargoOutput, work.path]);
const bindgenArguments = ["--target=web", "--keep-lld-exports", "--no-typescript", "--out-name=core"];
await run("wasm-bindgen", [...bindgenArguments, `--out-dir=${work.path}`, join(work.path, "main.wasm")]);

const loaderPath = join(work.path, "__wasm_split.js");
const chunks = parseChunks(await readFile(loaderPath, "utf8"));
if (!chunks.size) throw new Error(`${cargoOutput} has no chunks: build it with the Cargo feature "split"`);
const moduleNames = [...new Set([...chunks.values()].flat())];
const [core, ...contents] = await optimiseModules(["core_bg", ...moduleNames].map((name) => join(work.path, `${name}.wasm`)));
const modules = Object.fromEntries(moduleNames.map((name, index) => [name, contents[index]]));

/**
 * Returns the archive's entry in the manifest. A module refers to the core by index, so its hash covers the core too.
 * @param {string} stem
 * @param {string[]} names
 * @returns {Promise<[url: string, names: string[]]>}
 */
async function writeArchive(stem, names) {
  const archive = encodeArchive(names.map((name) => [name, modules[name]]));
  const url = `chunks/${stem}-${hashContent(Buffer.concat([core, archive]))}_bg.wasm`;
  await writeFile(join(stagingDirectory, url), archive);
  return [url, names];
}

await mkdir(join(stagingDirectory, "chunks"), { recursive: true });
/** @type {Record<string, Record<string, string[]>>} */
const manifest = {};
for (const [chunkName, names] of chunks) {
  const isSeparate = (/** @type {string} */ name) => name.startsWith("chunk_") && modules[name].length >= MIN_SEPARATE_BYTES;
  const archives = [await writeArchive(chunkName, names.filter((name) => !isSeparate(name)))];
  for (const name of names.filter(isSeparate)) archives.push(await writeArchive("shared", [name]));
  manifest[chunkName] = Object.fromEntries(archives);
}
await writeFile(
  loaderPath,
  `import { initSync } from "./core.js";
  import { defineChunks } from ${JSON.stringify(join(import.meta.dirname, "../static/chunks/load.js"))};
  const chunks = defineChunks(${JSON.stringify(manifest)}, () => initSync());
  export const prefetchChunk = (name) => chunks.get(name)?.prefetch();
  ${[...chunks.keys()].map((name) => `export const __wasm_split_load_${name} = chunks.get("${name}").load;`).join("\n")}`,
);
const entryPath = join(work.path, "entry.js");
await writeFile(entryPath, `export { default } from "./core.js"; export { prefetchChunk } from "./__wasm_split.js";`);
const [{ code: glue }] = (await build({ input: entryPath, cwd: work.path, write: false })).output;

// The glue now lists the chunks, so Trunk's names would not change with the content.
const stem = `chatbot-${hashContent(Buffer.concat([core, Buffer.from(glue)]))}`;
const pagePath = join(stagingDirectory, "index.html");
let page = await readFile(pagePath, "utf8");
for (const name of await readdir(stagingDirectory)) {
  const [, suffix] = name.match(/^chatbot(?:-[0-9a-f]+)?(_bg\.wasm|\.js)$/) ?? [];
  if (!suffix) continue;
  await rm(join(stagingDirectory, name));
  await writeFile(join(stagingDirectory, stem + suffix), suffix === ".js" ? glue : core);
  page = page.replaceAll(name, stem + suffix);
}
await writeFile(pagePath, page);
