// The iframe page by itself: how it starts, and what it says when it cannot.

import { Chat, expect, expectAccessible, respond, test } from "./support/index.js";

test("it starts from a sub-path under a strict CSP, on plain HTTP", { tag: "@firefox" }, async ({ page, site, asgard, openChat }) => {
  Object.assign(site, { base: "/help/chat/", hostname: "chat.test" });
  const chat = await openChat({ title: "Help desk" });
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await chat.send("Hi");
  (await asgard.nextRun()).text("Hello").done();
  await expect(chat.replies).toHaveText(["Hello"]);
  await expect(page).toHaveTitle("Help desk");
});

test("a missing wasm file is named", async ({ page, site, host }) => {
  site.route(/\.wasm$/, (_, response) => respond(response, { status: 404 }));
  await page.goto(site.url());
  await expect(page.getByRole("alert")).toContainText(/could not start.*\.wasm/);
  await page.goto(host.page(`<script src="${site.url("embed.js")}" data-target="body" data-locale="ja"></script>`));
  await expect(page.frameLocator("iframe").getByRole("alert")).toContainText("開始できませんでした");
});

test("on loopback the query is enough, even where a missing config.json is a web page", async ({ page, site, asgard }) => {
  site.file("config.json", "<!doctype html><title>Our app</title>");
  await page.goto(site.url("", { endpoint: asgard.endpoint, channel: "c1", locale: "zh-Hant", theme: "dark" }));
  const chat = new Chat(page);
  await chat.send("Hi");
  expect((await asgard.nextRun()).request.customChannelId).toBe("c1");
  await expect(chat.part("chatbot")).toHaveAttribute("lang", "zh-TW");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("with no backend, or a config.json that does not parse, it says what to set and where", async ({ page, site }) => {
  await page.goto(site.url());
  await expect(page.getByRole("alert")).toContainText(/config\.json.*endpoint/);
  await expectAccessible(page);
  site.file("config.json", '{\n  "endpoint": "/bot",\n}');
  await page.goto(site.url("", { locale: "ja-JP" }));
  await expect(page.getByRole("alert")).toContainText("config.json の 3 行");
});

test("a CORS refusal and a wrong endpoint each say what to check", async ({ asgard, site, openChat }) => {
  asgard.allowsCors = false;
  await expect((await openChat()).part("error")).toContainText("CORS");
  const chat = await openChat({ protocol: "ai-sdk", endpoint: site.url("nowhere") });
  await chat.send("Hi");
  await expect(chat.part("error")).toContainText("404");
});

test("a misspelt option is named above a chat that works", async ({ page, openChat }) => {
  await openChat({ titel: "Help" });
  const banner = page.getByText("there is no option “titel”. Did you mean “title”?");
  await expect(banner).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Dismiss" }).click();
  await expect(banner).toBeHidden();
});

test("a new channel is unguessable, greeted once, and kept over a reload", async ({ page, asgard, openChat }) => {
  asgard.onGreeting = (run) => run.text("Welcome").done();
  const chat = await openChat();
  await expect(chat.replies).toHaveText(["Welcome"]);
  await page.reload();
  await chat.send("Hi");
  await asgard.nextRun();
  expect([...asgard.channels.keys()]).toEqual([expect.stringMatching(/^[0-9a-f]{32}$/)]);
  await expect(chat.replies).toHaveText(["Welcome"]);
});

for (const [persist, channels] of [["session", 2], ["local", 1], ["none", 3]]) {
  test(`persist: ${persist} makes ${channels} of a visit, a reload and a new tab`, async ({ page, context, asgard, openChat }) => {
    for (const tab of [page, page, await context.newPage()]) {
      await page.goto("about:blank");
      const seen = asgard.requests.length;
      await openChat({ persist }, { tab });
      await expect.poll(() => asgard.requests.slice(seen).map(({ route }) => route)).toContain("GET /channel/metadata");
    }
    const asked = asgard.requestsTo("GET /channel/metadata").map(({ query }) => query.custom_channel_id);
    expect(new Set(asked).size).toBe(channels);
  });
}

test("after a crash it says so, and a reload brings the chat back", async ({ page, asgard, openChat, problems }) => {
  problems.allow(/unreachable/);
  const chat = await openChat({ locale: "zh-TW" });
  await chat.send("Hi");
  (await asgard.nextRun()).text("Hello").done();
  await chat.expectState("idle");
  // A real trap, from a module whose start function is `unreachable`, which is how a panic ends.
  await page.evaluate(() => {
    const module = [0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 8, 1, 0, 10, 5, 1, 3, 0, 0, 11];
    setTimeout(() => new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(module))));
  });
  await expect(page.getByRole("alert")).toContainText("聊天室意外停止運作");
  await page.getByRole("button", { name: "重新載入" }).click();
  await expect(chat.replies).toHaveText(["Hello"]);
});
