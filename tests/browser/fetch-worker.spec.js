// After the first stream, the iframe page sends its requests from a worker.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, respond, test } from "./support/index.js";
import { chunk } from "./support/openai.js";

const formatFrame = (content) => `data: ${JSON.stringify(chunk({ content }))}\n\n`;
const SSE_HEADERS = { "content-type": "text/event-stream", "cache-control": "no-cache" };

/** Opens a chat. `sendMessage` resolves to the request that the message causes, and to its open response. */
async function openStreamingChat({ site, openChat }) {
  const requests = [];
  let resolveExchange;
  site.route(/^\/v1\//, async (request, response) => {
    requests.push(request);
    const { promise, resolve } = Promise.withResolvers();
    resolveExchange({ request, response, writeHead: (...head) => resolve(response.writeHead(...head)) });
    await promise;
  });
  const chat = await openChat({ protocol: "openai", endpoint: "/v1", model: "any" });
  async function sendMessage(text, status = 200, headers = SSE_HEADERS) {
    const exchange = new Promise((resolve) => (resolveExchange = resolve));
    await chat.send(text);
    const { request, response, writeHead } = await exchange;
    writeHead(status, headers);
    return { request, response };
  }
  return { chat, requests, sendMessage };
}

/** Streams a first reply until `hasLoaded` settles. */
async function streamUntil({ chat, sendMessage }, hasLoaded) {
  const { response } = await sendMessage("First");
  const interval = setInterval(() => response.write(formatFrame("word ")), 10);
  await hasLoaded.finally(() => clearInterval(interval));
  response.end("data: [DONE]\n\n");
  await chat.expectState("idle");
}

/** Resolves once the page has received the worker's first message, or its error. */
async function watchWorker(page) {
  const { promise, resolve } = Promise.withResolvers();
  await page.exposeFunction("reportWorker", resolve);
  await page.addInitScript(() => {
    window.Worker = class extends Worker {
      constructor(...parameters) {
        super(...parameters);
        for (const type of ["message", "error"]) this.addEventListener(type, () => window.reportWorker(), { once: true });
      }
    };
  });
  return { hasLoaded: promise };
}

const isFromWorker = (request) => request.headers.referer.endsWith("/extras/fetch-worker.js");

test("a worker streams, stops, reports errors and loses nothing at a break", { tag: "@firefox" }, async ({ page, site, openChat }) => {
  const { hasLoaded } = await watchWorker(page);
  await page.context().addCookies([{ name: "session", value: "1", url: site.origin }]);
  const { chat, requests, sendMessage } = await openStreamingChat({ site, openChat });
  await streamUntil({ chat, sendMessage }, hasLoaded);

  const stopped = await sendMessage("Stop this one");
  stopped.response.write(formatFrame("途中"));
  await expect(chat.replies.last()).toContainText("途中");
  await Promise.all([once(stopped.response, "close"), chat.part("stop").click()]);
  await chat.expectState("idle");

  // The page cannot read while its thread is blocked, so only the worker can receive the text before the failure.
  const broken = await sendMessage("Break this one");
  broken.response.write(formatFrame("Start"));
  await expect(chat.replies.last()).toContainText("Start");
  const blocked = page.evaluate(() => {
    for (const end = Date.now() + 1000; Date.now() < end; );
  });
  const words = Array.from({ length: 40 }, (_, index) => ` word${index}`);
  for (const word of words) await sleep(5, broken.response.write(formatFrame(word)));
  await sleep(300);
  broken.response.destroy();
  await blocked;
  await expect(chat.part("message").last()).toHaveAttribute("data-status", "interrupted");
  await expect(chat.replies.last()).toContainText(`Start${words.join("")}`);

  const rejected = await sendMessage("Reject this one", 400, { "content-type": "application/json" });
  rejected.response.end(JSON.stringify({ error: { message: "No such model" } }));
  await expect(chat.part("error")).toContainText("No such model");

  expect(requests.map(isFromWorker)).toEqual([false, true, true, true]);
  expect(requests.map(({ headers }) => headers.cookie)).toEqual(Array(4).fill("session=1"));
});

/** Each injects a fault, and returns `hasLoaded`, which resolves once the page has met it. */
const WORKER_FAULTS = {
  "is missing": ({ page, site }) => {
    site.csp = null;
    site.file("extras/fetch-worker.js", null);
    return watchWorker(page);
  },
  "has another policy": ({ page, site }) => {
    const headers = { "content-type": "text/javascript", "content-security-policy": "default-src 'none'" };
    site.route(/fetch-worker\.js$/, (_, response) => respond(response, { headers }));
    return { hasLoaded: page.waitForResponse(/fetch-worker\.js$/) };
  },
};

for (const [fault, injectFault] of Object.entries(WORKER_FAULTS)) {
  test(`the page sends each request once if the worker ${fault}`, async ({ page, site, openChat }) => {
    const { hasLoaded } = await injectFault({ page, site });
    const { chat, requests, sendMessage } = await openStreamingChat({ site, openChat });
    await streamUntil({ chat, sendMessage }, hasLoaded);

    const { response } = await sendMessage("Second");
    response.end(`${formatFrame("From the page")}data: [DONE]\n\n`);
    await expect(chat.replies.last()).toHaveText("From the page");
    expect(requests.map(isFromWorker)).toEqual([false, false]);
  });
}

test("a request whose redirect the policy blocks is not sent again", async ({ page, site, host, openChat, problems }) => {
  problems.allow(/Content.Security.Policy/);
  site.csp = site.csp.replace(/connect-src [^;]*/, "connect-src 'self'");
  const { hasLoaded } = await watchWorker(page);
  const { chat, requests, sendMessage } = await openStreamingChat({ site, openChat });
  await streamUntil({ chat, sendMessage }, hasLoaded);

  (await sendMessage("Second", 303, { location: host.url("sign-in") })).response.end();
  await expect(chat.part("error")).toBeVisible();
  expect(requests.map(isFromWorker)).toEqual([false, true]);
});
