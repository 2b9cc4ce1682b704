// The agent's tools: those of two MCP servers, and a shell.

import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { join } from "node:path";
import { createMCPClient } from "@ai-sdk/mcp";
import { StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { tool } from "ai";
import { z } from "zod";
import { commandEnvironment, repositoryPath } from "./repository.js";

/** The shell runs no other command, which is what confines it to the repository. */
export const COMMANDS = {
  test: "node --test --test-reporter=spec src/cart.check.js",
  status: "git -c color.status=always status --short",
};
/** A preliminary result replaces the previous one, so sending only the end keeps the cost of each constant. */
const MAX_PRELIMINARY_LENGTH = 8000;

/**
 * @param {string} packageName
 * @param {...string} args
 * @returns {Promise<import("ai").ToolSet>}
 */
async function connectMcpServer(packageName, ...args) {
  const script = join(import.meta.dirname, "node_modules/@modelcontextprotocol", packageName, "dist/index.js");
  const transport = new StdioMCPTransport({ command: process.execPath, args: [script, ...args], stderr: "ignore" });
  const client = await createMCPClient({ transport });
  // The MCP client's tool type does not satisfy `ToolSet`, although `streamText` accepts its tools.
  return /** @type {import("ai").ToolSet} */ (await client.tools());
}

const shell = tool({
  description: "Runs a command in the repository.",
  inputSchema: z.object({ command: z.enum(Object.values(COMMANDS)) }),
  async *execute({ command }, { abortSignal }) {
    const options = { cwd: repositoryPath, env: commandEnvironment, signal: abortSignal };
    const child = spawn("sh", ["-c", `exec ${command} 2>&1`], options);
    const closed = once(child, "close").catch(() => [null]);
    let stdout = "";
    for await (const [chunk] of on(child.stdout.setEncoding("utf8"), "data", { close: ["close"] })) {
      stdout += chunk;
      yield { stdout: stdout.slice(-MAX_PRELIMINARY_LENGTH) };
    }
    const [exitCode] = await closed;
    yield { stdout, exitCode };
  },
});

const [filesystemTools, sampleTools] = await Promise.all([
  connectMcpServer("server-filesystem", repositoryPath),
  connectMcpServer("server-everything", "stdio"),
]);

// The other sample tools read the environment or fetch URLs.
const SAMPLE_TOOL_NAMES = ["get-tiny-image", "get-resource-links", "get-structured-content"];

/** @type {import("ai").ToolSet} */
export const tools = {
  ...filesystemTools,
  ...Object.fromEntries(SAMPLE_TOOL_NAMES.map((name) => [name, sampleTools[name]])),
  shell,
};
