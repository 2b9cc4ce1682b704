// One reply of text and one of tool calls, each under several conditions.
/* global probe -- defined in the page by ../../src/probe.mjs */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { everythingStored } from "../../../tests/browser/support/storage.js";
import { part } from "../../src/contenders.mjs";
import { mixed, sampler, sentence } from "../../src/markdown.mjs";
import { startCpuMeter } from "../../src/meter.mjs";
import { reply } from "../../src/reply.mjs";
import { FAST, pace } from "../../src/server.mjs";
import { toolCalls } from "../../src/tools.mjs";
import { compose, send } from "../../src/trial.mjs";
import { verify } from "../../src/verify.mjs";
import { retell } from "../dialects.mjs";
import { FLAT } from "../rows.mjs";
import { HOST, SAVED_MS, texts, visit, visitHost } from "../stage.mjs";
/** @import { Reply } from "../../src/reply.mjs" */
/** @import { Case, Row, Trial } from "../rows.mjs" */
/** @import { Stage } from "../stage.mjs" */

const CONFIG = { protocol: "ai-sdk", endpoint: "/api/chat", model: "bench", highlight: false };
const TIMED_SECONDS = 2;

/**
 * Times the end of `measured`, until it is saved. What comes before arrives at once.
 * @param {Stage} stage
 * @param {Reply[]} replies One to warm up, and the one to measure.
 */
export async function timeEnd(stage, [first, measured], perSecond = FAST) {
  await compose(stage, first);
  await send(stage, { ...first, paced: false });
  const timed = perSecond * TIMED_SECONDS;
  let readCpu;
  async function schedule(frames, write) {
    write(frames.slice(0, -timed));
    await sleep(SAVED_MS);
    readCpu = await startCpuMeter(stage.cdp);
    await pace(frames.slice(-timed), write, perSecond);
  }
  await compose(stage, measured);
  await send(stage, { ...measured, schedule });
  await sleep(SAVED_MS);
  const { cpu } = await readCpu();
  verify(await stage.frame.evaluate(() => probe.lastReply()), measured.expected);
  return { perDelta: (cpu * 1000) / timed };
}

/**
 * `size` times what `make` gives, ending alike at every size.
 * @template T
 * @param {Stage} stage
 * @param {() => T} make
 */
export const sized = ({ size }, make) => Array.from({ length: size }, make).reverse();

/** @param {{ config?: object, perSecond?: number, isFramed?: boolean, build?: Trial["build"] }} conditions @returns {Trial} */
const streamingText = ({ config, perSecond, isFramed, build } = {}) => ({
  build,
  config: { ...CONFIG, ...config },
  files: HOST,
  async measure(stage) {
    const { random, page } = stage;
    const { protocol, persist } = { ...CONFIG, ...config };
    const bodies = [sampler(random), sized(stage, () => mixed(random)).join("\n\n")];
    const replies = bodies.map((text) => retell(protocol, reply(random, [{ text }])));
    await (isFramed ? visitHost(stage) : visit(stage));
    const figures = await timeEnd(stage, replies, perSecond);

    const { marker } = replies[1];
    const isStored = (await everythingStored(page)).includes(marker);
    assert.equal(isStored, persist !== "none", `the reply was ${isStored ? "" : "not "}stored`);
    const heard = isFramed && (await page.evaluate(() => JSON.stringify(window.events)));
    assert(!isFramed || heard.includes(marker), "the host did not hear of the reply");
    return figures;
  },
});

/** @param {string} title @param {string} trial @param {Partial<Row>} [comparison] @returns {Row} */
const row = (title, trial, comparison) => ({ title, trial, figure: "perDelta", growth: FLAT, ...comparison });
/** @param {number} target */
const againstPlain = (target) => ({ baseline: "plain", target });

const OTHER_PROTOCOLS = ["asgard", "ag-ui", "openai", "responses"];

/** @type {Case} */
export const text = {
  trials: {
    plain: streamingText(),
    ...Object.fromEntries(OTHER_PROTOCOLS.map((protocol) => [protocol, streamingText({ config: { protocol } })])),
    loader: streamingText({ isFramed: true }),
    component: streamingText({ build: "component" }),
    unsaved: streamingText({ config: { persist: "none" } }),
    "ja-JP": streamingText({ config: { locale: "ja-JP" } }),
    slow: streamingText({ perSecond: 40 }),
  },
  rows: [
    row("4 KB, saved / not saved", "plain", { baseline: "unsaved", target: 1.1 }),
    ...OTHER_PROTOCOLS.map((protocol) => row(`${protocol} / ai-sdk`, protocol, againstPlain(1.3))),
    row("loader with listeners / bare page", "loader", againstPlain(1.1)),
    row("a Yew app / the iframe page", "component", againstPlain(1.1)),
    row("ja-JP / en-US", "ja-JP", againstPlain(1.2)),
    row("40 deltas a second", "slow"),
  ],
};

const RENDERERS = `export function renderToolCallGroup({ items, renderDefaultContent }) {
  const done = items.filter(({ status }) => status === "completed").length;
  return renderDefaultContent({ title: done + " / " + items.length });
}`;

/**
 * @param {Omit<Trial, "measure">} conditions
 * @param {string} selector Matches what tells the number of calls.
 * @param {(texts: string[], count: number) => boolean} tellsCount
 * @returns {Trial}
 */
const streamingCalls = ({ config, ...rest }, selector, tellsCount) => ({
  ...rest,
  config: { ...CONFIG, ...config },
  async measure(stage) {
    const { random } = stage;
    const few = toolCalls(random, 5);
    const many = sized(stage, () => toolCalls(random, 50)).flat();
    const replies = [few, many].map((calls) => reply(random, [{ text: sentence(random), calls }, { text: sentence(random) }]));
    if (rest.build === "branded") replies[1].expected.toolGroup = 0;
    await visit(stage);
    const figures = await timeEnd(stage, replies);
    assert(tellsCount(await texts(stage, selector), many.length), "the group was not drawn as it should be");
    return figures;
  },
});

const TITLE = part("tool-group-title");
/** @type {(titles: string[], count: number) => boolean} */
const hasDefaultTitle = ([title], count) => title.startsWith(`${count} steps`);

/** @type {Case} */
export const calls = {
  trials: {
    plain: streamingCalls({}, TITLE, hasDefaultTitle),
    component: streamingCalls({ build: "component" }, TITLE, hasDefaultTitle),
    rust: streamingCalls({ build: "branded" }, ".timeline > li", (entries, count) => entries.length === count),
    javascript: streamingCalls(
      { config: { renderers: "renderers.js" }, files: { "renderers.js": RENDERERS } },
      TITLE,
      ([title], count) => title === `${count} / ${count}`,
    ),
    "ja-JP": streamingCalls({ config: { locale: "ja-JP" } }, TITLE, ([title], count) => title.startsWith(`${count} ステップ`)),
  },
  rows: [
    row("a group of 50", "plain"),
    row("a Yew app / the iframe page", "component", againstPlain(1.1)),
    row("a Rust renderer / ours", "rust", againstPlain(1.3)),
    row("a JavaScript renderer / ours", "javascript", againstPlain(1.3)),
    row("ja-JP / en-US", "ja-JP", againstPlain(1.2)),
  ],
};
