// Retry, Stop and reload against the real AI SDK and pydantic-ai servers, which count how often each tool runs.

import { getServer, startProxy } from "./support/example-servers.js";
import { allowCors, expect, expectAccessible, listen, readBody, respond, test as base } from "./support/index.js";
import { chunk } from "./support/openai.js";

const PROTOCOLS = ["ai-sdk", "ag-ui"];
const encodeFrames = (frames) => frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join("");

const test = base.extend({
  getServer,

  /** Opens a chat through a proxy. Without its resume route, an AI SDK server cannot repair an interruption. */
  connect: async ({ getServer, openChat }, use) => {
    let proxy;
    await use(async (protocol, { canResume = false } = {}) => {
      const server = await getServer(protocol);
      proxy = await startProxy(server);
      if (!canResume) proxy.missingRoutes.add("stream");
      return { server, proxy, chat: await openChat({ protocol, endpoint: proxy.endpoint, locale: "en-US" }) };
    });
    await proxy?.close();
  },
});

let lastNumber = 0;
/** An argument that no other test of this worker uses, since runs are counted by argument. */
const createUniqueNumber = () => ++lastNumber;

async function expectAnswer(chat, text) {
  await expect(chat.replies.last()).toContainText(text);
  await chat.expectState("idle");
  await expect(chat.part("error")).toHaveCount(0);
}

async function openToolGroup(chat) {
  if (!(await chat.part("tool-group").evaluate((details) => details.open))) await chat.part("tool-group-title").click();
}

const INTERRUPTIONS = {
  disconnect: ({ proxy }) => proxy.disconnect(),
  reload: ({ page }) => page.reload(),
  stop: ({ chat }) => chat.part("stop").click(),
};

for (const protocol of PROTOCOLS) {
  test.describe(protocol, () => {
    for (const failure of ["error", "reload"]) {
      test(`retry after ${failure} does not repeat a finished call`, async ({ page, connect }) => {
        const { chat, server } = await connect(protocol);
        const to = `user${createUniqueNumber()}`;
        await chat.send(`call send_email {"to": "${to}"}\nthen ${failure === "error" ? "fail" : "stall"} once`);
        await expect(chat.replies).toContainText("So far");
        if (failure === "reload") await page.reload();
        await chat.part("retry").click();
        await expectAnswer(chat, `Sent to ${to}`);
        await openToolGroup(chat);
        await expect(chat.part("tool-call", { status: "completed" })).toHaveCount(1);
        expect(server.countToolRuns("send_email", to)).toBe(1);
      });
    }

    for (const [name, interrupt] of Object.entries(INTERRUPTIONS)) {
      for (const timing of ["before", "after"]) {
        test(`${name} ${timing} the headers leaves an approved call's outcome unknown`, async ({ page, connect }) => {
          const { chat, server, proxy } = await connect(protocol);
          const amount = createUniqueNumber();
          await chat.send(`call pay {"amount": ${amount}, "seconds": 60}`);
          await chat.expectState("awaiting-approval");
          if (timing === "before") proxy.holdNext();
          await chat.part("approve").click();
          await expect.poll(() => server.countToolRuns("pay", amount)).toBe(1);
          await interrupt({ page, chat, proxy });
          await expect(chat.part("message-status")).toBeVisible();
          await openToolGroup(chat);
          await expect(chat.part("tool-call", { status: "aborted" })).toContainText("Outcome unknown");

          if (name === "stop") await chat.send("recap");
          else await chat.part("retry").click();
          await expectAnswer(chat, "outcome is unknown");
          expect(server.countToolRuns("pay", amount)).toBe(1);
        });
      }
    }

    test("regenerate after Stop at an approval requests it again", async ({ connect }) => {
      const { chat, server } = await connect(protocol);
      const amount = createUniqueNumber();
      await chat.send(`call pay {"amount": ${amount}, "seconds": 0}`);
      await chat.expectState("awaiting-approval");
      await chat.part("stop").click();
      await chat.part("regenerate").click();
      await chat.part("approve").click();
      await expectAnswer(chat, "pay said");
      expect(server.countToolRuns("pay", amount)).toBe(1);
    });
  });
}

