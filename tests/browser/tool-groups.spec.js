import { allowCors, expect, expectAccessible, listen, part, test } from "./support/index.js";

const summary = (details) => details.locator("> summary");

test("calls group between texts, in the order in which they started", { tag: "@firefox" }, async ({ startReply }) => {
  const { chat, run } = await startReply();
  run.text("Looking.");
  const [a, b, c] = ["a", "b", "a"].map((name) => run.call("Read", { file_path: `src/${name}.rs` }));
  await expect(chat.part("tool-label")).toHaveText(["Reading a.rs", "Reading b.rs", "Reading a.rs"]);
  c.complete("third");
  a.complete("first");
  b.complete("second");
  await expect(chat.part("tool-label")).toHaveText(["Read a.rs", "Read b.rs", "Read a.rs"]);
  await expect(chat.part("tool-group-title")).toHaveText("3 steps · Processed 2 files");
  await expect(chat.part("tool-view")).toHaveCount(0);

  run.text("Found it.").done();
  await expect(chat.part("tool-call")).toHaveCount(0);
  await chat.part("tool-group-title").click();
  for (const row of await chat.part("tool-call").all()) await summary(row).click();
  await expect(chat.part("file-view")).toContainText(["first", "second", "third"]);
});

test("the status follows the flag, and a folded group tells of a failure", async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  run.call("lint", { path: "a" }).fail("All good");
  run.tool("lint", { path: "b" }, "0 errors found").tool("lint", { path: "c" }, { error: "No such file" });
  await expect(chat.part("tool-status")).toHaveText(["Failed", "Done", "Failed"]);
  await summary(chat.part("tool-call").first()).click();
  await expect(chat.part("tool-result")).toContainText("All good");
  await expectAccessible(page);

  await chat.part("tool-group-title").click();
  run.text("Next.").tool("Skill", { skill: "pdf" }).text("Finished.").done();
  await expect(chat.part("tool-group-title")).toHaveText(["3 steps", "1 step · Used 1 skill"]);
  await expect(chat.part("tool-group")).toContainText(["2 failed", "Ran skill pdf"]);
});

test("what the reader opens or closes stays that way", async ({ startReply }) => {
  const { chat, run } = await startReply();
  const [first, second] = [0, 1].map((index) => chat.part("tool-group").nth(index));
  const row = part(first, "tool-call").first();
  const slow = run.call("search", { query: "one" });
  await summary(row).click();
  for (let index = 0; index < 30; index++) run.tool("search", { index });
  slow.complete("Found");
  run.text("More.").call("search", { query: "two" });
  await summary(second).click();
  run.tool("search", { query: "three" }).done();
  await chat.expectState("idle");

  await expect(first).toHaveAttribute("open");
  await expect(second).not.toHaveAttribute("open");
  await expect(chat.part("tool-result")).toContainText(["Found"]);
  await summary(first).click();
  await expect(chat.part("tool-call")).toHaveCount(0);
  await summary(first).click();
  await expect(row).toHaveAttribute("open");
});

test("the keyboard opens rows, skips empty ones and keeps its place", async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  const calls = [run.call("ping"), run.call("search", { query: "yew" })];
  await expect(chat.part("tool-call")).toHaveCount(2);
  await summary(chat.part("tool-group")).focus();
  await page.keyboard.press("Tab");
  const row = chat.part("tool-call", { tool: "search" });
  await expect(summary(row)).toBeFocused();

  for (const call of calls) call.complete(null);
  run.text("Finished.").done();
  await chat.expectState("idle");
  await page.keyboard.press("Enter");
  await expect(part(row, "tool-input")).toContainText('"query": "yew"');
});

test("a running call counts its seconds, and Stop ends it", async ({ startReply }) => {
  const { chat, run } = await startReply();
  run.call("Edit", { file_path: "a.rs", old_string: "a", new_string: "b" });
  await expect(chat.part("tool-time")).toHaveText(/^\d+s$/);
  await expect(chat.part("tool-status").locator(".ycb-spinner")).not.toHaveCSS("animation-name", "none");
  await chat.part("stop").click();
  await expect(chat.part("tool-status")).toHaveText("Outcome unknown");
  await expect(chat.part("tool-label")).toHaveText("May have edited a.rs");
  await expect(chat.part("thread").locator(".ycb-spinner")).toHaveCount(0);
});

