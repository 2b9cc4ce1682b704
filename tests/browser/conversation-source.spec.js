// `conversationSource` through the loader: the manual's snippet, against the real AI SDK server and its SQLite store.

import { request as httpRequest } from "node:http";
import { snippet } from "../manual/pages.js";
import { ConversationList } from "./support/conversation-list.js";
import { getServer } from "./support/example-servers.js";
import { Chat, expect, expectAccessible, part, test as base } from "./support/index.js";

const SNIPPET = snippet("docs/conversations.md", "conversationSource: {");

const test = base.extend({
  getServer,

  /** The example server, as a user of its own. `fault` may be set to "fail" or "hang" for the host page's requests. */
  server: async ({ getServer, host }, use) => {
    const { endpoint } = await getServer("ai-sdk");
    const headers = { authorization: `Bearer ${crypto.randomUUID()}` };
    const call = (path, method, body) => fetch(new URL(path, endpoint), { method, headers, body: JSON.stringify(body) });
    const server = { endpoint, headers, call, fault: undefined };
    host.route(/api\/conversations/, (request, response) => {
      if (server.fault === "fail") return response.writeHead(503).end();
      return new Promise((resolve) => {
        response.on("close", resolve);
        if (server.fault === "hang") return;
        const forward = (upstream) => upstream.pipe(response.writeHead(upstream.statusCode, upstream.headers));
        request.pipe(httpRequest(new URL(request.url, endpoint), { method: request.method, headers }, forward));
      });
    });
    await use(server);
  },

  openDevice: async ({ site, host, server: { endpoint, headers } }, use) => {
    site.file("config.json", { protocol: "ai-sdk", endpoint, headers, persist: "local", allowedParents: [host.origin] });
    const url = host.page(`<div id="chat" style="height: 90vh"></div>
      <script src="${site.url("embed.js")}"></script><script>${SNIPPET}; window.widget = chat;</script>`);
    await use(async (tab) => {
      await tab.goto(url);
      return new ConversationList(new Chat(tab.frameLocator("iframe")));
    });
  },
});

/** Has another device send `texts` as the user messages of the conversation `id`. */
async function post(server, id, ...texts) {
  const messages = texts.map((text) => ({ id: crypto.randomUUID(), role: "user", parts: [{ type: "text", text }] }));
  await (await server.call("/api/chat", "POST", { id, messages })).text();
}

test("a second device pages, searches and continues the conversations, and the first one follows", async ({ page, browser, server, openDevice }) => {
  await post(server, crypto.randomUUID(), "oldest", "It ships from Osaka");
  await Promise.all(Array.from({ length: 30 }, () => post(server, crypto.randomUUID(), "filler")));
  const first = await openDevice(page);
  await first.exchange("plum");
  await first.start("pear");
  await first.expectEcho("pear");
  await first.open("plum");

  const secondPage = await (await browser.newContext()).newPage();
  const second = await openDevice(secondPage);
  await expect(second.titles).toHaveCount(30);
  await second.chat.part("conversation-search").fill("osaka");
  await expect(second.titles).toHaveText(["oldest"]);
  await second.chat.part("conversation-search").fill("");
  await second.findRow("filler").last().scrollIntoViewIfNeeded();
  await expect(second.titles).toHaveCount(33);
  await second.open("plum");
  await second.exchange("fig");
  await expect(second.chat.replies).toHaveText(["You said: plum", "You said: fig"]);
  await second.rename("plum", "Fruit");
  await second.delete("pear");
  const listTitles = async () => (await (await server.call("/api/conversations")).json()).conversations.map(({ title }) => title);
  await expect.poll(async () => (await listTitles()).slice(0, 2)).toEqual(["Fruit", "filler"]);
  await secondPage.context().close();

  const conversations = await page.evaluate(() => window.widget.listConversations());
  expect(conversations.slice(0, 2).map(({ title }) => title)).toEqual(["Fruit", "filler"]);
  await expect(first.findRow("pear")).toHaveCount(0);
  await expect(first.chat.replies).toHaveText(["You said: plum", "You said: fig"]);
  const otherUser = await (await fetch(new URL("/api/conversations?query=fruit", server.endpoint))).json();
  expect(otherUser.conversations).toEqual([]);
});

