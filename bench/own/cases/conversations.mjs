// The conversation list: start-up with many stored conversations, opening it, and switching to a long conversation or branch.
/* global probe, chat -- defined in the page by ../../src/probe.mjs and by `HOST_PAGE` */
import { setTimeout as sleep } from "node:timers/promises";
import { part } from "../../src/contenders.mjs";
import { bullets, paragraph, words } from "../../src/markdown.mjs";
import { PAINT_MS } from "../rows.mjs";
import { SAVED_MS, slowly, untilThereAre, visit } from "../stage.mjs";
import { MESSAGE } from "./long-chat.mjs";
/** @import { Case, Trial } from "../rows.mjs" */
/** @import { Stage } from "../stage.mjs" */

const MARKER = "ENDOFHISTORY";
const USUAL_CONVERSATION_COUNT = 100;
const USUAL_MESSAGE_COUNT = 200;
const START_UP_COUNT = 5;
/** About how long a tap lasts. A mouse is over a row for longer before it clicks. */
const PRESS_MS = 100;
const CONFIG = { protocol: "ai-sdk", endpoint: "reply.txt", persist: "local", conversations: true };

const HOST_PAGE = `<!doctype html>
<body style="margin: 0">
<div id="chat" style="height: 100vh"></div>
<script src="embed.js"></script>
<script>
  window.chat = YewChatbot.mount({ target: "#chat", channel: "first", ...window.hostOptions });
  chat.on("ready", () => (window.isReady = true));
</script>`;

