// The agent: a model and its tools. This is the file to change.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { convertToModelMessages, generateId, streamText, isStepCount, tool, toUIMessageStream } from "ai";
import { z } from "zod";
import { scriptedModel } from "./scripted-model.js";

const { MODEL, OPENAI_API_KEY, OPENAI_BASE_URL = "https://api.openai.com/v1" } = process.env;
const model = MODEL
  ? createOpenAICompatible({ name: "model", baseURL: OPENAI_BASE_URL, apiKey: OPENAI_API_KEY })(MODEL)
  : scriptedModel;

// Signed approvals stop a client from approving a call that the model never made.
const approvalSecret = process.env.APPROVAL_SECRET ?? randomBytes(32).toString("hex");

export const tools = {
  get_weather: tool({
    description: "Tells the weather in a city.",
    inputSchema: z.object({ city: z.string() }),
    execute: ({ city }) => `Cloudy in ${city}, 14 °C`,
  }),
  delete_file: tool({
    description: "Pretends to delete a file.",
    inputSchema: z.object({ path: z.string() }),
    execute: ({ path }) => `Deleted ${path}`,
  }),
  send_email: tool({
    description: "Pretends to send an email.",
    inputSchema: z.object({ to: z.string() }),
    execute: ({ to }) => {
      console.log(`send_email: ${to}`);
      return `Sent to ${to}`;
    },
  }),
  pay: tool({
    description: "Pretends to pay an amount. The receipt takes a number of seconds.",
    inputSchema: z.object({ amount: z.number(), seconds: z.number().optional() }),
    execute: ({ amount, seconds = 3 }, { abortSignal }) => {
      console.log(`pay: ${amount}`);
      return sleep(seconds * 1000, `Paid ${amount}`, { signal: abortSignal });
    },
  }),
  wait: tool({
    description: "Waits for a number of seconds.",
    inputSchema: z.object({ seconds: z.number() }),
    execute: ({ seconds }, { abortSignal }) => sleep(seconds * 1000, "Waited", { signal: abortSignal }),
  }),
  // With no `execute`, the page runs it: register a tool of this name there.
  pick_colour: tool({
    description: "Lets the person pick a colour.",
    inputSchema: z.object({ options: z.array(z.string()) }),
  }),
  refund: tool({
    description: "Refunds an amount of an order.",
    inputSchema: z.object({ order_id: z.string(), amount: z.number() }),
  }),
  // The widget's `askUser` option registers this one.
  ask_user: tool({
    description: "Asks the user a question and returns the answer.",
    inputSchema: z.object({ question: z.string(), options: z.array(z.string()).optional(), multiple: z.boolean().optional() }),
  }),
};

/**
 * Streams the agent's answer as UI message chunks.
 * @param {import("ai").UIMessage[]} messages
 * @param {AbortSignal} abortSignal
 * @param {(messages: import("ai").UIMessage[]) => void} save Receives `messages` and the reply, once that has ended.
 */
export async function answer(messages, abortSignal, save) {
  const { stream } = streamText({
    model,
    tools,
    toolApproval: { delete_file: "user-approval", pay: "user-approval" },
    experimental_toolApprovalSecret: approvalSecret,
    messages: await convertToModelMessages(messages, { tools }),
    stopWhen: isStepCount(10),
    abortSignal,
  });
  return toUIMessageStream({
    stream,
    tools,
    originalMessages: messages,
    generateMessageId: generateId,
    sendSources: true,
    onEnd: (event) => save(event.messages),
  });
}
