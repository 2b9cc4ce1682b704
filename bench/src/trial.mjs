// One run of one scenario by one contender, in a fresh browser context.
/* global probe -- defined in the page by probe.mjs */
import { setTimeout as sleep } from "node:timers/promises";
import { stopNetworkReports } from "./browser.mjs";
import { footprint, startCpuMeter, trackWasmMemories } from "./meter.mjs";
import { installProbe } from "./probe.mjs";
import { serve } from "./server.mjs";
import { verify } from "./verify.mjs";
/** @import { Browser, CDPSession, Frame, Page } from "playwright-core" */
/** @import { Hooks } from "./contenders.mjs" */
/** @import { Script } from "./scenarios.mjs" */
/** @import { Sent } from "./server.mjs" */
/** @import { Site } from "./site.mjs" */

/**
 * @typedef {{ figures?: Record<string, number>, unfinished?: string, failed?: string }} Outcome
 * @typedef {{ page: Page, frame: Frame, cdp: CDPSession, server: Awaited<ReturnType<typeof serve>> }} Stage `frame` holds the chat.
 */

const VIEWPORT = { width: 420, height: 720 };
const SLOW_LINK = { offline: false, latency: 40, downloadThroughput: 10e6 / 8, uploadThroughput: 10e6 / 8 };
export const CPU_SLOWDOWN = 4;
const LIMIT_MS = 60_000;
/** Work put off until just after a reply or a key still counts. */
export const SETTLE_MS = 300;
export const KEY_INTERVAL_MS = 40;
const PROMPT = "Please go on.";

class OutOfTime extends Error {}

/** @template T @param {Stage} stage @param {string} phase @param {Promise<T>} work */
export async function withinLimit({ frame }, phase, work) {
  const late = Symbol();
  const result = await Promise.race([work, sleep(LIMIT_MS, late, { ref: false })]);
  if (result !== late) return /** @type {T} */ (result);
  const awaited = await Promise.race([frame.evaluate(() => probe.waitingFor()), sleep(1000, "a busy page")]);
  throw new OutOfTime(`${phase} in ${LIMIT_MS / 1000} s, waiting for ${awaited}`);
}

/** @param {Stage} stage */
async function open({ page, server }) {
  const query = new URLSearchParams({ protocol: "ai-sdk", endpoint: `${server.origin}/api/chat`, channel: "bench" });
  await page.goto(`${server.origin}/index.html?${query}`, { waitUntil: "commit" });
}

/**
 * Types a message as soon as the composer takes input.
 * @param {Stage} stage
 * @param {{ marker: string }} reply
 * @returns {Promise<number>} The milliseconds from navigation until the typed text was painted.
 */
export async function compose({ page, frame }, reply) {
  await frame.evaluate((marker) => probe.begin(marker), reply.marker);
  await page.keyboard.insertText(PROMPT);
  return frame.evaluate((text) => probe.waitForDraft(text), PROMPT);
}

/** @param {Stage} stage @param {Script["measured"]} reply */
export async function send({ page, frame, server }, reply) {
  const sent = server.answer(reply);
  await page.keyboard.press("Enter");
  await frame.evaluate(() => probe.finished());
  return sent;
}

/**
 * How smoothly text appeared while bytes were arriving.
 * @param {number[]} updates
 * @param {Sent} sent
 */
function smoothness(updates, { first, last }) {
  const during = updates.filter((time) => time > first && time < last);
  const times = [first, ...during, last];
  return {
    updates: during.length / ((last - first) / 1000),
    gap: Math.max(...times.slice(1).map((time, index) => time - times[index])),
  };
}

/** @param {Stage} stage */
export async function throttleNetworkAndCpu({ cdp }) {
  await cdp.send("Network.enable");
  await cdp.send("Network.emulateNetworkConditions", SLOW_LINK);
  await cdp.send("Emulation.setCPUThrottlingRate", { rate: CPU_SLOWDOWN });
}

