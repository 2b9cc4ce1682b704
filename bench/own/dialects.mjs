// A reply of text, retold in each protocol with the same deltas.
import { Channel } from "../../tests/browser/support/asgard-channel.js";
import { frame } from "../src/reply.mjs";
import { CHANNEL } from "./stage.mjs";
/** @import { Reply } from "../src/reply.mjs" */

/** @type {Record<string, (id: string, deltas: string[]) => string[]>} */
const DIALECTS = {
  asgard(id, deltas) {
    const frames = [];
    const response = { write: (bytes) => frames.push(bytes), on() {}, end() {} };
    new Channel(CHANNEL).startRun(id, {}, { response }).text(deltas).done();
    return frames;
  },
  "ag-ui": (id, deltas) =>
    [
      { type: "RUN_STARTED", threadId: CHANNEL, runId: id },
      { type: "TEXT_MESSAGE_START", messageId: id, role: "assistant" },
      ...deltas.map((delta) => ({ type: "TEXT_MESSAGE_CONTENT", messageId: id, delta })),
      { type: "TEXT_MESSAGE_END", messageId: id },
      { type: "RUN_FINISHED", threadId: CHANNEL, runId: id },
    ].map(frame),
  openai(id, deltas) {
    const head = { id, object: "chat.completion.chunk", created: 1_700_000_000, model: "bench" };
    const chunk = (delta, finish_reason = null) => ({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    const content = deltas.map((content) => chunk({ content }));
    return [chunk({ role: "assistant" }), ...content, chunk({}, "stop"), "[DONE]"].map(frame);
  },
  responses(id, deltas) {
    const item = { id, type: "message", role: "assistant", content: [] };
    const position = { item_id: id, output_index: 0, content_index: 0 };
    const content = [{ type: "output_text", text: deltas.join(""), annotations: [] }];
    return [
      { type: "response.output_item.added", output_index: 0, item },
      ...deltas.map((delta) => ({ type: "response.output_text.delta", ...position, delta })),
      { type: "response.output_item.done", output_index: 0, item: { ...item, content } },
      { type: "response.completed", response: { id, status: "completed" } },
    ].map(frame);
  },
};

/** @param {string} protocol @param {Reply} reply @returns {Reply} */
export function retell(protocol, reply) {
  if (protocol === "ai-sdk") return reply;
  const deltas = reply.chunks.filter(({ type }) => type === "text-delta").map(({ delta }) => delta);
  return { ...reply, frames: DIALECTS[protocol](reply.marker, deltas) };
}
