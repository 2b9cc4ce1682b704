// Text that is long, right-to-left or looks like markup, in every place that shows the owner's, the person's or the agent's.

import { expect, expectAccessible, part, test as base } from "./support/index.js";

const test = base.extend({
  /** Plays a conversation that has `text` wherever it can, up to an approval. */
  fillWith: async ({ asgard, openChat }, use) => {
    await use(async (text) => {
      const chat = await openChat({ title: text });
      await chat.send(text);
      const run = await asgard.nextRun();
      run.emit("channel.title.update", { title: text });
      run.text(`${text}\n\n- ${text}\n\n| ${text} |\n|---|\n| ${text} |\n\n\`\`\`\nf(x);\n\`\`\``);
      run.tool("TaskCreate", { subject: text, description: text }, "Task #1 created successfully");
      run.askConsent(run.call(text, { [text]: text }, { reason: text }));
      await chat.expectState("awaiting-approval");
      await chat.send(text);
      await chat.part("composer").fill(text);
      return chat;
    });
  },
});

/** The boxes of the frame whose content is wider than they are. */
function stickingOut(page) {
  return page.evaluate(() => {
    const boxes = document.querySelectorAll("[data-part=thread], .ycb-frame, .ycb-dock, [data-part=approval]");
    return [...boxes].filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className);
  });
}

test("long text pushes nothing sideways or out of reach, on a phone and at 200% and 400% zoom", async ({ page, fillWith }) => {
  const chat = await fillWith("Wide".repeat(75));
  for (const [width, height] of [[320, 568], [640, 360], [320, 256]]) {
    await page.setViewportSize({ width, height });
    expect(await stickingOut(page)).toEqual([]);
    await expect(chat.part("composer")).toBeInViewport({ ratio: 1 });
    await chat.part("approve").scrollIntoViewIfNeeded();
    await expect(chat.part("approve")).toBeInViewport({ ratio: 0.9 });
  }
  await expectAccessible(page);
});

test("a long error and a long suggestion stay inside, and the keyboard can read them", async ({ page, asgard, startReply }) => {
  await page.setViewportSize({ width: 320, height: 568 });
  const { chat, run } = await startReply();
  run.text("So.").emit("prompt_suggestion", { suggestion: "Wide".repeat(250) }).done();
  await chat.part("suggestion").waitFor();
  await expect(chat.part("composer")).toBeInViewport({ ratio: 1 });
  await chat.send("Again");
  (await asgard.nextRun()).error("Wide".repeat(250));
  await chat.part("error").waitFor();
  expect(await stickingOut(page)).toEqual([]);
  await expectAccessible(page);
});

test("angle brackets are shown as they were written", async ({ page, fillWith }) => {
  const text = "<img src=x onerror=alert(1)> Vec<Order> a < b && c <!-- d -->";
  const chat = await fillWith(text);
  const places = ["title", "channel-title", "tool-label", "tasks", "queued", "approval"].map((name) => chat.part(name));
  const reply = ["p", "li", "td"].map((tag) => chat.replies.locator(tag));
  for (const place of [...places, ...reply, chat.part("message", { role: "user" })]) {
    await expect(place).toContainText(text);
  }
  await expect(page.locator("img")).toHaveCount(0);
});

test("right-to-left text runs from the right, and its code from the left", { tag: "@firefox" }, async ({ fillWith }) => {
  const chat = await fillWith("مرحبا بالعالم!");
  const places = [chat.part("title"), chat.part("composer"), part(chat.part("message", { role: "user" }), "text"), chat.replies.locator("li")];
  for (const place of places) await expect(place).toHaveCSS("direction", "rtl");
  await expect(chat.replies.locator("pre")).toHaveCSS("direction", "ltr");

  const composer = chat.part("composer");
  for (const key of ["a", "x"]) await composer.press(`ControlOrMeta+${key}`);
  await composer.fill("Replaced");
  await expect(composer).toHaveCSS("direction", "ltr");
  for (const key of ["a", "v"]) await composer.press(`ControlOrMeta+${key}`);
  await expect(composer).toHaveValue("مرحبا بالعالم!");
  await expect(composer).toHaveCSS("direction", "rtl");
});
