// Storage that is cleared, full, slow or ephemeral: saving recovers, or the user and the host are told.

import { readFileSync } from "node:fs";
import { expectEchoes, expectNewConversation, sendMessage, test } from "./support/accounts.js";
import { Chat, expect } from "./support/index.js";
import { everythingStored, putRecords, readRawRecords, records } from "./support/storage.js";

test.use({ blocksThirdPartyStorage: true });

const INLINE = { target: "#inline" };
const readStoredText = async (page) => JSON.stringify(await records(page));

/** Each runs on the chat's origin. */
const CLEAR = {
  sessionStorage: () => sessionStorage.clear(),
  localStorage: () => localStorage.clear(),
  IndexedDB: () => new Promise((resolve) => (indexedDB.deleteDatabase("yew-chatbot").onsuccess = () => resolve())),
};

async function attachFile(chat, name, size) {
  await chat.part("attach").setInputFiles({ name, mimeType: "image/png", buffer: Buffer.alloc(size, 7) });
  await expect(chat.part("attachment", { status: "ready" }).filter({ hasText: name })).toBeVisible();
}

/** A window that a page opens starts with a copy of its `sessionStorage`, as a duplicated tab does. */
async function duplicateTab(page) {
  const [tab] = await Promise.all([page.context().waitForEvent("page"), page.evaluate(() => void open(location.href))]);
  return tab;
}

/** Makes every later write to IndexedDB in `page` hang. */
const blockWrites = (page) => page.evaluate(() => void (IDBObjectStore.prototype.get = () => ({})));

test.describe("cleared storage", () => {
  const CASES = [
    ["sessionStorage", "session", "ai-sdk"],
    ["localStorage", "session", "openai"],
    ["IndexedDB", "session", "ag-ui"],
    ["localStorage", "local", "asgard"],
    ["IndexedDB", "local", "ai-sdk"],
  ];
  for (const [area, persist, protocol] of CASES) {
    test(`${area} under ${persist} on ${protocol} is reported and stays cleared`, async ({ page, backend, openHost, mount, events }) => {
      const chat = await openHost({ config: { ...backend.getConfig(protocol), persist } });
      await mount();
      await sendMessage(chat, "plum");
      await expect.poll(() => readStoredText(page.frames()[1])).toContain("You said plum");
      await page.frames()[1].evaluate(CLEAR[area]);
      await sendMessage(chat, "pear");
      await expect(chat.part("notice")).toContainText("was cleared");
      expect(await events("error")).toMatchObject([{ message: expect.stringContaining("was cleared") }]);
      await expect.poll(() => everythingStored(page.frames()[1])).not.toContain("plum");
      await page.reload();
      await mount();
      await expectNewConversation(chat);
    });
  }

  test("is saved to again after a reset, and at once if the chat was empty", async ({ page, backend, openChat }) => {
    const chat = await openChat({ ...backend.getConfig("ai-sdk"), persist: "session" });
    await chat.expectState("idle");
    await page.evaluate(CLEAR.sessionStorage);
    await sendMessage(chat, "plum");
    await page.reload();
    await expectEchoes(chat, "plum");

    await page.evaluate(CLEAR.sessionStorage);
    await sendMessage(chat, "pear");
    await expect(chat.part("notice")).toBeVisible();
    await chat.part("reset").click();
    await chat.part("reset-confirm").click();
    await sendMessage(chat, "fig");
    await expect(chat.part("notice")).toHaveCount(0);
    await page.reload();
    await expectEchoes(chat, "fig");
  });

  test("leaves no orphaned records after the next start", async ({ page, site, backend, openChat }) => {
    const config = backend.getConfig("ai-sdk");
    for (const persist of ["local", "session"]) await sendMessage(await openChat({ ...config, persist }), "plum");
    await expect.poll(async () => Object.keys(await records(page)).filter((key) => key.endsWith("/head"))).toHaveLength(2);
    await page.goto(site.page("Elsewhere", "other.html"));
    for (const area of ["localStorage", "sessionStorage"]) await page.evaluate(CLEAR[area]);
    await openChat(config);
    await expect.poll(() => readRawRecords(page)).toEqual({});
  });

  test("is not restored from the copy that a closing page makes", async ({ page, backend, openChat }) => {
    const chat = await openChat({ ...backend.getConfig("ai-sdk"), persist: "session" });
    await sendMessage(chat, "plum");
    await expect.poll(() => readStoredText(page)).toContain("You said plum");
    await page.evaluate(CLEAR.IndexedDB);
    await page.reload();
    await expectNewConversation(chat);
  });
});

