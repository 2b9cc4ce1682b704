// The conversation list in the component (tests/component), against the real AI SDK server.

import { getServer, startProxy } from "./support/example-servers.js";
import { ConversationList } from "./support/conversation-list.js";
import { Chat, expect, expectAccessible, test as base } from "./support/index.js";
import { readRawRecords } from "./support/storage.js";

const test = base.extend({
  getServer,
  backend: async ({ getServer }, use) => {
    const backend = await startProxy(await getServer("ai-sdk"));
    await use(backend);
    await backend.close();
  },
  /** Opens the app in `tab`. If it is open there, only its options change. */
  render: async ({ page, site, backend }, use) => {
    // Trunk's stock page starts from an inline script.
    site.csp = null;
    await use(async (overrides = {}, tab = page) => {
      const options = { endpoint: backend.endpoint, channel: crypto.randomUUID(), user: "ann", conversations: true, ...overrides };
      await tab.goto(`${site.url()}#${encodeURIComponent(JSON.stringify(options))}`);
      return new ConversationList(new Chat(tab));
    });
  },
});

test.use({ dist: "tests/component/dist" });

test("a reply continues in the background and across a reload, and deleting a running conversation stops it", async ({ page, backend, render }) => {
  const list = await render();
  const { chat } = list;
  await chat.send('call delete_file {"path": "a.txt"}');
  await chat.expectState("awaiting-approval");
  await chat.part("composer").fill("a draft");
  await list.start("stall");
  await expect(chat.replies).toHaveText(["So far so good."]);
  await list.start('call wait {"seconds": 1}');
  await expect(list.findRow("wait")).toHaveAttribute("data-state", "running");
  await chat.part("conversation-new").click();
  await expect(chat.part("message")).toHaveCount(0);
  await expect(list.findRow("wait")).toHaveAttribute("data-unread", "true");

  await page.reload();
  await expect(list.findRow("stall")).toHaveAttribute("data-state", "running");
  await expect(list.findRow("delete_file")).toHaveAttribute("data-state", "awaiting-approval");
  await list.open("wait");
  await expect(chat.replies).toHaveText(["wait said: Waited"]);
  await expect(list.findRow("wait")).not.toHaveAttribute("data-unread");
  await expect(page.locator("#conversation")).toHaveText(await list.findRow("wait").getAttribute("data-id"));

  const stalledId = await list.findRow("stall").getAttribute("data-id");
  await expect.poll(() => backend.requests.map(({ path }) => path)).toContain(`/api/chat/${stalledId}/stream`);
  await list.delete("stall");
  await expect.poll(() => backend.requests.map(({ path }) => path)).toContain(`/api/chat/${stalledId}/stop`);

  await list.open("delete_file");
  await expect(chat.part("composer")).toHaveValue("a draft");
  await chat.part("approve").click();
  await expect(chat.replies).toHaveText(["delete_file said: Deleted a.txt"]);
  await expect(list.titles).toHaveText([/delete_file/, /wait/]);
});

test("search, rename and delete work by keyboard, and reach another tab", async ({ page, context, render }) => {
  const options = { channel: crypto.randomUUID(), isLocal: true };
  const earlier = await render({ ...options, conversations: false });
  await earlier.exchange("plum");
  await expect(earlier.chat.part("conversations-toggle")).toHaveCount(0);
  const list = await render(options);
  const { chat } = list;
  await expect(list.titles).toHaveText(["plum"]);
  await expect(list.findRow("plum")).toContainText(/\d:\d\d/);
  await list.exchange("It ships from Osaka");
  await list.start("pear");
  await list.expectEcho("pear");
  await list.start("fig");
  await list.expectEcho("fig");
  const other = await render(options, await context.newPage());
  await expect(other.titles).toHaveText(["fig", "pear", "plum"]);
  await other.open("pear");
  await other.expectEcho("pear");
  // The first tab has dropped that idle conversation, and with it the lock.
  await expect(other.chat.part("composer")).toBeEditable();

  await page.bringToFront();
  await chat.part("conversation-search").fill("OSAKA plum");
  await expect(chat.part("conversation")).toHaveText([/plum.*It ships from Osaka/]);
  await expectAccessible(page, { within: "[data-part=chatbot]" });
  for (const key of ["Escape", "ArrowDown", "End", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(chat.part("conversation-title-input")).toBeFocused();
  await page.keyboard.type("<b>Order</b>");
  await page.keyboard.press("Enter");
  await expect(other.titles).toHaveText(["fig", "pear", "<b>Order</b>"]);

  for (const key of ["ArrowUp", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("alertdialog")).toBeFocused();
  await expectAccessible(page, { within: "[data-part=chatbot]" });
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(list.findRow("Order").getByRole("button").first()).toBeFocused();
  await expect(other.titles).toHaveText(["fig", "<b>Order</b>"]);
  await expect(other.chat.part("message")).toHaveCount(0);
  await expect.poll(async () => JSON.stringify(await readRawRecords(page))).not.toContain("pear");

  await chat.part("reset").click();
  await chat.part("reset-confirm").click();
  await expect(other.titles).toHaveText(["<b>Order</b>"]);
});

test("one user's titles reach neither the next user nor storage after forget()", async ({ page, render }) => {
  const options = { channel: "main", isLocal: true };
  const list = await render(options);
  await list.exchange("plum");
  await list.start("stall");
  await expect(list.titles).toHaveText(["stall", "plum"]);
  await render({ ...options, user: "bob" });
  await expect(list.titles).toHaveCount(0);
  await list.exchange("pear");
  await expect(list.titles).toHaveText(["pear"]);

  await render(options);
  await expect(list.titles).toHaveText(["stall", "plum"]);
  await list.open("plum");
  await list.expectEcho("plum");
  await page.getByRole("button", { name: "Forget" }).click();
  await expect(list.titles).toHaveCount(0);
  await expect(list.chat.part("message")).toHaveCount(0);
  await expect.poll(async () => JSON.stringify(await readRawRecords(page))).not.toMatch(/plum|stall/);
  await list.exchange("fig");
  await page.reload();
  await expect(list.titles).toHaveText(["fig"]);
});
