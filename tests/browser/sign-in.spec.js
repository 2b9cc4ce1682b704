// Sign-ins and sign-outs that do not simply navigate the tab.

import { expectEchoes, expectNewConversation, sendMessage, test } from "./support/accounts.js";
import { Chat, expect } from "./support/index.js";

test.use({ blocksThirdPartyStorage: true });

test("a forgotten Asgard channel stays forgotten after the host clears its storage", async ({ page, backend, openHost, mount }) => {
  const setup = { config: backend.getConfig("asgard") };
  const options = { user: "ann", persist: "local" };
  const chat = await openHost(setup);
  await mount({ ...options, target: "#inline" });
  await sendMessage(chat, "plum");

  // A launcher has another generated channel than the inline chat.
  await openHost(setup);
  await mount(options);
  await page.evaluate(() => window.chat.forget().then(() => localStorage.clear()));
  await openHost(setup);
  await mount({ ...options, target: "#inline" });
  await expectNewConversation(chat);
  await page.reload();
  await mount({ ...options, target: "#inline" });
  await expectEchoes(chat, "fig");
});

for (const protocol of ["asgard", "ai-sdk"]) {
  test(`with no user, another identityHint starts a new conversation on ${protocol}`, async ({ page, backend, openHost, mount }) => {
    const chat = await openHost({ config: backend.getConfig(protocol) });
    await mount({ identityHint: "ann", target: "#inline" });
    await sendMessage(chat, "plum");
    await page.evaluate(() => window.chat.update({ identityHint: "bob" }));
    await expect(chat.part("message")).toHaveCount(0);
    await expectNewConversation(chat);
  });
}

test.describe("with a cookie login and no user", () => {
  const formatLoader = (site) => `<div id="inline"></div><script src="${site.url("embed.js")}" data-target="#inline"></script>`;
  const formatFrame = (site) => `<iframe src="${site.url()}" width="420" height="600"></iframe>`;

  test.beforeEach(({ site, host, backend }) => {
    site.csp = null;
    site.file("config.json", { ...backend.getConfig("ai-sdk"), allowedParents: [host.origin] });
  });

  for (const [embedding, createPage] of Object.entries({
    "the loader": (site, host) => host.page(formatLoader(site)),
    "a cross-origin frame": (site, host) => host.page(formatFrame(site)),
    "a same-origin frame": (site) => site.page(formatFrame(site), "shop.html"),
  })) {
    test(`a tab that is opened for a sign-in does not inherit the chat in ${embedding}`, async ({ page, site, host }) => {
      const url = createPage(site, host);
      await page.goto(url);
      await sendMessage(new Chat(page.frameLocator("iframe")), "plum");
      const [tab] = await Promise.all([page.waitForEvent("popup"), page.evaluate((url) => void window.open(url), site.url("login/bob"))]);
      await tab.waitForLoadState();
      await tab.goto(url);
      await expectNewConversation(new Chat(tab.frameLocator("iframe")));
      await page.reload();
      await expectEchoes(new Chat(page.frameLocator("iframe")), "plum");
    });
  }

  test("a same-origin frame's chat survives a reload, but not a sign-in that adds no history entry", async ({ page, site }) => {
    const url = site.page(formatFrame(site), "shop.html");
    const chat = new Chat(page.frameLocator("iframe"));
    await page.goto(url);
    await sendMessage(chat, "plum");
    await page.reload();
    await expectEchoes(chat, "plum");
    for (const destination of [site.url("login/bob"), url]) {
      await page.evaluate((destination) => location.replace(destination), destination);
      await page.waitForURL(destination);
    }
    await expectNewConversation(chat);
  });
});