for (const persist of ["session", "local"]) {
  test(`a full localStorage under ${persist} is reported, and saving recovers`, async ({ page, site, backend, openChat }) => {
    await page.goto(site.page("Elsewhere", "other.html"));
    await page.evaluate(() => {
      for (let size = 1 << 23, value = ""; size >= 1; size >>= 1) {
        try {
          localStorage.filler = value + "x".repeat(size);
          value = localStorage.filler;
        } catch {
          // The next size is smaller.
        }
      }
    });
    const chat = await openChat({ ...backend.getConfig("ai-sdk"), persist });
    await sendMessage(chat, "plum");
    await expect(chat.part("notice")).toContainText("storage is full");
    expect(await readRawRecords(page)).toEqual({});
    await page.evaluate(() => localStorage.removeItem("filler"));
    await sendMessage(chat, "fig");
    await expect(chat.part("notice")).toHaveCount(0);
    await page.reload();
    await expectEchoes(chat, "plum", "fig");
  });
}

for (const protocol of ["ai-sdk", "asgard"]) {
  test(`a load that times out on ${protocol} is merged with the messages sent meanwhile`, async ({ page, backend, openChat }) => {
    const chat = await openChat({ ...backend.getConfig(protocol), persist: "local" });
    await sendMessage(chat, "plum");
    await page.addInitScript(() => {
      if (sessionStorage.hasBeenSlow) return;
      sessionStorage.hasBeenSlow = true;
      const { promise, resolve } = Promise.withResolvers();
      const { open } = IDBFactory.prototype;
      window.releaseStorage = resolve;
      IDBFactory.prototype.open = function (...parameters) {
        const request = open.apply(this, parameters);
        const set = (handler) => request.addEventListener("success", (event) => promise.then(() => handler(event)));
        return Object.defineProperty(request, "onsuccess", { set });
      };
    });
    await page.reload();
    await expect(chat.part("notice")).toContainText("not responding");
    await sendMessage(chat, "fig");
    await page.evaluate(() => window.releaseStorage());
    await expect(chat.part("notice")).toHaveCount(0);
    await expectEchoes(chat, "plum", "fig");
    await page.reload();
    await expectEchoes(chat, "plum", "fig");
  });
}

test.describe("attachments", () => {
  test("that exceed the quota stop saving only until they are removed", async ({ page, context, site, backend, openChat }) => {
    const devtools = await context.newCDPSession(page);
    await page.goto(site.page("Elsewhere", "other.html"));
    await devtools.send("Storage.overrideQuotaForOrigin", { origin: site.origin, quotaSize: 1_000_000 });
    const chat = await openChat({ ...backend.getConfig("ai-sdk"), uploads: true });
    await sendMessage(chat, "plum");
    await attachFile(chat, "a.png", 1_500_000);
    await expect(chat.part("notice")).toContainText("storage is full");
    await chat.part("attachment-remove").click();
    await expect(chat.part("notice")).toHaveCount(0);
    await sendMessage(chat, "fig");
    await expect.poll(() => readStoredText(page)).toContain("You said fig");
    await page.reload();
    await expectEchoes(chat, "plum", "fig");
  });

  for (const [persist, size, status] of [["session", 3_000_000, "ready"], ["local", 3_000_000, "ready"], ["local", 5_000_000, "failed"]]) {
    test(`of ${size} bytes and a draft, reloaded before they are written under ${persist}, come back ${status}`, async ({ page, backend, openChat }) => {
      const chat = await openChat({ ...backend.getConfig("ai-sdk"), uploads: true, persist });
      await sendMessage(chat, "plum");
      await blockWrites(page);
      await attachFile(chat, "a.png", size);
      await chat.part("composer").fill("A draft");
      await page.reload();
      await expect(chat.part("composer")).toHaveValue("A draft");
      await expect(chat.part("attachment", { status })).toContainText("a.png");
      await expect(chat.part("notice")).toHaveText(status === "ready" ? [] : [/closed before everything was saved/]);
      await expectEchoes(chat, "plum");
    });
  }
});

