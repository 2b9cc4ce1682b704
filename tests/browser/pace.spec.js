// A stream is decoded with pauses, which must neither lag behind it nor lose any of it.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "./support/index.js";
import { chunk } from "./support/openai.js";

const frame = (content) => `data: ${JSON.stringify(chunk({ content }))}\n\n`;

/** Starts a reply, and gives a function that adds words to it, each in a chunk of its own. */
async function startWriting({ site, openChat }, cacheControl) {
  const headers = { "content-type": "text/event-stream", "cache-control": cacheControl };
  const opened = new Promise((resolve) => site.route(/^\/v1\//, (_, response) => resolve(response.writeHead(200, headers))));
  const chat = await openChat({ protocol: "openai", endpoint: "/v1", model: "any" });
  await chat.send("Count");
  const response = await opened;
  const words = [];
  async function write(count, gap) {
    for (let left = count; left > 0; left--) {
      words.push(`word${words.length}`);
      response.write(frame(`${words.at(-1)} `));
      await sleep(gap);
    }
    return words.join(" ");
  }
  return { chat, response, write };
}

for (const cacheControl of ["no-cache", "no-store"]) {
  test(`under ${cacheControl}, each pause ends with all that has arrived`, { tag: "@firefox" }, async ({ page, site, openChat }) => {
    await page.clock.install();
    const { chat, response, write } = await startWriting({ site, openChat }, cacheControl);
    const slowStart = await write(50, 80);
    await expect(chat.replies).toHaveText([slowStart]);

    await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 500);
    const burst = await write(60, 5);
    await sleep(500);
    // One pause each for a read that was already under way, the rest, and the draw.
    for (const pause of [80, 80, 80]) {
      await page.clock.runFor(pause);
      await sleep(300);
    }
    await expect(chat.replies).toHaveText([burst]);

    await page.clock.resume();
    const whole = await write(40, 5);
    response.end("data: [DONE]\n\n");
    await chat.expectState("idle");
    await expect(chat.replies).toHaveText([whole]);
  });
}

test("a connection that fails just after a dense reply loses none of it", async ({ page, site, openChat }) => {
  await page.clock.install();
  const { chat, response, write } = await startWriting({ site, openChat }, "no-cache");
  const start = await write(40, 15);
  await expect(chat.replies).toHaveText([start]);

  // The pause cannot end, so only a pending read can receive the rest before the failure discards it.
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 500);
  const whole = await write(40, 5);
  response.write("data: [DONE]\n\n");
  await sleep(300);
  response.destroy();
  await sleep(300);
  await page.clock.resume();
  await chat.expectState("idle");
  await expect(chat.replies).toHaveText([whole]);
  await expect(chat.part("error")).toHaveCount(0);
});
