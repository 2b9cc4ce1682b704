// What the cases do in the page.
/* global probe -- defined in the page by ../src/probe.mjs */
import { setTimeout as sleep } from "node:timers/promises";
import { stopNetworkReports } from "../src/browser.mjs";
import { sampler } from "../src/markdown.mjs";
import { startCpuMeter } from "../src/meter.mjs";
import { toolCalls } from "../src/tools.mjs";
import { compose, CPU_SLOWDOWN, SETTLE_MS } from "../src/trial.mjs";

/**
 * @typedef {import("../src/trial.mjs").Stage & {
 *   browser: import("playwright-core").Browser,
 *   asgard: import("../../tests/browser/support/asgard.js").AsgardServer,
 *   random: import("../src/random.mjs").Random,
 *   size: number,
 *   build: "widget" | "branded" | "component",
 * }} Stage `size` is 1 for the usual input, and 10 for ten times that.
 * @typedef {import("../../tests/browser/support/asgard-run.js").Run} Run
 */

export const CHANNEL = "bench";
/** The widget saves a second after a change. */
export const SAVED_MS = 1000 + SETTLE_MS;
/** The most CPU time that an idle page uses in `SAVED_MS`. */
const IDLE_CPU_MS = 20;

/** The options of `tests/component`, which reads them from the URL's fragment. */
const COMPONENT_FRAGMENT = encodeURIComponent(JSON.stringify({ endpoint: "/api/chat", channel: CHANNEL }));

/** @param {Stage} stage */
export async function visit({ page, server, build }, file = "index.html") {
  await page.goto(`${server.origin}/${file}?channel=${CHANNEL}${build === "component" ? `#${COMPONENT_FRAGMENT}` : ""}`, { waitUntil: "commit" });
  await stopNetworkReports(page);
}

/** Files for `visitHost`. On the chat's own origin both documents share a thread, so the host's work is counted too. */
export const HOST = {
  "host.html": `<!doctype html>
<body style="margin: 0">
<div id="chat" style="height: 100vh"></div>
<script src="embed.js"></script>
<script>
  window.chat = YewChatbot.mount({ target: "#chat", channel: "${CHANNEL}" });
  window.events = [];
  for (const name of ["ready", "message", "toolCall", "state", "data", "emit", "feedback", "error", "close"]) {
    chat.on(name, (detail) => events.push(detail));
  }
</script>`,
};

/**
 * Opens the chat through the loader, on a page that listens to every event.
 * @param {Stage} stage
 */
export async function visitHost(stage) {
  await visit(stage, "host.html");
  await stage.page.waitForFunction(() => window.events?.length > 0);
  [stage.frame] = stage.frame.childFrames();
}

/**
 * Waits for the chat to rest, then does `work` on a slow CPU.
 * @template T
 * @param {Stage} stage
 * @param {() => Promise<T>} work
 */
export async function slowly({ cdp }, work, restMs = SAVED_MS) {
  await sleep(restMs);
  await cdp.send("Emulation.setCPUThrottlingRate", { rate: CPU_SLOWDOWN });
  const result = await work();
  await cdp.send("Emulation.setCPUThrottlingRate", { rate: 1 });
  return result;
}

/**
 * Waits until the main thread has been idle for `SAVED_MS`, as it is once a large text is rendered and saved.
 * @param {Stage} stage
 */
export async function waitUntilIdle({ cdp }) {
  for (let cpu = Infinity; cpu > IDLE_CPU_MS; ) {
    const readCpu = await startCpuMeter(cdp);
    await sleep(SAVED_MS);
    ({ cpu } = await readCpu());
  }
}

/**
 * Sends a message. Gives the Asgard run that answers it, and `end`, which closes that and waits until all is on screen.
 * @param {Stage} stage
 */
export async function ask(stage) {
  const marker = `END${stage.random.int(1e8, 1e9 - 1)}`;
  await compose(stage, { marker });
  await stage.page.keyboard.press("Enter");
  /** @type {Run} */
  const run = await stage.asgard.nextRun();
  /** @param {(marker: string) => unknown} [sendMarker] By default, the marker is a text of its own. */
  async function end(sendMarker = (marker) => run.text(marker)) {
    sendMarker(marker);
    run.done();
    await stage.frame.evaluate(() => probe.finished());
  }
  return { run, end };
}

/**
 * Opens the chat and has one short exchange, which loads fonts and lazy code.
 * @param {Stage} stage
 */
export async function warmUp(stage) {
  await visit(stage);
  const { run, end } = await ask(stage);
  for (const { name, input, output } of toolCalls(stage.random, 5)) run.tool(name, input, output);
  run.text(sampler(stage.random));
  await end();
  await sleep(SETTLE_MS);
}

/**
 * The text of each element that matches `selector` in the last reply.
 * @param {Stage} stage
 * @param {string} selector
 */
export const texts = ({ frame }, selector) =>
  frame.evaluate((selector) => probe.inLastReply(selector).map((element) => element.textContent), selector);

/**
 * Waits until `count` elements of the chat match `selector`.
 * @param {Stage} stage
 * @param {string} selector
 * @param {number} count
 */
export const untilThereAre = ({ frame }, selector, count) =>
  frame.evaluate(
    ([selector, count]) => {
      const pause = () => new Promise((resolve) => setTimeout(resolve, 200));
      return probe.until(`${count} of ${selector}`, () => document.querySelectorAll(selector).length === count, pause);
    },
    [selector, count],
  );

/**
 * Clicks the first `target` in the last reply, and gives the milliseconds until a frame with `shown` has been drawn.
 * @param {Stage} stage
 * @param {string} target
 * @param {string} shown
 */
export const click = ({ frame }, target, shown) =>
  frame.evaluate(
    async ([target, shown]) => {
      if (probe.inLastReply(shown).length > 0) throw new Error(`${shown} is there before the click`);
      const start = performance.now();
      probe.inLastReply(target)[0].click();
      await probe.untilPainted(shown, () => probe.inLastReply(shown).length > 0);
      return performance.now() - start;
    },
    [target, shown],
  );
