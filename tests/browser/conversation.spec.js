import { expect, test } from "./support/index.js";

test("a message is sent once and its reply streams in", { tag: "@firefox" }, async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("a < b && <img src=x>\nsecond line");
  const run = await asgard.nextRun();
  const reply = run.message().delta("Half");
  await expect(chat.replies).toHaveText(["Half"]);
  await chat.expectState("running");

  reply.delta(" and whole.").complete().done();
  await expect(chat.replies).toHaveText(["Half and whole."]);
  await chat.expectState("idle");
  expect(await chat.part("message", { role: "user" }).innerText()).toBe("a < b && <img src=x>\nsecond line");
  await expect(chat.part("composer")).toHaveValue("");
  expect(asgard.posts).toHaveLength(1);
});

test("Stop keeps what has arrived, says so, and shows no error", { tag: "@firefox" }, async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("Go");
  (await asgard.nextRun()).message().delta("So far");
  await expect(chat.replies).toHaveText(["So far"]);
  await chat.part("stop").click();

  await chat.expectState("idle");
  await expect(chat.part("message-status")).toHaveText("Stopped");
  await expect(chat.replies).toHaveText(["So far"]);
  await expect(chat.part("error")).toHaveCount(0);
  await expect(chat.part("composer")).toBeFocused();
});

test("a refused message stays, marked, until a retry delivers it", async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.part("welcome").waitFor();
  asgard.intercept("POST /message/sse", { status: 502, body: "<html><h1>Bad Gateway</h1></html>" });
  await chat.send("Hello");
  await expect(chat.part("error")).toContainText("502");
  await expect(chat.part("error")).not.toContainText("<h1>");
  await expect(chat.part("message-status")).toHaveText("Not sent");

  await chat.part("retry").click();
  (await asgard.nextRun()).text("Hi").done();
  await expect(chat.part("message")).toHaveText([/^Hello$/, /^Hi/]);
  await expect(chat.part("error")).toHaveCount(0);
});

test("an earlier failed message can still be sent again", async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.part("welcome").waitFor();
  asgard.intercept("POST /message/sse", { status: 429 });
  await chat.send("First");
  await chat.part("error").waitFor();
  await chat.send("Second");
  (await asgard.nextRun()).text("Two").done();
  await chat.expectState("idle");

  await chat.part("resend").click();
  expect((await asgard.nextRun()).request.text).toBe("First");
  await expect(chat.part("resend")).toHaveCount(0);
});

test("a failed run keeps its text and gives the server's reason", async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("Refund?");
  const run = await asgard.nextRun();
  run.message().delta("Your refund is 12");
  run.error("Quota used up");
  await expect(chat.part("error")).toContainText("Quota used up");
  await expect(chat.part("message-status")).toHaveText("Interrupted");
  await expect(chat.replies).toHaveText(["Your refund is 12"]);
});

test("a cut connection says that it is reconnecting", async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("Go");
  const run = await asgard.nextRun();
  const reply = run.message().delta("One");
  await expect(chat.replies).toHaveText(["One"]);
  const { promise: held, resolve: release } = withResolvers();
  asgard.intercept("GET /message/sse", () => held);
  run.cut();
  await expect(chat.part("reconnecting")).toBeVisible();

  release();
  reply.delta(" two").complete().done();
  await expect(chat.replies).toHaveText(["One two"]);
  await expect(chat.part("reconnecting")).toHaveCount(0);
});

test("reset asks first, and only a yes deletes", async ({ page, asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("Hello");
  (await asgard.nextRun()).text("Hi").done();
  await chat.expectState("idle");

  await chat.part("reset").click();
  await page.keyboard.press("Escape");
  await expect(chat.part("reset-confirm")).toHaveCount(0);
  await expect(chat.part("reset")).toBeFocused();
  await chat.part("reset").click();
  await chat.part("composer").click();
  await expect(chat.part("reset-confirm")).toHaveCount(0);
  await expect(chat.part("message")).toHaveCount(2);

  await chat.part("reset").click();
  await chat.part("reset-confirm").dblclick();
  await expect(chat.part("message")).toHaveCount(0);
  await expect.poll(() => asgard.requestsTo("DELETE /channel").length).toBe(1);
});

test("reasoning is open while it streams, then folds and can be read again", async ({ asgard, openChat }) => {
  const chat = await openChat();
  await chat.send("Think");
  const run = await asgard.nextRun();
  const thinking = run.message({ kind: "message.thinking" }).delta("Weighing it up");
  await expect(chat.part("reasoning")).toHaveText(/Thinking….*Weighing it up/s);

  thinking.complete().text("Done.").done();
  await expect(chat.part("reasoning")).toHaveText(/^Thought for (a moment|\d+ seconds?)$/);
  await chat.part("reasoning").locator("summary").click();
  await expect(chat.part("reasoning")).toContainText("Weighing it up");
});

test("a hidden call shows that work goes on, and leaves no gap", async ({ asgard, startReply }) => {
  const { chat, run } = await startReply({ toolGroup: "hidden" });
  const call = run.call("Read", { file_path: "a.rs" });
  await chat.part("message", { role: "assistant" }).waitFor({ state: "attached" });
  await expect(chat.part("typing")).toBeVisible();
  call.complete("ok").done();
  asgard.onRun = (next) => next.done();
  await chat.send("More");
  const sent = chat.part("message", { role: "user" });
  await expect(sent).toHaveCount(2);
  const [first, second] = await Promise.all([0, 1].map((index) => sent.nth(index).boundingBox()));
  expect(second.y - first.y - first.height).toBe(16);
});

test("hidden calls do not show through the files that they changed", async ({ startReply }) => {
  const { chat, run } = await startReply({ toolGroup: "hidden" });
  run.tool("Write", { file_path: "notes.txt", content: "x" }, "ok").text("Saved.").done();
  await chat.part("message-actions").waitFor();
  await expect(chat.part("files-changed")).toBeHidden();
});

test("a starter is sent, the channel's title shows, and a suggestion fills the draft", async ({ asgard, openChat }) => {
  const chat = await openChat({ title: "Acme", welcome: "Ask us anything", starterPrompts: ["Where is my order?"] });
  await expect(chat.part("title")).toHaveText("Acme");
  await expect(chat.part("welcome")).toHaveText("Ask us anything");
  await chat.part("starter").click();
  const run = await asgard.nextRun();
  expect(run.request.text).toBe("Where is my order?");
  run.text("On its way.").emit("channel.title.update", { title: "Order 42" });
  run.emit("prompt_suggestion", { suggestion: "When will it arrive?" }).done();

  await expect(chat.part("channel-title")).toHaveText("Order 42");
  await expect(chat.part("starter")).toHaveCount(0);
  await chat.part("suggestion").click();
  await expect(chat.part("composer")).toHaveValue("When will it arrive?");
  expect(asgard.posts).toHaveLength(1);
});

function withResolvers() {
  let resolve;
  return { promise: new Promise((settle) => (resolve = settle)), resolve };
}
