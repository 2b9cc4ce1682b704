import { expect, expectAccessible, test } from "./support/index.js";

for (const [theme, width] of [
  ["light", 320],
  ["dark", 1100],
]) {
  test(`axe finds nothing serious: ${theme}, ${width} px`, async ({ page, asgard, openChat }) => {
    await page.setViewportSize({ width, height: 720 });
    const chat = await openChat({ theme });
    await chat.send("One");
    (await asgard.nextRun()).thinking("Hmm").text("Partly").error("Quota used up");
    await chat.part("reasoning").locator("summary").click();
    await chat.part("reset").click();
    await expectAccessible(page);
    await chat.part("reset-cancel").click();

    await chat.send("Two");
    const run = await asgard.nextRun();
    run.askConsent(run.call("Bash", { command: `cat ${"long/".repeat(60)}` }));
    await chat.expectState("awaiting-approval");
    await chat.send("Three");
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });
}

test("a screen reader gets a few whole sentences, and no tokens", async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.part("welcome").waitFor();
  await chat.part("announcer").evaluate((region) => {
    window.heard = [];
    new MutationObserver(() => region.textContent && window.heard.push(region.textContent)).observe(region, {
      subtree: true,
      childList: true,
      characterData: true,
    });
  });
  const heard = () => chat.scope.evaluate(() => window.heard.join(" "));
  await chat.send("Go");
  const run = await asgard.nextRun();
  run.text(Array.from({ length: 200 }, (_, index) => `token${index} `));
  for (const file_path of ["a.rs", "b.rs"]) run.call("Read", { file_path }).fail("No such file");
  await expect.poll(heard).toContain("failed");
  run.askConsent(run.call("Bash", { command: "ls" }, { reason: "List the files" }));
  await chat.part("approve").click();
  (await asgard.nextRun()).text("Done.").done();

  await expect.poll(heard).toBe("The assistant is replying. A step failed. Approval needed: List the files Reply finished.");
  expect(await chat.replies.first().evaluate((text) => text.closest("[aria-live], [role=log], [role=status]"))).toBeNull();
});

test("send, open a group, approve and stop by keyboard alone", { tag: "@firefox" }, async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  async function reach(target, key) {
    for (let presses = 0; presses < 20 && !(await target.evaluate((element) => element.matches(":focus"))); presses++) {
      await page.keyboard.press(key);
    }
    await expect(target).toBeFocused();
  }
  await reach(chat.part("composer"), "Tab");
  await page.keyboard.type("Go\n");
  const run = await asgard.nextRun();
  run.tool("Read", { file_path: "a.rs" }, "fn main() {}").text("Now to list.");
  run.askConsent(run.call("Bash", { command: "ls" }));
  await chat.expectState("awaiting-approval");

  const group = chat.part("tool-group").first();
  await reach(group.locator("summary").first(), "Shift+Tab");
  await page.keyboard.press("Enter");
  await expect(group).toHaveAttribute("open");

  await reach(chat.part("approve"), "Tab");
  await expect(chat.part("approve")).toHaveCSS("outline-style", "solid");
  await page.keyboard.press("Space");
  const rest = await asgard.nextRun();
  await reach(chat.part("stop"), "Tab");
  await page.keyboard.press("Enter");
  await expect.poll(() => rest.isSuspended).toBe(true);
  await expect(chat.part("composer")).toBeFocused();
});

test("a control that goes hands the focus on, within the chat", { tag: "@firefox" }, async ({ page, asgard, startReply }) => {
  const { chat, run } = await startReply();
  const thinking = run.message({ kind: "message.thinking" }).delta("Hmm");
  await chat.part("reasoning").getByRole("group").focus();
  thinking.complete().text("So.");
  await expect(chat.part("thread")).toBeFocused();

  await chat.part("stop").focus();
  run.done();
  await expect(chat.part("composer")).toBeFocused();

  asgard.intercept("POST /message/sse", { status: 429 });
  await page.keyboard.type("More\n");
  await chat.part("resend").press("Enter");
  await expect(chat.part("thread")).toBeFocused();
});

test("a lost connection is told in a live region that was already there", async ({ asgard, startReply }) => {
  const { chat, run } = await startReply();
  const regions = await chat.scope.locator("[aria-live=polite]").elementHandles();
  asgard.intercept("GET /message/sse", () => new Promise(() => {}));
  run.text("One").cut();
  await expect.poll(async () => String(await Promise.all(regions.map((region) => region.textContent())))).toContain("Reconnecting…");
});

test("with reduced motion nothing moves, and in forced colours the focus still shows", async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  run.call("Bash", { command: "sleep 9" });
  const animations = () => page.evaluate(() => document.getAnimations().length);
  await expect.poll(animations).toBeGreaterThan(0);
  await page.emulateMedia({ reducedMotion: "reduce", forcedColors: "active" });
  await expect.poll(animations).toBe(0);
  await expect(chat.part("composer").locator("..")).toHaveCSS("outline-style", "solid");
  await expect(chat.part("stop")).toHaveCSS("border-style", "solid");
});

test("the text on any accent is legible, and auto follows the system", async ({ page, openChat }) => {
  const [black, white] = ["rgb(0, 0, 0)", "rgb(255, 255, 255)"];
  const accents = { yellow: black, "oklch(0.3 0.1 260)": white, "rgb(0 0 0 / 10%)": black, "no colour": white };
  let chat;
  for (const [accent, text] of Object.entries(accents)) {
    chat = await openChat({ accent, theme: "auto" });
    await expect(chat.part("avatar").first(), accent).toHaveCSS("color", text);
  }
  await chat.part("chatbot").evaluate(() => document.body.style.setProperty("--chatbot-accent", "gold"));
  await expect(chat.part("avatar").first()).toHaveCSS("color", "color(srgb-linear 0 0 0)");

  await page.emulateMedia({ colorScheme: "dark" });
  await expect(chat.part("chatbot")).toHaveAttribute("data-theme", "dark");
});

test("a host's element rules do not reach the controls, nor ours the host", async ({ page, openChat }) => {
  const chat = await openChat();
  const boxes = () => Promise.all(["reset", "composer", "send"].map((name) => chat.part(name).boundingBox()));
  const before = await boxes();
  const selectors = await page.evaluate(() => {
    const [layer] = document.adoptedStyleSheets[0].cssRules;
    const sheet = new CSSStyleSheet();
    // The iframe page puts our CSS in a layer. Within it, rules compete as they do in a Yew app.
    sheet.replaceSync(`@layer ${layer.name} { button, textarea { width: 100%; margin: 20px; padding: 30px; font-size: 40px } }`);
    document.adoptedStyleSheets.push(sheet);
    const collect = (rule) => rule.selectorText?.split(/,(?![^(]*\))/) ?? [...(rule.cssRules ?? [])].flatMap(collect);
    return collect(layer);
  });
  expect(await boxes()).toEqual(before);
  expect(selectors).toContain(".ycb-thread");
  expect(selectors.filter((selector) => !selector.includes(".ycb"))).toEqual([]);
});

test("in a parent with no height, the widget has one of its own", async ({ openChat }) => {
  const chat = await openChat();
  await chat.part("chatbot").evaluate((root) => {
    for (let parent = root.parentElement; parent; parent = parent.parentElement) parent.style.cssText = "position: static; height: auto";
  });
  expect((await chat.part("chatbot").boundingBox()).height).toBe(640);
  await expect(chat.part("composer")).toBeInViewport({ ratio: 1 });
});
