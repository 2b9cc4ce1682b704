// Stands in for a model: it answers every message with the same session. The tools really run.

import { generateId, simulateReadableStream } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { COMMANDS } from "./tools.js";

/** @typedef {{ text?: string, calls?: Record<string, object> }} Step The calls of one step run concurrently. */
/** @typedef {import("@ai-sdk/provider").LanguageModelV4StreamPart} StreamPart */

const USAGE = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

const quantityEdit = { oldText: "subtotal += item.price;", newText: "subtotal += item.price * item.quantity;" };
const discountEdits = [
  { oldText: "/** @typedef", newText: 'import { applyDiscount } from "./discount.js";\n\n/** @typedef' },
  { oldText: "return subtotal - percent;", newText: "return applyDiscount(subtotal, percent);" },
];
const discountSource = `export function applyDiscount(cents, percent) {
  return Math.round((cents * (100 - percent)) / 100);
}
`;

/** @type {Step[]} */
const STEPS = [
  { calls: { directory_tree: { path: ".", excludePatterns: [".git"] }, shell: { command: COMMANDS.test } } },
  { calls: { search_files: { path: ".", pattern: "**/*.js" }, read_text_file: { path: "src/cart.js" } } },
  {
    text: "`computeTotal` ignores the quantity, and subtracts the discount as if it were cents.",
    calls: { edit_file: { path: "src/cart.js", edits: [quantityEdit], dryRun: true } },
  },
  { calls: { edit_file: { path: "src/cart.js", edits: [quantityEdit] } } },
  // Fails, since the file has no such text.
  { calls: { edit_file: { path: "src/cart.js", edits: [{ oldText: "total - discount", newText: "total" }] } } },
  {
    calls: {
      write_file: { path: "src/discount.js", content: discountSource },
      edit_file: { path: "./src/cart.js", edits: discountEdits },
    },
  },
  { calls: { move_file: { source: "NOTES.md", destination: "PRICING.md" } } },
  { calls: { shell: { command: COMMANDS.test } } },
  { calls: { shell: { command: COMMANDS.status } } },
  {
    text: "All three tests pass. These are the other kinds of MCP content:",
    calls: { "get-tiny-image": {}, "get-resource-links": { count: 2 }, "get-structured-content": { location: "Chicago" } },
  },
  { text: "The total now counts the quantity, and the discount is a percentage." },
];

export const scriptedModel = new MockLanguageModelV4({
  async doStream({ prompt }) {
    const reply = prompt.slice(prompt.findLastIndex(({ role }) => role === "user"));
    const stepIndex = reply.filter(({ role }) => role === "assistant").length;
    const { text, calls = {} } = STEPS[Math.min(stepIndex, STEPS.length - 1)];
    /** @type {StreamPart[]} */
    const textParts = [
      { type: "text-start", id: "0" },
      { type: "text-delta", id: "0", delta: text ?? "" },
      { type: "text-end", id: "0" },
    ];
    /** @type {StreamPart[]} */
    const callParts = Object.entries(calls).map(([toolName, input]) => ({
      type: "tool-call",
      toolCallId: generateId(),
      toolName,
      input: JSON.stringify(input),
    }));
    const unified = callParts.length > 0 ? "tool-calls" : "stop";
    /** @type {StreamPart[]} */
    const chunks = [...(text ? textParts : []), ...callParts, { type: "finish", finishReason: { unified, raw: unified }, usage: USAGE }];
    return { stream: simulateReadableStream({ chunks, chunkDelayInMs: 15 }) };
  },
});
