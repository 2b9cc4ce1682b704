// A form from an AG-UI interrupt: showing it, and typing in it.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { part } from "../../src/contenders.mjs";
import { words } from "../../src/markdown.mjs";
import { startCpuMeter } from "../../src/meter.mjs";
import { frame } from "../../src/reply.mjs";
import { KEY_INTERVAL_MS } from "../../src/trial.mjs";
import { FLAT } from "../rows.mjs";
import { SAVED_MS, untilThereAre, visit } from "../stage.mjs";
/** @import { Case, Trial } from "../rows.mjs" */

const USUAL_FIELD_COUNT = 10;
const FIELD_SCHEMAS = [{ type: "string" }, { type: "number" }, { type: "boolean" }, { type: "string", format: "date" }, { enum: ["a", "b", "c"] }];

/** @type {Trial} */
const interrupt = {
  config: { protocol: "ag-ui", endpoint: "/api/chat" },
  async measure(stage) {
    const { page, cdp, server, random } = stage;
    const fieldCount = USUAL_FIELD_COUNT * stage.size;
    const fields = Array.from({ length: fieldCount }, (_, index) => [
      `field${index}`,
      { title: words(random, 1, 3), ...FIELD_SCHEMAS[index % FIELD_SCHEMAS.length] },
    ]);
    const interrupts = [{ id: "form", reason: "input_required", responseSchema: { type: "object", properties: Object.fromEntries(fields) } }];
    server.answer({ frames: [frame({ type: "RUN_FINISHED", outcome: { type: "interrupt", interrupts } })] });
    await visit(stage);
    await page.locator(`[data-state=idle] ${part("composer")}`).fill("Book a table");
    await sleep(SAVED_MS);
    let readCpu = await startCpuMeter(cdp);
    await page.keyboard.press("Enter");
    await untilThereAre(stage, "[data-field]", fieldCount);
    const { cpu } = await readCpu();

    const [input, keys] = [page.locator("[name=field0]"), words(random, 30, 30).slice(0, 50)];
    await input.focus();
    await sleep(SAVED_MS);
    readCpu = await startCpuMeter(cdp);
    await page.keyboard.type(keys, { delay: KEY_INTERVAL_MS });
    const perKey = (await readCpu()).cpu / keys.length;
    assert.equal(await input.inputValue(), keys);
    return { cpu, perKey };
  },
};

/** @type {Case} */
export const forms = {
  trials: { interrupt },
  rows: [
    { title: "a message that gets a form of 10 fields", trial: "interrupt", figure: "cpu" },
    { title: "a key in one field", trial: "interrupt", figure: "perKey", growth: FLAT },
  ],
};
