// Builds app/ in a folder outside the checkout, against the crate as a user would get it.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { files, snippet } from "../manual/pages.js";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

function run(folder, command, ...options) {
  return execFileSync(command, options, { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
}

const metadata = () => JSON.parse(run(CHECKOUT, "cargo", "metadata", "--no-deps", "--format-version=1"));

/** Each puts the crate into `folder` and returns how a manifest names it. */
export const SOURCES = {
  "cargo package"(folder) {
    const { packages, target_directory: target } = metadata();
    const { version } = packages.find(({ name }) => name === "yew-chatbot");
    run(CHECKOUT, "cargo", "package", "--package=yew-chatbot", "--no-verify", "--allow-dirty");
    // -m: the archive's fixed dates would let Cargo take changed sources for those that it compiled last time.
    run(folder, "tar", "-xzmf", join(target, "package", `yew-chatbot-${version}.crate`), "--strip-components=1");
    return `{ path = ${JSON.stringify(folder)} }`;
  },

  // A repository of the working tree, so that what is not committed yet is tested too.
  "a git URL"(folder) {
    for (const file of files()) cpSync(join(CHECKOUT, file), join(folder, file));
    const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((one) => ["-c", one]);
    run(folder, "git", "init");
    run(folder, "git", "add", "--all");
    run(folder, "git", ...settings, "commit", "--quiet", "--message=Snapshot");
    return `{ git = "${pathToFileURL(folder)}" }`;
  },
};

const manifest = (dependency) => `[package]
name = "fresh-app"
edition = "2024"

${snippet("docs/component.md", "[dependencies]").replace(/\{ path = .*/, dependency)}
[dependencies.web-sys]
version = "0.3"
features = ["Location", "ShadowRoot"]

[profile.dev]
debug = false
`;

/** Builds the app inside the empty folder `workspace`, and returns its dist. */
export function buildApp(workspace, source) {
  const [app, crate] = ["app", "crate"].map((name) => join(workspace, name));
  mkdirSync(crate);
  cpSync(join(CHECKOUT, "tests/install/app"), app, { recursive: true });
  writeFileSync(join(app, "Cargo.toml"), manifest(SOURCES[source](crate)));
  // Our lockfile and target folder save compiling the dependencies again, and keep wasm-bindgen at the installed version.
  cpSync(join(CHECKOUT, "Cargo.lock"), join(app, "Cargo.lock"));
  // Cargo reuses only what was compiled with the same flags.
  cpSync(join(CHECKOUT, ".cargo"), join(app, ".cargo"), { recursive: true });
  run(app, "env", `CARGO_TARGET_DIR=${metadata().target_directory}`, "trunk", "build");
  return join(app, "dist");
}
