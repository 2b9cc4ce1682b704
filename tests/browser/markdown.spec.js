import { expect, expectAccessible, test as base } from "./support/index.js";

const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle cx="20" cy="20" r="20"/></svg>';

const fence = (language, code) => `\`\`\`${language}\n${code}\n\`\`\`\n`;
const numbered = (count, write) => Array.from({ length: count }, (_, index) => write(index));

const test = base.extend({
  /** Opens a chat and starts a reply, which the test goes on to write. */
  startReply: async ({ asgard, openChat }, use) => {
    await use(async (config) => {
      const chat = await openChat({ locale: "en-US", ...config });
      await chat.send("Go on");
      const run = await asgard.nextRun();
      const message = run.message();
      const finish = async (text = "") => {
        message.delta(text).complete().done();
        await chat.expectState("idle");
      };
      return { chat, reply: chat.replies.last(), write: message.delta, finish };
    });
  },
});

const extrasAskedOf = (site) => site.requests.filter((path) => path.includes("/extras/"));

test("every kind of block is drawn, accessibly and without pushing a phone's screen sideways", { tag: "@firefox" }, async ({ page, startReply }) => {
  await page.setViewportSize({ width: 320, height: 900 });
  const { chat, reply, finish } = await startReply();
  const row = (cell) => `|${numbered(10, () => cell).join("|")}|\n`;
  await finish(
    `## Plan\n\n請按**「儲存」**按鈕\nthen ${"a/".repeat(150)}\n\n3. third\n\n- [x] done\n- [ ] next\n\n> said\n\n` +
      `${row("Heading")}${row("---")}${row("設定を確認して保存する")}\n${fence("", "x".repeat(300))}`,
  );

  await expect(reply.getByRole("heading")).toHaveText("Plan");
  await expect(reply.locator("strong")).toHaveText("「儲存」");
  expect(await reply.locator("p").first().innerText()).toContain("按鈕\nthen");
  await expect(reply.locator("ol")).toHaveAttribute("start", "3");
  await expect(reply.getByRole("checkbox", { name: "Done", exact: true })).toBeChecked();
  await expect(reply.getByRole("checkbox", { name: "Not done" })).not.toBeChecked();
  expect((await reply.locator("td").first().boundingBox()).width).toBeGreaterThan(70);

  const overflows = (locator) => locator.evaluate((element) => element.scrollWidth > element.clientWidth);
  const boxes = [reply.locator(":has(> table)"), reply.locator("pre"), chat.part("thread"), page.locator("html")];
  expect(await Promise.all(boxes.map(overflows))).toEqual([true, true, false, false]);
  await expectAccessible(page);
});

test("half-written syntax shows no marks, and what is drawn stays put to the end", { tag: "@firefox" }, async ({ startReply }) => {
  const { reply, write, finish } = await startReply();
  write("First **bo");
  await expect(reply.locator("strong")).toHaveText("bo");
  const bold = await reply.locator("strong").elementHandle();
  write("ld** and [a li");
  await expect(reply).toHaveText("First bold and a li");
  write("nk](https://example.com).\n\n- one\n- tw");
  await expect(reply.locator("li")).toHaveText(["one", "tw"]);
  const item = await reply.locator("li").first().elementHandle();
  await finish(`o\n\n${numbered(30, (index) => `- item ${index}\n`).join("")}\n${"More.\n\n".repeat(30)}`);

  await expect(reply.locator("li")).toHaveCount(32);
  const kept = (element) => element.evaluate((node) => node.isConnected && node.textContent);
  expect([await kept(bold), await kept(item)]).toEqual(["bold", "one"]);
});

test("a thousand pieces of one table and one fence arrive whole and in order", async ({ startReply }) => {
  const { reply, write, finish } = await startReply({ highlight: false });
  const [cells, lines] = [numbered(500, (index) => `r${index}`), numbered(500, (index) => `line ${index}\n`)];
  lines[300] = `${"wide ".repeat(100)}\n`;
  write("| Row |\n|---|\n");
  cells.forEach((cell) => write(`| ${cell} |\n`));
  write("\n```\n");
  await expect(reply.locator("td")).toHaveCount(500);
  lines.forEach((line) => write(line));
  await finish("```");

  expect(await reply.locator("table td").allTextContents()).toEqual(cells);
  expect(await reply.locator("pre").textContent()).toBe(lines.join(""));
  await expect(reply.locator("table")).toHaveCount(1);
  // Pages that the browser may skip must not clip a long line.
  await reply.getByText("wide wide").scrollIntoViewIfNeeded();
  await expect.poll(() => reply.locator("pre").evaluate((pre) => pre.scrollWidth)).toBeGreaterThan(3000);
});

