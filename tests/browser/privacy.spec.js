// One user's chat never reaches another: sign-out, a change of user, and the defaults of `persist`.

import { snippet } from "../manual/pages.js";
import { expectEchoes, expectNewConversation, PROTOCOLS, sendMessage, test } from "./support/accounts.js";
import { Chat, expect, part } from "./support/index.js";
import { everythingStored, readRawRecords, records } from "./support/storage.js";

test.use({ blocksThirdPartyStorage: true });

const INLINE = { target: "#inline" };
const readStoredText = async (page) => JSON.stringify(await records(page));
const updateChat = (page, options) => page.evaluate((options) => window.chat.update(options), options);

/** Opens the host page of `page` in a new tab, and mounts a chat there. */
async function openSecondTab(page, options) {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await tab.evaluate((options) => void (window.chat = window.YewChatbot.mount(options)), options);
  return [new Chat(tab.frameLocator("iframe")), tab];
}

test.describe("forget()", () => {
  const CASES = [
    ["asgard", "open", "navigates", "local"],
    ["ai-sdk", "closed", "navigates", "session"],
    ["ag-ui", "never loaded", "navigates", "local"],
    ["openai", "open", "destroys the chat", "session"],
    ["ai-sdk", "closed", "destroys the chat", "local"],
    ["asgard", "never loaded", "destroys the chat", "local"],
  ];
  for (const [protocol, launcher, action, persist] of CASES) {
    test(`deletes a ${persist} chat on ${protocol} when the launcher is ${launcher} and the host ${action} at once`, async ({ page, host, backend, openHost, mount, inspectStorage }) => {
      const [setup, options] = [{ config: backend.getConfig(protocol) }, { user: "ann", persist }];
      const chat = await openHost(setup);
      await mount(options);
      await part(page, "launcher").click();
      await sendMessage(chat, "plum");
      await expect.poll(() => inspectStorage(readRawRecords)).not.toEqual({});
      if (launcher !== "open") await page.evaluate(() => window.chat.close());
      if (launcher === "never loaded") {
        await page.mouse.move(0, 0);
        await page.reload();
        await mount(options);
        await expect(page.locator("iframe")).toHaveCount(0);
      }

      if (action === "navigates") {
        const url = host.page("Bye", "bye.html");
        await page.evaluate((url) => void (window.chat.forget(), (location.href = url)), url);
        await page.waitForURL(url);
        // The next page completes it, for any user and without being opened.
        await openHost(setup);
        await mount({ user: "bob" });
      } else {
        await page.evaluate(() => Promise.all([window.chat.forget(), window.chat.destroy()]));
        expect(await inspectStorage(readRawRecords)).toEqual({});
        await expect(page.locator("iframe")).toHaveCount(0);
      }
      await expect.poll(() => inspectStorage(readRawRecords)).toEqual({});
      await expect.poll(() => everythingStored(page)).not.toContain('\\"ann\\"');

      await openHost(setup);
      await mount(options);
      await page.evaluate(() => window.chat.open());
      await expectNewConversation(chat);
    });
  }

  for (const [protocol, persist] of [["asgard", "local"], ["ag-ui", "local"], ["ai-sdk", "session"], ["openai", "none"]]) {
    test(`clears a second tab and its badge on ${protocol} under ${persist}`, async ({ page, backend, openHost, mount, inspectStorage }) => {
      const options = { user: "ann", persist };
      await openHost({ config: backend.getConfig(protocol) });
      const [second, tab] = await openSecondTab(page, options);
      await tab.evaluate(() => window.chat.send("plum"));
      await expect(part(tab, "launcher")).toHaveAttribute("data-unread", "1");

      await mount(options);
      await page.evaluate(() => window.chat.forget());
      await expect(part(tab, "launcher")).toHaveAttribute("data-unread", "0");
      await expectEchoes(second);
      await part(tab, "launcher").click();
      await expectNewConversation(second);
      expect(JSON.stringify(backend.requests.at(-1))).not.toContain("plum");
      expect(await inspectStorage(everythingStored)).not.toContain("plum");
      if (persist === "none") return;
      await tab.reload();
      await tab.evaluate((options) => window.YewChatbot.mount(options).open(), options);
      await expectEchoes(second, "fig");
    });
  }

  test("covers the user's other channels, endpoints and absent tabs, and no other user", async ({ page, host, backend, openHost, mount, inspectStorage }) => {
    const chat = await openHost({ config: backend.getConfig("ai-sdk") });
    const sessionOptions = { ...INLINE, user: "ann", channel: "c3" };
    const [absent, tab] = await openSecondTab(page, sessionOptions);
    await sendMessage(absent, "plum 0");
    await tab.goto(host.page("Elsewhere", "other.html"));

    await mount({ ...INLINE, persist: "local", user: "bob", channel: "c1" });
    await sendMessage(chat, "pear");
    for (const [index, options] of [{ user: "ann" }, { channel: "c2" }, backend.getConfig("ag-ui")].entries()) {
      await updateChat(page, options);
      await expectEchoes(chat);
      await sendMessage(chat, `plum ${index + 1}`);
    }
    await page.evaluate(() => window.chat.forget());
    const names = new Set(Object.keys(await inspectStorage(records)).map((key) => key.split("/")[0]));
    expect([names.size, await inspectStorage(readStoredText)]).toEqual([1, expect.stringContaining("pear")]);

    await tab.goBack();
    await tab.evaluate((options) => void window.YewChatbot.mount(options), sessionOptions);
    await expectNewConversation(absent);
    expect(await everythingStored(tab.frames()[1])).not.toContain("plum");
  });

  test("rejects, and tells the host, on a parent that may not send commands", async ({ page, host, openHost, mount, events }) => {
    await openHost({ config: { allowedParents: null } });
    await mount({});
    await expect(page.evaluate(() => window.chat.forget())).rejects.toThrow("allowedParents");
    expect(await events("error")).toEqual([{ message: expect.stringContaining(host.origin) }]);
  });
});

