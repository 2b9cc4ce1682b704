// A server on one major version of the AI SDK, which validates each request against its tool's schema.

import { json } from "node:stream/consumers";
import { z } from "zod";
import { allowCors, listen, respond } from "../browser/support/http.js";

/**
 * Returns the model's stream parts: a call for `NAME INPUT`, or else the tool results in `prompt`.
 * @param {{ role: string, content: any }[]} prompt
 * @returns {object[]}
 */
function generateParts(prompt) {
  const { role, content } = prompt[prompt.length - 1];
  const [, toolName, input] = (role === "user" && content[0].text.match(/^call (\S+) (.*)$/)) || [];
  if (toolName) return [{ type: "tool-call", toolCallId: `call-${prompt.length}`, toolName, input }];
  const results = prompt.flatMap((message) => (message.role === "tool" ? message.content : []));
  const delta = `Results: ${results.map((result) => result.output.type).join(", ")}.`;
  return ["text-start", "text-delta", "text-end"].map((type) => ({ type, id: "0", delta }));
}

/**
 * @param {5 | 6 | 7} majorVersion
 * @returns {Promise<{ endpoint: string, close: () => Promise<unknown> }>}
 */
export async function startVersionedServer(majorVersion) {
  const ai = await import(`ai-${majorVersion}`);
  const tools = { order: ai.tool({ inputSchema: z.object({ quantity: z.number() }), execute: () => "Ordered" }) };
  const finish = {
    type: "finish",
    finishReason: majorVersion === 5 ? "stop" : { unified: "stop" },
    usage: majorVersion === 5 ? {} : { inputTokens: {}, outputTokens: {} },
  };
  const model = {
    specificationVersion: `v${majorVersion - 3}`,
    provider: "test",
    modelId: "scripted",
    supportedUrls: {},
    /** @param {{ prompt: Parameters<typeof generateParts>[0] }} options */
    doStream: async ({ prompt }) => ({ stream: ReadableStream.from([...generateParts(prompt), finish]) }),
  };
  const { origin, close } = await listen(async (request, response) => {
    if (allowCors(request, response)) return;
    const { messages } = /** @type {{ messages: unknown }} */ (await json(request));
    const { data, error } = await ai.safeValidateUIMessages({ messages, tools });
    if (error) return respond(response, { status: 400, body: error.message });
    const result = ai.streamText({ model, tools, messages: await ai.convertToModelMessages(data, { tools }) });
    result.pipeUIMessageStreamToResponse(response);
  });
  return { endpoint: origin, close };
}
