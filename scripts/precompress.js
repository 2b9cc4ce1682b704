// Writes a Brotli and a gzip copy beside each file of a folder, for servers that send them as they are.

import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import zlib from "node:zlib";

// Not the page or its JSON: owners edit those, and a stale compressed copy would hide the edit.
const COMPRESSED = /\.(css|js|mjs|svg|wasm)$/;
/** Mermaid is 2.4 MB of which a page loads a small part, so the maximum quality is not worth its build time. */
const MERMAID_PATH = /[\\/]extras[\\/]mermaid[\\/]/;
const MERMAID_BROTLI_OPTIONS = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 6 } };
const ENCODERS = {
  br: (bytes, path) => promisify(zlib.brotliCompress)(bytes, MERMAID_PATH.test(path) ? MERMAID_BROTLI_OPTIONS : {}),
  gz: (bytes) => promisify(zlib.gzip)(bytes, { level: zlib.constants.Z_BEST_COMPRESSION }),
};

async function precompress(path) {
  const bytes = await readFile(path);
  for (const [extension, encode] of Object.entries(ENCODERS)) await writeFile(`${path}.${extension}`, await encode(bytes, path));
}

const folder = process.argv[2];
const names = await readdir(folder, { recursive: true });
await Promise.all(names.filter((name) => COMPRESSED.test(name)).map((name) => precompress(join(folder, name))));
