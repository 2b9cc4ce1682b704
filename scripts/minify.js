// Minifies the modules that the iframe page loads. Trunk's own minifier cannot parse what wasm-bindgen writes.
//
//     node scripts/minify.js dist

import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { minify } from "terser";

/** Each of the program's imports is named in both it and its glue, with a hash that no compressor can shorten. */
const IMPORT = /__wbg_\w+_[0-9a-f]{16}/g;
/** Has Chromium compile the glue while the program downloads, not one function at a time as it starts. */
const COMPILE_EAGERLY = "//# allFunctionsCalledOnLoad";

const numbers = new Map();

/** Numbers the imports. Each name keeps its length, so nothing else in the binary moves. */
function numberImports(text) {
  return text.replace(IMPORT, (name) => {
    if (!numbers.has(name)) numbers.set(name, numbers.size);
    return numbers.get(name).toString(36).padStart(name.length, "_");
  });
}

async function minified(module) {
  return (await minify(module, { module: true, format: { preamble: COMPILE_EAGERLY } })).code;
}

const folder = process.argv[2];

async function edit(name, encoding, change) {
  const path = join(folder, name);
  await writeFile(path, await change(await readFile(path, encoding)), encoding);
}

const fileNames = await readdir(folder);
const program = fileNames.find((name) => name.endsWith("_bg.wasm"));
// Trunk gives the two files the same stem, and each a hash of its own.
const stem = program.replace(/(-[0-9a-f]+)?_bg\.wasm$/, "");
const glueName = fileNames.find((name) => name.replace(/(-[0-9a-f]+)?\.js$/, "") === stem);
await edit("boot.js", "utf8", minified);
await edit(glueName, "utf8", (glue) => minified(numberImports(glue)));
await edit(program, "latin1", numberImports);
