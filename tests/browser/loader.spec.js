// embed.js on a host page of another origin.

import { readFileSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";
import { test } from "./support/embedding.js";
import { Chat, expect, expectAccessible, part, readBody } from "./support/index.js";

test.use({ blocksThirdPartyStorage: true });

/** Serves an AI SDK backend whose model calls `cart` and then repeats what it was told. Returns the requests. */
function serveCartAgent(site) {
  const requests = [];
  site.route(/^\/api$/, async (request, response) => {
    const body = await readBody(request);
    requests.push(body);
    const call = body.messages.at(-1).parts.find(({ toolCallId }) => toolCallId);
    const chunks = call
      ? [{ type: "text-start", id: "t" }, { type: "text-delta", id: "t", delta: `${call.output?.content ?? call.output ?? call.errorText}` }, { type: "text-end", id: "t" }]
      : [{ type: "tool-input-available", toolCallId: `c${requests.length}`, toolName: "cart", input: { sku: 7 } }];
    const frames = [{ type: "start" }, { type: "start-step" }, ...chunks, { type: "finish-step" }, { type: "finish" }];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`${frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join("")}data: [DONE]\n\n`);
  });
  return requests;
}
const CART_AGENT = { config: { protocol: "ai-sdk", endpoint: "api" } };

test("the loader is at most 6 KB with Brotli", ({ dist }) => {
  expect(brotliCompressSync(readFileSync(`${dist}/embed.js`)).length).toBeLessThanOrEqual(6000);
});

test("the chat is not fetched before a hover, and the backend is not called before a click", { tag: "@firefox" }, async ({ page, site, asgard, openHost, mount, events }) => {
  const chat = await openHost();
  await mount({});
  await expect(part(page, "launcher")).toHaveAccessibleName("Chat");
  await expect(page.locator("iframe")).toHaveCount(0);
  expect(site.requests).toEqual(["/embed.js", "/appearance.html", "/appearance.js", "/config.json"]);
  await part(page, "launcher").hover();
  await expect.poll(() => events("ready")).toHaveLength(1);
  expect(asgard.requests).toEqual([]);
  await part(page, "launcher").click();
  await expect(chat.part("composer")).toBeFocused();
  await expect(page.locator("iframe")).toHaveAttribute("allow", "clipboard-write");
  await expectAccessible(page);
});

test("early calls are queued, and each finished message and status is one event", { tag: "@firefox" }, async ({ page, asgard, openHost, mount, events, problems }) => {
  problems.allow(/listener/);
  const chat = await openHost();
  await mount();
  await page.evaluate(() => {
    window.chat.on("message", () => {
      throw new Error("listener");
    });
    window.chat.send("Hi");
  });
  const run = await asgard.nextRun();
  run.tool("Read", { file_path: "a.rs" }, "ok").text(["Hel", "lo"]).done();
  await expect.poll(() => events("message")).toMatchObject([{ role: "user", text: "Hi" }, { role: "assistant", text: "Hello" }]);
  expect(await events("toolCall")).toMatchObject(["pending", "completed"].map((status) => ({ id: expect.any(String), name: "Read", status })));

  await page.evaluate(() => window.chat.send("Again"));
  (await asgard.nextRun()).error("Out of credit");
  await expect.poll(() => events("error")).toMatchObject([{ message: expect.stringContaining("Out of credit") }]);
  await page.evaluate(() => window.chat.reset());
  await expect(chat.replies).toHaveText([]);
});

test("a conversation that is restored fires no events again", async ({ page, asgard, openHost, mount, events }) => {
  const run = asgard.seed("past", "Hi");
  run.tool("Read", { file_path: "a.rs" }, "ok").text("Hello").done();
  const chat = await openHost();
  await mount({ target: "#inline", channel: "past", persist: "none" });
  await expect(chat.replies).toHaveText(["Hello"]);
  await page.evaluate(() => window.chat.send("Again"));
  await expect.poll(() => events("message")).toMatchObject([{ role: "user", text: "Again" }]);
  expect(await events("toolCall")).toEqual([]);
});

test("update() changes the looks in the middle of a reply", async ({ page, asgard, openHost, mount }) => {
  const chat = await openHost();
  await mount();
  await chat.send("Hi");
  const run = await asgard.nextRun();
  await page.evaluate(() => window.chat.update({ locale: "zh-TW", title: { en: "Help", "zh-TW": "客服" } }));
  await expect(chat.part("chatbot")).toContainText("客服");
  await expect(page.locator("iframe")).toHaveAttribute("title", "客服");
  await page.evaluate(() => window.chat.update({ locale: "fr", title: { en: "Help", fr: "Aide" } }));
  await expect(page.locator("iframe")).toHaveAttribute("title", "Aide");
  run.text("Hello").done();
  await expect(chat.replies).toHaveText(["Hello"]);
  expect(asgard.requestsTo("GET /message/sse")).toEqual([]);
});

