// A repeat visit, and the first reply of a chat that has been idle since it started. Neither depends on the size.
/* global probe -- defined in the page by ../../src/probe.mjs */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { sampler, sentence } from "../../src/markdown.mjs";
import { startCpuMeter } from "../../src/meter.mjs";
import { reply } from "../../src/reply.mjs";
import { compose, send, throttleNetworkAndCpu } from "../../src/trial.mjs";
import { verify } from "../../src/verify.mjs";
import { SAVED_MS, visit } from "../stage.mjs";
/** @import { Case } from "../rows.mjs" */
/** @import { Stage } from "../stage.mjs" */

const CONFIG = { protocol: "ai-sdk", endpoint: "/api/chat", highlight: false };
/** Chromium writes a script's code cache on its second run. */
const EARLIER_VISIT_COUNT = 2;

/** @type {(stage: Stage, text: string) => ReturnType<typeof reply>} */
const createReply = ({ random }, text) => reply(random, [{ text }], { paced: false });

/** @type {(stage: Stage) => Promise<void>} A new tab has a new renderer process, so only the browser's caches are warm. */
async function replaceTab(stage) {
  const context = stage.page.context();
  await stage.page.close();
  const page = await context.newPage();
  Object.assign(stage, { page, frame: page.mainFrame(), cdp: await context.newCDPSession(page) });
}

/** @type {Case} */
export const startup = {
  trials: {
    repeat: {
      config: CONFIG,
      async prepare(stage) {
        for (let index = 0; index < EARLIER_VISIT_COUNT; index++) {
          const earlier = createReply(stage, sampler(stage.random));
          await visit(stage);
          await compose(stage, earlier);
          await send(stage, earlier);
          await sleep(SAVED_MS);
          await replaceTab(stage);
        }
      },
      async measure(stage) {
        const { page, server, random } = stage;
        const measured = createReply(stage, sentence(random));
        const earlierBytes = server.countFileBytes();
        await throttleNetworkAndCpu(stage);
        await visit(stage);
        const composer = await compose(stage, measured);
        await send(stage, measured);
        const { shown, navigated } = await page.evaluate(() => probe.observations());
        verify(await page.evaluate(() => probe.lastReply()), measured.expected);
        assert(server.countFileBytes() - earlierBytes < 10_000, "the repeat visit downloaded files again");
        return { composer, firstReply: shown - navigated };
      },
    },
    idle: {
      config: CONFIG,
      async measure(stage) {
        const measured = createReply(stage, sentence(stage.random));
        await visit(stage);
        await stage.page.waitForSelector("[data-part=welcome]");
        await compose(stage, measured);
        await sleep(SAVED_MS);
        const readCpu = await startCpuMeter(stage.cdp);
        await send(stage, measured);
        const { cpu } = await readCpu();
        verify(await stage.page.evaluate(() => probe.lastReply()), measured.expected);
        return { cpu };
      },
    },
  },
  rows: [
    { title: "a repeat visit, until the composer takes input", trial: "repeat", figure: "composer" },
    { title: "a repeat visit, until the first reply", trial: "repeat", figure: "firstReply" },
    { title: "the first message and its reply, in an idle chat", trial: "idle", figure: "cpu" },
  ],
};
