// Who may do what to the page, seen from a second origin.

import { test } from "./support/embedding.js";
import { AsgardServer } from "./support/asgard.js";
import { Chat, expect, part } from "./support/index.js";

const lastPost = (asgard) => asgard.requestsTo("POST /message/sse").at(-1);

test("a link cannot choose the server, the conversation or the owner's words", async ({ page, site, asgard, openChat }) => {
  site.hostname = "chat.test";
  const query = { endpoint: site.url("elsewhere"), channel: "known", title: "Log in", locale: "ja" };
  const chat = await openChat({ title: "Help" }, { query });
  await chat.send("Hi");
  expect((await asgard.nextRun()).request.customChannelId).not.toBe("known");
  expect(site.requests.join()).not.toContain("elsewhere");
  await expect(page).toHaveTitle("Help");
  await expect(chat.part("chatbot")).toHaveAttribute("lang", "ja-JP");
});

test("a host that overrides the endpoint gets none of the configured secrets", async ({ page, asgard, openHost, mount }) => {
  const other = await AsgardServer.start();
  await openHost({ config: { apiKey: "key", headers: { "X-Site": "1" } } });
  await mount();
  await page.evaluate(() => window.chat.send("Hi"));
  (await asgard.nextRun()).done();
  expect(lastPost(asgard).headers).toMatchObject({ "x-api-key": "key", "x-site": "1" });

  await page.evaluate((endpoint) => (window.chat.update({ endpoint }), window.chat.send("Hi")), other.endpoint);
  await other.nextRun();
  expect(other.requests.filter(({ headers }) => headers["x-api-key"] ?? headers["x-site"])).toEqual([]);
  await other.close();
});

test("a parent that is not listed gets only a notice that names it", async ({ page, site, host, asgard, openHost, mount, events }) => {
  await openHost({ config: { allowedParents: ["https://www.example.com"] }, body: `<iframe src="${site.url()}"></iframe>` });
  await mount();
  for (const frame of await page.locator("iframe").all()) {
    await expect(frame.contentFrame().getByRole("alert")).toContainText(`${host.origin} may not show this chat`);
    await expect(part(frame.contentFrame(), "composer")).toHaveCount(0);
  }
  expect([asgard.requests, await events("ready")]).toEqual([[], []]);
});

test("with no list a parent may show the chat, with no bridge and no cookies", async ({ page, context, host, asgard, openHost, mount }) => {
  // The same site as the chat and the backend, so that only the widget keeps the cookie back.
  host.hostname = "127.0.0.1";
  await context.addCookies([{ name: "session", value: "1", url: asgard.endpoint }]);
  const chat = await openHost({ config: { allowedParents: null, credentials: "include" } });
  await mount({ target: "#inline", locale: "ja", channel: "known", apiKey: "key" });
  await page.evaluate(() => window.chat.send("From the host"));
  await chat.send("Hi");
  (await asgard.nextRun()).text("Hello").done();
  await expect(chat.replies).toHaveText(["Hello"]);
  await expect(chat.part("chatbot")).toHaveAttribute("lang", "ja-JP");
  expect(asgard.posts).toMatchObject([{ text: "Hi", customChannelId: expect.not.stringMatching("known") }]);
  expect(asgard.requests.filter(({ headers }) => headers.cookie ?? headers["x-api-key"])).toEqual([]);
  expect(await page.evaluate(() => window.events)).toEqual([]);

  await openHost({ config: { credentials: "include" } });
  await mount();
  await chat.send("Hi");
  await asgard.nextRun();
  expect(lastPost(asgard).headers.cookie).toBe("session=1");
});

test("stray window messages are ignored on both sides", async ({ page, asgard, openHost, mount, events }) => {
  const chat = await openHost();
  await mount();
  await chat.part("composer").waitFor();
  await page.evaluate(() => {
    const command = { type: "send", text: "Stray" };
    for (const message of ["ping", null, "yew-chatbot", command, JSON.stringify(command)]) {
      for (const target of [window, frames[0]]) target.postMessage(message, "*", [new MessageChannel().port1]);
    }
    window.chat.send("Hi");
  });
  (await asgard.nextRun()).done();
  await chat.expectState("idle");
  expect(asgard.posts).toMatchObject([{ text: "Hi" }]);
  expect(await events("error")).toEqual([]);
});

test("one visitor's chat never opens for another, and forget() clears it", async ({ page, host, asgard, openHost, mount }) => {
  // The same site, where the frame has storage.
  host.hostname = "127.0.0.1";
  const chat = await openHost();
  await mount({ target: "#inline", user: "first", persist: "local" });
  await chat.send("Private");
  (await asgard.nextRun()).text("Noted").done();
  await chat.expectState("idle");
  await page.evaluate(() => window.chat.update({ user: "second" }));
  await expect(chat.replies).toHaveText([]);
  await page.evaluate(() => window.chat.update({ user: "first" }));
  await expect(chat.replies).toHaveText(["Noted"]);

  await page.evaluate(() => window.chat.forget());
  await expect(chat.replies).toHaveText([]);
  await page.reload();
  await mount({ target: "#inline", user: "first", persist: "local" });
  await chat.send("Again");
  (await asgard.nextRun()).text("Fresh").done();
  await expect(chat.replies).toHaveText(["Fresh"]);
});

test("it holds a conversation on plain HTTP where touching storage throws", async ({ page, context, site, host, asgard, openHost, mount }) => {
  [site.hostname, host.hostname] = ["chat.test", "shop.test"];
  await context.addInitScript(() => {
    const get = () => {
      throw new DOMException("Blocked", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage", "indexedDB"]) Object.defineProperty(window, name, { get });
  });
  const chat = await openHost();
  await mount({});
  await part(page, "launcher").click();
  for (const reply of ["One", "Two"]) {
    await chat.send("Count");
    (await asgard.nextRun()).text(reply).done();
    await chat.expectState("idle");
  }
  await expect(chat.replies).toHaveText(["One", "Two"]);
  expect(asgard.channels.size).toBe(1);
});

test("a chat three screens down never scrolls the host or takes its focus", async ({ page, asgard, openHost, mount }) => {
  await openHost({ body: '<input autofocus><div style="height:300vh"></div><div id="far"></div>' });
  await mount({ target: "#far" });
  await page.evaluate(() => window.chat.send("Go"));
  const run = (await asgard.nextRun()).text("Line\n\n".repeat(80));
  run.askConsent(run.call("Bash", { command: "ls" }));
  await new Chat(page.frameLocator("iframe")).expectState("awaiting-approval");
  expect(await page.evaluate(() => [scrollY, document.activeElement.localName])).toEqual([0, "input"]);
});

test("in a plain frame a link opens a new tab, and Copy works or says that it failed", async ({ page, context, site, host, asgard, openHost }) => {
  const terms = host.page("Terms", "terms.html");
  const chat = await openHost({ body: `<iframe src="${site.url()}" width="420" height="600"></iframe>` });
  await chat.send("Hi");
  (await asgard.nextRun()).text(`[terms](${terms})\n\n\`\`\`\ncode\n\`\`\``).done();
  await chat.expectState("idle");
  const copy = part(chat.replies, "copy");
  await copy.click();
  await expect(chat.part("chatbot")).toContainText(/copied|could not copy|copy failed/i);
  const [tab] = await Promise.all([context.waitForEvent("page"), chat.replies.getByRole("link").click()]);
  await tab.waitForURL(terms);
  expect(await tab.evaluate(() => window.opener)).toBeNull();
  expect(page.frames()[1].url()).toBe(site.url());
});
