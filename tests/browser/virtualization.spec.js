// A long thread mounts only the messages near the view. The others must stay within the user's reach.

import { allowCors, expect, expectAccessible, listen, respond, test } from "./support/index.js";

const TURN_COUNT = 40;
const NEEDLE_TURN = 11;

test.use({ viewport: { width: 420, height: 600 } });

const waitForFrames = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
const getReply = (chat, turn) => chat.part("message", { role: "assistant" }).filter({ hasText: `answer ${turn}.` });
const scrollTo = (chat, top) => chat.part("thread").evaluate((thread, top) => thread.scrollTo(0, top), top);

/** The replies differ in height, and most differ from the height that is guessed for them. */
async function openLongChat({ page, asgard, openChat }) {
  for (let turn = 0; turn < TURN_COUNT; turn++) {
    const items = "- item\n".repeat((turn % 4) * 5);
    const ending = turn === NEEDLE_TURN ? "a **rare** word" : "";
    asgard.seed("long", `question ${turn}.`).tool("search", { turn }, "Found").text(`answer **${turn}**.\n\n${items}\n${ending}`).done();
  }
  const chat = await openChat({ locale: "en-US" }, { query: { channel: "long" } });
  await expect(page.getByRole("article")).toHaveCount(2 * TURN_COUNT);
  await expect(getReply(chat, TURN_COUNT - 1)).toBeInViewport();
  return chat;
}

test("distant messages are unmounted, and can be found and copied", { tag: "@firefox" }, async ({ page, asgard, openChat }) => {
  const chat = await openLongChat({ page, asgard, openChat });
  await expect.poll(() => chat.part("message").count()).toBeLessThan(20);
  await expect(page.getByRole("article", { name: "You" })).toHaveText(Array.from({ length: TURN_COUNT }, (_, turn) => `question ${turn}.`));

  await chat.part("thread").press("ControlOrMeta+a");
  await page.keyboard.press("ControlOrMeta+c");
  await chat.part("composer").press("ControlOrMeta+v");
  const turns = Array.from({ length: TURN_COUNT }, (_, turn) => `question ${turn}\\..*?1 step.*?answer ${turn}\\.`);
  await expect(chat.part("composer")).toHaveValue(new RegExp(turns.join(".*?"), "s"));
  await chat.part("composer").fill("");

  await chat.part("thread").focus();
  await page.evaluate(() => getSelection().removeAllRanges());
  expect(await page.evaluate(() => window.find("a rare word"))).toBe(true);
  // `window.find` does not scroll in every browser, as the find bar does.
  await page.getByText("a rare word").evaluate((element) => element.scrollIntoView({ block: "end" }));
  await expect(getReply(chat, NEEDLE_TURN - 1)).toBeAttached();
  await expect(page.getByText("a rare word")).toBeInViewport();
  await expect(page.getByText("a rare word")).toHaveCSS("opacity", "1");
  expect(await page.evaluate(() => getSelection().getRangeAt(0).toString())).toBe("a rare word");
  await page.getByText("a rare word").click();
  await expect(getReply(chat, NEEDLE_TURN).locator("strong").last()).toHaveText("rare");
});

test("scrolling up moves by just what was scrolled, and keeps open rows and the selection", { tag: "@firefox" }, async ({ page, asgard, openChat }) => {
  const chat = await openLongChat({ page, asgard, openChat });
  const openedReply = getReply(chat, TURN_COUNT - 2);
  await openedReply.locator("[data-part=tool-group-title]").click();
  await openedReply.locator("[data-part=tool-label]").click();
  await chat.part("composer").focus();
  await getReply(chat, TURN_COUNT - 3).locator("p").evaluate((paragraph) => getSelection().selectAllChildren(paragraph));

  for (let step = 0; step < 10; step++) {
    await waitForFrames(page);
    const anchor = await chat.part("message").evaluateAll((messages) => {
      window.anchor = messages.findLast((message) => message.getBoundingClientRect().top < 200);
      const { top } = window.anchor.getBoundingClientRect();
      document.querySelector("[data-part=thread]").scrollBy(0, -400);
      return top;
    });
    await waitForFrames(page);
    await waitForFrames(page);
    expect((await page.evaluate(() => window.anchor.getBoundingClientRect().top)) - anchor).toBeCloseTo(400, -1);
  }

  await scrollTo(chat, 0);
  await expect(getReply(chat, 0)).toBeInViewport();
  await expect(getReply(chat, TURN_COUNT - 5)).toHaveCount(0);
  await expect(openedReply.locator("[data-part=tool-result]")).toContainText("Found");
  expect(await page.evaluate(() => getSelection().toString().trim())).toBe(`answer ${TURN_COUNT - 3}.`);
  await chat.part("scroll-to-latest").click();
  await expect(getReply(chat, TURN_COUNT - 1)).toBeInViewport();
  await expect(getReply(chat, 0)).toHaveCount(0);
});