test("history stays with the user that it came with", async ({ page, backend, openHost, mount }) => {
  const chat = await openHost({ config: backend.getConfig("openai") });
  await mount();
  await updateChat(page, { user: "alice", history: [{ role: "assistant", content: "Your plum order" }] });
  await expect(chat.replies).toHaveText(["Your plum order"]);
  await updateChat(page, { user: "bob" });
  await expectEchoes(chat);
  await expectNewConversation(chat);
  expect(JSON.stringify(backend.requests)).not.toContain("plum");
});

test.describe("with no user", () => {
  for (const [index, protocol] of PROTOCOLS.entries()) {
    const embedding = ["the loader", "a plain frame", "the page", "the loader"][index];
    test(`a cookie login's chat on ${protocol} in ${embedding} survives a reload and no sign-in`, { tag: index === 0 ? "@firefox" : [] }, async ({ page, site, backend, openHost, openChat, signIn }) => {
      const config = backend.getConfig(protocol);
      const openWidget = {
        "the loader": () => openHost({ config, attributes: 'data-target="#inline"' }),
        "a plain frame": () => openHost({ config, body: `<iframe src="${site.url()}" width="420" height="600"></iframe>` }),
        "the page": () => openChat(config),
      }[embedding];
      await signIn("ann");
      const chat = await openWidget();
      await sendMessage(chat, "plum");
      await page.reload();
      await expectEchoes(chat, "plum");

      await signIn("bob");
      await expectNewConversation(await openWidget());
      expect(backend.requests.map(({ user }) => user)).toEqual(["ann", "bob"]);
      expect(JSON.stringify(backend.requests[1])).not.toContain("plum");
      expect(await everythingStored(page.frames().at(-1))).not.toContain("plum");
    });
  }

  test("a cookie login's chat does not survive destroy() or the back-forward cache", async ({ page, backend, openHost, mount }) => {
    const chat = await openHost({ config: backend.getConfig("ai-sdk") });
    const options = { ...INLINE, channel: "support" };
    await mount(options);
    await sendMessage(chat, "plum");
    await page.evaluate(() => window.chat.destroy());
    await mount(options);
    await expectNewConversation(chat, "pear");

    // Playwright disables the cache, so the test dispatches its events.
    for (const type of ["pagehide", "pageshow"]) {
      for (const frame of page.frames()) await frame.evaluate((type) => dispatchEvent(new PageTransitionEvent(type, { persisted: true })), type);
    }
    await expectEchoes(chat);
    await expectNewConversation(chat);
    await page.reload();
    await mount(options);
    await expectEchoes(chat, "fig");
  });

  test("nothing is stored with the loader's credentials, unless persist is explicit", async ({ page, backend, openHost, mount, inspectStorage }) => {
    for (const options of [{ identityHint: "ann" }, { apiKey: "ann" }]) {
      const chat = await openHost({ config: backend.getConfig("asgard") });
      await mount({ ...INLINE, ...options });
      await expectNewConversation(chat, "plum");
    }
    expect(await inspectStorage(everythingStored)).toBe("[{},[{},{}]]");
    for (const isFirstVisit of [true, false]) {
      const chat = await openHost({ config: backend.getConfig("ai-sdk") });
      await mount({ ...INLINE, apiKey: "ann", persist: "session" });
      await (isFirstVisit ? sendMessage(chat, "pear") : expectEchoes(chat, "pear"));
    }
    expect(await everythingStored(page)).not.toContain("pear");
  });
});

