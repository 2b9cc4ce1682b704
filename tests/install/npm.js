// Installs the npm tarball outside the checkout, and builds the manual's recipes against it.

import { execFile } from "node:child_process";
import { mkdir, mkdtemp, realpath, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { snippet } from "../manual/pages.js";

/** The frameworks, installed once from one lockfile. */
const FRAMEWORKS_DIRECTORY = resolve("tests/apps/node_modules");

export const ENVIRONMENT = {
  ...process.env,
  CHATBOT_DIST: undefined,
  PATH: `${FRAMEWORKS_DIRECTORY}/.bin:${resolve("node_modules/.bin")}:${process.env.PATH}`,
  NEXT_TELEMETRY_DISABLED: "1",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
};

/** Runs a shell command and returns its output. An error has that output in its message. */
export async function runShell(command, cwd) {
  try {
    return (await promisify(execFile)("bash", ["-ec", command], { cwd, env: ENVIRONMENT })).stdout;
  } catch (error) {
    throw new Error(`${error.message}${error.stdout}`, { cause: error });
  }
}

export async function writeFiles(directory, files) {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(directory, path)), { recursive: true });
    await writeFile(join(directory, path), text);
  }
}

/** Packs `dist`, and installs it in `{workspace}/app` with the manual's commands. The frameworks resolve from `workspace`. */
export async function installPackage(dist) {
  const workspace = await realpath(await mkdtemp(join(tmpdir(), "yew-chatbot-npm-")));
  const app = join(workspace, "app");
  await symlink(FRAMEWORKS_DIRECTORY, join(workspace, "node_modules"));
  await writeFiles(app, { "package.json": '{ "private": true, "type": "module" }' });
  await runShell(`node scripts/package.js "${dist}" "${app}"`);
  await runShell(snippet("docs/npm.md", "npm install"), app);
  return { workspace, app };
}
