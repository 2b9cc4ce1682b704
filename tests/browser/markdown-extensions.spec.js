import { scriptAiSdk, textChunks } from "./support/content.js";
import { expect, expectAccessible, test } from "./support/index.js";

const FLOWCHART = "%%{init: {'theme': 'neutral'}}%%\nflowchart LR\n  accTitle: Checkout & payment\n  A[Cart] --> B[支払い]";

const formatFence = (language, code) => `\`\`\`${language}\n${code}\n\`\`\`\n\n`;
const getMermaidRequests = (site) => site.requests.filter((path) => /mermaid|diagram/.test(path));

test("sources are numbered after the answer, and a citation links to its source", async ({ page, site, openChat }) => {
  const { config } = scriptAiSdk(site, () => [
    { type: "source-url", sourceId: "a", url: "https://example.com/a", title: "Guide" },
    ...textChunks("Tea[1][2], not `a[1]` or [4]. Both [1, 3]."),
    { type: "source-document", sourceId: "b", mediaType: "application/pdf", title: "Handbook" },
    { type: "source-url", sourceId: "c", url: "javascript:alert(1)", title: "Script" },
  ]);
  const chat = await openChat(config);
  await chat.send("Why?");

  const citations = chat.part("citation");
  await expect(citations).toHaveText(["[1]", "[2]", "1", "3"]);
  await expect(chat.replies).toHaveText("Tea[1][2], not a[1] or [4]. Both [1, 3].");
  await expect(citations.first()).toHaveAccessibleName("Source 1: Guide (example.com)");
  expect(await citations.evaluateAll((elements) => elements.map((element) => element.getAttribute("href")))).toEqual([
    "https://example.com/a", null, "https://example.com/a", null,
  ]);
  const items = chat.part("sources").getByRole("listitem");
  await expect(items).toHaveText(["Guideexample.com", "Handbook", "Script"]);
  expect(await items.evaluateAll((elements) => elements.map((element) => element.value))).toEqual([1, 2, 3]);
  expect((await chat.part("sources").boundingBox()).y).toBeGreaterThan((await chat.replies.boundingBox()).y);
  await citations.nth(1).press("Enter");
  await expect(items.nth(1)).toBeFocused();
  await expectAccessible(page);
});

test("a citation reaches its source among hundreds", async ({ page, site, openChat }) => {
  const sources = Array.from({ length: 300 }, (_, index) => ({ type: "source-document", sourceId: `${index}`, title: `File ${index + 1}` }));
  const chat = await openChat(scriptAiSdk(site, () => [...sources, ...textChunks("Tea [151].")]).config);
  await chat.send("Why?");
  await expect(page.locator("[data-source]")).toHaveCount(300);
  await chat.part("citation").press("Enter");
  await expect(page.locator(":focus")).toHaveText("File 151");
  await expect(page.locator(":focus")).toBeInViewport();
});

test("a citation links once its template's references arrive", async ({ startReply }) => {
  const { chat, run } = await startReply();
  run.text(["See [1]", " now."], { template: { type: "TEXT", references: [{ title: "Terms", uri: "https://example.com/terms" }] } });
  await expect(chat.part("citation")).toHaveAttribute("href", "https://example.com/terms");
});

test("a mermaid fence becomes a diagram when it closes, in both themes", { tag: "@firefox" }, async ({ page, site, startReply }) => {
  const { chat, run } = await startReply({ theme: "light" });
  const message = run.message().delta(`\`\`\`mermaid\n${FLOWCHART}\n`);
  const source = chat.replies.locator("pre");
  await expect(source).toContainText("支払い");
  expect(getMermaidRequests(site)).toEqual([]);

  message.delta("```\n\nMore");
  const diagram = chat.replies.getByRole("img", { name: "Diagram: Checkout & payment" });
  await expect(diagram).toBeVisible();
  await expect(source).toBeHidden();
  // The brightness of the first node's fill, as painted under the page's CSP.
  const getFillBrightness = () => diagram.locator("img:visible").evaluate((image) => {
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0, image.width, image.height);
    const [red, green, blue, alpha] = context.getImageData(20, image.height / 2, 1, 1).data;
    return alpha === 255 ? (red + green + blue) / 3 : NaN;
  });
  expect(await getFillBrightness()).toBeGreaterThan(200);
  await chat.part("chatbot").evaluate((root) => (root.dataset.theme = "dark"));
  expect(await getFillBrightness()).toBeLessThan(100);
  await expectAccessible(page);

  await chat.replies.getByRole("button", { name: "Show source" }).press("Enter");
  await expect(source).toBeVisible();
  await expect(diagram).toBeHidden();
  await page.keyboard.press("Enter");
  await expect(diagram).toBeVisible();
});

