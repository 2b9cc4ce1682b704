// Replies that give the Markdown renderer no finished block to set aside, or no pause.
/* global probe -- defined in the page by ../../src/probe.mjs */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { japaneseSentence, mixed, outline, sampler, sentence, table, words } from "../../src/markdown.mjs";
import { startCpuMeter } from "../../src/meter.mjs";
import { cut, frame, reply } from "../../src/reply.mjs";
import { pace } from "../../src/server.mjs";
import { SETTLE_MS } from "../../src/trial.mjs";
import { verify } from "../../src/verify.mjs";
import { longestTask } from "../meters.mjs";
import { FLAT } from "../rows.mjs";
import { ask, texts, visit, waitUntilIdle, warmUp } from "../stage.mjs";
import { timeEnd } from "./conditions.mjs";
/** @import { Random } from "../../src/random.mjs" */
/** @import { Case, Row, Trial } from "../rows.mjs" */
/** @import { Stage } from "../stage.mjs" */

const MEASURED_BYTES = 4000;

/** @param {number} length @param {() => string} generate */
const repeat = (length, generate) => Array.from({ length }, generate);

/** @type {Record<string, (random: Random, size: number) => string>} Each gives one block of about `size` times 20 KB. */
const SHAPES = {
  paragraph: (random, size) => repeat(size * 300, () => sentence(random)).join(" "),
  "ja-paragraph": (random, size) => repeat(size * 240, () => japaneseSentence(random)).join(""),
  list: (random, size) => repeat(size * 300, () => `- ${sentence(random)}`).join("\n"),
  quote: (random, size) => repeat(size * 300, () => `> ${sentence(random)}`).join("\n>\n"),
  table: (random, size) => table(random, size * 450),
};

/** @param {Stage} stage @param {string} text */
async function checkText({ frame }, text) {
  verify(await frame.evaluate(() => probe.lastReply()), { ...outline(text), toolGroup: 0 });
}

/**
 * Times only the last 4 KB; what comes before arrives at once.
 * @param {string} shape
 * @returns {Trial}
 */
const growing = (shape) => ({
  async measure(stage) {
    await warmUp(stage);
    const text = SHAPES[shape](stage.random, stage.size);
    const deltas = cut(stage.random, text.slice(-MEASURED_BYTES), 2, 6);
    const { run, end } = await ask(stage);
    const message = run.message().delta(text.slice(0, -MEASURED_BYTES));
    await waitUntilIdle(stage);
    const readCpu = await startCpuMeter(stage.cdp);
    await pace(deltas, (due) => due.forEach(message.delta));
    await sleep(SETTLE_MS);
    const { cpu } = await readCpu();
    const { text: streamed } = await stage.frame.evaluate(() => probe.lastReply());
    assert(streamed.length > text.length / 2, "the text was not drawn while it streamed");
    await end((marker) => message.delta(`\n\n${marker}`).complete());
    await checkText(stage, text);
    return { perDelta: (cpu * 1000) / deltas.length };
  },
});

/** @type {Trial} */
const afterSources = {
  config: { protocol: "ai-sdk", endpoint: "/api/chat", highlight: false },
  async measure(stage) {
    const { random, size } = stage;
    const [first, measured] = [sampler(random), mixed(random)].map((text) => reply(random, [{ text }]));
    // Sources are listed below the text, so the last one, which follows the text, repeats the end marker.
    const titles = [...repeat(100 * size - 1, () => words(random, 2, 5)), measured.marker];
    const sources = titles.map((title, index) =>
      frame({ type: "source-url", sourceId: `${index}`, url: `https://example.com/${index}`, title }),
    );
    measured.frames.splice(1, 0, ...sources.slice(0, -1));
    measured.frames.splice(-2, 0, sources.at(-1));
    await visit(stage);
    const figures = await timeEnd(stage, [first, measured]);
    assert.equal((await texts(stage, "[data-source]")).length, sources.length);
    return figures;
  },
};

/** @type {Case} */
export const shapes = {
  trials: { ...Object.fromEntries(Object.keys(SHAPES).map((shape) => [shape, growing(shape)])), sources: afterSources },
  rows: [
    ...Object.keys(SHAPES).map((trial) => ({ title: `one ${trial} of 20 KB`, trial })),
    { title: "text after 100 sources", trial: "sources" },
  ].map((row) => ({ ...row, figure: "perDelta", growth: FLAT })),
};

/**
 * Sends the text in one frame.
 * @param {(random: Random, size: number) => string} generate
 * @returns {Trial}
 */
const inOneChunk = (generate) => ({
  async measure(stage) {
    await warmUp(stage);
    const text = generate(stage.random, stage.size);
    const { run, end } = await ask(stage);
    const readCpu = await startCpuMeter(stage.cdp);
    const arrivalTask = await longestTask(stage, () => end((marker) => run.text(`${text}\n\n${marker}`)));
    const { cpu } = await readCpu();
    await checkText(stage, text);
    return { arrivalTask, cpu };
  },
});

/** @type {Case} */
export const chunk = {
  trials: {
    whole: inOneChunk((random, size) => repeat(10 * size, () => mixed(random)).join("\n\n")),
    ...Object.fromEntries(Object.entries(SHAPES).map(([shape, generate]) => [shape, inOneChunk(generate)])),
  },
  rows: [
    { title: "a 40 KB reply at once", trial: "whole", figure: "arrivalTask", target: [50] },
    { title: "a 40 KB reply at once", trial: "whole", figure: "cpu" },
    ...Object.keys(SHAPES).map((trial) => /** @type {Row} */ ({ title: `one ${trial} of 20 KB at once`, trial, figure: "cpu" })),
  ],
};
