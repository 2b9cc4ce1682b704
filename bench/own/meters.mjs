// Figures that take more than ../src/meter.mjs: the longest task and the peak of memory.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { SAVED_MS } from "./stage.mjs";
/** @import { Stage } from "./stage.mjs" */

/**
 * The CPU time of the main thread's longest task during `work` and until its result is saved, in milliseconds.
 * A trace, unlike the page's own observer, also tells of short tasks and leaves out the wait for a core.
 * @param {Stage} stage
 * @param {() => Promise<unknown>} work
 */
export async function longestTask({ browser, page }, work) {
  await browser.startTracing(page, { categories: ["toplevel"] });
  let trace;
  try {
    await work();
    await sleep(SAVED_MS);
  } finally {
    trace = await browser.stopTracing();
  }
  const { traceEvents } = JSON.parse(trace.toString());
  const thread = ({ pid, tid }) => `${pid}/${tid}`;
  const mainThreads = traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(thread);
  const tasks = traceEvents.filter((event) => event.tdur && mainThreads.includes(thread(event)));
  if (tasks.length === 0) throw new Error("the trace holds no task of the main thread");
  return tasks.reduce((longest, { tdur }) => Math.max(longest, tdur), 0) / 1000;
}

/** @param {number} pid @param {string} field */
function megabytes(pid, field) {
  const [, kibibytes] = readFileSync(`/proc/${pid}/status`, "utf8").match(new RegExp(`${field}:\\s*(\\d+)`));
  return (Number(kibibytes) * 1024) / 1e6;
}

/**
 * How far the renderer's resident memory rose during `work` and until its result is saved, in megabytes. Linux only.
 * @param {Stage} stage
 * @param {() => Promise<unknown>} work
 */
export async function peakMemory({ browser }, work) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  const renderers = processInfo.filter(({ type }) => type === "renderer");
  const before = renderers.map(({ id }) => megabytes(id, "VmRSS"));
  await work();
  await sleep(2 * SAVED_MS);
  return Math.max(...renderers.map(({ id }, index) => megabytes(id, "VmHWM") - before[index]));
}
