// The Responses protocol against fastresponses, a third-party server that validates each request.

import { getServer } from "./support/example-servers.js";
import { allowCors, Chat, expect, listen, test as base } from "./support/index.js";

const test = base.extend({ getServer });

/** Runs in the host page. */
function mount() {
  const chat = window.YewChatbot.mount({ target: document.querySelector("main") });
  const definition = { name: "refund", description: "Refunds an order.", inputSchema: { type: "object" }, needsApproval: true };
  chat.registerTool(definition, ({ input }) => `Refunded ${input.order}`);
}

test("server tools, client tools, Stop and a failure survive a reload and reach the model", async ({ page, site, host, getServer }) => {
  const { endpoint } = await getServer("responses");
  host.hostname = site.hostname;
  site.file("config.json", { protocol: "responses", endpoint, model: "scripted", usage: true, allowedParents: [host.origin] });
  await page.goto(host.page(`<main style="height: 680px"></main><script src="${site.url("embed.js")}"></script><script>(${mount})()</script>`));
  const chat = new Chat(page.frameLocator("iframe"));
  const expectAnswer = async (answer) => {
    await expect(chat.replies.last()).toContainText(answer);
    await chat.expectState("idle");
  };

  await chat.send('call get_weather {"city": "台北"}');
  await expectAnswer("Cloudy in 台北");
  await expect(chat.part("tool-group")).toContainText("get_weather");
  await expect(chat.part("usage").first()).toBeVisible();

  await chat.send('call refund {"order": "A1"}');
  await chat.expectState("awaiting-approval");
  await page.reload();
  await chat.part("approve").click();
  await expectAnswer("refund said: Refunded A1");

  await chat.send('call refund {"order": "B2"}');
  await chat.expectState("awaiting-approval");
  await chat.part("stop").click();
  await chat.send("fail");
  await expect(chat.part("error")).toContainText("The scripted model failed.");

  await chat.send("recap");
  await expectAnswer(/Cloudy in 台北.*Refunded A1.*refund said: This call was stopped/s);
  await expect(chat.part("error")).toHaveCount(0);
});

test("hosted tools and a patch get their views, and citations follow Japanese text and emoji", async ({ openChat }) => {
  const text = "👨‍👩‍👧𠮷野家は安い。東京は晴れ(予報)。";
  const cite = (span, url) => {
    const start = [...text.slice(0, text.indexOf(span))].length;
    return { type: "url_citation", start_index: start, end_index: start + [...span].length, url, title: span };
  };
  const annotations = [cite("𠮷野家は安い。", "https://a.test/"), cite("東京は晴れ", "https://b.test/"), cite("東京は晴れ", "https://a.test/")];
  const results = [{ type: "text_result", title: "牛丼", url: "https://a.test/", snippet: "並盛" }];
  const output = [
    { type: "web_search_call", id: "w", status: "completed", action: { type: "search", query: "牛丼" }, results },
    { type: "apply_patch_call", call_id: "p", operation: { type: "update_file", path: "a.rs", diff: "@@\n-old\n+new\n" } },
    { type: "apply_patch_call_output", call_id: "p", status: "completed" },
    { type: "message", id: "m", role: "assistant", content: [{ type: "output_text", text, annotations }] },
  ];
  const server = await listen((request, response) => {
    if (allowCors(request, response)) return;
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ type: "response.completed", response: { output } })}\n\n`);
  });
  const chat = await openChat({ protocol: "responses", endpoint: server.origin, model: "m", locale: "en-US" });
  await chat.send("Search");
  await expect(chat.replies).toHaveText(["👨‍👩‍👧𠮷野家は安い。[1]東京は晴れ[2][1](予報)。"]);
  const listLinks = (links) => links.map((link) => link.href);
  expect(await chat.part("citation").evaluateAll(listLinks)).toEqual(["https://a.test/", "https://b.test/", "https://a.test/"]);
  await chat.expectState("idle");

  await chat.part("tool-group-title").click();
  await expect(chat.part("tool-call").locator("[data-part=diff-stat]")).toHaveAttribute("data-added", "1");
  await chat.part("tool-label").first().click();
  await expect(chat.part("search-result")).toContainText("並盛");
  await server.close();
});