test("an AG-UI approval that meets an immediate error is sent again by Retry", async ({ page, connect }) => {
  const { chat, server, proxy } = await connect("ag-ui");
  const amount = createUniqueNumber();
  await chat.send(`call pay {"amount": ${amount}, "seconds": 0}`);
  await chat.expectState("awaiting-approval");
  const headers = { "content-type": "text/event-stream", "access-control-allow-origin": "*" };
  const body = encodeFrames([{ type: "RUN_ERROR", message: "Overloaded" }]);
  await page.route(proxy.endpoint, (route) => route.fulfill({ headers, body }), { times: 1 });
  await chat.part("approve").click();
  await expect(chat.part("error")).toContainText("Overloaded");
  await chat.part("retry").click();
  await expectAnswer(chat, "pay said");
  expect(server.countToolRuns("pay", amount)).toBe(1);
});

test("a reload before the AI SDK's headers finds the reply on the stream route", async ({ page, connect }) => {
  const { chat, server, proxy } = await connect("ai-sdk", { canResume: true });
  const to = `user${createUniqueNumber()}`;
  proxy.holdNext();
  await chat.send(`call send_email {"to": "${to}"}`);
  await expect.poll(() => server.countToolRuns("send_email", to)).toBe(1);
  await page.reload();
  await expectAnswer(chat, `Sent to ${to}`);
  expect(server.countToolRuns("send_email", to)).toBe(1);
});

test("Stop pauses the queue, which survives a reload and is sent by its button", async ({ page, connect }) => {
  const { chat } = await connect("ai-sdk");
  await chat.send("stall");
  await expect(chat.replies).toContainText("So far");
  await chat.send("Later");
  await chat.part("stop").click();
  await chat.expectState("idle");
  await page.reload();
  await expect(chat.part("queued")).toHaveText(/Paused.*Later/);
  await expectAccessible(page);
  await chat.part("queue-send").press("Enter");
  await expectAnswer(chat, "You said: Later");
});

/** Opens an OpenAI-compatible chat whose server answers each request's body with `handle(body, response)`. */
async function openScriptedChat(openChat, handle, options = {}) {
  const server = await listen(async (request, response) => allowCors(request, response) || handle(await readBody(request), response));
  const chat = await openChat({ protocol: "openai", endpoint: server.origin, model: "any", locale: "en-US", uploads: true, ...options });
  return { chat, server };
}

const sendAnswer = (response) =>
  respond(response, { headers: { "content-type": "text/event-stream" }, body: encodeFrames([chunk({ content: "Hello" }, "stop")]) });

test("a silent server gets a notice with Stop and Retry", async ({ page, openChat }) => {
  await page.clock.install();
  let requestCount = 0;
  const answerRetry = (_, response) => requestCount++ > 0 && sendAnswer(response);
  // Fast-forwarding would also time out a save that is in progress.
  const { chat, server } = await openScriptedChat(openChat, answerRetry, { persist: "none" });
  await chat.send("Hi");
  await expect.poll(() => requestCount).toBe(1);
  await page.clock.fastForward(31_000);
  await expect(chat.part("notice")).toContainText("taking longer");
  await expect(chat.part("stop")).toBeVisible();
  await chat.part("retry").click();
  await expectAnswer(chat, "Hello");
  await server.close();
});

test("an earlier attachment that the server rejects can be removed, also after a reload", async ({ page, openChat }) => {
  const { chat, server } = await openScriptedChat(openChat, ({ messages }, response) =>
    messages.length > 1 && JSON.stringify(messages).includes("base64") ? respond(response, { status: 413 }) : sendAnswer(response),
  );
  await chat.part("attach").setInputFiles({ name: "report.pdf", mimeType: "application/pdf", buffer: Buffer.from("%PDF") });
  await chat.send("Read this");
  await expectAnswer(chat, "Hello");
  await chat.send("And then?");
  await expect(chat.part("error")).toContainText("HTTP 413");
  await page.reload();
  await expect(chat.part("error")).toContainText("HTTP 413");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Remove report.pdf" }).click();
  await chat.part("retry").click();
  await expect(chat.replies).toHaveText(["Hello", "Hello"]);
  await server.close();
});