test("an invalid diagram stays code, and diagram text loads nothing", async ({ site, host, startReply }) => {
  site.csp = null;
  const { chat, run } = await startReply();
  const url = host.url("pixel.png");
  const untrustedSource = [
    `---\nconfig:\n  securityLevel: loose\n  imageLabels: true\n  themeCSS: "* { background: url(${url}) }"\n---\nflowchart LR`,
    `A["<img src='${url}' onerror='window.hasRun = true'>"] --> B@{ img: "${url}" }`,
    'click A "javascript:window.hasRun = true"',
  ].join("\n");
  run.text(formatFence("mermaid", "flowchart LR\n  A --> [") + formatFence("mermaid", untrustedSource)).done();

  await expect(chat.part("diagram")).toHaveAccessibleName("Diagram");
  await expect(chat.replies.locator("pre:visible")).toHaveText(["flowchart LR\n  A --> ["]);
  await chat.part("diagram").click();
  expect(await chat.scope.evaluate(() => window.hasRun)).toBeUndefined();
  expect(host.requests).toEqual([]);
});

test("footnotes, alerts and math fences are rendered, and a relative link shows its path", async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  const footnote = "[^1]: Tax is included.";
  run.text(`See [prices](src/prices.rs) in [a.rs](a.rs).[^1]\n\n> [!WARNING]\n> Hot\n\n${formatFence("math", "x^2")}${footnote}`).done();
  await chat.expectState("idle");

  await expect(chat.replies.locator("p").first()).toHaveText("See prices (src/prices.rs) in a.rs.1");
  await expect(chat.replies.getByRole("note")).toHaveText(["WarningHot", "1Tax is included."]);
  await expect(chat.replies.locator("math[display=block]")).toBeVisible();
  await chat.replies.getByRole("button", { name: "Footnote 1" }).press("Enter");
  await expect(chat.replies.getByRole("note").last()).toBeFocused();
  await expectAccessible(page);
});

test("each block has its own text direction", async ({ startReply }) => {
  const { chat, run } = await startReply();
  run.text("Hello\n\nمرحبا\n\n- واحد\n- two\n\n> سلام عليكم\n>\n> Bye\n\n| اسم |\n|---|\n| x |").done();
  await chat.expectState("idle");

  const blocks = chat.replies.locator("p, ul, li, blockquote, table");
  const directions = await blocks.evaluateAll((elements) => elements.map((element) => `${element.localName} ${getComputedStyle(element).direction}`));
  expect(directions).toEqual(["p ltr", "p rtl", "ul rtl", "li rtl", "li ltr", "blockquote rtl", "p rtl", "p ltr", "table rtl"]);
});

/** Replaces each text node under `locator` with its upper-case text: in a `wrapperTag` as Chrome does, or bare. */
function translateTextNodes(locator, wrapperTag) {
  return locator.evaluate((root, tag) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    for (const node of nodes) {
      const textContent = node.data.toUpperCase();
      node.replaceWith(tag ? Object.assign(document.createElement(tag), { textContent }) : textContent);
    }
  }, wrapperTag);
}

for (const wrapperTag of ["font", null]) {
  test(`a reply is complete after translation replaces its text nodes with ${wrapperTag ?? "text"} nodes`, async ({ startReply }) => {
    const { chat, run } = await startReply({ highlight: false });
    const thinking = run.message({ kind: "message.thinking" }).delta("Let me");
    await expect(chat.part("reasoning")).toContainText("Let me");
    await translateTextNodes(chat.part("thread"), wrapperTag);
    thinking.complete();
    await expect(chat.part("reasoning").locator("summary")).toContainText("Thought for");

    const message = run.message().delta("Hello.\n\n");
    const steps = [
      ["Your parcel left", "left"],
      [" *Osaka* on `Mon", "left Osaka on Mon"],
      ["day`.\n\n- one", "one"],
      [" item\n\n| a |\n|---|\n| b", "b"],
      ["c |\n\n```\nls", "ls"],
      [" -l\n```\n\n# End", "End"],
    ];
    for (const [delta, expectedEnding] of steps) {
      message.delta(delta);
      await expect(chat.replies).toContainText(new RegExp(`${expectedEnding}$`));
      await translateTextNodes(chat.part("thread"), wrapperTag);
    }
    message.delta("ing").complete().done();
    await chat.expectState("idle");
    await expect(chat.replies.locator("p, li, td, pre, h1")).toHaveText([
      "HELLO.", "YOUR PARCEL LEFT OSAKA ON MONDAY.", "ONE ITEM", "BC", "LS -L", "Ending",
    ]);
  });
}
