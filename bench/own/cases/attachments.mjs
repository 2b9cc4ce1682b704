// Three attachments that travel in each request: the memory that they take, and what they add to a later message.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { part } from "../../src/contenders.mjs";
import { footprint, startCpuMeter } from "../../src/meter.mjs";
import { peakMemory } from "../meters.mjs";
import { FLAT } from "../rows.mjs";
import { SAVED_MS, untilThereAre, visit } from "../stage.mjs";
/** @import { Case, Trial } from "../rows.mjs" */
/** @import { Stage } from "../stage.mjs" */

const USUAL_FILE_SIZE = 1_500_000;
const MEDIA_TYPES = { "a.png": "image/png", "b.png": "image/png", "c.pdf": "application/pdf" };
/** One pixel. A decoder ignores the bytes that follow it. */
const PNG = Buffer.from("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==", "base64");
const REPLY_CHUNKS = [{ type: "text-start", id: "0" }, { type: "text-delta", id: "0", delta: "Noted." }, { type: "finish" }];
const REPLY = { frames: [...REPLY_CHUNKS.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`) };

/** @param {Stage} stage @param {string} text @returns {Promise<void>} */
async function exchange({ page, server }, text) {
  const replies = page.locator(part("text"), { hasText: "Noted." });
  const replyCount = await replies.count();
  server.answer(REPLY);
  await page.locator(part("composer")).fill(text);
  await page.keyboard.press("Enter");
  await replies.nth(replyCount).waitFor();
}

/** @param {Stage} stage @param {Buffer[]} contents @returns {Promise<void>} */
async function checkLastRequest({ server }, contents) {
  const { messages } = JSON.parse((await server.readChatRequests()).at(-1));
  const urls = messages.flatMap(({ parts }) => parts.flatMap(({ url }) => url ?? []));
  const expectedUrls = Object.values(MEDIA_TYPES).map((type, index) => `data:${type};base64,${contents[index].toString("base64")}`);
  assert(urls.join() === expectedUrls.join(), "the request does not have the content of the files");
}

/** @param {Stage} stage @param {number} megabytes @param {() => Promise<void>} work @returns {Promise<{ peak: number, held: number }>} */
async function measureMemory(stage, megabytes, work) {
  const before = await footprint(stage.cdp);
  const peak = await peakMemory(stage, work);
  return { peak: peak / megabytes, held: ((await footprint(stage.cdp)).memory - before.memory) / megabytes };
}

/** @param {boolean} isRestored @returns {Trial} */
const buildTrial = (isRestored) => ({
  config: { protocol: "ai-sdk", endpoint: "/api/chat", uploads: true, conversations: isRestored, persist: "session" },
  async measure(stage) {
    const { page, size } = stage;
    await using directory = await mkdtempDisposable(join(tmpdir(), "attachments-"));
    const paths = Object.keys(MEDIA_TYPES).map((name) => join(directory.path, name));
    const contents = paths.map(() => Buffer.concat([PNG, randomBytes(USUAL_FILE_SIZE * size - PNG.length)]));
    await Promise.all(paths.map((path, index) => writeFile(path, contents[index])));
    const megabytes = (paths.length * USUAL_FILE_SIZE * size) / 1e6;

    await visit(stage);
    await exchange(stage, "Hello");
    let memory = await measureMemory(stage, megabytes, async () => {
      await page.locator(part("attach")).setInputFiles(paths);
      await exchange(stage, "Here they are");
    });
    if (isRestored) {
      await page.locator(part("conversation-new")).click();
      await sleep(SAVED_MS);
      // Another site, so that the chat comes back in a renderer that has never held the files.
      await page.goto("data:text/html,");
      await visit(stage);
      await page.locator(part("conversations-toggle")).click();
      memory = await measureMemory(stage, megabytes, async () => {
        await page.locator(part("conversation-title")).click();
        await untilThereAre(stage, part("attachment"), paths.length);
        await exchange(stage, "I am back");
      });
    }
    const readCpuMeter = await startCpuMeter(stage.cdp);
    await exchange(stage, "One more question");
    const { cpu } = await readCpuMeter();
    await checkLastRequest(stage, contents);
    return { ...memory, cpu };
  },
});

/** @type {Case} */
export const attachments = {
  trials: { sent: buildTrial(false), restored: buildTrial(true) },
  rows: [
    { title: "peak for three 1.5 MB files", trial: "sent", figure: "peak", target: [undefined, 3], growth: FLAT },
    { title: "held afterwards", trial: "sent", figure: "held", target: [undefined, 3], growth: FLAT },
    { title: "a later message", trial: "sent", figure: "cpu", target: 100 },
    { title: "peak when they are restored", trial: "restored", figure: "peak", target: [undefined, 3], growth: FLAT },
    { title: "held after that", trial: "restored", figure: "held", target: [undefined, 3], growth: FLAT },
  ],
};
