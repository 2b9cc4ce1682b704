import { expect, test } from "./support/index.js";

const answers = (run) => run.request.toolCallConsents.map(({ toolCallId, result }) => [toolCallId, result]);

/** Asks for consent to delete each of `paths`, and returns the calls' ids. */
async function ask(chat, asgard, paths) {
  await chat.send("Tidy up");
  const run = await asgard.nextRun();
  const calls = paths.map((path) => run.call("delete_file", { path }, { toolsetName: "files", reason: `Remove ${path}` }));
  run.askConsent(...calls);
  await chat.expectState("awaiting-approval");
  return calls.map((call) => call.id);
}

test("the panel shows the reason, the real name and the arguments, and one click decides", { tag: "@firefox" }, async ({ asgard, openChat }) => {
  const chat = await openChat();
  const [id] = await ask(chat, asgard, ["old.log"]);
  await expect(chat.part("approval")).toContainText(/Remove old\.log.*delete_file.*path.*old\.log/s);
  await expect(chat.part("stop")).toBeVisible();
  await chat.part("approve-always").click();
  expect(answers(await asgard.nextRun())).toEqual([[id, "ALLOW_ALWAYS"]]);
  await expect(chat.part("approval")).toHaveCount(0);
  await expect(chat.part("composer")).toBeFocused();
});

test("with no reason, the tool is named once", async ({ startReply }) => {
  const { chat, run } = await startReply();
  run.askConsent(run.call("delete_file", { path: "old.log" }));
  await expect(chat.part("approval").getByText("delete_file")).toHaveCount(1);
});

test("an edit shows its diff, and its buttons, on a small screen", async ({ page, asgard, openChat }) => {
  await page.setViewportSize({ width: 360, height: 560 });
  const chat = await openChat();
  await chat.send("Fix it");
  const run = await asgard.nextRun();
  run.askConsent(run.call("Edit", { file_path: "a.rs", old_string: "one", new_string: "two\n".repeat(80) }));
  await expect(chat.part("approval").locator("[data-kind=remove]")).toBeInViewport();
  const zoomedTwice = { width: 640, height: 360 };
  for (const size of [page.viewportSize(), zoomedTwice]) {
    await page.setViewportSize(size);
    for (const name of ["approve", "reject", "composer"]) await expect(chat.part(name)).toBeInViewport({ ratio: 1 });
  }
});

const doubleClicks = {
  "a double click": (page, x, y) => page.mouse.dblclick(x, y, { delay: 40 }),
  "a slow double click": async (page, x, y) => {
    await page.mouse.click(x, y);
    await expect(page.locator("[data-part=approve]")).toBeEnabled();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  },
  "a double tap, which is not counted": (page, x, y) =>
    page.evaluate(
      async (point) => {
        document.elementFromPoint(...point).click();
        await new Promise((done) => setTimeout(done));
        document.elementFromPoint(...point).click();
      },
      [x, y],
    ),
};
for (const [name, doubleClick] of Object.entries(doubleClicks)) {
  test(`${name} answers one question, and a deliberate click the next`, async ({ page, asgard, openChat, browserName }) => {
    test.skip(browserName === "firefox" && name.includes("slow"), "its driver counts clicks by the clock, not by `clickCount`");
    const chat = await openChat();
    const [first, second] = await ask(chat, asgard, ["a.log", "b.log"]);
    await expect(chat.part("approval")).toContainText("1 / 2");
    const { x, y } = await chat.part("approve").boundingBox();
    await doubleClick(page, x + 20, y + 15);
    await expect(chat.part("approval")).toContainText("2 / 2");

    await chat.part("reject").click();
    expect(answers(await asgard.nextRun())).toEqual([
      [first, "ALLOW_ONCE"],
      [second, "DENY_ONCE"],
    ]);
  });
}

test("a second Enter does not answer the next question", async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  await ask(chat, asgard, ["a.log", "b.log"]);
  await chat.part("approve").press("Enter");
  await expect(chat.part("approval")).toContainText("2 / 2");
  await expect(chat.part("approve")).toBeEnabled();
  await page.keyboard.press("Enter");
  await expect(chat.part("approval")).toBeFocused();
  await chat.expectState("awaiting-approval");
});