/** @param {Stage} stage @param {Script} script */
async function measureLoad(stage, { measured }) {
  const { page, server } = stage;
  await throttleNetworkAndCpu(stage);
  await open(stage);
  const composer = await compose(stage, measured);
  await send(stage, measured);
  await sleep(SETTLE_MS);
  const { shown, navigated } = await page.evaluate(() => probe.observations());
  verify(await page.evaluate(() => probe.lastReply()), measured.expected);
  const sentCount = (await server.readChatRequests()).join().split(PROMPT).length - 1;
  if (sentCount !== 1) throw new Error(`the typed text was sent ${sentCount} times, expected once`);
  return {
    composer,
    firstReply: shown - navigated,
    transfer: server.countFileBytes(shown) / 1000,
    totalTransfer: server.countFileBytes() / 1000,
  };
}

/** @param {Stage} stage @param {Script} script */
async function converse(stage, { before }) {
  await open(stage);
  await stopNetworkReports(stage.page);
  for (const reply of before) {
    await compose(stage, reply);
    await send(stage, reply);
  }
}

/** @param {Stage} stage @param {Pick<Script, "measured">} script */
export async function measureReply(stage, { measured }, settleMs = SETTLE_MS) {
  const { frame, cdp } = stage;
  await compose(stage, measured);
  await sleep(settleMs);
  await stopNetworkReports(stage.page);
  const readCpu = await startCpuMeter(cdp);
  const sent = await send(stage, measured);
  await sleep(settleMs);
  const cpu = await readCpu();
  const { updates, shown, longestTask } = await frame.evaluate(() => probe.observations());
  verify(await frame.evaluate(() => probe.lastReply()), measured.expected);
  return {
    ...cpu,
    perDelta: (cpu.cpu * 1000) / measured.frames.length,
    longestTask,
    lag: Math.max(0, shown - sent.last),
    ...smoothness(updates, sent),
    ...(await footprint(cdp)),
  };
}

/** @param {Stage} stage @param {string} keys */
async function measureTyping({ page, cdp }, keys) {
  await page.evaluate(() => probe.focus());
  await sleep(SETTLE_MS);
  const readCpu = await startCpuMeter(cdp);
  await page.keyboard.type(keys, { delay: KEY_INTERVAL_MS });
  await sleep(SETTLE_MS);
  const { cpu } = await readCpu();
  const draft = await page.evaluate(() => probe.draft());
  if (draft.trim() !== keys.trim()) throw new Error(`the composer holds "${draft}" after typing "${keys}"`);
  return { perKey: cpu / keys.length };
}

/** @param {Stage} stage @param {Script} script */
async function measureWarm(stage, script) {
  await withinLimit(stage, "the earlier turns", converse(stage, script));
  const reply = await withinLimit(stage, "the reply", measureReply(stage, script));
  const typing = script.keys && (await withinLimit(stage, "the typing", measureTyping(stage, script.keys)));
  return { ...reply, ...typing };
}

/**
 * Gives `measure` a blank page in a context of its own, and a server for `site`.
 * @param {Browser} browser
 * @param {{ site: Site, hooks: Hooks, cacheControl?: string }} setup
 * @param {(stage: Stage) => Promise<Record<string, number>>} measure
 * @returns {Promise<Outcome>}
 */
export async function onStage(browser, { site, hooks, cacheControl }, measure) {
  const server = await serve(site, cacheControl);
  const context = await browser.newContext({ viewport: VIEWPORT, locale: "en-US" });
  try {
    await context.addInitScript(installProbe, hooks);
    await context.addInitScript(trackWasmMemories);
    const page = await context.newPage();
    const stage = { page, frame: page.mainFrame(), server, cdp: await context.newCDPSession(page) };
    const thrown = new Promise((_, reject) => page.on("pageerror", reject));
    return { figures: await Promise.race([measure(stage), thrown]) };
  } catch (error) {
    return error instanceof OutOfTime ? { unfinished: error.message } : { failed: error.message };
  } finally {
    await context.close();
    server.close();
  }
}

/** @param {Browser} browser @param {{ site: Site, hooks: Hooks, script: Script, cold?: boolean, cacheControl?: string }} setup */
export const runTrial = (browser, { script, cold, ...setup }) =>
  onStage(browser, setup, (stage) =>
    cold ? withinLimit(stage, "loading", measureLoad(stage, script)) : measureWarm(stage, script),
  );
