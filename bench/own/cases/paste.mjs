// A large text pasted into the composer, beside the same text pasted into a bare textarea.
/* global probe -- defined in the page by ../../src/probe.mjs */
import assert from "node:assert/strict";
import { paragraph } from "../../src/markdown.mjs";
import { startCpuMeter } from "../../src/meter.mjs";
import { visit } from "../stage.mjs";
/** @import { Random } from "../../src/random.mjs" */
/** @import { Case, Trial } from "../rows.mjs" */

const USUAL_BYTE_COUNT = 300_000;

/** @type {Record<string, (random: Random) => string>} Each gives one line. Numbers have no text direction. */
const LINES = {
  prose: paragraph,
  numbers: (random) => Array.from({ length: 10 }, () => random.int(0, 99_999)).join(),
};

/** @param {string} file @param {string} content A key of `LINES`. @returns {Trial} */
const pasteInto = (file, content) => ({
  files: { "bare.html": '<!doctype html><textarea data-part="composer" style="width: 100%"></textarea>' },
  async measure(stage) {
    const { page, cdp, random, size } = stage;
    const block = `${Array.from({ length: 10 }, () => LINES[content](random)).join("\n")}\n`;
    const text = block.repeat(Math.round((USUAL_BYTE_COUNT * size) / block.length));
    await page.context().grantPermissions(["clipboard-write"]);
    await visit(stage, file);
    await page.locator(file === "bare.html" ? "textarea" : "[data-state=idle] [data-part=composer]").focus();
    await page.evaluate((text) => navigator.clipboard.writeText(text), text);
    const readCpu = await startCpuMeter(cdp);
    await page.keyboard.press("ControlOrMeta+v");
    await page.evaluate(() => probe.untilPainted("the pasted text", () => probe.draft().length > 0));
    const { cpu } = await readCpu();
    assert.equal(await page.evaluate(() => probe.draft().length), text.length);
    return { cpu };
  },
});

/** @type {Case} */
export const paste = {
  trials: Object.fromEntries(
    Object.keys(LINES).flatMap((content) => [
      [content, pasteInto("index.html", content)],
      [`bare-${content}`, pasteInto("bare.html", content)],
    ]),
  ),
  rows: Object.keys(LINES).map((trial) => ({
    title: `300 KB of ${trial}, composer / bare textarea`,
    trial,
    figure: "cpu",
    baseline: `bare-${trial}`,
    target: 1.5,
  })),
};
