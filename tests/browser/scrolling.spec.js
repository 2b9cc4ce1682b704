import { Chat, expect, test } from "./support/index.js";

test.use({ viewport: { width: 420, height: 600 } });

const paragraphs = (name, count) => Array.from({ length: count }, (_, index) => `${name} ${index}\n\n`).join("");
const topOf = async (locator) => Math.round((await locator.boundingBox()).y);
const frames = (scope) => scope.locator("body").evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** A reply several screens long that is still streaming. */
async function streamLongReply(chat, asgard) {
  await chat.send("Go");
  const run = await asgard.nextRun();
  const reply = run.message().delta(paragraphs("early", 60));
  await expect(chat.scope.getByText("early 59")).toBeInViewport();
  // Guessed heights are corrected over the next frames, which can move the end back to a reader who has just left it.
  await frames(chat.scope);
  await frames(chat.scope);
  return { run, reply };
}

async function scrollUp(chat, pixels) {
  await chat.part("thread").evaluate((thread, by) => thread.scrollBy(0, -by), pixels);
  await expect(chat.part("scroll-to-latest")).toBeVisible();
}

for (const anchoring of ["auto", "none"]) {
  test(`a reader who scrolls up is left in place, with overflow-anchor: ${anchoring}`, async ({ page, asgard, openChat }) => {
    const chat = await openChat();
    await chat.part("thread").evaluate((thread, value) => thread.style.setProperty("overflow-anchor", value), anchoring);
    const { reply } = await streamLongReply(chat, asgard);
    await scrollUp(chat, 30);
    const before = await topOf(page.getByText("early 55"));
    reply.delta(paragraphs("late", 40));
    await expect(page.getByText("late 39")).toBeAttached();
    await frames(page);
    expect(await topOf(page.getByText("early 55"))).toBe(before);

    await chat.part("scroll-to-latest").click();
    reply.delta(paragraphs("last", 40));
    await expect(page.getByText("last 39")).toBeInViewport();
    await expect(chat.part("scroll-to-latest")).toHaveCount(0);
  });
}

test("the wheel leaves the end and finds it again", { tag: "@firefox" }, async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  const { reply } = await streamLongReply(chat, asgard);
  await page.mouse.move(200, 250);
  await page.mouse.wheel(0, -300);
  await expect(chat.part("scroll-to-latest")).toBeVisible();
  await page.mouse.wheel(0, 2000);
  await expect(chat.part("scroll-to-latest")).toHaveCount(0);
  reply.delta(paragraphs("late", 40));
  await expect(page.getByText("late 39")).toBeInViewport();
});

test("a scroll that the browser has yet to report is not undone by the next update", async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  const { reply } = await streamLongReply(chat, asgard);
  // Scrolls within the very task that draws the next paragraph.
  const top = chat.part("thread").evaluate((thread) => new Promise((resolve) => {
    const { createTextNode } = document;
    document.createTextNode = (text) => {
      delete document.createTextNode;
      thread.scrollBy(0, -100);
      resolve(thread.scrollTop);
      return createTextNode.call(document, text);
    };
  }));
  await frames(page);
  reply.delta("One more.");
  await expect(chat.part("scroll-to-latest")).toBeVisible();
  expect(await chat.part("thread").evaluate((thread) => thread.scrollTop)).toBe(await top);
});

test("one notch of the wheel leaves a dense stream", async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  const { reply } = await streamLongReply(chat, asgard);
  const stream = setInterval(() => reply.delta("More words.\n\n"), 10);
  try {
    await page.mouse.move(200, 250);
    for (let notch = 0; notch < 5; notch++) {
      await page.mouse.wheel(0, -60);
      await chat.part("scroll-to-latest").click();
      await expect(chat.part("scroll-to-latest")).toHaveCount(0);
    }
  } finally {
    clearInterval(stream);
  }
});

test("sending goes back to the end, and a smaller window stays there", async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  const { reply } = await streamLongReply(chat, asgard);
  reply.complete().done();
  await chat.expectState("idle");
  await scrollUp(chat, 900);
  await chat.send("And then?");
  await expect(chat.part("message").getByText("And then?")).toBeInViewport();
  await page.setViewportSize({ width: 320, height: 300 });
  await frames(page);
  await expect(chat.part("message").getByText("And then?")).toBeInViewport();
});

