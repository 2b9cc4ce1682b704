// Runs the cases that no peer can, and prints one table. See ../README.md.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { AsgardServer } from "../../tests/browser/support/asgard.js";
import { launch } from "../src/browser.mjs";
import { WIDGET } from "../src/contenders.mjs";
import { checkBuild, choose, readOrExit, wholeNumber } from "../src/options.mjs";
import { Random } from "../src/random.mjs";
import { combine, markdownTable } from "../src/report.mjs";
import { readSite } from "../src/site.mjs";
import { onStage, withinLimit } from "../src/trial.mjs";
import { acp } from "./cases/acp.mjs";
import { attachments } from "./cases/attachments.mjs";
import { calls, text } from "./cases/conditions.mjs";
import { conversations } from "./cases/conversations.mjs";
import { forms } from "./cases/forms.mjs";
import { history, idle, reading } from "./cases/long-chat.mjs";
import { edit, memory, opening } from "./cases/large.mjs";
import { paste } from "./cases/paste.mjs";
import { live, views } from "./cases/results.mjs";
import { chunk, shapes } from "./cases/shapes.mjs";
import { startup } from "./cases/startup.mjs";
import { subagents } from "./cases/subagents.mjs";
import { HEADINGS, line, SIZES } from "./rows.mjs";
/** @import { Case, Trial } from "./rows.mjs" */

/** @type {Record<string, Case>} */
const CASES = { startup, text, calls, subagents, shapes, chunk, paste, edit, memory, opening, views, live, history, reading, idle, acp, conversations, forms, attachments };

/** @param {string} name */
const trialsOf = (name) => Object.keys(CASES[name].trials);

const USAGE = `node own/run.mjs [--widget-dist DIR] [--branded-dist DIR] [--component-dist DIR]
                 [--only case[/trial],...] [--sizes 1,10] [--runs N] [--seed N] [--profile DIR]
${Object.keys(CASES).map((name) => `${name}: ${trialsOf(name).join(", ")}`).join("\n")}`;

function parseOptions() {
  const names = Object.keys(CASES);
  const or = (/** @type {string} */ usual) => /** @type {const} */ ({ type: "string", default: usual });
  const { values } = parseArgs({
    options: {
      "widget-dist": or("dist"),
      "branded-dist": or("examples/branded/dist"),
      "component-dist": or("tests/component/dist"),
      only: or(names.join()),
      sizes: or(SIZES.join()),
      runs: or("1"),
      seed: or("1"),
      profile: { type: "string" },
    },
  });
  checkBuild(values["widget-dist"]);
  return {
    ...values,
    only: choose(values.only, names.flatMap((name) => [name, ...trialsOf(name).map((trial) => `${name}/${trial}`)])),
    sizes: choose(values.sizes, SIZES.map(String)).map(Number),
    runs: wholeNumber("--runs", values.runs, 1),
    seed: wholeNumber("--seed", values.seed, 0),
  };
}

const options = readOrExit(parseOptions, USAGE);

/** @param {string} name @param {Trial} trial @param {number} size */
async function runTrial(name, { config, files, build = "widget", prepare, measure }, size) {
  const folder = options[`${build}-dist`];
  try {
    checkBuild(folder);
  } catch (error) {
    return { failed: error.message };
  }
  const asgard = await AsgardServer.start();
  const settings = JSON.stringify({ endpoint: asgard.endpoint, greeting: false, ...config });
  const site = readSite(folder, { added: { "config.json": settings, ...files } });
  const outcome = await onStage(browser, { site, hooks: WIDGET.hooks }, async (blank) => {
    const stage = { ...blank, browser, asgard, random: new Random(String(options.seed)), size, build };
    await prepare?.(stage);
    const work = () => withinLimit(stage, "the case", measure(stage));
    return options.profile ? profiled(stage, `${name}-${size}x`, work) : work();
  });
  await asgard.close();
  return outcome;
}

/** @template T @param {import("./stage.mjs").Stage} stage @param {string} name @param {() => Promise<T>} work */
async function profiled({ cdp }, name, work) {
  await cdp.send("Profiler.enable");
  await cdp.send("Profiler.start");
  const result = await work();
  const { profile } = await cdp.send("Profiler.stop");
  mkdirSync(options.profile, { recursive: true });
  writeFileSync(join(options.profile, `${name}.cpuprofile`), JSON.stringify(profile));
  return result;
}

/** @param {string} name */
async function runCase(name) {
  const isChosen = ({ trial }) => options.only.includes(name) || options.only.includes(`${name}/${trial}`);
  const rows = CASES[name].rows.filter(isChosen);
  const trials = trialsOf(name).filter((trial) => rows.some((row) => [row.trial, row.baseline].includes(trial)));
  const visits = options.sizes.flatMap((size) => trials.map((trial) => ({ trial, size, outcomes: [] })));
  // Visits take turns, so that a busy spell on the machine falls on a figure and on its baseline.
  for (let run = 1; run <= options.runs; run++) {
    for (const { trial, size, outcomes } of visits) {
      console.error(`${name}/${trial} at ${size}×, run ${run}`);
      outcomes.push(await runTrial(`${name}-${trial}`, CASES[name].trials[trial], size));
    }
  }
  const results = Object.fromEntries(trials.map((trial) => [trial, []]));
  for (const { trial, size, outcomes } of visits) {
    const outcome = combine(outcomes);
    results[trial][SIZES.indexOf(size)] = outcome;
    if (!outcome.figures) process.exitCode = 1;
  }
  return rows.map((row) => line(name, row, results));
}

const browser = await launch();
try {
  const lines = [HEADINGS];
  for (const name of Object.keys(CASES)) lines.push(...(await runCase(name)));
  console.log(`Chromium ${browser.version()}, seed ${options.seed}\n\n${markdownTable(lines)}`);
} finally {
  await browser.close();
}
