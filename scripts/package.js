// Writes the npm tarball from a finished build of the widget. It builds no Rust.
//
//     node scripts/package.js dist target/npm

import { execFileSync } from "node:child_process";
import { cp, mkdir, mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { build } from "rolldown";
import { VERSION } from "../static/loader/version.js";

const ROOT = join(import.meta.dirname, "..");
/** The package keeps the repository's paths, so that its modules and types are the sources as they are. */
const COPIED_PATHS = ["LICENSE", "npm/browser", "static/loader"];

const MANIFEST = {
  name: "yew-chatbot",
  version: VERSION,
  description: "A chat widget for AI agents that shows what the agent did: tool-call groups, real diffs and approvals.",
  license: "MIT",
  type: "module",
  engines: { node: ">=26" },
  bin: { "yew-chatbot": "npm/cli.js" },
  exports: {
    ".": { types: "./npm/browser/types/index.d.ts", default: "./npm/browser/index.js" },
    "./element": { types: "./npm/browser/types/element.d.ts", default: "./npm/browser/element.js" },
    "./dist/*": "./dist/*",
    "./package.json": "./package.json",
  },
  sideEffects: ["./npm/browser/element.js"],
};

const [distDirectory, outputDirectory] = process.argv.slice(2).map((path) => resolve(path));
await using staging = await mkdtempDisposable(join(tmpdir(), "yew-chatbot-package-"));

for (const path of COPIED_PATHS) await cp(join(ROOT, path), join(staging.path, path), { recursive: true });
await cp(join(ROOT, "npm/README.md"), join(staging.path, "README.md"));
// A config.json in the build belongs to whoever tried it locally, and may hold a key.
await cp(distDirectory, join(staging.path, "dist"), { recursive: true, filter: (path) => !["config.json", ".trunk-lock"].includes(basename(path)) });
await writeFile(join(staging.path, "package.json"), `${JSON.stringify(MANIFEST, null, 2)}\n`);

// The bundle holds `ws`, so that the package has no dependencies.
await build({
  input: join(ROOT, "npm/cli.js"),
  platform: "node",
  external: ["bufferutil", "utf-8-validate"],
  output: { file: join(staging.path, "npm/cli.js") },
});
await cp(join(ROOT, "node_modules/ws/LICENSE"), join(staging.path, "npm/ws-LICENSE.txt"));

await mkdir(outputDirectory, { recursive: true });
const name = execFileSync("npm", ["pack", "--silent", "--pack-destination", outputDirectory], { cwd: staging.path, encoding: "utf8" });
console.log(join(outputDirectory, name.trim()));