test("what the reader opens at the end stays under the pointer", { tag: "@firefox" }, async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  const { run, reply } = await streamLongReply(chat, asgard);
  reply.complete();
  run.thinking(paragraphs("thought", 50)).text("The end.").done();
  await chat.expectState("idle");
  await frames(page);
  const summary = chat.part("reasoning").locator("summary");
  const before = await topOf(summary);
  await summary.click();
  await expect(page.getByText("thought 49")).toBeAttached();
  await frames(page);
  expect(await topOf(summary)).toBe(before);
});

test("a long conversation opens at its end, and all of it arrives in order", async ({ page, asgard, openChat }) => {
  for (let turn = 0; turn < 100; turn++) asgard.seed("long", `question ${turn}`).text(`answer ${turn}`).done();
  const chat = await openChat({}, { query: { channel: "long" } });
  await expect(page.getByText("answer 99")).toBeInViewport();
  await expect(page.getByRole("article", { name: "Assistant" })).toHaveText(Array.from({ length: 100 }, (_, turn) => `answer ${turn}`));
  await expect(page.getByText("answer 99")).toBeInViewport();
  await expect(chat.part("scroll-to-latest")).toHaveCount(0);
});

test("scrolling back through a long conversation moves by just what was scrolled", { tag: "@firefox" }, async ({ page, asgard, openChat }) => {
  for (let turn = 0; turn < 30; turn++) asgard.seed("long", `question ${turn}`).text(`answer ${turn}`).done();
  const chat = await openChat({}, { query: { channel: "long" } });
  await expect(page.getByRole("article")).toHaveCount(60);
  // Heights that are only guessed must be near enough for the scrollbar to mean something.
  expect(await chat.part("thread").evaluate((thread) => thread.scrollHeight)).toBeLessThan(60 * 150);
  for (let step = 0; step < 8; step++) {
    await frames(page);
    const inView = await page.evaluateHandle(() =>
      [...document.querySelectorAll("[data-part=message]")].findLast((message) => message.getBoundingClientRect().top < 200),
    );
    const before = await topOf(inView);
    await scrollUp(chat, 300);
    await frames(page);
    expect((await topOf(inView)) - before).toBeCloseTo(300, -1);
  }
});

test("older pages that arrive above a reader do not move them", async ({ page, asgard, openChat }) => {
  for (let turn = 0; turn < 40; turn++) asgard.seed("long", `question ${turn}`).text(`answer ${turn}`).done();
  // Scrolls up as soon as the newest pages are drawn, with the styles of a browser that has no scroll anchoring.
  await page.addInitScript(() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { overflow-anchor: none !important; content-visibility: visible !important }");
    const messages = () => document.querySelectorAll("[role=article]");
    const wait = () => {
      if (![...messages()].some((message) => message.textContent.includes("answer 39"))) return requestAnimationFrame(wait);
      document.adoptedStyleSheets.push(sheet);
      const thread = document.querySelector("[data-part=thread]");
      requestAnimationFrame(() => {
        thread.scrollBy(0, -200);
        thread.dispatchEvent(new Event("scroll"));
        window.place = { drawn: messages().length, top: [...messages()].at(-2).getBoundingClientRect().top };
      });
    };
    wait();
  });
  const chat = await openChat({}, { query: { channel: "long" } });
  await expect(page.getByRole("article")).toHaveCount(80);
  await frames(page);
  const { drawn, top } = await page.evaluate(() => window.place);
  expect(drawn).toBeLessThan(80);
  expect(await topOf(chat.part("message").nth(-2))).toBeCloseTo(top, -1);
});