test("HTML and script links stay text, and a real link opens a tab with no opener", async ({ page, host, startReply }) => {
  const { reply, finish } = await startReply();
  const html = "Vec<Order> a < b && c <img src=x onerror=alert(1)>";
  await finish(`${html} [open](JavaScript:alert(1)) [data](data:text/html,x) [terms](${host.page("Terms")})`);

  await expect(reply).toHaveText(`${html} open data terms`);
  await expect(reply.locator("a, img")).toHaveText(["terms"]);
  const [tab] = await Promise.all([page.context().waitForEvent("page"), reply.getByRole("link").click()]);
  await expect(tab.locator("body")).toHaveText("Terms");
  expect(await tab.evaluate(() => window.opener)).toBeNull();
});

test("an image waits for a click unless its real host is allowed", async ({ site, host, startReply }) => {
  const { reply, finish } = await startReply({ allowedImageHosts: ["127.0.0.1"] });
  const disguised = host.file("chart.svg", PICTURE).replace("//", "//127.0.0.1@");
  await finish(
    `![logo](${site.file("logo.svg", PICTURE)}) ![gone](${site.url("gone.svg")})\n\n` +
      `[![chart](${host.url("chart.svg")})](${host.url("elsewhere")}) ![other](${disguised})`,
  );

  await expect(reply.getByRole("img", { name: "logo" })).toHaveJSProperty("naturalWidth", 40);
  await expect(reply).toContainText("gone Could not be loaded");
  await expect(reply.getByRole("button")).toHaveText(["chart Load image from localhost", "other Load image from localhost"]);
  expect(host.requests).toEqual([]);

  await reply.getByRole("button", { name: "chart" }).press("Enter");
  await expect(reply.getByRole("img", { name: "chart" })).toHaveJSProperty("naturalWidth", 40);
  expect(host.requests).toEqual(["/chart.svg"]);
});

