// What `use_chat` stores, and for whom. The app is tests/component, as built by `trunk build` in its own folder.

import { expectEchoes, expectNewConversation, sendMessage, test as base } from "./support/accounts.js";
import { Chat, expect } from "./support/index.js";
import { readRawRecords } from "./support/storage.js";

const test = base.extend({
  /** Opens the app in `tab`. If it is open there, only its options change. */
  render: async ({ page, site, backend }, use) => {
    // Trunk's stock page starts from an inline script.
    site.csp = null;
    await use(async (protocol, options, tab = page) => {
      await tab.goto(`${site.url()}#${encodeURIComponent(JSON.stringify({ ...backend.getConfig(protocol), channel: "c1", ...options }))}`);
      return new Chat(tab);
    });
  },
});

test.use({ dist: "tests/component/dist" });

test("with no user, a cookie login's chat survives a reload and a change of channel, but no sign-in or unmount", async ({ page, backend, render, signIn }) => {
  await signIn("ann");
  const chat = await render("ag-ui");
  await sendMessage(chat, "plum");
  await expectEchoes(await render("ag-ui", { channel: "c2" }));
  await expectEchoes(await render("ag-ui"), "plum");
  await page.reload();
  await expectEchoes(chat, "plum");

  await signIn("bob");
  await expectNewConversation(await render("ag-ui"), "pear");
  await expect((await render("ag-ui", { isUnmounted: true })).part("chatbot")).toHaveCount(0);
  await expectNewConversation(await render("ag-ui"));
  expect(backend.requests.map(({ user, body }) => [user, body.messages.length])).toEqual([["ann", 1], ["bob", 1], ["bob", 1]]);
});

test("history is withheld from the next user", async ({ backend, render }) => {
  const history = [{ role: "user", content: "plum" }, { role: "assistant", content: "You said plum" }];
  await expectEchoes(await render("openai", { user: "alice", history }), "plum");
  const chat = await render("openai", { user: "bob", history });
  await expectEchoes(chat);
  await expectNewConversation(chat);
  expect(JSON.stringify(backend.requests)).not.toContain("plum");
});

test("forget() in a read-only tab clears the other tab and the user's other channels", async ({ page, context, render }) => {
  const options = { user: "ann", isLocal: true };
  await sendMessage(await render("ai-sdk", { ...options, channel: "c2" }), "pear");
  const writer = await render("ai-sdk", options);
  await expectEchoes(writer);
  await sendMessage(writer, "plum");
  const tab = await context.newPage();
  const reader = await render("ai-sdk", options, tab);
  await expect(reader.part("read-only")).toBeVisible();

  await tab.getByRole("button", { name: "Forget" }).click();
  for (const chat of [reader, writer]) await expectEchoes(chat);
  await page.close();
  await expect.poll(() => readRawRecords(tab)).toEqual({});
  await expectNewConversation(reader);
  await tab.reload();
  await expectEchoes(reader, "fig");
});

test("another body keeps a running reply, and a reset announces its id", async ({ page, backend, render }) => {
  const { promise, resolve } = Promise.withResolvers();
  backend.gate = promise;
  const chat = await render("ai-sdk");
  await chat.send("plum");
  await expect.poll(() => backend.requests).toHaveLength(1);
  await render("ai-sdk", { body: { plan: "gold" } });
  resolve();
  await expectEchoes(chat, "plum");
  await expect(page.locator("#conversation")).toHaveText("c1");
  await chat.part("reset").click();
  await chat.part("reset-confirm").click();
  await expectNewConversation(chat);
  expect(backend.requests[1].body).toMatchObject({ plan: "gold", id: await page.locator("#conversation").textContent() });
});
