// Making the chat one's own, without Rust and with it.

import { test } from "./support/embedding.js";
import { expect, expectAccessible, part } from "./support/index.js";

async function runTools(chat, asgard) {
  await chat.send("Go");
  const run = await asgard.nextRun();
  run.tool("Read", { file_path: "a.rs" }, "old");
  return run;
}

test("config.json sets the words, the picture and the colours", async ({ page, site, asgard, openChat }) => {
  site.file("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></svg>');
  site.file("brand.css", ':root { --chatbot-font: serif } [data-part="thread"] { overflow-x: scroll }');
  const chat = await openChat({
    locale: "ja",
    title: { en: "Help", ja: "ヘルプ" },
    avatar: "logo.svg",
    accent: "yellow",
    welcome: "ようこそ",
    starterPrompts: [{ en: "Prices", ja: "料金" }],
    messages: { send: { ja: "聞く" } },
    stylesheet: "brand.css",
    toolLabels: { search: { ja: "「{query}」を検索" } },
    payload: { page: "/prices" },
  });
  await expect(chat.part("chatbot")).toContainText(/ヘルプ.*ようこそ/s);
  await expect(page.locator("img").first()).toHaveJSProperty("complete", true);
  await expect(chat.part("chatbot")).toHaveCSS("font-family", "serif");
  await expect(chat.part("thread")).toHaveCSS("overflow-x", "scroll");
  await chat.part("composer").fill("…");
  await expect(chat.part("send")).toHaveAccessibleName("聞く");
  await expect(chat.part("send")).toHaveCSS("color", "rgb(0, 0, 0)");
  await expectAccessible(page);

  await page.getByRole("button", { name: "料金" }).click();
  const run = await asgard.nextRun();
  expect(run.request).toMatchObject({ text: "料金", payload: { page: "/prices" } });
  run.call("search", { query: "料金" });
  await expect(chat.part("tool-label")).toHaveText("「料金」を検索");
});

test("an .ftl file adds a language, and only the reader's is fetched", async ({ site, openChat }) => {
  site.file("fr.ftl", "\ufeffsend = Envoyer\r\n");
  const chat = await openChat({ languages: { fr: "fr.ftl", de: "de.ftl" } }, { query: { locale: "fr-CA" } });
  await expect(chat.part("chatbot")).toHaveAttribute("lang", "fr");
  await expect(chat.part("send")).toHaveAccessibleName("Envoyer");
  expect(site.requests).not.toContain("/de.ftl");
});

test("a file that is missing is named, and the chat works without it", async ({ page, openChat }) => {
  await openChat({ stylesheet: "a.css", renderers: "b.js", languages: { en: "c.ftl" } });
  for (const file of ["a.css", "b.js", "c.ftl"]) await expect(page.getByRole("alert")).toContainText(file);
});

test("tool groups can be retitled or hidden", async ({ asgard, openChat }) => {
  const titled = await openChat({ toolGroupTitle: "Working", persist: "none" });
  await runTools(titled, asgard);
  await expect(titled.part("tool-group-title")).toHaveText("Working");
  const hidden = await openChat({ toolGroup: "hidden", persist: "none" });
  (await runTools(hidden, asgard)).text("Done").done();
  await expect(hidden.replies).toHaveText(["Done"]);
  await expect(hidden.part("tool-group")).toHaveCount(0);
});

test("a JavaScript renderer can wrap the default content, and one that throws falls back to it", async ({ page, site, asgard, openChat }) => {
  site.file(
    "renderers.js",
    `export function renderToolCallGroup({ items, time, locale, renderDefaultContent }) {
      if (items.length > 2) throw new Error("Too many");
      window.seen = JSON.parse(JSON.stringify({ items, locale, hasTime: time instanceof Date }));
      const frame = document.createElement("aside");
      frame.append(renderDefaultContent());
      return frame;
    }`,
  );
  const chat = await openChat({ renderers: "renderers.js" });
  const run = await runTools(chat, asgard);
  const row = part(page.locator("aside"), "tool-call").first();
  await row.locator("summary").click();
  run.tool("Edit", { file_path: "a.rs", old_string: "old", new_string: "new" }, { ok: true });
  await expect(chat.part("tool-call", { status: "completed" })).toHaveCount(2);
  await expect(part(row, "file-view")).toBeVisible();
  expect(await page.evaluate(() => window.seen)).toMatchObject({
    locale: "en-US",
    hasTime: true,
    items: [{ label: "Read a.rs", result: "old" }, { variant: "edit", diff: { added: 1, removed: 1 }, result: { ok: true } }],
  });
  run.call("Bash", { command: "make" });
  await expect(page.locator("aside")).toHaveCount(0);
  await expect(chat.part("tool-group")).toBeVisible();
});

test.describe("examples/branded", () => {
  test.use({ dist: "examples/branded/dist" });

  test("has the loader, and draws tool calls as a timeline", async ({ page, asgard, openHost, mount }) => {
    const chat = await openHost();
    await mount();
    const run = await runTools(chat, asgard);
    run.call("Bash", { command: "make" }, { reason: "Build it" }).fail("No rule");
    run.call("Edit", { file_path: "a.rs", old_string: "a", new_string: "b" }).fail("Read-only").done();
    await expect(chat.scope.locator(".timeline li")).toHaveText([/Read a\.rs/, /Build it/, /Tried to edit a\.rs\s*Failed/]);
    await chat.scope.getByText("Tried to edit").click();
    await expect(chat.part("diff-line", { kind: "add" })).toHaveCSS("background-color", "rgba(0, 0, 0, 0)");
    await chat.scope.getByText("Build it").click();
    await expect(chat.part("terminal")).toContainText("No rule");
    await expectAccessible(page);
  });

  test("has the extras, and so colours code", async ({ asgard, openChat }) => {
    const chat = await openChat();
    await chat.send("Show me");
    (await asgard.nextRun()).text("```rust\nlet a = 1;\n```").done();
    await expect(chat.replies.locator(".ycb-keyword")).toHaveText("let");
  });
});