test("code is coloured once it has settled, and is copied as it was written", async ({ page, context, site, startReply }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  site.base = "/help/chat/";
  const { reply, write, finish } = await startReply();
  const code = numbered(120, (index) => `let 値${index} = "🌤 <b> & ${index}"; // ok`).join("\n");
  write(`\`\`\`rust\n${code}`);
  await expect(reply.locator("pre")).toContainText("値119");
  expect(extrasAskedOf(site)).toEqual([]);

  await finish("\n```");
  await expect(reply.locator(".ycb-string")).toHaveText(numbered(120, (index) => `"🌤 <b> & ${index}"`));
  expect(await reply.locator("pre").textContent()).toBe(`${code}\n`);
  await reply.getByRole("button", { name: "Copy code" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(code);
});

test("a diff is coloured by its file's extension", { tag: "@firefox" }, async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("Edit it");
  const run = await asgard.nextRun();
  run.tool("Edit", { file_path: "a.rs", old_string: "let a = 1;", new_string: "let a = 2;" }, "ok");
  await chat.part("tool-label").click();
  await expect(chat.part("diff-line").locator(".ycb-keyword")).toHaveText(["let", "let"]);
});

test("formulas are typeset, prices are not, and `highlight: false` leaves code alone", { tag: "@firefox" }, async ({ site, startReply }) => {
  const { reply, finish } = await startReply({ highlight: false });
  await finish(`$4 or $9\n\n$x^2$ \\(\\pmb{y}\\) $\\unknown$\n\n\\[\n\\frac{a}{b}\n\\]\n\n${fence("rust", "let a = 1;")}`);

  await expect(reply.locator("math")).toHaveCount(3);
  await expect(reply.locator("math[display=block] mfrac")).toBeVisible();
  await expect(reply.locator("p").first()).toHaveText("$4 or $9");
  await expect(reply).toContainText("$\\unknown$");
  expect(extrasAskedOf(site).filter((path) => /highlight|hljs/.test(path))).toEqual([]);
});

test("plain text stays when the extras cannot be loaded", async ({ site, startReply }) => {
  for (const library of ["hljs.js", "temml.js"]) site.file(`extras/${library}`, null);
  const { reply, finish } = await startReply();
  await finish(`so $x^2$\n\n${fence("rust", "let a = 1;")}`);

  await expect.poll(() => extrasAskedOf(site)).toEqual(expect.arrayContaining(["/extras/hljs.js", "/extras/temml.js"]));
  await expect(reply.locator("p, pre")).toHaveText(["so $x^2$", "let a = 1;"]);
});

test("emphasis nested up to the limit fits the stack, also inside quotes", { tag: "@firefox" }, async ({ startReply }) => {
  const { reply, finish } = await startReply();
  const nest = (depth, text) => `${"**".repeat(depth)}${text}${"**".repeat(depth)}`;
  await finish(`${nest(70, "first")}\n\n${">".repeat(30)} ${nest(40, "second")}\n\n**after**`);
  await expect(reply).toContainText(/first.*second.*after/s);
});

test("nesting past the limit is refused, and the rest of the reply is drawn", async ({ startReply }) => {
  const { reply, finish } = await startReply();
  await finish(`${">".repeat(10_000)} deep\n\n${"- ".repeat(5000)}deep\n\n**after**`);

  await expect(reply.getByText("nested too deeply")).toHaveCount(2);
  await expect(reply.locator("strong")).toHaveText("after");
});

test("a long text that comes at once is drawn in steps, and ends whole and in view", async ({ startReply }) => {
  const { reply, finish } = await startReply();
  const counts = await reply.page().evaluateHandle(() => {
    const seen = new Set();
    const count = () => seen.add(document.querySelectorAll("[data-part=text] p").length);
    new MutationObserver(count).observe(document.body, { childList: true, subtree: true });
    return seen;
  });
  const paragraphs = numbered(600, (index) => `${index} ${"長い段落です。".repeat(5)}`);
  await finish(`[First][1]\n\n${paragraphs.join("\n\n")}\n\n[1]: https://example.com`);

  await expect(reply.locator("p")).toHaveText(["First", ...paragraphs]);
  await expect(reply.getByRole("link", { name: "First", includeHidden: true })).toHaveAttribute("href", "https://example.com");
  await expect(reply.locator("p").last()).toBeInViewport();
  expect(await counts.evaluate((seen) => [...seen].filter((count) => count > 1 && count < 601).length)).toBeGreaterThan(1);
});

test("a very long paragraph, list and table keep their text, numbers and columns", { tag: "@firefox" }, async ({ startReply }) => {
  const { reply, write, finish } = await startReply();
  const words = numbered(400, (index) => (index < 200 ? `**w${index}**` : `${"word ".repeat(20)}${index}`)).join(" ");
  write(`${words}\n\n${numbered(150, (index) => `${index + 5}. item\n`).join("")}\n| Id | Name |\n| - | - |\n`);
  write(`${numbered(160, (index) => `| ${index} | a name that is rather long |\n`).join("")}`);
  await expect(reply.getByRole("row")).toHaveCount(161);
  write(`| ${"wide ".repeat(20)}| last |\n`);
  await expect(reply.getByRole("cell", { name: "last" })).toBeVisible();
  const readColumnOffsets = () =>
    reply.locator("tr > :last-child").evaluateAll((cells) => [...new Set(cells.map((cell) => Math.round(cell.getBoundingClientRect().left)))]);
  await expect(reply.locator("tr").last()).toHaveCSS("display", "grid");
  const [streamingOffset, ...otherOffsets] = await readColumnOffsets();
  expect(otherOffsets).toEqual([]);

  await finish();
  await expect(reply.locator("tr").last()).toHaveCSS("display", "table-row");
  expect(await readColumnOffsets()).toEqual([expect.any(Number)]);
  expect((await readColumnOffsets())[0]).toBeGreaterThan(streamingOffset);
  await reply.locator("p").scrollIntoViewIfNeeded();
  expect(await reply.locator("p").innerText()).toBe(words.replaceAll("**", ""));
  const numbers = await reply.locator("ol").evaluateAll((lists) => lists.flatMap((list) => [...list.children].map((_, index) => list.start + index)));
  expect(numbers).toEqual(numbered(150, (index) => index + 5));
  const itemTops = await reply.locator("li").evaluateAll((items) => items.map((item) => item.getBoundingClientRect().top));
  expect(itemTops[144] - itemTops[143]).toBeCloseTo(itemTops[1] - itemTops[0], 0);
});
