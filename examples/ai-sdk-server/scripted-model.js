// Stands in for a real model, so that the server runs with no key. README.md lists what it understands.

import { setTimeout as sleep } from "node:timers/promises";
import { generateId, simulateReadableStream } from "ai";
import { MockLanguageModelV4 } from "ai/test";

/** @typedef {Parameters<MockLanguageModelV4["doStream"]>[0]["prompt"]} Prompt */

/** @param {string} text */
function say(text) {
  const deltas = text.split(/(?<= )/).map((delta) => ({ type: "text-delta", id: "0", delta }));
  return [{ type: "text-start", id: "0" }, ...deltas, { type: "text-end", id: "0" }];
}

/** @param {Prompt} prompt */
function results(prompt) {
  const parts = prompt.flatMap((message) => (message.role === "tool" ? message.content : []));
  return parts.flatMap((part) => {
    if (part.type !== "tool-result") return [];
    return `${part.toolName} said: ${"value" in part.output ? part.output.value : JSON.stringify(part.output)}`;
  });
}

/** The user messages whose `fail once` or `stall once` step has had its first attempt. @type {Set<string>} */
const attemptedScripts = new Set();

/**
 * Returns the step of the last user message that is due: each step before it has a tool message in `prompt`.
 * @param {Prompt} prompt
 * @returns {string | undefined} Undefined if the script has no further step.
 */
function selectStep(prompt) {
  const userIndex = prompt.findLastIndex((message) => message.role === "user");
  const userMessage = prompt[userIndex];
  if (userMessage?.role !== "user") return undefined;
  const script = userMessage.content.map((part) => (part.type === "text" ? part.text : `[${part.type}]`)).join(" ");
  const step = script.split("\nthen ")[prompt.slice(userIndex).filter((message) => message.role === "tool").length];
  if (!step?.endsWith(" once")) return step;
  if (attemptedScripts.delete(script)) return undefined;
  attemptedScripts.add(script);
  return step.slice(0, -" once".length);
}

/**
 * @param {string | undefined} text
 * @param {Prompt} prompt
 */
function respond(text, prompt) {
  if (text === undefined) return say(results(prompt.slice(-1)).join("\n\n") || "Done.");

  const calls = [...text.matchAll(/^call (\S+) ?(.*)$/gm)];
  if (calls.length > 0) {
    return calls.map(([, toolName, input]) => ({ type: "tool-call", toolCallId: generateId(), toolName, input }));
  }
  if (text === "count") return say(Array.from({ length: 100 }, (_, index) => index + 1).join(" "));
  if (text === "fail") return [...say("So far so good."), { type: "error", error: "The scripted model failed." }];
  if (text === "stall") return say("So far so good.").slice(0, -1);
  if (text === "recap") return say(["Recap.", ...results(prompt)].join("\n\n"));
  return say(`You said: ${text}`);
}

export const scriptedModel = new MockLanguageModelV4({
  async doStream({ prompt, abortSignal }) {
    const step = selectStep(prompt);
    const parts = respond(step, prompt);
    const unified = parts[0].type === "tool-call" ? "tool-calls" : "stop";
    const finish = { type: "finish", finishReason: { unified }, usage: { inputTokens: {}, outputTokens: {} } };
    const stream = simulateReadableStream({ chunks: step === "stall" ? parts : [...parts, finish], chunkDelayInMs: 15 });
    const stall = new TransformStream({ flush: () => sleep(60_000, undefined, { signal: abortSignal }) });
    return { stream: step === "stall" ? stream.pipeThrough(stall) : stream };
  },
});
