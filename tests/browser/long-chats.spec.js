// What a long conversation must not cost, and what must still reach all of it.

import { test } from "./support/embedding.js";
import { expect } from "./support/index.js";

async function openLongChat({ asgard, openHost, mount }, turns, callsInEach) {
  for (let turn = 0; turn < turns; turn++) {
    const run = asgard.seed("long", `question ${turn}`);
    for (let index = 0; index < callsInEach; index++) run.tool("search", { index }, "Found");
    run.text(`answer **${turn}**`).done();
  }
  const chat = await openHost();
  await mount({ target: "#inline", channel: "long", locale: "en-US" });
  await expect(chat.scope.locator("[role=article]")).toHaveCount(2 * turns, { timeout: 30_000 });
  return chat;
}

test("typing and a new reply leave 500 finished messages untouched", async ({ asgard, openHost, mount }) => {
  const chat = await openLongChat({ asgard, openHost, mount }, 250, 8);
  await chat.send("Go on");
  const run = await asgard.nextRun();
  const reply = run.message().delta("Well");
  await expect(chat.replies.last()).toHaveText("Well");
  await expect(chat.part("tool-call")).toHaveCount(0);
  await chat.scope.locator("[role=article]").evaluateAll((messages) => {
    window.changes = 0;
    const observer = new MutationObserver((changes) => (window.changes += changes.length));
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    for (const message of messages.slice(0, 500)) observer.observe(message, everything);
  });

  for (const key of "more") {
    reply.delta(",");
    await chat.part("composer").press(key);
  }
  run.tool("search", {}, "Found");
  await expect(chat.part("tool-status")).toHaveText("Done");
  await expect(chat.replies.last()).toHaveText("Well,,,,");
  await expect(chat.part("composer")).toHaveValue("more");
  expect(await chat.part("thread").evaluate(() => window.changes)).toBe(0);
});

test("another language reaches every message, and what the reader opened stays open", async ({ page, asgard, openHost, mount }) => {
  const chat = await openLongChat({ asgard, openHost, mount }, 30, 1);
  await chat.part("thread").evaluate((thread) => thread.scrollTo(0, 0));
  await chat.part("message").filter({ hasText: "answer 0" }).locator("[data-part=tool-group-title]").click();
  await chat.part("tool-label").click();
  await page.evaluate(() => window.chat.update({ locale: "ja-JP" }));
  await expect(chat.scope.locator("[role=article][data-role=assistant]")).toHaveText(Array(30).fill(/^1 ステップ/));
  await expect(chat.part("tool-input")).toContainText("入力");
});