for (const [protocol, isBlocked] of [["ai-sdk", false], ["asgard", false], ["asgard", true]]) {
  test(`the manual's sign-in recipe keeps users apart on ${protocol}${isBlocked ? " with frame storage blocked" : ""}`, async ({ page, host, asgard, backend, openHost }) => {
    if (isBlocked) host.hostname = "localhost";
    const runRecipe = async (id) => {
      const chat = await openHost({ config: backend.getConfig(protocol) });
      await page.evaluate((id) => {
        window.account = { id, token: async () => window.account.id, onChange: (listener) => (window.notify = listener) };
      }, id);
      await page.addScriptTag({ content: `${snippet("docs/embedding.md", "account.token")}; chat.open()` });
      return chat;
    };
    const switchUser = (id) => page.evaluate((id) => ((window.account.id = id), window.notify()), id);
    const chat = await runRecipe("ann");
    await sendMessage(chat, "plum");
    await switchUser("bob");
    await expectEchoes(chat);
    await expectNewConversation(chat);
    await switchUser("ann");
    await expectEchoes(chat, "plum");
    await expectEchoes(await runRecipe("bob"), "fig");
    await expectEchoes(await runRecipe("ann"), "plum");
    if (protocol !== "asgard") return;
    expect(asgard.requestsTo("POST /message/sse").map(({ headers }) => headers.authorization)).toEqual(["Bearer ann", "Bearer bob"]);
    await expect(chat.part("notice")).toHaveCount(0);
  });
}

test("the manual's sign-out recipe deletes the chat before it navigates", async ({ page, host, backend, openHost, mount, inspectStorage }) => {
  const chat = await openHost({ config: backend.getConfig("ai-sdk") });
  await mount({ ...INLINE, user: "ann", persist: "local" });
  await sendMessage(chat, "plum");
  const url = host.page("Bye", "sign-out.html");
  await page.addScriptTag({ content: snippet("docs/embedding.md", "chat.forget()").replace("/sign-out", url) });
  await page.evaluate(() => void window.signOut());
  await page.waitForURL(url);
  expect(await inspectStorage(readRawRecords)).toEqual({});
});

for (const hostname of ["127.0.0.1", "plain-http.test"]) {
  test(`a closed tab's session leaves nothing readable on ${hostname}`, async ({ context, site, backend, openChat, inspectStorage }) => {
    site.hostname = hostname;
    const tab = await context.newPage();
    const chat = await openChat({ ...backend.getConfig("ai-sdk"), persist: "session" }, { tab });
    await sendMessage(chat, "plum tart");
    await chat.part("composer").fill("plum jam");
    await tab.close({ runBeforeUnload: true });
    const readEverything = async (page) => [await readRawRecords(page), await page.evaluate(() => ({ ...localStorage }))];
    await expect.poll(() => inspectStorage(readRawRecords)).not.toEqual({});
    expect(JSON.stringify(await inspectStorage(readEverything))).not.toMatch(/plum |:key:/);
  });
}

for (const protocol of PROTOCOLS) {
  test(`update() of other options keeps a running reply on ${protocol}, and reset() announces its id`, async ({ page, backend, openHost, mount, events }) => {
    const chat = await openHost({ config: backend.getConfig(protocol) });
    await mount({ ...INLINE, channel: "t1" });
    const { promise, resolve } = Promise.withResolvers();
    backend.gate = promise;
    await chat.send("plum");
    await expect.poll(() => backend.requests).toHaveLength(1);
    await updateChat(page, { body: { plan: "gold" }, systemPrompt: "Be brief", apiKey: "key", persist: "local", title: "Updated" });
    await expect(chat.part("title")).toHaveText("Updated");
    resolve();
    await expectEchoes(chat, "plum");
    await sendMessage(chat, "fig");
    expect(backend.requests[1].body.plan).toBe("gold");
    expect(await events("conversation")).toEqual([{ id: "t1" }]);

    await page.reload();
    await mount({ ...INLINE, channel: "t1", persist: "local" });
    await expectEchoes(chat, "plum", "fig");
    await page.evaluate(() => window.chat.reset());
    await expectEchoes(chat);
    await sendMessage(chat, "pear");
    const [ids, { body }] = [await events("conversation"), backend.requests.at(-1)];
    expect(ids).toHaveLength(protocol === "asgard" ? 1 : 2);
    if (protocol !== "openai") expect(ids.at(-1)).toEqual({ id: body.customChannelId ?? body.threadId ?? body.id });
  });
}

test("registerTool() rejects a mistake and names it", async ({ page, openHost, mount }) => {
  await openHost();
  await mount({});
  const register = (source) => page.evaluate(`window.chat.registerTool(${source})`);
  await expect(register('{ name: "pay", needApproval: true }, () => ""')).rejects.toThrow(/no field "needApproval".*needsApproval/);
  await expect(register('{ name: "pay", needsApproval: () => true }, () => ""')).rejects.toThrow('"needsApproval" must be of type boolean');
  await expect(register('{ description: "Pays" }, () => ""')).rejects.toThrow('"name" is missing');
  await expect(register('{ name: "pay" }')).rejects.toThrow("handler");
});