test("a duplicated tab that closes before its reply is written passes it to the original", async ({ page, backend, openChat }) => {
  const original = await openChat({ ...backend.getConfig("ai-sdk"), persist: "session" });
  await sendMessage(original, "plum");
  const tab = await duplicateTab(page);
  const duplicate = new Chat(tab);
  await duplicate.part("take-over").click();
  await expect(duplicate.part("read-only")).toHaveCount(0);
  await blockWrites(tab);
  await sendMessage(duplicate, "fig");
  await tab.close();
  await expectEchoes(original, "plum", "fig");
});

for (const action of ["takes over", "outlives the first"]) {
  test(`a separate tab on the same Asgard channel answers the approval when it ${action}`, async ({ page, context, asgard, openChat }) => {
    const query = { channel: "c1" };
    const first = await openChat({}, { query });
    await first.send("Write it");
    const run = await asgard.nextRun();
    const call = run.call("Write", { file_path: "a.md", content: "Hello" });
    run.askConsent(call);
    await first.expectState("awaiting-approval");

    const second = await openChat({}, { query, tab: await context.newPage() });
    await expect(second.part("message", { role: "user" })).toHaveText([/Write it/]);
    await (action === "takes over" ? second.part("take-over").click() : page.close());
    await second.part("approve").click();
    (await asgard.nextRun()).complete(call, "Written").text("Done.").done();
    await expect(second.replies).toHaveText(["Done."]);
    expect(asgard.posts).toHaveLength(2);
  });
}

test("a local Asgard chat comes back when the frame's storage is ephemeral", async ({ page, host, backend, openHost, mount, inspectStorage }) => {
  const [setup, options] = [{ config: backend.getConfig("asgard") }, { ...INLINE, user: "ann", persist: "local" }];
  const chat = await openHost(setup);
  await mount(options);
  await sendMessage(chat, "plum");
  await page.goto(host.page("Elsewhere", "other.html"));
  // As WebKit does when the browser quits.
  for (const area of ["localStorage", "IndexedDB"]) await inspectStorage((tab) => tab.evaluate(CLEAR[area]));
  await openHost(setup);
  await mount(options);
  await expectEchoes(chat, "plum");
});

test("a frame with blocked storage reports that the host has cleared its channel", async ({ page, host, backend, openHost, mount }) => {
  host.hostname = "localhost";
  const chat = await openHost({ config: backend.getConfig("asgard") });
  await mount({ ...INLINE, user: "ann" });
  await sendMessage(chat, "plum");
  await expect(chat.part("notice")).toHaveCount(0);
  await page.evaluate(CLEAR.sessionStorage);
  await sendMessage(chat, "fig");
  await expect(chat.part("notice")).toContainText("will not survive a reload");
  await expectEchoes(chat, "plum", "fig");
});

test.describe("storage as release 0.1.0 left it", () => {
  const FIXTURES = JSON.parse(readFileSync("tests/fixtures/browser-storage-0.1.0.json", "utf8"));

  for (const [persist, fixture] of Object.entries(FIXTURES)) {
    test(`opens whole under ${persist}, unsaved draft included`, async ({ page, site, openChat }) => {
      await page.goto(site.page("Elsewhere", "other.html"));
      await page.evaluate(async (fixture) => {
        for (const area of ["localStorage", "sessionStorage"]) Object.assign(window[area], fixture[area]);
        const request = indexedDB.open("yew-chatbot", 1);
        request.onupgradeneeded = () => request.result.createObjectStore("records");
        await new Promise((resolve) => (request.onsuccess = resolve));
      }, fixture);
      await putRecords(page, fixture.records);
      // The endpoint is part of the records' name, and is never called.
      const chat = await openChat({ protocol: "ai-sdk", endpoint: "http://backend.test/chat", persist });
      await expect(chat.part("composer")).toHaveValue("A draft");
      await chat.part("composer").fill("Edited");
      await expect.poll(() => readStoredText(page)).toContain("Edited");
      await page.reload();
      await expect(chat.part("composer")).toHaveValue("Edited");
      await expectEchoes(chat, "plum", "pear");
    });
  }
});