test("earlier messages keep their elements as pages are added", async ({ asgard, openChat }) => {
  for (let turn = 0; turn < 5; turn++) asgard.seed("pages", `question ${turn}`).text(`answer ${turn}`).done();
  const chat = await openChat({}, { query: { channel: "pages" } });
  await expect(chat.part("message")).toHaveCount(10);
  const first = await chat.part("message").first().elementHandle();
  asgard.onRun = (run) => run.text("More").done();
  for (const count of [12, 14]) {
    await chat.send("Again");
    await expect(chat.part("message")).toHaveCount(count);
  }
  expect(await first.evaluate((message) => [message.isConnected, message.textContent])).toEqual([true, "question 0"]);
});

test("a reply far down a host page moves neither its scroll position nor its focus", async ({ page, asgard, site, host }) => {
  site.file("config.json", { endpoint: asgard.endpoint });
  asgard.onGreeting = (run) => run.text(paragraphs("hello", 60)).done();
  await page.goto(host.page(`<input autofocus><div style="height: 1800px"></div><iframe height="400" src="${site.url()}"></iframe>`));
  await expect(new Chat(page.frameLocator("iframe")).replies).toContainText(["hello 59"]);
  await frames(page);
  expect(await page.evaluate(() => [scrollY, document.activeElement.tagName])).toEqual([0, "INPUT"]);
});

const COLLAPSING_PARTS = {
  reasoning(run) {
    const thinking = run.message({ kind: "message.thinking" }).delta(paragraphs("thought", 20));
    return { lastText: "thought 19", finish: () => thinking.complete() };
  },
  "tool-group"(run) {
    for (let index = 0; index < 8; index++) run.tool("Read", { file_path: `file${index}.rs` }, "ok");
    return { lastText: "file7.rs", finish() {} };
  },
};

for (const [name, startPart] of Object.entries(COLLAPSING_PARTS)) {
  test(`a finished ${name} collapses only after a user who scrolled up returns to the end`, async ({ page, asgard, openChat }) => {
    const chat = await openChat();
    const { run, reply } = await streamLongReply(chat, asgard);
    reply.complete();
    const { lastText, finish } = startPart(run);
    await expect(page.getByText(lastText)).toBeInViewport();
    await frames(page);
    await scrollUp(chat, 100);
    const expectedTop = await topOf(page.getByText("early 59"));
    finish();
    const answer = run.message().delta("Done.\n\n");
    await expect(page.getByText("Done.")).toBeAttached();
    await frames(page);
    answer.delta(paragraphs("late", 40));
    await expect(page.getByText("late 39")).toBeAttached();
    await frames(page);
    expect(await topOf(page.getByText("early 59"))).toBe(expectedTop);
    await expect(chat.part(name)).toHaveAttribute("open");

    await chat.part("scroll-to-latest").click();
    await expect(chat.part(name)).not.toHaveAttribute("open");
    await expect(page.getByText("late 39")).toBeInViewport();
  });
}

test("content that shrinks below a user who scrolled up neither moves the view nor resumes following", async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  const { reply } = await streamLongReply(chat, asgard);
  reply.delta(`\`\`\`mermaid\nflowchart LR\n${"%% comment\n".repeat(12)}A --> B\n`);
  await expect(page.getByText("A --> B")).toBeInViewport();
  await frames(page);
  await scrollUp(chat, 60);
  const expectedTop = await topOf(page.getByText("early 59"));
  reply.delta("```\n");
  await expect(chat.part("diagram")).toBeVisible();
  await frames(page);
  reply.delta(paragraphs("late", 40));
  await expect(page.getByText("late 39")).toBeAttached();
  await frames(page);
  expect(await topOf(page.getByText("early 59"))).toBe(expectedTop);
});

test("the End key resumes following on a fast stream", { tag: "@firefox" }, async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  const { reply } = await streamLongReply(chat, asgard);
  await scrollUp(chat, 600);
  const interval = setInterval(() => reply.delta(paragraphs("fast", 3)), 20);
  try {
    await expect(page.getByText("fast 2").nth(5)).toBeAttached();
    await chat.part("thread").press("End");
    await expect(chat.part("scroll-to-latest")).toHaveCount(0);
  } finally {
    clearInterval(interval);
  }
  reply.delta(paragraphs("late", 40));
  await expect(page.getByText("late 39")).toBeInViewport();
});
