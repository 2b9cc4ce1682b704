// The agent of `yew-chatbot serve`. It speaks the AI SDK's UI message stream, follows a script, and touches no file.

import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** @typedef {{ type: string, [field: string]: unknown }} Chunk */
/** @typedef {{ type: string, text?: string, state?: string, toolCallId?: string, approval?: { approved: boolean } }} Part */

const CHUNK_DELAY_MS = 25;
const EDIT_PROMPT = "Fix the typo in greet.js";
const TEST_PROMPT = "Run the tests";

/** @type {(text: string) => Chunk[]} */
function streamText(text) {
  const id = randomUUID();
  const deltas = text.split(/(?<= )/).map((delta) => ({ type: "text-delta", id, delta }));
  return [{ type: "text-start", id }, ...deltas, { type: "text-end", id }];
}

/** @type {(toolName: string, input: object, output?: string) => Chunk[]} Without `output`, requests approval. */
function streamToolCall(toolName, input, output) {
  const toolCallId = randomUUID();
  const outcome = output ? { type: "tool-output-available", output } : { type: "tool-approval-request", approvalId: randomUUID() };
  return [{ type: "tool-input-available", toolCallId, toolName, input }, { ...outcome, toolCallId }];
}

/** @type {(parts: Part[]) => Chunk[]} `parts` are those of the conversation's last message. */
function buildReply(parts) {
  const { toolCallId, approval } = parts.findLast(({ state }) => state === "approval-responded") ?? {};
  if (approval?.approved) {
    const output = "✔ greets by name\n1 test passed";
    return [{ type: "tool-output-available", toolCallId, output }, { type: "start-step" }, ...streamText("The test passes.")];
  }
  if (approval) return [{ type: "tool-output-denied", toolCallId }, { type: "start-step" }, ...streamText("I have not run the tests.")];

  const text = parts.map((part) => part.text ?? "").join("");
  if (text === TEST_PROMPT) return streamToolCall("Bash", { command: "npm test" });
  if (text === EDIT_PROMPT) {
    const [original, corrected] = ["Helo", "Hello"].map((word) => `export const greet = (name) => \`${word}, \${name}!\`;`);
    return [
      ...streamToolCall("Read", { file_path: "greet.js" }, original),
      ...streamToolCall("Edit", { file_path: "greet.js", old_string: original, new_string: corrected }, "Edited greet.js"),
      ...streamText("I changed `Helo` to `Hello`."),
    ];
  }
  return [...streamText(`You said: ${text}`), ...streamText(`This agent is a script. It knows **${EDIT_PROMPT}** and **${TEST_PROMPT}**.`)];
}

/** @type {import("./index.js").Backend} */
export const SCRIPTED_BACKEND = {
  config: {
    protocol: "ai-sdk",
    endpoint: "/backend/chat",
    title: "Scripted agent",
    welcome: "This agent follows a script and touches no file. To chat with yours, add --protocol and --endpoint.",
    starterPrompts: [EDIT_PROMPT, TEST_PROMPT],
  },

  async handleRequest(request, response) {
    // The routes that resume and stop a run: this agent keeps none.
    if (request.method !== "POST" || request.url !== "/backend/chat") return void response.writeHead(204).end();
    const { messages } = /** @type {{ messages: { parts: Part[] }[] }} */ (await json(request));
    const chunks = [{ type: "start" }, ...buildReply(messages.at(-1)?.parts ?? []), { type: "finish" }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const chunk of chunks) {
      if (response.destroyed) return;
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
      await sleep(Math.min(CHUNK_DELAY_MS, 2000 / chunks.length));
    }
    response.end("data: [DONE]\n\n");
  },
};