test("a link to a distant text reveals it, and the keyboard reaches each reply in turn", async ({ page, asgard, openChat }) => {
  const chat = await openLongChat({ page, asgard, openChat });
  // A text fragment takes the same path through the browser as its find bar, which a test cannot open.
  await page.goto(`${page.url()}#:~:text=a%20rare%20word`);
  await expect(getReply(chat, NEEDLE_TURN - 1)).toBeAttached();
  await expect(page.getByText("a rare word")).toBeInViewport();
  await expect(page.getByText("a rare word")).toHaveCSS("opacity", "1");
  await page.mouse.move(200, 300);
  await page.mouse.wheel(0, 10);
  await expect(getReply(chat, NEEDLE_TURN)).toBeInViewport();

  await getReply(chat, TURN_COUNT - 1).locator("summary").first().focus();
  for (let turn = TURN_COUNT - 2; turn > TURN_COUNT - 12; turn--) {
    await page.keyboard.press("Shift+Tab");
    await expect(getReply(chat, turn).locator("[data-part=copy]")).toBeFocused();
    await page.keyboard.press("Shift+Tab");
    await expect(getReply(chat, turn).locator("summary").first()).toBeFocused();
  }
  await expectAccessible(page);
});

test("what a host's renderer returns stays mounted at any distance", async ({ site, asgard, openChat }) => {
  site.file("renderers.js", `export const renderToolCallGroup = () => document.createElement("input");`);
  asgard.seed("long", "question").tool("search", {}, "Found").done();
  for (let turn = 0; turn < TURN_COUNT; turn++) asgard.seed("long", "question").text(`answer ${turn}.`).done();
  const chat = await openChat({ renderers: "renderers.js" }, { query: { channel: "long" } });
  const field = chat.part("thread").locator("input");
  await field.evaluate((input) => (input.value = "kept"));
  await scrollTo(chat, 0);
  await expect(getReply(chat, 0)).toBeInViewport();
  await chat.part("scroll-to-latest").click();
  await expect(getReply(chat, 0)).toHaveCount(0);
  await expect(field).toHaveValue("kept");
});

test("Home reaches the first message, and another branch leaves its message in view", async ({ page, openChat }) => {
  const history = Array.from({ length: 60 }, (_, turn) => [
    { id: `u${turn}`, role: "user", content: `question ${turn}.` },
    { id: `a${turn}`, role: "assistant", content: `answer ${turn}.\n\n${"- item\n".repeat((turn % 4) * 3)}` },
  ]).flat();
  const server = await listen((request, response) => {
    const events = [{ type: "TEXT_MESSAGE_CHUNK", messageId: "new", delta: "Changed" }, { type: "RUN_FINISHED" }];
    const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
    if (!allowCors(request, response)) respond(response, { headers: { "content-type": "text/event-stream" }, body });
  });
  const chat = await openChat({ locale: "en-US", protocol: "ag-ui", endpoint: server.origin }, { query: { history: JSON.stringify(history) } });
  await expect(page.getByRole("article")).toHaveCount(120);
  await chat.part("thread").press("Home");
  await expect(getReply(chat, 0)).toBeInViewport();

  await page.getByText("question 20.").evaluate((element) => element.scrollIntoView());
  const question = chat.part("message", { role: "user" }).filter({ hasText: "question 20." });
  await question.hover();
  await question.locator("[data-part=message-edit]").click();
  await chat.part("edit-input").fill("edited");
  await page.keyboard.press("Enter");
  await expect(chat.replies.last()).toHaveText("Changed");
  await chat.part("branch-previous").click();
  await expect(page.getByRole("article")).toHaveCount(120);
  await waitForFrames(page);
  await expect(question).toBeInViewport();
  await server.close();
});
