// What a case consists of, and how its figures become lines of the table.
import { note } from "../src/report.mjs";
/** @import { Outcome } from "../src/trial.mjs" */
/** @import { Stage } from "./stage.mjs" */

/**
 * @typedef {object} Trial One visit, in a fresh browser context, for each of the `SIZES`.
 * @property {(stage: Stage) => Promise<Record<string, number>>} measure Throws unless what it timed was drawn.
 * @property {(stage: Stage) => Promise<void>} [prepare] Runs first, outside the time limit and the profile.
 * @property {object} [config] Keys of `config.json`.
 * @property {Record<string, string>} [files] More files to serve.
 * @property {"branded" | "component"} [build] Runs `examples/branded` or `tests/component` in place of the iframe page.
 *
 * @typedef {object} Row
 * @property {string} title Names the usual size.
 * @property {string} trial
 * @property {keyof typeof UNITS} figure
 * @property {string} [baseline] The trial to compare with.
 * @property {number | (number | undefined)[]} [target] The most that the ratio may be, or without a baseline the figure.
 *   A list has one for each size.
 * @property {number} [growth] The most that the figure may grow with the size. By default, as much as the input.
 *
 * @typedef {{ trials: Record<string, Trial>, rows: Row[] }} Case
 */

export const SIZES = [1, 10];
/** The growth allowed to a figure that should not depend on the size. */
export const FLAT = 1.2;
/** An interaction on a slow CPU is painted within this time. */
export const PAINT_MS = 100;

const UNITS = {
  cpu: "ms CPU",
  perDelta: "µs/delta",
  perKey: "ms CPU",
  rejoin: "ms",
  restore: "ms",
  arrivalTask: "ms task",
  openingTask: "ms task",
  composer: "ms",
  firstReply: "ms",
  paint: "ms",
  locale: "ms",
  theme: "ms",
  scroll: "ms",
  jump: "ms",
  edit: "ms",
  search: "ms",
  peak: "× its size",
  held: "× its size",
  restingMain: "ms CPU/s",
  restingProcess: "ms CPU/s",
  waitingMain: "ms CPU/s",
  waitingProcess: "ms CPU/s",
};

export const HEADINGS = ["case", "usual size", "ten times", "growth", "target", "notes"];

/**
 * @param {string} name
 * @param {Row} row
 * @param {Record<string, (Outcome | undefined)[]>} results By trial and size.
 */
export function line(name, { title, trial, figure, baseline, target, growth = SIZES[1] }, results) {
  const targets = Array.isArray(target) ? target : [target, target];
  const outcomes = [...results[trial], ...(results[baseline] ?? [])];
  const notes = new Set(outcomes.filter((outcome) => outcome && !outcome.figures).map(note));
  const figures = (/** @type {string} */ trial) => SIZES.map((_, index) => results[trial]?.[index]?.figures?.[figure]);
  const [values, bases] = [figures(trial), figures(baseline)];

  const cells = values.map((value, index) => {
    if (value === undefined) return "";
    const ratio = value / bases[index];
    if ((baseline ? ratio : value) > targets[index]) notes.add(`missed at ${SIZES[index]}×`);
    return `${value.toFixed(value < 10 ? 1 : 0)} ${UNITS[figure]}${Number.isFinite(ratio) ? `, ${ratio.toFixed(2)}×` : ""}`;
  });
  const grown = values[1] / values[0];
  if (Number.isFinite(grown) && grown > growth) notes.add(`grows over ${growth}×`);
  const limit = targets.find(Boolean);
  return [
    `${name}: ${title}`,
    ...cells,
    Number.isFinite(grown) ? `${grown.toFixed(2)}×` : "",
    limit ? `${limit}${baseline ? "×" : ` ${UNITS[figure]}`}` : "",
    [...notes].join(", "),
  ];
}
