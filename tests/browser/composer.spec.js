import { expect, test } from "./support/index.js";

/** Starts a real composition in the focused field. */
async function compose(page, text) {
  const session = await page.context().newCDPSession(page);
  await session.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
  return {
    enter: (keyCode) => session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: keyCode }),
    commit: (result) => session.send("Input.insertText", { text: result }),
  };
}

test("the Enter that confirms a composition sends nothing, in either browser's order", async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  await chat.part("composer").focus();
  const chrome = await compose(page, "とうきょう");
  await chrome.enter(13);
  await chrome.commit("東京");
  const safari = await compose(page, "ㄊㄞˊ");
  await safari.commit("台");
  await safari.enter(229);
  await expect(chat.part("composer")).toHaveValue("東京台");

  await page.keyboard.press("Enter");
  expect((await asgard.nextRun()).request.text).toBe("東京台");
  expect(asgard.posts).toHaveLength(1);
});

for (const sizing of ["content", "fixed"]) {
  test(`Shift+Enter adds a line and a blank draft is not sent, with field-sizing: ${sizing}`, async ({ page, asgard, openChat }) => {
    if (sizing === "fixed") await page.addInitScript(() => (CSS.supports = () => false));
    const chat = await openChat();
    await chat.part("composer").evaluate((field, value) => field.style.setProperty("field-sizing", value), sizing);
    const height = async () => (await chat.part("composer").boundingBox()).height;
    const oneLine = await height();
    await chat.send("  ");
    await chat.part("composer").fill("one");
    await page.keyboard.press("Shift+Enter");
    await page.keyboard.type("two");
    expect(await height()).toBeGreaterThan(oneLine);

    await page.keyboard.press("Enter");
    expect((await asgard.nextRun()).request.text).toBe("one\ntwo");
    expect(await height()).toBe(oneLine);
  });
}

test("a composition and its caret survive a streaming reply", async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("Go");
  const run = await asgard.nextRun();
  const reply = run.message();
  await page.keyboard.type("ab");
  await page.keyboard.press("ArrowLeft");
  const composition = await compose(page, "きょう");
  for (const word of ["one ", "two ", "three"]) {
    reply.delta(word);
    await expect(chat.replies).toContainText([word.trim()]);
  }
  reply.complete().done();
  await chat.expectState("idle");

  await composition.commit("今日");
  await page.keyboard.type("!");
  await expect(chat.part("composer")).toHaveValue("a今日!b");
});

test("a message sent during a reply waits its turn, and can be withdrawn", async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("First");
  const run = await asgard.nextRun();
  await chat.send("Second");
  await chat.send("Third");
  await expect(chat.part("queued")).toContainText(["Second", "Third"]);
  await chat.part("withdraw").first().click();
  await expect(chat.part("queued")).toContainText(["Third"]);

  run.text("Done.").done();
  expect((await asgard.nextRun()).request.text).toBe("Third");
  await expect(chat.part("queued")).toHaveCount(0);
});

// Firefox's driver does not count these two clicks as one, and nor may a phone.
test("a double click on Send does not stop the reply that it starts", { tag: "@firefox" }, async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.part("composer").fill("Go");
  await chat.part("send").dblclick({ delay: 20 });
  const run = await asgard.nextRun();
  run.message().delta("Going");
  await expect(chat.replies).toHaveText(["Going"]);
  await chat.expectState("running");
  expect(run.isSuspended).toBe(false);
});

test("an Enter that is held down on Approve does not send the draft", async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  await page.keyboard.type("Not yet");
  run.askConsent(run.call("Bash", { command: "ls" }));
  await chat.part("approve").focus();
  await page.keyboard.down("Enter");
  await expect(chat.part("composer")).toBeFocused();
  await page.keyboard.down("Enter");
  await expect(chat.part("composer")).toHaveValue("Not yet");
});

test("where a script sizes the field, typing a long draft does not stop the view following", async ({ page, startReply }) => {
  await page.addInitScript(() => (CSS.supports = () => false));
  const { chat, run } = await startReply();
  await chat.part("composer").evaluate((field) => field.style.setProperty("field-sizing", "fixed"));
  const reply = run.message().delta(`${"Line\n".repeat(60)}\nMiddle`);
  await chat.part("composer").fill("one\ntwo\nthree\nfour");
  await expect(page.getByText("Middle")).toBeInViewport();
  await page.keyboard.type("more", { delay: 40 });
  reply.delta(`\n\n${"Line\n".repeat(60)}\nEnd`);
  await expect(page.getByText("End", { exact: true })).toBeInViewport();
});

test("typing changes nothing in the page, in text large enough that a phone does not zoom", async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("Hello");
  (await asgard.nextRun()).text("Hi").done();
  await chat.expectState("idle");
  await page.evaluate(() => {
    window.changes = 0;
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    new MutationObserver((records) => (window.changes += records.length)).observe(document.body, everything);
  });
  await page.keyboard.type("a draft");
  expect(await page.evaluate(() => window.changes)).toBe(0);
  await expect(chat.part("composer")).toHaveCSS("font-size", "16px");
});

test.describe("on a touch screen", () => {
  test.use({ hasTouch: true, isMobile: true });

  test("Enter adds a line, and the button sends", async ({ asgard, openChat }) => {
    const chat = await openChat();
    await chat.send("One");
    await chat.part("composer").pressSequentially("Two");
    await chat.part("send").tap();
    expect((await asgard.nextRun()).request.text).toBe("One\nTwo");
  });
});
