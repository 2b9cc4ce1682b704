// A host that drives the chat, and renderers that act.

import { snippet } from "../manual/pages.js";
import { expectEchoes, sendMessage, test } from "./support/accounts.js";
import { expect, part } from "./support/index.js";

const callChat = (page, method, ...args) => page.evaluate(([method, args]) => window.chat[method](...args), [method, args]);

test("a host drives the chat, and joins its events to messages", async ({ page, asgard, openHost, mount, events }) => {
  const chat = await openHost();
  await mount({ target: "#inline", channel: "c1", greeting: false, payload: { page: "/" } });
  await callChat(page, "setDraft", "Unsent");
  await expect(callChat(page, "setDraft", null)).rejects.toThrow("draft must be of type string");
  expect(await callChat(page, "getMessages")).toEqual([]);
  await expect(chat.part("composer")).toHaveValue("Unsent");

  await callChat(page, "send", "Read it", { payload: { orderId: 7 } });
  const run = await asgard.nextRun();
  expect(run.request.payload).toEqual({ orderId: 7 });
  run.tool("Read", { file_path: "a.rs" }, "old").text("Half");
  await expect(chat.replies).toHaveText(["Half"]);
  await callChat(page, "stop");
  await chat.expectState("idle");

  const messages = await callChat(page, "getMessages");
  expect(messages).toMatchObject([{ role: "user", text: "Read it", status: "complete" }, { role: "assistant", text: "Half", status: "stopped" }]);
  expect(await events("message")).toEqual(messages.map(({ id, role, text }) => ({ conversationId: "c1", messageId: id, role, text })));
  const call = { conversationId: "c1", messageId: messages[1].id, id: expect.any(String), name: "Read", input: { file_path: "a.rs" } };
  expect(await events("toolCall")).toEqual([{ ...call, status: "pending" }, { ...call, status: "completed", result: "old" }]);

  await expect(callChat(page, "listConversations")).rejects.toThrow("Set the option “conversations”");
  await callChat(page, "destroy");
  await expect(callChat(page, "getMessages")).rejects.toThrow("unloaded");
});

test("a host lists, creates and opens conversations, with its own source", async ({ page, backend, openHost, events, mount }) => {
  const chat = await openHost({ config: { ...backend.getConfig("ai-sdk"), conversations: true } });
  await mount({ target: "#inline", user: "ann" });
  await sendMessage(chat, "plum");
  await callChat(page, "newConversation");
  await sendMessage(chat, "fig");
  const conversations = await callChat(page, "listConversations");
  expect(conversations).toMatchObject([{ title: "fig", isActive: true }, { title: "plum", isActive: false }]);
  await expect(callChat(page, "openConversation", 5)).rejects.toThrow(/non-empty string, but received \W?5/);
  await callChat(page, "openConversation", conversations[1].id);
  await expectEchoes(chat, "plum");
  expect(await events("conversation")).toEqual([1, 0, 1].map((index) => ({ id: conversations[index].id })));

  await page.evaluate(() => {
    const conversationSource = {
      list: async () => ({ conversations: [{ id: 42, title: "From the server", updatedAt: new Date(86_400_000) }] }),
      load: (id) => [{ id: "m1", role: "assistant", parts: [{ type: "text", text: `Loaded ${id}` }] }],
    };
    window.chat.update({ user: "bob", conversationSource });
  });
  expect(await callChat(page, "listConversations")).toMatchObject([{ id: "42", title: "From the server", updatedAt: 86_400_000 }]);
  await callChat(page, "openConversation", "42");
  await expect(chat.replies).toHaveText(["Loaded 42"]);
});

test("the order card sends and emits, inside a custom group, and a renderer that throws gets the default row", async ({ page, site, asgard, openHost, mount }) => {
  site.file(
    "renderers.js",
    `${snippet("docs/recipes.md", "toolRenderers")}
    toolRenderers.broken = () => { throw new Error("Broken"); };
    export function renderToolCallGroup({ items, send }) {
      const group = Object.assign(document.createElement("aside"), { ariaLabel: typeof send });
      group.append(...items.map((item) => item.renderDefaultContent()));
      return group;
    }`,
  );
  const chat = await openHost({ config: { renderers: "renderers.js" } });
  await mount();
  await page.addScriptTag({ content: snippet("docs/recipes.md", "location.hash") });
  await chat.send("Where is it?");
  const run = await asgard.nextRun();
  const group = chat.scope.getByRole("complementary", { name: "function" });
  const call = run.call("get_order", { id: "A7" });
  await expect(part(group, "tool-call", { tool: "get_order", status: "pending" })).toBeVisible();
  call.complete({ id: "A7", state: "shipped" });
  run.tool("broken", { id: 1 }, "ok").done();
  await expect(group).toContainText("Order A7: shipped");
  await expect(part(group, "tool-call")).toHaveAttribute("data-tool", "broken");

  await group.getByRole("button", { name: "Track" }).click();
  await page.waitForURL(/#orders\/A7$/);
  await group.getByRole("button", { name: "Cancel order" }).click();
  expect((await asgard.nextRun()).request).toMatchObject({ text: "Cancel order A7", payload: { orderId: "A7" } });
});
