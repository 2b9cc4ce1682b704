// The command `yew-chatbot acp`.

import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { parsePort } from "../loopback.js";
import { startBridgeServer } from "./server.js";

const USAGE = `Usage: yew-chatbot acp [OPTIONS] -- COMMAND [ARGUMENTS]

Runs COMMAND, an ACP agent on stdio, and serves a chat with it on loopback.

  --cwd DIRECTORY        Where the agent works. Default: the current directory
  --port PORT            Default: any free port
  --allow-origin ORIGIN  Also lets the pages of ORIGIN connect. May be repeated

YEW_CHATBOT_TOKEN replaces the random token in the URL.`;

/**
 * Runs until the process receives SIGINT or SIGTERM.
 * @param {string[]} args The arguments after `acp`.
 * @returns {Promise<void>} Resolves once the server listens.
 */
export async function runAcpCommand(args) {
  const { values, positionals: command } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      cwd: { type: "string", default: "." },
      port: { type: "string", default: "0" },
      "allow-origin": { type: "string", multiple: true, default: [] },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return console.log(USAGE);
  if (command.length === 0) throw new Error(`COMMAND is missing.\n\n${USAGE}`);

  const cwd = resolve(values.cwd);
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`--cwd must be a directory, not "${cwd}".`);
  const port = parsePort(values.port);
  const allowedOrigins = values["allow-origin"].map(parseOrigin);
  const { YEW_CHATBOT_TOKEN: token = randomBytes(24).toString("hex"), ...env } = process.env;
  if (!/^[\w-]{32,}$/.test(token)) throw new Error("YEW_CHATBOT_TOKEN must be at least 32 letters, digits, hyphens or underscores.");

  const { pageUrl, socketUrl, close } = await startBridgeServer({ command, cwd, env, port, token, allowedOrigins });
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, close);
  console.log(`Open ${pageUrl}`);
  if (allowedOrigins.length > 0) console.log(`Endpoint: ${socketUrl}`);
  console.log(`The agent works in ${cwd}. Anyone with this URL can run commands as you. Press Ctrl+C to stop.`);
}

/**
 * @param {string} text
 * @returns {string}
 */
function parseOrigin(text) {
  const origin = URL.parse(text)?.origin;
  if (!origin?.startsWith("http")) throw new Error(`--allow-origin must be an origin such as http://localhost:8080, not "${text}".`);
  return origin;
}
