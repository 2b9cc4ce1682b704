// Where a response ends and what the next request carries, against real servers and over real HTTP.

import { setTimeout as sleep } from "node:timers/promises";
import { startVersionedServer } from "../ai-sdk-versions/server.js";
import { getServer, startProxy } from "./support/example-servers.js";
import { allowCors, expect, listen, readBody, respond, test as base } from "./support/index.js";

const PROTOCOLS = ["ai-sdk", "ag-ui"];

const test = base.extend({
  getServer,

  /** Closes each server that it is given when the test ends. */
  closeAfterTest: async ({}, use) => {
    await using stack = new AsyncDisposableStack();
    await use((server) => stack.adopt(server, () => server.close()));
  },

  openExample: async ({ getServer, closeAfterTest, openChat }, use) => {
    await use(async (protocol) => {
      const server = await getServer(protocol);
      const proxy = closeAfterTest(await startProxy(server));
      return { server, proxy, chat: await openChat({ protocol, endpoint: proxy.endpoint, locale: "en-US", persist: "local" }) };
    });
  },
});

async function expectAnswer(chat, text) {
  await expect(chat.replies.last()).toContainText(text);
  await chat.expectState("idle");
  await expect(chat.part("error")).toHaveCount(0);
}

for (const protocol of PROTOCOLS) {
  test(`${protocol}: a repeated POST joins the run of the first`, async ({ openExample }) => {
    const { server, proxy, chat } = await openExample(protocol);
    proxy.repeatNext();
    await chat.send('call send_email {"to": "repeat"}');
    await expectAnswer(chat, "Sent to repeat");
    expect(server.countToolRuns("send_email", "repeat")).toBe(1);
  });
}

test("ai-sdk: Stop aborts the run at the server, before or after the response headers", async ({ openExample }) => {
  const { server, proxy, chat } = await openExample("ai-sdk");
  for (const isHeld of [false, true]) {
    if (isHeld) proxy.holdNext();
    await chat.send(`call send_email {"to": "stop-${isHeld}"}\nthen stall`);
    await expect.poll(() => server.countToolRuns("send_email", `stop-${isHeld}`)).toBe(1);
    const { body, headers } = proxy.requests.at(-1);
    await chat.part("stop").click();
    await chat.expectState("idle");
    const replay = await fetch(`${server.endpoint}/${body.id}/stream`, { headers: { accept: headers.accept } });
    expect(await replay.text()).toContain('"type":"abort"');
  }
  await expect(chat.part("error")).toHaveCount(0);
});

test("ai-sdk: a run that finishes between two page loads is replayed", async ({ openExample, page }) => {
  const { server, proxy, chat } = await openExample("ai-sdk");
  await chat.send("count");
  await expect(chat.replies).toContainText("1 2 3");
  const url = page.url();
  await page.goto("about:blank");
  await (await fetch(`${server.endpoint}/${proxy.requests[0].body.id}/stream`)).text();
  await page.goto(url);
  await expectAnswer(chat, "99 100");
});

test("ai-sdk: a merged stream that starts after the first one has finished is shown", async ({ getServer, closeAfterTest, openChat }) => {
  const { endpoint } = await getServer("ai-sdk");
  const { createUIMessageStream, DefaultChatTransport, pipeUIMessageStreamToResponse } = await import(
    "../../examples/ai-sdk-server/node_modules/ai/dist/index.js"
  );
  const requestRun = (text) =>
    new DefaultChatTransport({ api: endpoint }).sendMessages({
      chatId: text,
      messages: [{ id: "u", role: "user", parts: [{ type: "text", text }] }],
    });
  const merger = await listen((request, response) => {
    if (allowCors(request, response)) return;
    const stream = createUIMessageStream({
      async execute({ writer }) {
        for await (const chunk of await requestRun("first")) writer.write(chunk);
        await sleep(1500);
        writer.merge(await requestRun("second"));
      },
    });
    pipeUIMessageStreamToResponse({ response, stream });
  });
  const chat = await openChat({ protocol: "ai-sdk", endpoint: closeAfterTest(merger).origin });
  await chat.send("Go");
  await expect(chat.replies).toHaveText(["You said: first", "You said: second"]);
  await chat.expectState("idle");
});

for (const majorVersion of [5, 6, 7]) {
  test(`ai ${majorVersion} accepts the requests after an invalid tool call`, async ({ closeAfterTest, openChat }) => {
    const { endpoint } = closeAfterTest(await startVersionedServer(majorVersion));
    const chat = await openChat({ protocol: "ai-sdk", endpoint });
    const calls = ['order {"quantity": "two"}', 'order {"quantity"', "unknown {}", 'order {"quantity": 2}'];
    for (const [index, call] of calls.entries()) {
      await chat.send(`call ${call}`);
      await expect(chat.part("tool-group")).toHaveCount(index + 1);
      await chat.expectState("idle");
    }
    await chat.send("List the results");
    await expectAnswer(chat, "Results: error-text, error-text, error-text, text.");
  });
}

test("ag-ui: Retry and Regenerate send the state that matches their messages", async ({ openExample, page }) => {
  const { proxy, chat } = await openExample("ag-ui");
  await chat.send('call add_to_cart {"item": "tea"}\nthen fail once');
  await expect(chat.part("error")).toBeVisible();
  await page.reload();
  await chat.part("retry").click();
  await expectAnswer(chat, "The cart holds: tea.");
  await chat.send('call add_to_cart {"item": "cake"}');
  await expectAnswer(chat, "The cart holds: tea, cake.");
  await page.reload();
  await chat.part("regenerate").click();
  await expect.poll(() => proxy.requests.map(({ body }) => body.state.cart)).toEqual([undefined, ["tea"], ["tea"], ["tea"]]);
  await expectAnswer(chat, "The cart holds: tea, cake.");
});

test("ag-ui: 1,500 deltas to a 3 MB state take less than ten times its size", async ({ closeAfterTest, openChat, page }) => {
  await page.addInitScript(() => {
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (...parameters) => {
      const result = await instantiate(...parameters);
      window.wasmMemory = result.instance.exports.memory;
      return result;
    };
  });
  const snapshot = { rows: Array.from({ length: 30_000 }, (_, id) => ({ id, text: "x".repeat(80) })) };
  const deltas = Array.from({ length: 1500 }, (_, index) => ({
    type: "STATE_DELTA",
    delta: [{ op: "replace", path: `/rows/${index}/text`, value: "y".repeat(80) }],
  }));
  const responses = [[{ type: "STATE_SNAPSHOT", snapshot }], deltas];
  const agent = await listen(async (request, response) => {
    if (allowCors(request, response)) return;
    const { state } = await readBody(request);
    const delta = `${state.rows?.filter(({ text }) => text[0] === "y").length ?? "No"} rows changed`;
    const events = [...(responses.shift() ?? []), { type: "TEXT_MESSAGE_CHUNK", messageId: `m${responses.length}`, delta }, { type: "RUN_FINISHED" }];
    const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
    respond(response, { headers: { "content-type": "text/event-stream" }, body });
  });
  const chat = await openChat({ protocol: "ag-ui", endpoint: closeAfterTest(agent).origin, persist: "local" });
  const getMemorySize = () => page.evaluate(() => window.wasmMemory.buffer.byteLength);
  const initialSize = await getMemorySize();
  for (const count of ["No", "0", "1500"]) {
    await chat.send("Go");
    await expectAnswer(chat, `${count} rows changed`);
  }
  const ratio = ((await getMemorySize()) - initialSize) / JSON.stringify(snapshot).length;
  expect(ratio).toBeLessThan(10);
});
