import { download, PIXEL, scriptAiSdk, textChunks } from "./support/content.js";
import { Chat, expect, expectAccessible, test as base } from "./support/index.js";

const test = base.extend({
  /** Opens a chat whose greeting holds these templates. A pair also gives its message's text. */
  showing: async ({ asgard, openChat }, use) => {
    await use(async (templates, config) => {
      asgard.onGreeting = (run) => greet(run, templates);
      const chat = await openChat(config);
      await expect(chat.part("message-actions")).toBeVisible();
      return chat;
    });
  },
});

function greet(run, templates) {
  for (const entry of templates) {
    const [template, text = ""] = [entry].flat();
    run.text(text, { template });
  }
  run.done();
}

const say = (label, text = label) => ({ label, action: { type: "MESSAGE", text } });
const open = (label, uri) => ({ label, action: { type: "uri", uri } });

test("a card's buttons send, link or do nothing, and only safe addresses are links", async ({ page, asgard, showing }) => {
  const unsafe = [open("Script", "JavaScript:alert(1)"), open("Sandbox", "sandbox://main/open-browser")];
  const buttons = [say("Order", "One oolong"), open("Menu", "https://example.com/menu"), ...unsafe];
  const chat = await showing([{ type: "BUTTON", title: "<b>Tea</b>", text: "Fresh today", buttons }]);
  await expect(chat.part("card")).toContainText("<b>Tea</b>Fresh today");
  await expect(page.getByRole("link")).toHaveText(["Menu"]);
  await expect(page.getByRole("link")).toHaveAttribute("rel", /noopener/);
  await expect(page.getByRole("button", { disabled: true })).toHaveText(["Script", "Sandbox"]);

  await page.getByRole("button", { name: "Order" }).dblclick();
  (await asgard.nextRun()).text("Coming up").done();
  await expect(chat.replies).toHaveText(["Coming up"]);
  await chat.expectState("idle");
  expect(asgard.posts.map(({ text }) => text)).toEqual(["One oolong"]);
});

test("an emit action reaches the host page", async ({ page, asgard, site, host }) => {
  const action = { type: "EMIT", eventName: "add-to-cart", payload: { sku: 7 } };
  asgard.onGreeting = (run) => greet(run, [{ type: "CAROUSEL", columns: [{ title: "A" }, { buttons: [{ label: "Add", action }] }] }]);
  site.file("config.json", { endpoint: asgard.endpoint, allowedParents: [host.origin] });
  await page.goto(host.page(`<div id="chat" style="height: 500px"></div><script src="${site.url("embed.js")}"></script>`));
  await page.evaluate(() => {
    const chat = window.YewChatbot.mount({ target: document.querySelector("#chat") });
    chat.on("emit", (event) => (window.heard = event));
  });
  const chat = new Chat(page.frameLocator("iframe"));
  await expect(chat.part("card")).toHaveCount(2);
  await chat.part("card-action").click();
  await expect.poll(() => page.evaluate(() => window.heard)).toMatchObject({ name: "add-to-cart", payload: { sku: 7 } });
});

test("broken, unknown and undrawn templates keep their words", async ({ page, showing }) => {
  const chat = await showing([
    [{ type: "CAROUSEL", columns: null, quickReplies: "none" }, "Three teas"],
    [{ type: "TABLE", table: 4 }, "No table"],
    { type: "CHART", title: "Sales", text: "Up 4%", chartOptions: [] },
    { type: "CANVAS", title: "Sketch", canvas: { html: "<p>markup</p>" } },
    { type: "HINT", text: "An agent joined" },
  ]);
  await expect(chat.replies).toHaveText(["Three teas", "No table"]);
  await expect(chat.part("card")).toHaveText(["SalesUp 4%", "Sketch", "An agent joined"]);
  await expect(page.getByText("markup")).toHaveCount(0);
});

test("media loads from an allowed host, and from another only on a click", async ({ site, host, showing }) => {
  const [allowed, other] = [site.file("a.png", PIXEL), host.file("b.png", PIXEL)];
  const templates = [
    { type: "IMAGE", originalContentUrl: allowed },
    { type: "BUTTON", thumbnailImageUrl: other, title: "Tea", defaultAction: say("Tea").action },
    { type: "VIDEO", originalContentUrl: host.url("c.mp4"), previewImageUrl: other },
    { type: "AUDIO", originalContentUrl: host.url("d.mp3") },
  ];
  const chat = await showing(templates, { allowedImageHosts: [site.hostname] });
  await expect(chat.part("card").locator("img")).toHaveJSProperty("naturalWidth", 1);
  const offers = chat.part("card").getByRole("button", { name: host.hostname });
  await expect(offers).toHaveCount(3);
  expect(host.requests).toEqual([]);
  await offers.first().click();
  await expect.poll(() => host.requests).toEqual(["/b.png"]);
});

test("quick replies send, and references link where they safely can", async ({ asgard, showing }) => {
  const references = [{ title: "Terms", uri: "https://example.com/terms" }, { title: "Notes", uri: "channel-home://notes.md" }];
  const chat = await showing([[{ type: "TEXT", quickReplies: [{ text: "はい" }, { text: "No" }], references }, "Sure?"]]);
  await expect(chat.part("sources")).toContainText("Notes");
  await expect(chat.part("sources").getByRole("link")).toHaveText(["Termsexample.com"]);
  await chat.part("quick-reply").first().press("Enter");
  expect((await asgard.nextRun()).request.text).toBe("はい");
});

