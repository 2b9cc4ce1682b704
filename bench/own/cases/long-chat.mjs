// A long conversation: getting it on screen, reading it, and leaving it alone.
/* global probe -- defined in the page by ../../src/probe.mjs */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { part } from "../../src/contenders.mjs";
import { bullets, mixed, paragraph, sampler, sentence, words } from "../../src/markdown.mjs";
import { startCpuMeter } from "../../src/meter.mjs";
import { reply } from "../../src/reply.mjs";
import { toolCalls } from "../../src/tools.mjs";
import { SETTLE_MS } from "../../src/trial.mjs";
import { FLAT, PAINT_MS } from "../rows.mjs";
import { ask, CHANNEL, HOST, SAVED_MS, slowly, texts, untilThereAre, visit, visitHost } from "../stage.mjs";
import { timeEnd } from "./conditions.mjs";
/** @import { Case, Trial } from "../rows.mjs" */
/** @import { Stage } from "../stage.mjs" */

export const MARKER = "ENDOFHISTORY";
/** Matches a message whether or not it is mounted. */
export const MESSAGE = "[role=article]";
const USUAL_MESSAGES = 200;

/** @param {Stage} stage @param {number} messages */
function seed({ asgard, random }, messages) {
  const calls = toolCalls(random, 10);
  for (let left = messages / 2; left > 0; left--) {
    const { name, input, output } = random.pick(calls);
    const run = asgard.seed(CHANNEL, words(random, 5, 15)).text(sentence(random)).tool(name, input, output);
    run.text([paragraph(random), bullets(random), left === 1 ? MARKER : ""].join("\n\n")).done();
  }
}

/**
 * The milliseconds from navigation until the newest message is on screen and the chat is idle. It waits for the others too.
 * @param {Stage} stage
 * @param {number} messages
 */
export async function timeUntilUsable(stage, messages, open = visit) {
  await open(stage);
  const usable = await stage.frame.evaluate(async (marker) => {
    await probe.begin(marker);
    await probe.finished();
    return performance.now();
  }, MARKER);
  await untilThereAre(stage, MESSAGE, messages);
  return usable;
}

/** @param {(size: number) => number} count @returns {Trial} */
const conversation = (count) => ({
  async measure(stage) {
    const { asgard, page } = stage;
    const messages = count(stage.size);
    seed(stage, messages);
    const rejoin = await timeUntilUsable(stage, messages);
    await sleep(SAVED_MS);
    // Tearing the first page down is no part of the next one's time.
    await page.goto(`${stage.server.origin}/config.json`);
    const replayed = asgard.requests.length;
    const restore = await timeUntilUsable(stage, messages);
    const isReplay = ({ route, headers }) => route === "GET /message/sse" && !Number(headers["last-event-id"]);
    assert(!asgard.requests.slice(replayed).some(isReplay), "the conversation was replayed, not restored");
    return { rejoin, restore };
  },
});

/** @param {number} usualReplyCount @returns {Trial} */
const buildDeltaTrial = (usualReplyCount) => ({
  config: { protocol: "ai-sdk", endpoint: "/api/chat", highlight: false },
  files: { "host.html": HOST["host.html"].replace("channel:", "history: window.seededHistory, channel:") },
  async measure(stage) {
    const { random, page, size } = stage;
    const replies = [sampler(random), mixed(random)].map((text) => reply(random, [{ text }]));
    const messages = Array.from({ length: 2 * usualReplyCount * size }, (_, index) => {
      const text = index % 2 ? `${paragraph(random)}\n\n${bullets(random)}` : words(random, 5, 15);
      return { id: `m${index}`, role: index % 2 ? "assistant" : "user", parts: [{ type: "text", text }] };
    });
    await page.addInitScript((messages) => (window.seededHistory = messages), messages);
    await visitHost(stage);
    await untilThereAre(stage, MESSAGE, messages.length);
    return timeEnd(stage, replies);
  },
});

/** @type {Case} */
export const history = {
  trials: {
    short: conversation(() => 20),
    long: conversation((size) => USUAL_MESSAGES * size),
    "delta-first": buildDeltaTrial(0),
    "delta-late": buildDeltaTrial(300),
  },
  rows: [
    { title: "restore 200 / 20 messages", trial: "long", figure: "restore", baseline: "short", target: 2 },
    { title: "rejoin 200 / 20 messages", trial: "long", figure: "rejoin", baseline: "short" },
    { title: "a delta after 300 / 0 replies", trial: "delta-late", figure: "perDelta", baseline: "delta-first", target: FLAT },
  ],
};

