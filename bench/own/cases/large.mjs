// Tool calls far larger than usual: their arrival, and opening them.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { part } from "../../src/contenders.mjs";
import { codeLines } from "../../src/markdown.mjs";
import { footprint } from "../../src/meter.mjs";
import { toolCalls } from "../../src/tools.mjs";
import { SETTLE_MS } from "../../src/trial.mjs";
import { longestTask, peakMemory } from "../meters.mjs";
import { FLAT, PAINT_MS } from "../rows.mjs";
import { ask, click, SAVED_MS, slowly, texts, untilThereAre, warmUp } from "../stage.mjs";
/** @import { Random } from "../../src/random.mjs" */
/** @import { Case, Trial } from "../rows.mjs" */
/** @import { Run, Stage } from "../stage.mjs" */

const [GROUP, ROW] = [part("tool-group-title"), part("tool-label")];
const [DIFF_LINE, RESULT] = [part("diff-line"), `${part("tool-result")} [role=group]`];

/** @typedef {(random: Random, lines: string[]) => string[]} Change */

/** @type {Change} */
const unrelated = (random, lines) => codeLines(random, lines.length).map((line) => `${line} // new`);
/** @type {Change} */
const scattered = (random, lines) => lines.map((line) => (random.int(1, 20) === 1 ? `${line} // new` : line));

/** @param {Random} random @param {number} length @param {Change} change */
function editOf(random, length, change) {
  const lines = codeLines(random, length);
  return { file_path: "/app/src/main.rs", old_string: lines.join("\n"), new_string: change(random, lines).join("\n") };
}

/**
 * Source code that takes this many megabytes as JSON.
 * @param {Random} random
 * @param {number} megabytes
 */
function output(random, megabytes) {
  const block = `${codeLines(random, 100).join("\n")}\n`;
  return block.repeat(Math.round((megabytes * 1e6) / JSON.stringify(block).length));
}

/** @param {Stage} stage */
async function checkDiff(stage) {
  await sleep(SETTLE_MS);
  const lines = await texts(stage, DIFF_LINE);
  assert(lines.length > 20, `the diff has ${lines.length} lines`);
}

/** @param {Stage} stage @param {string} result */
async function checkResult(stage, result) {
  const [drawn] = await texts(stage, RESULT);
  assert(drawn.length > 1000 && drawn.startsWith(result.split("\n", 1)[0]), "the result was not drawn");
}

/** @param {Change} change @returns {Trial} */
const editing = (change) => ({
  async measure(stage) {
    await warmUp(stage);
    const input = editOf(stage.random, 20_000 * stage.size, change);
    const { run, end } = await ask(stage);
    const arrivalTask = await longestTask(stage, async () => {
      // The row is drawn with its counts only while its group is the last thing in the reply.
      run.tool("Edit", input, "Done");
      await sleep(SAVED_MS);
      await end();
    });
    const openingTask = await longestTask(stage, async () => {
      await click(stage, GROUP, ROW);
      await click(stage, ROW, DIFF_LINE);
    });
    await checkDiff(stage);
    return { arrivalTask, openingTask };
  },
});

/** @type {Case} */
export const edit = {
  trials: { unrelated: editing(unrelated), scattered: editing(scattered) },
  rows: ["unrelated", "scattered"].flatMap((trial) => [
    { title: `20,000 lines, ${trial}, arriving`, trial, figure: "arrivalTask", target: [50] },
    { title: `20,000 lines, ${trial}, opened`, trial, figure: "openingTask", target: [50] },
  ]),
};

/** @type {Trial} */
const hugeFrame = {
  async measure(stage) {
    await warmUp(stage);
    const megabytes = 2.6 * stage.size;
    const result = output(stage.random, megabytes);
    const { run, end } = await ask(stage);
    const before = await footprint(stage.cdp);
    const peak = await peakMemory(stage, () => {
      run.tool("fetch_sources", { glob: "*.rs" }, result);
      return end();
    });
    const after = await footprint(stage.cdp);
    await click(stage, GROUP, ROW);
    await click(stage, ROW, RESULT);
    await checkResult(stage, result);
    return { peak: peak / megabytes, held: (after.memory - before.memory) / megabytes };
  },
};

/** @type {Case} */
export const memory = {
  trials: { frame: hugeFrame },
  rows: [
    { title: "peak for a 2.6 MB result", trial: "frame", figure: "peak", target: [undefined, 4], growth: FLAT },
    { title: "held afterwards", trial: "frame", figure: "held", growth: FLAT },
  ],
};

/** @param {Stage} stage @param {(run: Run) => void} play */
async function receive(stage, play) {
  await warmUp(stage);
  const { run, end } = await ask(stage);
  play(run);
  await end();
}

/** @param {Stage} stage @param {string} target @param {string} shown */
const clickSlowly = async (stage, target, shown) => ({ paint: await slowly(stage, () => click(stage, target, shown)) });

/** @type {Case} */
export const opening = {
  trials: {
    result: {
      async measure(stage) {
        const result = output(stage.random, 3 * stage.size);
        await receive(stage, (run) => run.tool("fetch_sources", { glob: "*.rs" }, result));
        await click(stage, GROUP, ROW);
        const figures = await clickSlowly(stage, ROW, RESULT);
        await checkResult(stage, result);
        return figures;
      },
    },
    diff: {
      async measure(stage) {
        const input = editOf(stage.random, 5000 * stage.size, scattered);
        await receive(stage, (run) => run.tool("Edit", input, "Done"));
        await click(stage, GROUP, ROW);
        const figures = await clickSlowly(stage, ROW, DIFF_LINE);
        await checkDiff(stage);
        return figures;
      },
    },
    group: {
      async measure(stage) {
        const calls = Array(5 * stage.size).fill(toolCalls(stage.random, 100)).flat();
        await receive(stage, (run) => calls.forEach(({ name, input, output }) => run.tool(name, input, output)));
        const figures = await clickSlowly(stage, GROUP, ROW);
        await untilThereAre(stage, ROW, calls.length);
        return figures;
      },
    },
  },
  rows: [
    { title: "a 3 MB result", trial: "result", figure: "paint", target: PAINT_MS },
    { title: "a 5,000-line diff", trial: "diff", figure: "paint", target: PAINT_MS },
    { title: "a group of 500", trial: "group", figure: "paint", target: PAINT_MS },
  ],
};