test("a source that fails or hangs gets an error and a retry, and hides nothing that is stored", async ({ page, server, openDevice }) => {
  await post(server, crypto.randomUUID(), "remote");
  await page.clock.install();
  const list = await openDevice(page);
  const { chat } = list;
  const [listError, listRetry] = ["error", "retry"].map((name) => part(chat.part("conversation-list"), name));
  const [chatError, chatRetry] = ["error", "retry"].map((name) => chat.scope.locator(`.ycb-frame [data-part=${name}]`));
  await list.exchange("plum");

  server.fault = "fail";
  await list.delete("plum");
  await expect(listError).toContainText(/was not deleted[^]*HTTP 503/);
  await expect(list.titles).toHaveText(["plum", "remote"]);
  await list.open("remote");
  await expect(chatError).toContainText("HTTP 503");
  await expectAccessible(page);
  // A request with an empty history would replace the server's.
  await chat.send("queued");
  server.fault = undefined;
  await chatRetry.click();
  await expect(chat.replies).toHaveText(["You said: remote", "You said: queued"]);
  await list.open("plum");

  server.fault = "hang";
  await page.reload();
  await expect(chat.replies).toHaveText(["You said: plum"]);
  await expect(list.titles).toHaveText(["remote", "plum"]);
  await page.clock.fastForward(10_000);
  await expect(listError).toContainText(/could not be loaded[^]*timed out/);
  await expect(chatError).toContainText("timed out");
  server.fault = undefined;
  await listRetry.click();
  await expect(listError).toHaveCount(0);

  // Another device has continued the conversation, so a request with the stored copy would delete its messages.
  const id = await list.findRow("plum").getAttribute("data-id");
  const readServerTexts = async () => {
    const messages = await (await server.call(`/api/conversations/${id}`)).json();
    return messages.filter(({ role }) => role === "user").map(({ parts }) => parts[0].text);
  };
  const stored = await (await server.call(`/api/conversations/${id}`)).json();
  const newer = { id: crypto.randomUUID(), role: "user", parts: [{ type: "text", text: "newer" }] };
  await (await server.call("/api/chat", "POST", { id, messages: [...stored, newer] })).text();
  server.fault = "fail";
  await chat.send("fig");
  await expect(chatError).toContainText("HTTP 503");
  expect(await readServerTexts()).toEqual(["plum", "newer"]);
  server.fault = undefined;
  await chatRetry.click();
  await expect(chat.replies).toHaveText(["You said: plum", "You said: newer", "You said: fig"]);
  await expect(chat.part("composer")).toHaveValue("");
  await expect.poll(readServerTexts).toEqual(["plum", "newer", "fig"]);
  await expect(chat.part("error")).toHaveCount(0);
});

test("in a narrow iframe the list is a modal drawer, and deleting reaches Asgard", async ({ page, asgard, openChat }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  const chat = await openChat({ conversations: true, greeting: false, locale: "ja-JP", theme: "dark", persist: "none" });
  const list = new ConversationList(chat);
  await chat.send("plum");
  const run = await asgard.nextRun();
  await list.start("pear");
  (await asgard.nextRun()).text("You said: pear").done();
  run.text("You said: plum").done();
  await expect(chat.part("conversations-toggle")).toHaveAccessibleName("会話一覧（要確認 1 件）");

  // The pointer makes the drawer render, but not show.
  await chat.part("conversations-toggle").hover();
  await expect(list.titles).toHaveCount(2);
  await expect(chat.part("conversation-list")).toBeHidden();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await chat.part("conversations-toggle").press("Enter");
  await expect(page.getByRole("dialog", { name: "会話一覧" })).toBeFocused();
  await expect(page.locator("[inert] [data-part=composer]")).toHaveCount(1);
  await expectAccessible(page);
  await list.delete("pear");
  await expect.poll(() => asgard.requestsTo("DELETE /channel").length).toBe(1);
  await page.keyboard.press("Escape");
  await expect(chat.part("conversations-toggle")).toBeFocused();

  await page.keyboard.press("Enter");
  await expect(list.titles).toHaveText(["plum"]);
  await list.findRow("plum").click();
  await list.expectEcho("plum");
  await expect(chat.part("conversation-list")).toHaveCount(0);
  await expect(chat.part("composer")).toBeFocused();
});
