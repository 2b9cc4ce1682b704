// ACP over a WebSocket: the cost of a reply beside the AI SDK's, and the time to load a history.
import { WebSocketServer } from "ws";
import { stopNetworkReports } from "../../src/browser.mjs";
import { bullets, mixed, paragraph, sampler, sentence, words } from "../../src/markdown.mjs";
import { reply } from "../../src/reply.mjs";
import { pace } from "../../src/server.mjs";
import { toolCalls } from "../../src/tools.mjs";
import { FLAT } from "../rows.mjs";
import { visit } from "../stage.mjs";
import { sized, text, timeEnd } from "./conditions.mjs";
import { MARKER, timeUntilUsable } from "./long-chat.mjs";
/** @import { Reply } from "../../src/reply.mjs" */
/** @import { Case, Trial } from "../rows.mjs" */
/** @import { Stage } from "../stage.mjs" */

const CONFIG = { protocol: "acp", endpoint: "/acp", highlight: false };
const SESSION_ID = "0a784294-0724-4fd5-9493-e2db2e201228";

/** @param {object} message */
const formatFrame = (message) => JSON.stringify({ jsonrpc: "2.0", ...message });
/** @param {object} update */
const formatUpdate = (update) => formatFrame({ method: "session/update", params: { sessionId: SESSION_ID, update } });
/** @param {"user" | "agent"} author @param {string} text */
const formatChunk = (author, text) => formatUpdate({ sessionUpdate: `${author}_message_chunk`, content: { type: "text", text } });

/**
 * Serves an agent on the stage's server, whose `answer` then responds to the next prompt.
 * @param {Stage} stage
 * @param {string[]} history The frames that `session/load` replays.
 */
function serveAgent({ server }, history = []) {
  /** @type {(Reply & { schedule?: typeof pace })[]} */
  const replies = [];
  Object.assign(server, { answer: (/** @type {Reply} */ reply) => replies.push(reply) });
  new WebSocketServer({ server: server.http }).on("connection", (socket) => {
    const write = (/** @type {string[]} */ frames) => frames.forEach((frame) => socket.send(frame));
    socket.on("message", async (data) => {
      const { id, method } = JSON.parse(String(data));
      if (method === "session/load") write(history);
      if (method === "session/prompt") {
        const { chunks, paced, schedule = pace } = replies.shift();
        const deltas = chunks.filter(({ type }) => type === "text-delta").map(({ delta }) => delta);
        let writeCount = 0;
        // The first write is not timed. As thousands of frames, it could still be arriving when the meter starts.
        const writeDeltas = (/** @type {string[]} */ due) =>
          write((writeCount++ === 0 ? [due.join("")] : due).map((delta) => formatChunk("agent", delta)));
        await (paced ? schedule(deltas, writeDeltas) : writeDeltas(deltas));
      }
      const results = {
        initialize: { protocolVersion: 1, agentCapabilities: { loadSession: true } },
        "session/new": { sessionId: SESSION_ID },
        "session/prompt": { stopReason: "end_turn" },
      };
      socket.send(formatFrame({ id, result: results[method] ?? {} }));
    });
  });
}

/** @type {Trial} */
const streaming = {
  config: CONFIG,
  async measure(stage) {
    const { random } = stage;
    serveAgent(stage);
    const bodies = [sampler(random), sized(stage, () => mixed(random)).join("\n\n")];
    await visit(stage);
    return timeEnd(stage, bodies.map((text) => reply(random, [{ text }])));
  },
};

/**
 * The same turns as in long-chat.mjs: a sentence, a tool call, a paragraph and a list.
 * @param {Stage} stage
 * @param {number} messageCount
 */
function buildHistory({ random }, messageCount) {
  const calls = toolCalls(random, 10);
  return Array.from({ length: messageCount / 2 }, (_, index) => {
    const { name, input: rawInput, output: rawOutput } = random.pick(calls);
    const marker = index === messageCount / 2 - 1 ? MARKER : "";
    return [
      formatChunk("user", words(random, 5, 15)),
      formatChunk("agent", sentence(random)),
      formatUpdate({ sessionUpdate: "tool_call", toolCallId: `call-${index}`, name, title: name, status: "completed", rawInput, rawOutput }),
      formatChunk("agent", [paragraph(random), bullets(random), marker].join("\n\n")),
    ];
  }).flat();
}

/** @param {Stage} stage */
async function visitSession({ page, server }) {
  await page.goto(`${server.origin}/index.html?channel=acp:${SESSION_ID}`, { waitUntil: "commit" });
  await stopNetworkReports(page);
}

/** @param {(size: number) => number} getMessageCount @returns {Trial} */
const createLoadTrial = (getMessageCount) => ({
  config: CONFIG,
  async measure(stage) {
    const messageCount = getMessageCount(stage.size);
    serveAgent(stage, buildHistory(stage, messageCount));
    return { rejoin: await timeUntilUsable(stage, messageCount, visitSession) };
  },
});

/** @type {Case} */
export const acp = {
  trials: { plain: text.trials.plain, streaming, short: createLoadTrial(() => 20), long: createLoadTrial((size) => 200 * size) },
  rows: [
    { title: "acp / ai-sdk", trial: "streaming", figure: "perDelta", growth: FLAT, baseline: "plain", target: 1.2 },
    { title: "load 200 / 20 messages", trial: "long", figure: "rejoin", baseline: "short", target: 2 },
  ],
};