const REPLY_CHUNKS = [{ type: "text-start", id: "0" }, { type: "text-delta", id: "0", delta: "Noted." }, { type: "finish" }];
const FILES = {
  "host.html": HOST_PAGE,
  "reply.txt": [...REPLY_CHUNKS.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`).join(""),
};

/** @param {Stage} stage @returns {Promise<void>} */
async function openHost(stage) {
  await visit(stage, "host.html");
  await stage.page.waitForFunction(() => window.isReady);
  [stage.frame] = stage.page.mainFrame().childFrames();
}

/**
 * Starts a conversation for each of `texts`, and waits for its reply.
 * @param {Stage} stage
 * @param {string[]} texts
 * @returns {Promise<void>}
 */
const seedConversations = ({ page }, texts) =>
  page.evaluate(async (texts) => {
    let reply = Promise.withResolvers();
    chat.on("message", ({ role }) => role === "assistant" && reply.resolve());
    chat.on("error", ({ message }) => reply.reject(new Error(message)));
    for (const text of texts) {
      reply = Promise.withResolvers();
      chat.newConversation();
      chat.send(text);
      await reply.promise;
    }
  }, texts);

/**
 * Clicks `target`, and returns the milliseconds until a frame has been painted in which the last `shown` has `text`.
 * @param {Stage} stage
 * @param {{ target: string, shown: string, text?: string }} selectors
 * @returns {Promise<number>}
 */
const measureClick = ({ frame }, selectors) =>
  frame.evaluate(async ({ target, shown, text = "" }) => {
    const isShown = () => [...document.querySelectorAll(shown)].at(-1)?.textContent.includes(text) && !document.querySelector(".ycb-prepared");
    if (isShown()) throw new Error(`${shown} is there before the click`);
    const start = performance.now();
    document.querySelector(target).click();
    await probe.untilPainted(shown, isShown);
    return performance.now() - start;
  }, selectors);

/** @param {Stage} stage @param {Parameters<typeof measureClick>[1]} selectors @returns {Promise<number>} */
async function measurePress(stage, selectors) {
  await stage.frame.locator(selectors.target).first().hover();
  await sleep(PRESS_MS);
  return measureClick(stage, selectors);
}

/**
 * Adds `count` copies of one stored conversation and of its index entry, in one transaction. The chat must be closed.
 * See "The stored format" in docs/storage.md.
 * @param {Stage} stage
 * @param {number} count
 * @returns {Promise<void>}
 */
const copyConversation = ({ page }, count) =>
  page.evaluate(async (count) => {
    const awaitRequest = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await awaitRequest(indexedDB.open("yew-chatbot"));
    const table = database.transaction("records", "readwrite").objectStore("records");
    const [keys, values] = await Promise.all([table.getAllKeys(), table.getAll()].map(awaitRequest));
    const findName = (suffix) => keys.find((key) => key.includes(suffix)).split("/")[0];
    const [name, indexName] = [findName("/m1.0"), findName("/c.")];
    const summary = JSON.parse(values[keys.findIndex((key) => key.includes("/c."))]);
    const records = keys.flatMap((key, index) => (key.startsWith(name) ? [[key.slice(name.length), values[index]]] : []));
    for (let age = 1; age <= count; age++) {
      // The benchmark never opens a copy, so its name need not be the digest of its id.
      const id = crypto.randomUUID().replaceAll("-", "");
      for (const [suffix, value] of records) table.put(value, id + suffix);
      table.put(JSON.stringify({ ...summary, id, isRunning: false, updatedAt: summary.createdAt - age * 3_600_000 }), `${indexName}/c.${id}`);
      localStorage[`yew-chatbot:owner:default:${id}`] = localStorage[`yew-chatbot:owner:default:${name}`];
    }
    await new Promise((resolve) => (table.transaction.oncomplete = resolve));
    database.close();
  }, count);

/** @param {Stage} stage @returns {Promise<number>} The milliseconds that a search with no match takes. */
const measureSearch = ({ frame }) =>
  frame.evaluate(async (selector) => {
    const input = Object.assign(document.querySelector(selector), { value: "absent" });
    const start = performance.now();
    input.dispatchEvent(new InputEvent("input", { bubbles: true }));
    await probe.until("the end of the search", () => input.closest("nav").querySelector("[role=status]").textContent.startsWith("No "));
    return performance.now() - start;
  }, part("conversation-search"));

const OPEN_LIST = { target: part("conversations-toggle"), shown: part("conversation") };

/** @param {(size: number) => number} countConversations @returns {Trial} */
const buildStoredTrial = (countConversations) => ({
  config: CONFIG,
  files: FILES,
  async prepare(stage) {
    await openHost(stage);
    const count = countConversations(stage.size);
    const sentCount = Math.min(count, USUAL_CONVERSATION_COUNT);
    await seedConversations(stage, Array.from({ length: sentCount }, () => words(stage.random, 5, 15)));
    // The reload interrupts the writes that are still queued. `measure` checks that every conversation is listed.
    await openHost(stage);
    await sleep(SAVED_MS);
    await stage.page.goto(`${stage.server.origin}/config.json`);
    await copyConversation(stage, count - sentCount);
  },
  async measure(stage) {
    const { page, server } = stage;
    const count = countConversations(stage.size);
    await page.addInitScript((selector) => {
      const isRestored = () => document.querySelector(selector);
      if (window !== top) window.startUpTime = probe.untilPainted("the reply", isRestored).then(() => top.performance.now());
    }, part("text"));
    const times = [];
    while (times.length < START_UP_COUNT) {
      // Unloading the previous page is no part of the next one's time.
      await page.goto(`${server.origin}/config.json`);
      await openHost(stage);
      times.push(await stage.frame.evaluate(() => window.startUpTime));
    }
    const listedCount = await page.evaluate(async () => (await chat.listConversations()).length);
    if (listedCount !== count) throw new Error(`${listedCount} of ${count} conversations are listed`);
    const paint = await slowly(stage, () => measurePress(stage, OPEN_LIST));
    await sleep(SAVED_MS);
    const search = await measureSearch(stage);
    return { restore: times.toSorted((left, right) => left - right)[START_UP_COUNT >> 1], paint, search };
  },
});

/** @param {boolean} isPointerOver Whether the pointer reaches the row before the click. @returns {Trial} */
const buildLongTrial = (isPointerOver) => ({
  config: CONFIG,
  files: FILES,
  async measure(stage) {
    const { page, random } = stage;
    const count = USUAL_MESSAGE_COUNT * stage.size;
    const history = Array.from({ length: count }, (_, index) => {
      const text = index % 2 ? [paragraph(random), bullets(random), index === count - 1 ? MARKER : ""].join("\n\n") : words(random, 5, 15);
      return { id: `m${index}`, role: index % 2 ? "assistant" : "user", parts: [{ type: "text", text }] };
    });
    await page.addInitScript((history) => (window.hostOptions = { history }), history);
    await openHost(stage);
    await untilThereAre(stage, MESSAGE, count);

    // Editing the first message makes the whole conversation a branch.
    const edit = await slowly(stage, () => measureClick(stage, { target: part("message-edit"), shown: part("edit-input") }));
    await stage.frame.locator(part("edit-input")).fill("Another question");
    await stage.frame.locator(part("edit-submit")).click();
    await stage.frame.locator(part("text"), { hasText: "Noted." }).waitFor();
    const selectBranch = { target: part("branch-previous"), shown: part("branch-position"), text: "1 / 2" };
    const jump = await slowly(stage, () => measureClick(stage, selectBranch));
    await untilThereAre(stage, MESSAGE, count);

    await seedConversations(stage, ["A short one"]);
    await measureClick(stage, OPEN_LIST);
    const target = `${part("conversation")}[data-id=first] button`;
    const measure = isPointerOver ? measurePress : measureClick;
    const paint = await slowly(stage, () => measure(stage, { target, shown: part("message"), text: MARKER }));
    await untilThereAre(stage, MESSAGE, count);
    return { paint, jump, edit };
  },
});

/** @type {Case} */
export const conversations = {
  trials: {
    one: buildStoredTrial(() => 1),
    many: buildStoredTrial((size) => USUAL_CONVERSATION_COUNT * size),
    long: buildLongTrial(true),
    "long-scripted": buildLongTrial(false),
  },
  rows: [
    { title: "start-up with 100 / 1 stored", trial: "many", figure: "restore", baseline: "one", target: 1.1 },
    { title: "opening the list of 100", trial: "many", figure: "paint", target: PAINT_MS },
    { title: "searching them", trial: "many", figure: "search" },
    { title: "editing the first of 200 messages", trial: "long", figure: "edit", target: PAINT_MS },
    { title: "switching to 200 stored messages", trial: "long", figure: "paint", target: PAINT_MS },
    { title: "the same from a script, with no preload", trial: "long-scripted", figure: "paint", target: PAINT_MS },
    { title: "switching to a branch of 200", trial: "long", figure: "jump", target: PAINT_MS },
  ],
};
