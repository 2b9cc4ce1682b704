// @ts-check
// The views of tool results: opening a huge one, and output that arrives while its terminal is open.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { allowCors, listen } from "../../../tests/browser/support/http.js";
import { stopNetworkReports } from "../../src/browser.mjs";
import { part } from "../../src/contenders.mjs";
import { codeLines } from "../../src/markdown.mjs";
import { startCpuMeter } from "../../src/meter.mjs";
import { frame } from "../../src/reply.mjs";
import { compose, SETTLE_MS } from "../../src/trial.mjs";
import { FLAT, PAINT_MS } from "../rows.mjs";
import { ask, click, SAVED_MS, slowly, texts, untilThereAre, warmUp } from "../stage.mjs";
/** @import { Case, Trial } from "../rows.mjs" */
/** @import { Stage } from "../stage.mjs" */

const [GROUP, ROW, TERMINAL, FILE] = ["tool-group-title", "tool-label", "terminal", "file-view"].map((name) => part(name));
const CHUNK_COUNT = 10;

/** @param {number} byteCount @returns {string} */
function buildLog(byteCount) {
  const line = "\x1b[32m   Compiling\x1b[0m a-crate-with-a-long-name v1.2.3 (/app/crates/a-crate-with-a-long-name)\n";
  return line.repeat(byteCount / line.length);
}

/**
 * @param {string} selector The view that opening the row must render.
 * @param {(stage: Stage) => [name: string, input: object, result: unknown]} buildCall
 * @returns {Trial}
 */
const openView = (selector, buildCall) => ({
  async measure(stage) {
    await warmUp(stage);
    const { run, end } = await ask(stage);
    run.tool(...buildCall(stage));
    await end();
    await click(stage, GROUP, ROW);
    const paint = await slowly(stage, () => click(stage, ROW, selector));
    await sleep(SETTLE_MS);
    const [text] = await texts(stage, selector);
    assert(text.length > 300, `${selector} has ${text.length} characters`);
    return { paint };
  },
});

/** @type {Case} */
export const views = {
  trials: {
    log: openView(TERMINAL, ({ size }) => ["Bash", { command: "make" }, { stdout: buildLog(1e6 * size), exitCode: 0 }]),
    file: openView(FILE, ({ random, size }) => {
      const text = codeLines(random, 2000 * size).join("\n");
      return ["read_text_file", { path: "main.rs" }, { content: [{ type: "text", text }], structuredContent: { content: text } }];
    }),
  },
  rows: [
    { title: "opening a 1 MB log", trial: "log", figure: "paint", target: PAINT_MS, growth: FLAT },
    { title: "opening a 2,000-line file from MCP", trial: "file", figure: "paint", target: PAINT_MS },
  ],
};

/**
 * Streams AI SDK preliminary results after 100 KB of output, or after 10 MB at the larger size.
 * @param {{ isOpen: boolean, sentLength: number }} options Each chunk has the last `sentLength` characters of the output.
 * @returns {Trial}
 */
const streamOutput = ({ isOpen, sentLength }) => ({
  async measure(stage) {
    const { promise, resolve } = Promise.withResolvers();
    /** @type {import("node:http").RequestListener} */
    const handleRequest = (request, response) => allowCors(request, response) || resolve(response);
    const server = await listen(handleRequest);
    try {
      await stage.page.goto(`${stage.server.origin}/index.html?protocol=ai-sdk&endpoint=${server.origin}`);
      await stopNetworkReports(stage.page);
      await compose(stage, { marker: "END" });
      await stage.page.keyboard.press("Enter");
      const response = (await promise).writeHead(200, { "content-type": "text/event-stream" });
      /** @param {string} type @param {object} fields */
      const send = (type, fields) => new Promise((resolve) => response.write(frame({ type, toolCallId: "a", ...fields }), resolve));
      await send("tool-input-available", { toolName: "bash", input: { command: "make" } });
      await untilThereAre(stage, ROW, 1);
      if (isOpen) await click(stage, ROW, TERMINAL);

      let stdout = buildLog(1e5 * stage.size ** 2);
      /** @param {number} index */
      const sendChunk = async (index) => {
        stdout += `step ${index}\n`;
        await send("tool-output-available", { output: { stdout: stdout.slice(-sentLength) }, preliminary: true });
        await sleep(SAVED_MS);
      };
      await sendChunk(0);
      const readMeter = await startCpuMeter(stage.cdp);
      for (let index = 1; index <= CHUNK_COUNT; index++) await sendChunk(index);
      // The second row appears once every chunk has been processed.
      await send("tool-input-available", { toolCallId: "b", toolName: "marker", input: {} });
      await untilThereAre(stage, ROW, 2);
      const { cpu } = await readMeter();
      if (!isOpen) await click(stage, ROW, TERMINAL);
      assert((await texts(stage, TERMINAL))[0].includes(`step ${CHUNK_COUNT}`), "the last chunk was not rendered");
      return { cpu: cpu / CHUNK_COUNT };
    } finally {
      await server.close();
    }
  },
});

/** @type {Case} */
export const live = {
  trials: {
    tail: streamOutput({ isOpen: true, sentLength: 8000 }),
    closed: streamOutput({ isOpen: false, sentLength: Infinity }),
    open: streamOutput({ isOpen: true, sentLength: Infinity }),
  },
  rows: [
    { title: "a chunk at 100 KB (10 MB), with the last 8 KB", trial: "tail", figure: "cpu", growth: FLAT },
    { title: "with all the output, against a closed row", trial: "open", baseline: "closed", figure: "cpu", target: [undefined, FLAT], growth: FLAT },
  ],
};
