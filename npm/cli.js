#!/usr/bin/env node
// The command line of the npm package.

import { VERSION } from "../static/loader/version.js";
import { runAcpCommand } from "./acp/index.js";
import { runCopyCommand } from "./copy.js";
import { runServeCommand } from "./serve/index.js";

const USAGE = `Usage: yew-chatbot COMMAND

  copy DIRECTORY   Writes the widget's files into DIRECTORY, such as public/chat
  serve            Serves a chat on loopback, with a scripted agent or your backend
  acp -- COMMAND   Serves a chat on loopback, with an ACP agent on stdio

Each command takes --help.`;

/** @type {Map<string | undefined, (args: string[]) => Promise<void>>} */
const COMMANDS = new Map([
  ["copy", runCopyCommand],
  ["serve", runServeCommand],
  ["acp", runAcpCommand],
]);

const [name = "help", ...args] = process.argv.slice(2);
try {
  const runCommand = COMMANDS.get(name);
  if (runCommand) await runCommand(args);
  else if (["--version", "-v"].includes(name)) console.log(VERSION);
  else if (["help", "--help", "-h"].includes(name)) console.log(USAGE);
  else throw new Error(`There is no command "${name}".\n\n${USAGE}`);
} catch (error) {
  console.error(`yew-chatbot: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