test("a row that is opened before its input has arrived stays open and fills", async ({ site, openChat }) => {
  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  const server = await listen((request, response) => allowCors(request, response) || answer(response));
  site.csp = null;
  const chat = await openChat({ locale: "en-US", protocol: "ai-sdk", endpoint: server.origin });
  await chat.send("Go on");
  const stream = (await answered).writeHead(200, { "content-type": "text/event-stream" });
  const send = (type, fields) => stream.write(`data: ${JSON.stringify({ type, toolCallId: "a", toolName: "find", ...fields })}\n\n`);

  send("tool-input-start");
  send("tool-input-delta", { inputTextDelta: '{"city' });
  await summary(chat.part("tool-call")).click();
  await expect(chat.part("tool-call")).toContainText("The input is still arriving.");
  send("tool-input-available", { input: { city: "台南" } });
  await expect(chat.part("tool-input")).toContainText('"city": "台南"');
  await expect(summary(chat.part("tool-call"))).toBeFocused();
  await server.close();
});

test("payloads are text, and wide ones stay inside the chat", async ({ page, startReply }) => {
  await page.setViewportSize({ width: 320, height: 640 });
  const { chat, run } = await startReply();
  const markup = "<img src=x onerror=alert(1)> Vec<Order> && b";
  run.tool(markup, { path: "/deep".repeat(60) }, { city: "台南", log: `one\n${markup}` });
  run.tool("Bash", { command: "漢🌤".repeat(100) }, "").tool("ping", {}, "").done();
  await expect(chat.part("tool-label").first()).toHaveText(markup);
  for (const row of await chat.part("tool-call").all()) await summary(row).click();
  expect(await chat.part("tool-result").first().innerText()).toContain(`one\n${markup}`);
  await expect(chat.part("tool-result")).toContainText(['"city": "台南"', "Empty"]);
  await expect(chat.part("terminal")).toContainText("No output");
  await expect(page.locator("img")).toHaveCount(0);
  expect(await chat.part("thread").evaluate((thread) => thread.scrollWidth - thread.clientWidth)).toBe(0);
});

test("a 3 MB result is drawn in part, and can be copied or shown whole", async ({ context, page, startReply }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const { chat, run } = await startReply();
  const log = `${`${"0123456789".repeat(30)}\n`.repeat(10_000)}The end`;
  run.tool("fetch_log", { job: 7 }, log).done();
  await summary(chat.part("tool-call")).click();
  const result = chat.part("tool-result");
  await expect(part(result, "show-all")).toBeVisible();
  expect((await result.textContent()).length).toBeLessThan(50_000);

  await part(result, "copy").click();
  await expect.poll(() => page.evaluate(async () => (await navigator.clipboard.readText()).length)).toBe(log.length);
  await part(result, "show-all").click();
  await expect.poll(() => result.evaluate((pane) => pane.textContent.endsWith("The end")), { timeout: 20_000 }).toBe(true);
  await expect(result.getByRole("group")).toBeFocused();
});

test("config.json labels one's own tools and gives them a diff", async ({ startReply }) => {
  const { chat, run } = await startReply({
    locale: "zh-TW",
    toolLabels: { searchDocs: { "zh-TW": "搜尋「{query}」" } },
    toolVariants: { edit_file: { variant: "edit", arguments: { file_path: "path", old_string: "old", new_string: "new" } } },
  });
  run.tool("searchDocs", { query: "退款" }).tool("edit_file", { path: "a/b.md", old: "一", new: "二" }).done();
  await expect(chat.part("tool-label")).toHaveText(["搜尋「退款」", "編輯 b.md"]);
  await expect(chat.part("tool-group-title")).toHaveText("2 個步驟 · 處理 1 個檔案");
  await expect(part(chat.part("tool-call", { variant: "edit" }), "diff-stat")).toHaveText("+1 −1");
});
