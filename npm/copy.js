// The command `yew-chatbot copy`.

import { cp, readdir, readFile, rm } from "node:fs/promises";
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { DIST_DIRECTORY } from "./widget-files.js";

const USAGE = `Usage: yew-chatbot copy DIRECTORY

Writes the widget's files into DIRECTORY, such as public/chat, and replaces those of an earlier version.
It keeps config.json and any other file of yours.`;

/** Each build gives the wasm module and its glue new names. Earlier `chunks/` stay, for the pages that are still open. */
const HASHED_FILE = /^chatbot-[0-9a-f]+(_bg\.wasm|\.js)(\.br|\.gz)?$/;

/**
 * @param {string[]} args The arguments after `copy`.
 * @returns {Promise<void>}
 */
export async function runCopyCommand(args) {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: { help: { type: "boolean", short: "h" } } });
  if (values.help) return console.log(USAGE);
  if (positionals.length !== 1) throw new Error(`copy takes one DIRECTORY.\n\n${USAGE}`);
  const [directory] = positionals;

  const existingPage = await readFile(join(directory, "index.html"), "utf8").catch(() => undefined);
  if (existingPage !== undefined && !existingPage.includes('id="chatbot-wasm"')) {
    throw new Error(`${join(directory, "index.html")} is not the widget's. Use a directory of its own, such as ${join(directory, "chat")}.`);
  }
  await cp(DIST_DIRECTORY, directory, { recursive: true, filter: (path) => relative(DIST_DIRECTORY, path) !== "config.json" });

  const currentNames = await readdir(DIST_DIRECTORY);
  for (const name of await readdir(directory)) {
    if (HASHED_FILE.test(name) && !currentNames.includes(name)) await rm(join(directory, name));
  }
  console.log(`Copied the widget into ${directory}. Give its URL as baseUrl.`);
}