test.describe("west of Greenwich", () => {
  test.use({ timezoneId: "America/Los_Angeles" });

  test("a table pages, formats its cells, and exports every row as text", async ({ page, showing }) => {
    const columns = [{ header: "品名", key: "name" }, { header: "Price", key: "price", format: "CURRENCY" }, { header: "Day", key: "day", format: "DATE" }];
    const data = [
      { name: "烏龍, 上", price: 1234.5, day: "2026-03-01" },
      { name: "=1+1", price: -3, day: "soon" },
      { name: "Last", price: null, day: "2026-13-45" },
    ];
    const table = { rowType: "OBJECT", columns, data, pagination: { size: 2 }, sql: "SELECT * FROM tea" };
    const chat = await showing([{ type: "TABLE", title: "Q1/売上", table }]);
    await expect(page.getByRole("cell")).toHaveText(["烏龍, 上", "1,234.50", "Mar 1, 2026", "=1+1", "-3.00", "soon"]);
    const next = page.getByRole("button", { name: "Next page" });
    await next.press("Enter");
    await expect(page.getByRole("cell")).toHaveText(["Last", "", "2026-13-45"]);
    await expect(next).toBeFocused();
    await page.getByText("Query").click();
    await expect(chat.part("card").locator("code")).toHaveText("SELECT * FROM tea");
    await expectAccessible(page);

    const text = '\ufeff品名,Price,Day\r\n"烏龍, 上",1234.5,2026-03-01\r\n\'=1+1,-3,soon\r\nLast,,2026-13-45\r\n';
    expect(await download(chat.part("export-csv"))).toEqual({ name: "Q1_売上.csv", text });
  });
});

test("a question sends its answers as one message, then folds", async ({ page, asgard, showing }) => {
  const options = (...labels) => labels.map((label) => ({ label, description: `About ${label}` }));
  const questions = [
    { question: "Skip me?", options: options("A", "B") },
    { question: "Which size?", header: "Size", options: options("Small", "Large") },
    { question: "Extras?", multiSelect: true, options: options("Milk", "Ice") },
  ];
  const chat = await showing([{ type: "QUESTION", questions }]);
  await expect(chat.part("answer")).toBeDisabled();
  for (const name of [/^Small/, /^Large/]) await page.getByRole("radio", { name }).check();
  for (const name of [/^Ice/, /^Milk/]) await page.getByRole("checkbox", { name }).check();
  await page.getByRole("group", { name: /Extras/ }).getByRole("textbox").fill("珍珠");
  await expectAccessible(page);
  await chat.part("answer").click();
  expect((await asgard.nextRun()).request.text).toBe("1. Which size?\n\nLarge\n\n---\n\n2. Extras?\n\nMilk, Ice, 珍珠");

  await expect(page.getByRole("radio")).toHaveCount(0);
  await page.getByText("3 earlier questions").click();
  await expect(page.getByRole("radio", { name: /^Large/ })).toBeChecked();
  await expect(page.getByRole("radio", { name: /^Large/ })).toBeDisabled();
});

test("a question folds when the person writes something else", async ({ page, showing }) => {
  const chat = await showing([{ type: "QUESTION", questions: [{ question: "Tea?", options: [{ label: "Yes" }] }] }]);
  await expect(page.getByRole("radio")).toBeVisible();
  await chat.send("Coffee");
  await expect(page.getByRole("radio")).toHaveCount(0);
  await expect(chat.part("card")).toHaveText("Tea?");
});

test("the agent's file downloads with the API key, or says why not", async ({ page, asgard, showing }) => {
  asgard.apiKey = "key";
  asgard.files.set("out/報告 1.txt", "Done");
  const file = (title, path) => ({ title, downloadAction: { type: "URI", uri: `channel-home://${path}` } });
  await showing([{ type: "ATTACHMENT", attachments: [file("Report", "out/報告 1.txt"), file("Lost", "lost.txt")] }], { apiKey: "key" });
  await expect(page.getByRole("link")).toHaveCount(0);
  expect(await download(page.getByRole("button", { name: "Download Report" }))).toEqual({ name: "報告 1.txt", text: "Done" });
  await page.getByRole("button", { name: "Download Lost" }).click();
  await expect(page.getByRole("alert")).toContainText(/lost\.txt.*404/);
});

test("a needs-input line becomes a callout, and what came before it stays put", async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("Deploy");
  const message = (await asgard.nextRun()).message().delta("Built.\n\n[NEEDS_");
  await expect(chat.replies).toHaveText(["Built."]);
  const paragraph = await chat.replies.locator("p").elementHandle();
  message.delta("INPUT]: Which **region**?").complete().done();
  await expect(chat.part("needs-input").locator("strong")).toHaveText("region");
  await expect(chat.replies).not.toContainText("NEEDS");
  expect(await paragraph.evaluate((element) => element.isConnected)).toBe(true);
});

test("an AI SDK reply shows its sources and files", async ({ site, openChat }) => {
  const { config } = scriptAiSdk(site, () => [
    ...textChunks("See these."),
    { type: "source-url", sourceId: "1", url: "https://example.com/a", title: "Guide" },
    { type: "source-document", sourceId: "2", mediaType: "application/pdf", title: "Handbook" },
    { type: "file", mediaType: "image/png", url: `data:image/png;base64,${PIXEL.toString("base64")}` },
    { type: "file", mediaType: "text/html", url: "data:text/html,hello", filename: "page.html" },
  ]);
  const chat = await openChat(config);
  await chat.send("Show me");
  await expect(chat.part("sources")).toContainText("Guideexample.comHandbook");
  await expect(chat.part("attachment").locator("img")).toHaveJSProperty("naturalWidth", 1);
  expect(await download(chat.part("attachment").getByRole("button"))).toEqual({ name: "page.html", text: "hello" });
});
