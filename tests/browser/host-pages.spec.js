// The loader on sites that swap their body, on phones, and when downloads fail.

import { readFileSync } from "node:fs";
import { test } from "./support/embedding.js";
import { Chat, expect, part, respond } from "./support/index.js";

const TURBO = readFileSync("node_modules/@hotwired/turbo/dist/turbo.es2017-umd.js");

test("one launcher with config.json's colour and title keeps its reply across Turbo visits", async ({ page, site, host, asgard }) => {
  site.file("config.json", { endpoint: asgard.endpoint, allowedParents: [host.origin], accent: "teal", title: { en: "Help" }, persist: "none" });
  const tag = (attributes = "") => `<script src="${site.url("embed.js")}" ${attributes}></script>`;
  const launcher = part(page, "launcher");
  const chat = new Chat(page.frameLocator("iframe"));
  const createPages = (directory, head, getBody) => {
    const [url] = [1, 2].map((number) =>
      host.file(
        `${directory}/${number}.html`,
        `<!doctype html><head><title>Shop</title><script src="${host.file("turbo.js", TURBO)}"></script>${head}</head>
        <body><h1>Page ${number}</h1><a href="${3 - number}.html">Next</a>${getBody(number)}</body>`,
      ),
    );
    return url;
  };
  const visitPages = async () => {
    await page.evaluate(() => (window.isSameDocument = true));
    for (const [navigate, heading] of [[() => page.getByRole("link").click(), "Page 2"], [() => page.goBack(), "Page 1"]]) {
      await navigate();
      await expect(page.getByRole("heading")).toHaveText(heading);
    }
    expect(await page.evaluate(() => window.isSameDocument)).toBe(true);
  };

  for (const url of [
    createPages("head", tag("data-auto"), () => ""),
    createPages("twice-in-body", "", () => tag("data-auto").repeat(2)),
    createPages("script", tag(), (number) => `<script>YewChatbot.mount({ payload: { page: ${number} } })</script>`),
  ]) {
    await page.goto(url);
    await expect(launcher).toHaveAccessibleName("Help");
    await expect(launcher).toHaveCSS("background-color", "rgb(0, 128, 128)");
    const box = await launcher.boundingBox();
    await launcher.click();
    await chat.send("Hi");
    const run = await asgard.nextRun();
    await visitPages();
    run.text("Hello").done();
    await expect(chat.replies).toHaveText(["Hello"]);
    expect(await launcher.boundingBox()).toEqual(box);
    await launcher.click();
  }

  site.file("config.json", { endpoint: asgard.endpoint, allowedParents: [host.origin], persist: "session" });
  await page.goto(createPages("inline", tag('data-target="#chat" defer'), () => '<div id="chat"></div>'));
  await chat.send("Hi");
  (await asgard.nextRun()).text("Inline").done();
  await chat.expectState("idle");
  await visitPages();
  await expect(chat.replies).toHaveText(["Inline"]);
});

test.describe("on a phone", () => {
  test.use({ isMobile: true, hasTouch: true, viewport: { width: 375, height: 667 } });

  test("the launcher and the chat are in the visual viewport, and Back closes the chat", async ({ page, site, host, asgard }) => {
    site.file("config.json", { endpoint: asgard.endpoint, allowedParents: [host.origin] });
    const tag = `<script src="${site.url("embed.js")}" data-auto></script>`;
    const launcher = part(page, "launcher");
    /** In device-independent pixels from the screen's corner. */
    const measure = (locator) =>
      locator.evaluate((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return [x - visualViewport.offsetLeft, y - visualViewport.offsetTop, width, height].map((length) => Math.round(length * visualViewport.scale) + 0);
      });

    for (const url of [
      host.file("desktop.html", `<!doctype html><title>Shop</title><p>No viewport tag</p>${tag}`),
      host.file("wide.html", `<!doctype html><meta name="viewport" content="width=device-width,initial-scale=1"><div style="width:900px;height:2000px"></div>${tag}`),
    ]) {
      await page.goto(url);
      await expect.poll(() => measure(launcher)).toEqual([299, 591, 56, 56]);
      await page.touchscreen.tap(...(await page.evaluate(() => [327 / visualViewport.scale, 619 / visualViewport.scale])));
      await expect(new Chat(page.frameLocator("iframe")).part("composer")).toBeVisible();
      expect(await measure(page.locator("iframe"))).toEqual([0, 0, 375, 667]);
      expect(await measure(launcher)).toEqual([331, 10, 36, 36]);
      await page.goBack();
      await expect(launcher).toHaveAttribute("aria-expanded", "false");
      expect(page.url()).toBe(url);
    }
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    await expect(launcher).toBeHidden();
    await page.evaluate(() => dispatchEvent(new Event("afterprint")));
    await expect(launcher).toBeVisible();
  });
});

test("a chat recovers from being offline, a 503 and a slow stylesheet, and names each", async ({ page, context, site, asgard, openHost, mount, events }) => {
  const { promise: stylesheetGate, resolve: releaseStylesheet } = Promise.withResolvers();
  site.file("brand.css", '[data-part="thread"] { overflow-x: scroll }');
  site.file("fr.ftl", "send = Envoyer\rembed-retry = Encore\r");
  site.route(/brand\.css$/, () => stylesheetGate);
  const chat = await openHost({ config: { stylesheet: "brand.css", avatar: "missing.png", locale: "fr", languages: { fr: "fr.ftl" } } });
  await mount({});
  await expect(page.locator("iframe")).toHaveCount(0);

  await context.setOffline(true);
  await part(page, "launcher").click();
  await expect(page.getByRole("alert")).toHaveText("The chat did not load.Retry");
  expect(await events("error")).toHaveLength(1);

  let isConfigDown = true;
  site.route(/config\.json$/, (_, response) => isConfigDown && respond(response, { status: 503 }));
  await context.setOffline(false);
  await expect(chat.part("error")).toContainText("503");
  await page.evaluate(() => window.chat.send("Sent while it was down"));
  isConfigDown = false;
  await chat.part("retry").click();
  await expect(chat.part("warning")).toContainText("brand.css is taking too long");
  await expect(chat.part("warning")).toContainText("“avatar”: missing.png could not be loaded");
  await expect(chat.part("retry")).toHaveText("Encore");
  expect((await asgard.nextRun()).request.text).toBe("Sent while it was down");

  releaseStylesheet();
  await expect(chat.part("thread")).toHaveCSS("overflow-x", "scroll");
  await expect(chat.part("warning")).not.toContainText("brand.css");
});

test("a loader of another version and a wrong position are named above a chat that works", async ({ site, dist, openHost }) => {
  site.file("embed.js", readFileSync(`${dist}/embed.js`, "utf8").replace(/"\d+\.\d+\.\d+"/, '"9.9.9"'));
  const chat = await openHost({ attributes: 'data-target="#inline" data-position="lef"' });
  await expect(chat.part("warning")).toContainText(/Did you mean “left”.*loader is version 9\.9\.9.*yew-chatbot copy/);
  await expect(chat.part("composer")).toBeVisible();
});