test("a headers function is asked for each request", async ({ page, asgard, openHost }) => {
  await openHost();
  await page.evaluate(() => {
    let token = 0;
    const headers = async () => ({ Authorization: `Bearer ${++token}` });
    window.YewChatbot.mount({ target: "#inline", headers, identityHint: 42 }).send("Hi");
  });
  await asgard.nextRun();
  const tokens = asgard.requests.map(({ headers }) => headers.authorization);
  expect(tokens).toEqual(tokens.map((_, index) => `Bearer ${index + 1}`));
  expect(asgard.requests.at(-1).headers["x-asgard-user-identity-hint"]).toBe("42");
});

test("headers may be a Headers object", async ({ page, asgard, openHost }) => {
  await openHost();
  await page.evaluate(() => window.YewChatbot.mount({ headers: () => new Headers({ Authorization: "Bearer 1" }) }).send("Hi"));
  await asgard.nextRun();
  expect(asgard.requests.at(-1).headers.authorization).toBe("Bearer 1");
});

test("close() tells the host of an inline chat, and Escape there does not", async ({ page, openHost, mount, events }) => {
  const chat = await openHost();
  await mount();
  await chat.part("composer").press("Escape");
  await chat.send("Hi");
  await expect.poll(() => events("message")).toHaveLength(1);
  await page.evaluate(() => window.chat.close());
  expect(await events("close")).toHaveLength(1);
});

test("the launcher speaks the first of the browser's languages that it has", async ({ page, openHost, mount }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, "languages", { value: ["ko-KR", "zh-TW", "en"] }));
  await openHost();
  await mount({});
  await expect(part(page, "launcher")).toHaveAccessibleName("聊天室");
});

test("a host tool runs once it is approved, and a failing one does no harm", async ({ page, site, openHost, mount }) => {
  serveCartAgent(site);
  const chat = await openHost(CART_AGENT);
  await mount();
  await page.evaluate(() => {
    window.calls = [];
    window.chat.registerTool({ name: "cart", needsApproval: true }, (call) => {
      if (window.calls.push(call) > 1) throw new Error("Sold out");
      return { content: `Added ${call.input.sku}`, structuredContent: { count: 1 } };
    });
    window.chat.send("Buy it");
  });
  await chat.expectState("awaiting-approval");
  expect(await page.evaluate(() => window.calls)).toEqual([]);
  await chat.part("approve-always").click();
  await expect(chat.replies).toHaveText(["Added 7"]);
  expect(await page.evaluate(() => window.calls)).toEqual([{ id: "c1", name: "cart", input: { sku: 7 } }]);

  await chat.send("Another");
  await expect
    .poll(() => page.evaluate(() => window.events.slice(-2)))
    .toMatchObject([["message", { role: "assistant" }], ["error", { message: expect.stringContaining("Sold out") }]]);
  await expect(chat.part("chatbot")).toContainText("Sold out");
});

test("Stop aborts a host tool's signal", async ({ page, site, openHost, mount }) => {
  serveCartAgent(site);
  const chat = await openHost(CART_AGENT);
  await mount();
  await page.evaluate(() => window.chat.registerTool({ name: "cart" }, (_, signal) => new Promise(() => (window.signal = signal))));
  await chat.send("Buy it");
  await page.waitForFunction(() => window.signal?.aborted === false);
  await chat.part("stop").click();
  await page.waitForFunction(() => window.signal.aborted);
});

test("a closed launcher marks unread replies and a waiting approval", async ({ page, asgard, openHost, mount }) => {
  await openHost();
  await mount({});
  const launcher = part(page, "launcher");
  await page.evaluate(() => window.chat.send("Hi"));
  (await asgard.nextRun()).text("Hello").done();
  await expect(launcher).toHaveAccessibleName("Chat (Unread replies: 1)");
  await page.evaluate(() => window.chat.send("Run it"));
  const run = await asgard.nextRun();
  run.askConsent(run.call("Bash", { command: "ls" }));
  await expect(launcher).toHaveAccessibleName("Chat (Waiting for your approval)");
  await launcher.click();
  await expect(launcher).toHaveText("");
});

test("Escape closes it and returns focus, unless it is meant for the IME", { tag: "@firefox" }, async ({ page, openHost, mount, events }) => {
  const chat = await openHost();
  await mount({});
  await part(page, "launcher").press("Enter");
  await expect(chat.part("composer")).toBeFocused();
  await chat.part("composer").dispatchEvent("keydown", { key: "Escape", isComposing: true });
  await page.keyboard.type("Still here");
  await expect(chat.part("composer")).toHaveValue("Still here");
  await page.keyboard.press("Escape");
  await expect(page.locator("iframe")).toBeHidden();
  await expect(part(page, "launcher")).toBeFocused();
  expect(await events("close")).toHaveLength(1);
});

test("a frame that refuses the focus while it loads gets it afterwards", async ({ page, openHost, mount }) => {
  const chat = await openHost();
  await mount({});
  // As Firefox does for a moment.
  await page.evaluate(() => (HTMLIFrameElement.prototype.focus = () => delete HTMLIFrameElement.prototype.focus));
  await part(page, "launcher").evaluate((launcher) => (launcher.focus(), launcher.click()));
  await expect(chat.part("composer")).toBeFocused();
});

