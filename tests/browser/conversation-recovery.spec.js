// What the conversation list keeps through a reload that interrupts its writes.

import { ConversationList } from "./support/conversation-list.js";
import { expect, test } from "./support/index.js";
import { readRawRecords } from "./support/storage.js";

test("the list is correct after a reload that interrupts the writes of the index, and marks a message that fails in the background", async ({ page, asgard, openChat }) => {
  const chat = await openChat({ conversations: true, persist: "local", greeting: false, locale: "en-US" });
  const list = new ConversationList(chat);
  const exchange = async (text) => {
    await list.start(text);
    (await asgard.nextRun()).text(`You said: ${text}`).done();
    await list.expectEcho(text);
  };
  await exchange("plum");
  await exchange("pear");

  const findIndexKey = async () => Object.entries(await readRawRecords(page)).find(([, value]) => value.includes("isRenamed"))?.[0];
  await expect.poll(findIndexKey).toBeDefined();
  await page.evaluate((indexName) => {
    const { get } = IDBObjectStore.prototype;
    // A write starts by reading the head. This request never settles.
    IDBObjectStore.prototype.get = function (key) {
      return key === `${indexName}/head` ? {} : get.call(this, key);
    };
  }, (await findIndexKey()).split("/")[0]);
  await exchange("fig");
  await exchange("lime");
  await list.rename("plum", "Fruit");
  await list.delete("pear");
  await expect.poll(() => page.evaluate(() => Object.keys(localStorage).some((key) => key.includes(":deleted:")))).toBe(true);

  await page.reload();
  await expect(list.titles).toHaveText(["lime", "fig", "Fruit"]);
  await list.open("fig");
  await list.expectEcho("fig");

  const response = Promise.withResolvers();
  await page.route("**/message/sse", async (route) => route.fulfill(await response.promise));
  await chat.send("again");
  await list.open("lime");
  response.resolve({ status: 400, headers: { "access-control-allow-origin": "*" } });
  await expect(list.findRow("fig")).toContainText("Failed");
  await expect(list.findRow("fig")).toHaveAttribute("data-unread", "true");
});

test("a conversation whose row has the pointer opens with its newest messages, which keep their state when the rest arrive", async ({ page, asgard, openChat }) => {
  for (let turn = 0; turn < 15; turn++) asgard.seed("long", `Question ${turn}`).text(`Answer ${turn}`).done();
  const chat = await openChat({ conversations: true, persist: "local", greeting: false }, { query: { channel: "long" } });
  const list = new ConversationList(chat);
  await expect(chat.replies.last()).toHaveText("Answer 14");
  await list.start("plum");
  (await asgard.nextRun()).text("You said: plum").done();
  await list.expectEcho("plum");
  await page.mouse.move(0, 0);
  await page.reload();
  await list.expectEcho("plum");

  await page.evaluate(() => {
    const { getAll } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.getAll = function (range) {
      const request = getAll.call(this, range);
      if (range.lower.endsWith("/m2")) request.addEventListener("success", () => setTimeout(blockStore, 0, this.transaction.db));
      return request;
    };
    // A transaction that stays active holds back every later one.
    function blockStore(database) {
      const table = database.transaction("records", "readwrite").objectStore("records");
      const keepActive = () => window.isBlocked && (table.get("").onsuccess = keepActive);
      window.isBlocked ??= true;
      keepActive();
    }
  });
  await list.findRow("Question 0").hover();
  await page.waitForFunction(() => window.isBlocked);
  await list.open("Question 0");
  await expect(chat.replies.last()).toHaveText("Answer 14");
  await expect(page.getByRole("article")).toHaveCount(10);

  const copyButton = chat.part("message").filter({ hasText: "Answer 11" }).locator("[data-part=copy]");
  await copyButton.focus();
  await page.evaluate(() => (window.isBlocked = false));
  await expect(page.getByRole("article")).toHaveCount(30);
  await expect(copyButton).toBeFocused();
  await expect(copyButton).toBeInViewport();
});
