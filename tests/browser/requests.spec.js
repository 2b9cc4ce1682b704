// What only a real `fetch` or a real clock can show: redirects, headers, dates, and answers that are no stream.

import { allowCors, expect, listen, readBody, respond, test as base } from "./support/index.js";

const stream = (...frames) => ({
  headers: { "content-type": "text/event-stream" },
  body: frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join(""),
});
const completion = (content, finish_reason = "stop") => stream({ choices: [{ delta: { content }, finish_reason }] });

const test = base.extend({
  /** Opens a chat whose server gives these answers in turn, says "hi", and lists the `requests` that arrive. */
  ask: async ({ openChat }, use) => {
    const [answers, requests] = [[], []];
    const server = await listen(async (request, response) => {
      if (allowCors(request, response)) return;
      requests.push({ line: `${request.method} ${request.url}`, body: await readBody(request) });
      respond(response, answers.shift() ?? { status: 500 });
    });
    await use(async (config, ...given) => {
      answers.push(...given);
      const chat = await openChat({ locale: "en-US", protocol: "openai", model: "m", endpoint: `${server.origin}/v1/?v=1`, ...config });
      await chat.send("hi");
      return { chat, requests };
    });
    await server.close();
  },
});

test("a redirect that keeps the method is followed with its body", async ({ ask }) => {
  const { chat, requests } = await ask({}, { status: 307, headers: { location: "/moved" } }, completion("Hello"));
  await expect(chat.replies).toHaveText(["Hello"]);
  expect(requests.map(({ line }) => line)).toEqual(["POST /v1/chat/completions?v=1", "POST /moved"]);
  expect(requests[1].body).toEqual(requests[0].body);
});

test("a key that no header can hold is named, and not taken for a server that is down", async ({ ask }) => {
  const { chat, requests } = await ask({ apiKey: "ｓｋ－１" });
  await expect(chat.part("error")).toContainText("“Authorization” could not be sent");
  expect(requests).toEqual([]);
});

test("an answer with no body, or a web page, leaves the message to be sent again", async ({ ask }) => {
  const page = { headers: { "content-type": "text/html" }, body: "<h1>Sign in</h1>" };
  const { chat, requests } = await ask({}, { status: 204 }, page, completion("Hello"));
  for (const count of [1, 2]) {
    await expect.poll(() => requests).toHaveLength(count);
    await expect(chat.part("error")).toContainText("not a chat stream");
    await chat.part("retry").click();
  }
  await expect(chat.replies).toHaveText(["Hello"]);
});

test("a Retry-After that names a distant date ends the attempts to resume", async ({ ask }) => {
  const busy = { status: 503, headers: { "retry-after": new Date(Date.now() + 3_600_000).toUTCString() } };
  const { chat, requests } = await ask({ protocol: "ai-sdk" }, stream({ type: "text-delta", id: "t", delta: "Half" }), busy);
  await expect(chat.part("retry")).toBeVisible();
  expect(requests).toHaveLength(2);
});

test("each reply that the token limit cuts short says so, also after one was dismissed", async ({ ask }) => {
  const { chat } = await ask({}, completion("One", "length"), completion("Two", "length"));
  await expect(chat.part("notice")).toContainText("length limit");
  await chat.part("dismiss").click();
  await expect(chat.part("notice")).toHaveCount(0);
  await chat.send("Go on");
  await expect(chat.part("notice")).toContainText("length limit");
  await expect(chat.part("message-status")).toHaveText(["Cut short", "Cut short"]);
  await expect(chat.part("error")).toHaveCount(0);
});

test("a question that expires loses its buttons, and the retry cancels it", async ({ ask, page }) => {
  await page.clock.install();
  const interrupts = [{ id: "i", toolCallId: "c", expiresAt: new Date(Date.now() + 600_000).toISOString() }];
  const { chat, requests } = await ask(
    { protocol: "ag-ui" },
    stream({ type: "TOOL_CALL_START", toolCallId: "c", toolCallName: "rm" }, { type: "RUN_FINISHED", outcome: { type: "interrupt", interrupts } }),
    stream({ type: "TEXT_MESSAGE_CHUNK", messageId: "t", delta: "Left alone." }, { type: "RUN_FINISHED" }),
  );
  await chat.expectState("awaiting-approval");
  await page.clock.fastForward(601_000);
  await expect(chat.part("error")).toContainText("has expired");
  await expect(chat.part("approve")).toHaveCount(0);
  await chat.part("retry").click();
  await expect(chat.replies).toHaveText(["Left alone."]);
  expect(requests[1].body.resume).toEqual([{ interruptId: "i", status: "cancelled" }]);
});