test("a question leaves the focus in the draft, whose Enter decides nothing", { tag: "@firefox" }, async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("Tidy up");
  const run = await asgard.nextRun();
  await page.keyboard.type("yes ");
  run.askConsent(run.call("Bash", { command: "rm old.log" }));
  await chat.expectState("awaiting-approval");
  await page.keyboard.type("please 1");
  await page.keyboard.press("Enter");

  await expect(chat.part("queued")).toContainText("yes please 1");
  await expect(chat.part("composer")).toBeFocused();
  await chat.expectState("awaiting-approval");
  expect(asgard.posts).toHaveLength(1);
});

test("words go with their own refusal and not with the next", async ({ asgard, openChat }) => {
  const chat = await openChat();
  await ask(chat, asgard, ["a.log", "b.log"]);
  await chat.part("reject-reason").press("Enter");
  await chat.part("reject-reason").fill("Archive it instead");
  await expect(chat.part("approval")).toContainText("1 / 2");
  await chat.part("reject-reason").press("Enter");
  await expect(chat.part("reject-reason")).toHaveValue("");
  await chat.part("reject").click();

  const { toolCallConsents } = (await asgard.nextRun()).request;
  expect(toolCallConsents.map(({ denyReason }) => denyReason ?? "")).toEqual(["Archive it instead", ""]);
});

test("a decision that the server refuses can be made again", async ({ asgard, openChat }) => {
  const chat = await openChat();
  const [id] = await ask(chat, asgard, ["a.log"]);
  asgard.intercept("POST /message/sse", { status: 500 });
  await chat.part("approve").click();
  await expect(chat.part("error")).toContainText("500");
  await chat.part("retry").or(chat.part("approve")).first().click();
  expect(answers(await asgard.nextRun())).toEqual([[id, "ALLOW_ONCE"]]);
});

test("Stop takes the question away and is not shown as a refusal", async ({ asgard, openChat }) => {
  const chat = await openChat();
  await ask(chat, asgard, ["a.log"]);
  asgard.onRun = (run) => run.done();
  await chat.part("stop").click();
  await expect(chat.part("approval")).toHaveCount(0);
  await chat.expectState("idle");
  await expect(chat.part("message-status")).toHaveText("Stopped");
});

test("Always approve on a shell tool covers only that command", async ({ asgard, startReply }) => {
  const { chat, run } = await startReply();
  const requestCommand = (current, command) => current.askConsent(current.call("Bash", { command }));
  requestCommand(run, "git status");
  await expect(chat.part("approve-always")).toHaveText("Always approve this command");
  await chat.part("approve-always").click();
  const second = await asgard.nextRun();
  requestCommand(second, "git status");
  const third = await asgard.nextRun();
  expect([second, third].map((current) => answers(current)[0][1])).toEqual(["ALLOW_ONCE", "ALLOW_ONCE"]);
  requestCommand(third, "rm -r docs");
  await expect(chat.part("approval")).toContainText("rm -r docs");
});

test("an approved call waits for the other approval, whose buttons fit a crowded phone", async ({ page, asgard, openChat }) => {
  await page.setViewportSize({ width: 360, height: 600 });
  const chat = await openChat({ locale: "en-US", uploads: true });
  await ask(chat, asgard, ["a.log", "b.log"]);
  await chat.part("approve").click();
  await expect(chat.part("tool-call", { status: "pending" })).toContainText("Approved");

  asgard.intercept("POST /message/sse", () => ({ status: 429, body: { error: "The queue of this workspace is full. ".repeat(4) } }));
  await chat.part("approve").click();
  await expect(chat.part("error")).toBeVisible();
  await chat.send("And then the cache");
  await chat.part("attach").setInputFiles({ name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("notes") });
  await expect(chat.part("attachment")).toBeVisible();
  for (const name of ["approve", "approve-always", "reject", "stop"]) await expect(chat.part(name)).toBeInViewport({ ratio: 1 });
});
