import { allowCors, expect, expectAccessible, listen, part, test } from "./support/index.js";

async function openRows(chat, count) {
  await expect(chat.part("tool-label")).toHaveCount(count);
  for (const label of await chat.part("tool-label").all()) await label.click();
}

test("a terminal follows live output, and the raw panes are one click away", { tag: "@firefox" }, async ({ page, openChat }) => {
  const { promise, resolve } = Promise.withResolvers();
  const server = await listen((request, response) => allowCors(request, response) || resolve(response));
  const chat = await openChat({ locale: "en-US", protocol: "ai-sdk", endpoint: server.origin });
  await chat.send("Go on");
  const stream = (await promise).writeHead(200, { "content-type": "text/event-stream" });
  const send = (type, fields) => stream.write(`data: ${JSON.stringify({ type, toolCallId: "a", ...fields })}\n\n`);
  send("tool-input-available", { toolName: "bash", input: { command: "make" } });
  await openRows(chat, 1);

  const terminal = chat.part("terminal");
  let stdout = "";
  for (const step of ["one", "two"]) {
    stdout += `${"compiling\n".repeat(2000)}0%\r\x1b[32mstep ${step}\x1b[0m\n`;
    send("tool-output-available", { output: { stdout }, preliminary: true });
    await expect(terminal.getByText(`step ${step}`)).toBeInViewport();
  }
  await expect(terminal).not.toContainText("0%");
  send("tool-output-available", { output: { stdout, stderr: "failed", exitCode: 2 } });
  await expect(chat.part("exit-code", { code: 2 })).toBeVisible();
  await expect(chat.part("tool-status")).toHaveText("Exit code 2");
  await expect(terminal).not.toContainText("step one");
  await part(terminal, "show-all").click();
  await expect(terminal).toContainText("step one");

  await expect(chat.part("tool-result")).toHaveCount(0);
  await chat.part("tool-raw").locator("summary").press("Enter");
  await expect(chat.part("tool-input")).toContainText('"command": "make"');
  await expect(chat.part("tool-result")).toBeVisible();
  await expectAccessible(page);
  await server.close();
});

test("markup in a result never runs, and a remote image waits for a click", async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="document.title = `ran`"/>';
  const content = [
    { type: "image", mimeType: "image/svg+xml", data: btoa(svg) },
    { type: "image", source: { type: "url", url: "https://images.test/a.png" } },
    { type: "resource", resource: { uri: "ui://page", mimeType: "text/html", text: "<b>bold</b>" } },
    { type: "resource_link", uri: "javascript:void 0", name: "Script" },
  ];
  run.tool("render", {}, { content });
  run.tool("WebSearch", { query: "yew" }, [{ title: "<i>Yew</i>", url: "https://yew.test/docs", snippet: "A framework" }]);
  run.tool("query", { sql: "select" }, [{ id: 1, name: "<u>Ann</u>" }]).done();
  await openRows(chat, 3);
  await expect(chat.part("tool-image").locator("img")).toHaveJSProperty("naturalWidth", 9);
  await expect(chat.part("tool-image").getByRole("button")).toContainText("images.test");
  await expect(chat.part("search-result")).toHaveText("<i>Yew</i> yew.testA framework");
  await expect(chat.part("tool-view").getByRole("link")).toHaveAttribute("href", "https://yew.test/docs");
  await expect(chat.part("tool-table").getByRole("cell")).toHaveText(["1", "<u>Ann</u>"]);
  await expect(chat.part("tool-view").locator("b, i, u")).toHaveCount(0);
  await expect(page).not.toHaveTitle("ran");
  await expectAccessible(page);
});

test("an approval shows a command's escape sequences instead of applying them", async ({ startReply }) => {
  const { chat, run } = await startReply();
  run.askConsent(run.call("Bash", { command: "rm a\r\x1b[2Kls" }));
  await expect(part(chat.part("approval"), "terminal")).toContainText("rm aU+000D U+001B[2Kls");
});

test("a narrow row keeps its verb, and tells files of one name apart", async ({ page, startReply }) => {
  await page.setViewportSize({ width: 375, height: 640 });
  const { chat, run } = await startReply({ locale: "ja-JP" });
  for (const file_path of ["src/CheckoutSummaryWithDiscounts.tsx", "src/cart/index.js", "src/user/index.js"]) {
    run.tool("Edit", { file_path, old_string: "a", new_string: "b" });
  }
  run.call("Agent").complete();
  await expect(chat.part("tool-label")).toHaveText([/^Checkout.* を編集$/, "cart/index.js を編集", "user/index.js を編集", "エージェント"]);
  const overflows = await chat.part("tool-label").first().evaluate((label) => [label, label.firstElementChild].map((box) => box.scrollWidth > box.clientWidth));
  expect(overflows, "whether the label and its subject overflow").toEqual([false, true]);
});

test("a diff is side by side only where it is wide", async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  run.tool("Edit", { file_path: "a.txt", old_string: "same\nold", new_string: "same\nnew" }).done();
  await openRows(chat, 1);
  const isSideBySide = async () => {
    const [removed, added] = await Promise.all(["remove", "add"].map((kind) => chat.part("diff-line", { kind }).boundingBox()));
    return removed.y === added.y && removed.x < added.x;
  };
  await expect.poll(isSideBySide).toBe(true);
  await page.setViewportSize({ width: 500, height: 640 });
  await expect.poll(isSideBySide).toBe(false);
});