test("on a phone it fills the screen, and stays above the keyboard", async ({ page, openHost, mount }) => {
  await page.setViewportSize({ width: 375, height: 667 });
  const chat = await openHost();
  await mount({});
  await part(page, "launcher").click();
  expect(await page.locator("iframe").boundingBox()).toEqual({ x: 0, y: 0, width: 375, height: 667 });
  expect(parseFloat(await chat.part("composer").evaluate((field) => getComputedStyle(field).fontSize))).toBeGreaterThanOrEqual(16);
  // A keyboard shrinks the visual viewport alone, which Chromium cannot emulate.
  await page.evaluate(() => {
    Object.defineProperty(visualViewport, "height", { value: 380 });
    visualViewport.dispatchEvent(new Event("resize"));
  });
  await expect.poll(() => chat.part("composer").boundingBox().then(({ y, height }) => y + height)).toBeLessThanOrEqual(380);
  await page.getByRole("button", { name: "Close chat" }).click();
  await expect(page.locator("iframe")).toBeHidden();
});

// The browser blocks storage in a frame from another site, and allows it in one from another port.
for (const hostname of ["localhost", "127.0.0.1"]) {
  test(`a chat that was open or running comes back after the host on ${hostname} navigates`, async ({ page, host, asgard, openHost }) => {
    host.hostname = hostname;
    const chat = await openHost({ attributes: 'data-title="Help" data-consent="necessary"' });
    await part(page, "launcher").click();
    await chat.send("Hi");
    const run = await asgard.nextRun();
    const rejoins = () => asgard.requestsTo("GET /message/sse").length;
    await page.reload();
    await expect.poll(rejoins).toBe(1);
    await expect(part(page, "launcher")).toHaveAttribute("data-state", "running");
    await expect(chat.part("stop")).toBeVisible();
    expect(await page.evaluate(() => document.activeElement.localName)).toBe("body");

    await part(page, "launcher").click();
    await page.reload();
    await expect.poll(rejoins).toBe(2);
    run.text("Hello").done();
    await expect(part(page, "launcher")).toHaveAccessibleName("Help (Unread replies: 1)");
  });
}

test("another tool's attribute mounts nothing", async ({ page, openHost }) => {
  await openHost({ attributes: 'data-user-consent="granted"' });
  expect(await page.evaluate(() => window.YewChatbot.chat)).toBeUndefined();
});

test("inline, it fills a target that has a height, and is 560 px tall in one that has none", { tag: "@firefox" }, async ({ page, openHost, mount }) => {
  await openHost();
  await mount();
  const frame = page.locator("iframe");
  expect(await frame.boundingBox()).toMatchObject({ width: (await page.locator("#inline").boundingBox()).width, height: 560 });
  for (const side of [300, 700]) {
    await page.locator("#inline").evaluate((target, side) => (target.style.cssText = `width: ${side}px; height: ${side}px`), side);
    expect(await frame.boundingBox()).toMatchObject({ width: side, height: side });
  }
});

test("two widgets on one page have a conversation each", async ({ page, site, asgard, openHost }) => {
  const first = `<div id="other"></div><script src="${site.url("embed.js")}" data-target="#other"></script>`;
  await openHost({ body: first, attributes: 'data-target="#inline" data-locale="ja"' });
  const chats = ["#inline", "#other"].map((id) => new Chat(page.frameLocator(`${id} iframe`)));
  for (const [index, chat] of chats.entries()) {
    await chat.send("Hi");
    (await asgard.nextRun()).text(`Reply ${index}`).done();
  }
  for (const [index, chat] of chats.entries()) await expect(chat.replies).toHaveText([`Reply ${index}`]);
});

test("it works under a host's strict CSP", async ({ page, site, host, openHost }) => {
  host.csp = `default-src 'none'; script-src ${site.origin}; frame-src ${site.origin}; require-trusted-types-for 'script'`;
  const chat = await openHost({ attributes: 'data-accent="gold"' });
  await expect(part(page, "launcher")).toHaveCSS("background-color", "rgb(255, 215, 0)");
  await expect(part(page, "launcher")).toHaveCSS("color", "rgb(0, 0, 0)");
  await part(page, "launcher").click();
  await expect(chat.part("composer")).toBeVisible();
});

test("mounting and destroying 100 times leaves nothing behind", async ({ page, context, openHost }) => {
  await openHost();
  const devtools = await context.newCDPSession(page);
  const cycle = async (times) => {
    const left = await page.evaluate((times) => {
      for (let index = 0; index < times; index++) {
        const chat = window.YewChatbot.mount(index % 25 === 1 ? { target: "#inline" } : {});
        if (index % 25 === 0) chat.open();
        chat.destroy();
      }
      return [document.querySelectorAll("iframe, button").length, sessionStorage.length];
    }, times);
    await devtools.send("HeapProfiler.collectGarbage");
    return [...left, (await devtools.send("Memory.getDOMCounters")).jsEventListeners];
  };
  const [, , listeners] = await cycle(1);
  expect(await cycle(100)).toEqual([0, 0, listeners]);
});