/** @param {Stage} stage */
async function openLongChat(stage) {
  const messages = USUAL_MESSAGES * stage.size;
  seed(stage, messages);
  await timeUntilUsable(stage, messages, visitHost);
}

/**
 * Has the host change an option, and gives the milliseconds until a frame with `shown` has been drawn.
 * @param {Stage} stage
 * @param {object} options
 * @param {string} shown
 */
const update = ({ frame }, options, shown) =>
  frame.evaluate(
    async ([options, shown]) => {
      const start = performance.now();
      parent.chat.update(options);
      await probe.untilPainted(shown, () => document.querySelector(shown));
      return performance.now() - start;
    },
    [options, shown],
  );

/**
 * Scrolls up by this many screens in each frame. Gives the milliseconds of the slowest frame.
 * @param {Stage} stage
 * @param {number[]} steps
 */
const scrollUp = ({ frame }, steps) =>
  frame.evaluate(
    async ([steps, selectors]) => {
      const thread = document.querySelector(selectors.thread);
      const { top, height, width } = thread.getBoundingClientRect();
      const inView = () => document.elementFromPoint(width / 2, top + height / 2);
      const before = inView();
      let slowest = 0;
      for (const screens of steps) {
        const start = performance.now();
        thread.scrollBy(0, -screens * height);
        await probe.untilPainted("a frame", () => true);
        slowest = Math.max(slowest, performance.now() - start);
      }
      if (inView() === before) throw new Error("the thread did not scroll");
      return slowest;
    },
    [steps, { thread: part("thread") }],
  );

/** @type {Trial} */
const interactions = {
  files: HOST,
  async measure(stage) {
    await openLongChat(stage);
    const scroll = await slowly(stage, () => scrollUp(stage, Array(30).fill(0.5)));
    // What comes into view may be drawn a frame or two later.
    const jump = await slowly(stage, () => scrollUp(stage, [USUAL_MESSAGES * stage.size, 0, 0, 0]), SETTLE_MS);
    const theme = await slowly(stage, () => update(stage, { theme: "dark" }, "[data-theme=dark]"), SETTLE_MS);
    const locale = await slowly(stage, () => update(stage, { locale: "ja-JP" }, `${part("chatbot")}[lang=ja-JP]`), SETTLE_MS);
    await stage.frame.waitForFunction(
      (selector) => [...document.querySelectorAll(selector)].every((message) => message.textContent.includes("ステップ")),
      `${MESSAGE}[data-role=assistant]`,
      { polling: 200 },
    );
    return { scroll, jump, theme, locale };
  },
};

/** @type {Case} */
export const reading = {
  trials: { interactions },
  rows: [
    { title: "scrolling through 200 messages", figure: "scroll" },
    { title: "jumping to the first", figure: "jump" },
    { title: "switching the theme", figure: "theme" },
    { title: "switching the locale", figure: "locale" },
  ].map((row) => ({ ...row, trial: "interactions", target: PAINT_MS })),
};

const IDLE_SECONDS = 3;
/** One per cent of a core. */
const ALMOST_NONE = 10;

/** @param {Stage} stage */
async function cpuEachSecond({ cdp }) {
  await sleep(SAVED_MS);
  const readCpu = await startCpuMeter(cdp);
  await sleep(IDLE_SECONDS * 1000);
  const { cpu, process } = await readCpu();
  return [cpu / IDLE_SECONDS, process / IDLE_SECONDS];
}

/** @type {Trial} */
const waiting = {
  files: HOST,
  async measure(stage) {
    await openLongChat(stage);
    const [restingMain, restingProcess] = await cpuEachSecond(stage);
    const { run } = await ask(stage);
    run.call("Bash", { command: "sleep 60" });
    const [waitingMain, waitingProcess] = await cpuEachSecond(stage);
    const [elapsed] = await texts(stage, `[data-status=pending] ${part("tool-time")}`);
    assert(parseInt(elapsed) >= IDLE_SECONDS, "the call's clock did not run");
    return { restingMain, restingProcess, waitingMain, waitingProcess };
  },
};

/** @type {Case} */
export const idle = {
  trials: { waiting },
  rows: [
    { title: "200 messages at rest, main thread", figure: "restingMain", target: ALMOST_NONE },
    { title: "at rest, renderer", figure: "restingProcess" },
    { title: "a slow tool, main thread", figure: "waitingMain", target: ALMOST_NONE },
    { title: "a slow tool, renderer", figure: "waitingProcess" },
  ].map((row) => ({ ...row, trial: "waiting" })),
};
