// Writes the folder that highlighting, maths and diagrams are loaded from: our scripts, and their libraries from npm.
//
//     node scripts/extras.js dist/extras

import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

const folder = process.argv[2];
const source = (path) => new URL(`../${path}`, import.meta.url);

async function copy(path, name, edit = (bytes) => bytes) {
  await writeFile(join(folder, name), edit(await readFile(source(`node_modules/${path}`))));
}

/** Temml styles every `math` element, and `body`. A host's page must keep its own looks. */
function scoped(css) {
  const scope = (selector) => (selector.trim() === "body" ? ".ycb-markdown" : `.ycb-maths ${selector.trim()}`);
  return String(css)
    .replace(/\/\*.*?\*\//gs, "")
    .replace(/(?<=^|[{}])[^@{}]+(?=\{)/g, (selectors) => `\n${selectors.split(",").map(scope).join(", ")} `);
}

/** Mermaid's chunks for text output and for editors, which SVG rendering never imports. */
const UNUSED_MERMAID_CHUNK = /-(ascii|language)\.mjs$/;

/**
 * Copies Mermaid's minified ES modules, which import each diagram type on first use. They are renamed to `.js`, because
 * many servers have no media type for `.mjs`.
 * @returns {Promise<void>}
 */
async function copyMermaid() {
  /** @type {(script: Buffer) => string} */
  const renameImports = (script) => String(script).replaceAll('.mjs"', '.js"');
  await mkdir(join(folder, "mermaid/chunks"), { recursive: true });
  await copy("mermaid/dist/mermaid.esm.min.mjs", "mermaid/mermaid.js", renameImports);
  for (const name of await readdir(source("node_modules/mermaid/dist/chunks"))) {
    if (!name.endsWith(".mjs") || UNUSED_MERMAID_CHUNK.test(name)) continue;
    await copy(`mermaid/dist/chunks/${name}`, `mermaid/chunks/${name.replace(/mjs$/, "js")}`, renameImports);
  }
  await copy("mermaid/LICENSE", "mermaid/LICENSE.txt");
  await copy("mermaid/THIRD_PARTY_NOTICES", "mermaid/THIRD_PARTY_NOTICES.txt");
}

await cp(source("static/extras"), folder, { recursive: true });
await copy("@highlightjs/cdn-assets/es/highlight.min.js", "hljs.js");
await copy("@highlightjs/cdn-assets/LICENSE", "hljs-LICENSE.txt");
// Only its classic script comes minified.
await copy("temml/dist/temml.min.js", "temml.js", (script) => `${script}\nexport default temml;\n`);
await copy("temml/dist/Temml-Local.css", "temml.css", scoped);
await copy("temml/dist/Temml.woff2", "Temml.woff2");
await copy("temml/LICENSE", "temml-LICENSE.txt");
await copy("@fontsource/stix-two-math/files/stix-two-math-latin-400-normal.woff2", "stix-two-math.woff2");
await copy("@fontsource/stix-two-math/LICENSE", "stix-two-math-LICENSE.txt");
await copyMermaid();
