// Fixtures for a site that signs users in by cookie, and has a backend for each protocol on the chat's origin.

import { test as base } from "./embedding.js";
import { expect, readBody, respond } from "./index.js";
import { chunk } from "./openai.js";
import { relay } from "./relay.js";

export const PROTOCOLS = ["asgard", "ai-sdk", "ag-ui", "openai"];

/** For each stateless protocol, the frames of a reply with that `text`. */
const REPLY_FRAMES = {
  "ai-sdk": (delta) => [
    { type: "start" },
    { type: "text-start", id: "t" },
    { type: "text-delta", id: "t", delta },
    { type: "text-end", id: "t" },
    { type: "finish" },
  ],
  "ag-ui": (delta, { threadId, runId }) => [
    { type: "RUN_STARTED", threadId, runId },
    { type: "TEXT_MESSAGE_CHUNK", messageId: runId, role: "assistant", delta },
    { type: "RUN_FINISHED", threadId, runId },
  ],
  openai: (content) => [chunk({ content }), chunk({}, "stop")],
};

export const test = base.extend({
  /**
   * Every backend replies `You said {text}`, and the reply waits for `backend.gate`. `backend.requests` has the `user`
   * and `body` of each message, and `getConfig(protocol)` gives the keys of `config.json`.
   */
  backend: async ({ site, host, asgard }, use) => {
    // Another origin of the same site, where the frame has storage and cookies.
    host.hostname = site.hostname;
    const backend = {
      requests: [],
      gate: undefined,
      getConfig: (protocol) => ({ protocol, endpoint: protocol === "asgard" ? "/bot" : `/api/${protocol}`, model: "m", greeting: false }),
    };
    const logRequest = ({ cookie }, body) => backend.requests.push({ user: /user=(\w+)/.exec(cookie ?? "")?.[1], body });
    site.route(/^\/bot\//, (request, response) => relay(request, response, asgard));
    asgard.onRun = async (run) => {
      logRequest(asgard.requestsTo("POST /message/sse").at(-1).headers, run.request);
      await backend.gate;
      run.text(`You said ${run.request.text}`).done();
    };
    site.route(/^\/api\/[\w-]+(\/chat\/completions)?$/, async (request, response) => {
      const body = await readBody(request);
      logRequest(request.headers, body);
      const { parts, content } = body.messages.at(-1);
      const frames = REPLY_FRAMES[request.url.split("/")[2]](`You said ${parts?.at(-1).text ?? content}`, body);
      response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
      await backend.gate;
      response.end(frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join(""));
    });
    site.route(/^\/login\/\w+$/, ({ url }, response) => {
      respond(response, { headers: { "set-cookie": `user=${url.split("/")[2]}; Path=/`, "content-type": "text/html" }, body: "Signed in" });
    });
    await use(backend);
  },

  signIn: async ({ page, site }, use) => use((user) => page.goto(site.url(`login/${user}`))),

  /** Runs `read(tab)` in a new tab on the chat's origin that has no chat. */
  inspectStorage: async ({ context, site }, use) => {
    let tab;
    await use(async (read, argument) => {
      if (!tab) await (tab = await context.newPage()).goto(site.page("Storage", "storage.html"));
      return read(tab, argument);
    });
  },
});

/** Sends `text` and waits for its echo. */
export async function sendMessage(chat, text) {
  await chat.send(text);
  await expect(chat.replies.last()).toHaveText(`You said ${text}`);
  await chat.expectState("idle");
}

/** Waits until the thread has exactly the echoes of `texts`. */
export function expectEchoes(chat, ...texts) {
  return expect(chat.replies).toHaveText(texts.map((text) => `You said ${text}`));
}

/** Proves that the chat has loaded with no earlier message, which an empty thread alone would not. */
export async function expectNewConversation(chat, text = "fig") {
  await sendMessage(chat, text);
  await expectEchoes(chat, text);
}
