import { download, scriptAiSdk } from "./support/content.js";
import { expect, expectAccessible, test } from "./support/index.js";

async function converse(chat, asgard) {
  await chat.send("Hi");
  const run = await asgard.nextRun();
  run.text("Hello").done();
  await chat.expectState("idle");
  return `${run.id}-m0`;
}

const ratings = (asgard) => asgard.requestsTo("POST /message/feedback").map(({ body }) => body);

test("a finished reply can be copied as Markdown", async ({ page, context, asgard, openChat }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const chat = await openChat();
  await chat.send("Hi");
  const run = (await asgard.nextRun()).text("**One**").tool("Read", { file_path: "a.rs" }, "fn main() {}").text("二");
  await expect(chat.replies).toHaveCount(2);
  await expect(chat.part("message-actions")).toHaveCount(0);
  run.done();
  // Asgard cannot regenerate, and feedback is off.
  await expect(chat.part("message-actions").getByRole("button")).toHaveCount(1);
  await page.getByRole("button", { name: "Copy reply" }).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("**One**\n\n二");
});

test("a rating goes at once, a comment may follow, and both outlive a reload", async ({ page, asgard, openChat }) => {
  const chat = await openChat({ feedback: true });
  const messageId = await converse(chat, asgard);
  await chat.part("feedback-bad").dblclick();
  await expect.poll(() => ratings(asgard)).toMatchObject([{ messageId, verdict: "BAD" }]);
  await page.getByRole("textbox", { name: /comment/ }).fill("短すぎます");
  await expectAccessible(page);
  await chat.part("feedback-submit").press("Enter");
  await expect(page.getByRole("alert")).toHaveText(/Thanks/);
  await expect(chat.part("feedback-good")).toBeFocused();
  expect(ratings(asgard).map(({ comment }) => comment)).toEqual([undefined, "短すぎます"]);

  await page.reload();
  await expect(page.getByRole("button", { pressed: true })).toHaveAccessibleName("Bad response");
});

test("feedback that fails says so, keeps the comment, and does not look recorded", async ({ page, asgard, openChat }) => {
  const chat = await openChat({ feedback: true });
  await converse(chat, asgard);
  asgard.intercept("POST /message/feedback", { status: 503 }, { times: 2 });
  await chat.part("feedback-good").click();
  await expect(page.getByRole("alert")).toHaveText(/wasn’t sent.*503/);
  const comment = page.getByRole("textbox", { name: /comment/ });
  await comment.fill("Clear");
  await chat.part("feedback-submit").click();
  await expect.poll(() => ratings(asgard).length).toBe(2);
  await expect(page.getByRole("alert")).toHaveText(/wasn’t sent/);
  await expect(comment).toHaveValue("Clear");
  await expect(page.getByRole("button", { pressed: true })).toHaveCount(0);

  await chat.part("feedback-submit").click();
  await expect(page.getByRole("alert")).toHaveText(/Thanks/);
  expect(ratings(asgard).at(-1)).toMatchObject({ verdict: "GOOD", comment: "Clear" });
});

test("only the last reply can be regenerated, and a rating needs no endpoint", async ({ site, openChat }) => {
  const { config, requests } = scriptAiSdk(site);
  const chat = await openChat({ ...config, feedback: true });
  for (const text of ["One", "Two"]) await chat.send(text);
  await expect(chat.replies).toHaveText(["Reply 1", "Reply 2"]);
  await chat.part("feedback-good").first().click();
  await expect(chat.part("feedback-good").first()).toHaveAttribute("aria-pressed", "true");

  await chat.part("regenerate").dblclick();
  await expect(chat.replies).toHaveText(["Reply 1", "Reply 3"]);
  await chat.expectState("idle");
  await expect(chat.part("regenerate")).toHaveCount(1);
  expect(requests.map(({ trigger }) => trigger)).toEqual(["submit-message", "submit-message", "regenerate-message"]);
});

test("the conversation is exported under its title, in the widget's language", async ({ asgard, openChat }) => {
  const chat = await openChat({ locale: "ja-JP" });
  await expect(chat.part("export")).toHaveCount(0);
  await chat.send("直して");
  const run = (await asgard.nextRun()).emit("channel.title.update", { title: "修正" });
  run.tool("Read", { file_path: "src/a.rs" }, "fn main() {}").call("deploy").fail("No");
  run.text("**済み**").done();
  await chat.expectState("idle");
  const { name, text } = await download(chat.part("export"));
  expect(name).toBe("修正.md");
  expect(text).toMatch(/^# 修正\n\n## あなた\n\n直して\n\n## アシスタント\n\n- a\.rs を読み込み\n- deploy.*失敗.*\n\n\*\*済み\*\*\n$/);
});
