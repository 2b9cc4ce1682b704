// The manual's snippets, read from its pages and run. Only their addresses are changed, to those of the test's servers.

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { CONFIGS, prose, snippet } from "../manual/pages.js";
import { hasNginx, serve, startNginx } from "../manual/servers.js";
import { test as base } from "./support/embedding.js";
import { Chat, expect, part, readBody, respond } from "./support/index.js";
import { startOpenAi } from "./support/openai.js";
import { relay } from "./support/relay.js";
import { putRecords, records } from "./support/storage.js";

const test = base.extend({
  /** Moves a snippet's chat and host page to `site` and `host`. */
  local: async ({ site, host }, use) => {
    await use((text) => text.replaceAll("https://chat.example.com", site.origin).replaceAll("https://www.example.com", host.origin));
  },

  /** Waits for a server to start, and closes it after the test. */
  started: async ({}, use) => {
    const servers = [];
    await use(async (server) => servers.at(servers.push(await server) - 1));
    for (const server of servers) await server.close();
  },
});

test("the example agent answers on one's own machine, and behind the README's tag", async ({ page, site, host, dist, local, started }) => {
  // `./dev test` has run the first line.
  const [, start] = snippet("examples/ai-sdk-server/README.md", "npm start").split("\n");
  const agent = await started(serve(start, "examples/ai-sdk-server"));
  const folder = await started(serve(snippet("docs/embedding.md", "http.server").replace("8000", "0").replace("dist", dist)));
  const [, link, message] = /Open <(.*)> and send\s`(.*?)`/.exec(prose("docs/embedding.md"));
  await page.goto(link.replace("http://127.0.0.1:8000", folder.origin).replace("http://127.0.0.1:8787", agent.origin));
  await new Chat(page).send(message);
  await expect(new Chat(page).replies).toContainText("Cloudy in Lille");

  site.file("config.json", local(snippet("README.md", "allowedParents")).replace("https://api.example.com", `${agent.origin}/api`));
  await page.goto(host.page(local(snippet("README.md", "<script"))));
  await part(page, "launcher").click();
  const chat = new Chat(page.frameLocator("iframe"));
  await chat.send("Hello");
  await expect(chat.replies).toHaveText("You said: Hello");
});

test("every config.json opens a chat, with no complaint", async ({ page, asgard, openChat }) => {
  const warnings = [];
  page.on("console", (message) => message.text().startsWith("yew-chatbot:") && warnings.push(message.text()));
  for (const { page: source, text } of CONFIGS) {
    await openChat({ ...JSON.parse(text), endpoint: asgard.endpoint, persist: "none" });
    expect(warnings, source).toEqual([]);
  }
});

test("the launcher's tag, the script and the plain frame each show a chat", async ({ page, site, host, asgard, local }) => {
  site.file("config.json", { ...JSON.parse(local(snippet("docs/embedding.md", "$schema"))), endpoint: asgard.endpoint });
  const chat = new Chat(page.frameLocator("iframe"));

  await page.goto(host.page(local(snippet("docs/embedding.md", "data-auto"))));
  await expect(part(page, "launcher")).toHaveCSS("background-color", "rgb(15, 118, 110)");

  await page.goto(host.page(local(snippet("docs/embedding.md", "<div id="))));
  await expect(chat.part("title")).toHaveText("ヘルプ");

  await page.goto(host.page(local(snippet("docs/embedding.md", "<iframe"))));
  await expect(chat.part("chatbot")).toHaveAttribute("data-theme", "dark");
});

test("the client tool fills the cart once it is approved", async ({ page, host, openHost, mount, started }) => {
  const cart = [];
  host.route(/^\/cart$/, async (request, response) => respond(response, { body: { count: cart.push(await readBody(request)) } }));
  const { endpoint } = await started(startOpenAi());
  const chat = await openHost({ config: { protocol: "openai", endpoint, model: "scripted" } });
  await mount();
  await page.addScriptTag({ content: snippet("docs/embedding.md", "registerTool") });
  await chat.send('call addToCart {"sku": "TEA-12"}');
  await chat.part("approve").click();
  await expect(chat.replies).toHaveText("addToCart said: Added.");
  expect(cart).toEqual([{ sku: "TEA-12" }]);
});

test("labels, variants, messages and styles take effect", async ({ site, startReply }) => {
  site.file("brand.css", snippet("docs/theming.md", ":root") + snippet("docs/theming.md", "border-radius"));
  const { chat, run } = await startReply({
    ...JSON.parse(snippet("docs/rendering.md", "toolLabels")),
    ...JSON.parse(snippet("docs/rendering.md", "toolVariants")),
    ...JSON.parse(snippet("docs/languages.md", "messages")),
    stylesheet: "brand.css",
    theme: "dark",
  });
  run.tool("getWeather", { place: { city: "Lille" } }, "Cloudy").tool("edit_file", { path: "a.rs", old: "a", new: "b" }, "ok");
  run.askConsent(run.call("searchDocs", { query: "returns" }));
  await expect(chat.part("tool-label")).toHaveText(["Weather in Lille", "Edited a.rs", "Search for returns"]);
  await expect(chat.part("approve")).toHaveText("Go ahead");
  await expect(chat.part("chatbot")).toHaveCSS("background-color", "rgb(0, 0, 0)");
  await expect(chat.part("chatbot")).toHaveCSS("font-family", /Georgia/);
  await expect(chat.part("send")).toHaveCSS("border-radius", "4px");
});

test("the JavaScript renderer hides, replaces and retitles a group", async ({ site, startReply }) => {
  site.file("renderers.js", snippet("docs/rendering.md", "export function"));
  const { chat, run } = await startReply({ renderers: "renderers.js" });
  run.tool("Read", { file_path: "a.rs" }, "old").text("Read it.");
  await expect(chat.replies).toHaveText("Read it.");
  await expect(chat.part("tool-group")).toHaveCount(0);
  const call = run.tool("Read", { file_path: "b.rs" }, "old").call("Bash", { command: "make" });
  await expect(chat.part("thread")).toContainText("1 / 2");
  call.fail("No rule");
  await expect(chat.part("tool-group-title")).toHaveText("Something failed");
  await expect(chat.part("thread")).not.toContainText("1 / 2");
});

test("the CORS headers let every request of a conversation through", async ({ host, asgard, openChat, local }) => {
  const headers = local(snippet("docs/deployment.md", "Access-Control-Allow-Origin")).trim().split("\n");
  asgard.allowsCors = false;
  host.route(/^\/bot\//, (request, response) => {
    for (const line of headers) response.setHeader(...line.split(": "));
    return relay(request, response, asgard);
  });
  const chat = await openChat({ endpoint: `${host.origin}/bot`, apiKey: "key", identityHint: 7, headers: { Authorization: "Bearer 1" } });
  await chat.send("Hello");
  const run = await asgard.nextRun();
  run.text("One.");
  await expect(chat.replies).toHaveText(["One."]);
  run.cut().text("Two.").done();
  await expect(chat.replies).toHaveText(["One.", "Two."]);
  await chat.part("reset").click();
  await chat.part("reset-confirm").click();
  await expect.poll(() => asgard.requestsTo("DELETE /channel")).toHaveLength(1);
});

test("nginx serves the chat under its policy, and adds the model's key", async ({ page, site, host, dist, local, started }, { outputDir }) => {
  test.skip(!hasNginx, "./dev test unpacks nginx only where there is apt-get");
  // The model says a word and then falls silent, so a proxy that buffers would show nothing.
  site.route(/^\/v1\/chat\/completions$/, ({ headers }, response) => {
    const chunk = { choices: [{ delta: { content: `Got ${headers.authorization} here. ` } }] };
    response.writeHead(200, { "content-type": "text/event-stream" }).write(`data: ${JSON.stringify(chunk)}\n\n`);
  });
  const settings = local(snippet("docs/deployment.md", "proxy_pass"))
    .replace("/srv/chat/dist", resolve(dist))
    .replace(/(?<=proxy_pass )https:\/\/[^/]+/, site.origin);
  const { origin } = await started(startNginx(outputDir, settings));
  await page.route("**/config.json", (route) => route.fulfill({ body: local(snippet("docs/deployment.md", "your-model")) }));

  const program = page.waitForResponse(/_bg\.wasm$/);
  await page.goto(host.page(`<iframe src="${origin}/chat/" width="420" height="640"></iframe>`));
  const chat = new Chat(page.frameLocator("iframe"));
  await chat.send("Hello");
  await expect(chat.replies).toContainText("Got Bearer YOUR_KEY");
  expect((await program).headers()).toMatchObject({
    "content-type": "application/wasm",
    "cache-control": expect.stringContaining("immutable"),
    "content-security-policy": expect.stringContaining("default-src 'none'"),
  });
});

test("the stored record appends to a text", async ({ page, site, openChat }) => {
  const config = { protocol: "ai-sdk", persist: "local" };
  await (await openChat(config)).part("composer").fill("A draft, so that something is stored");
  await expect.poll(() => records(page)).not.toEqual({});
  await page.goto(site.page("Elsewhere", "other.html"));
  const stored = await records(page);
  const head = Object.keys(stored).find((key) => key.endsWith("/head"));
  const first = [[[], 0, { message: { id: "r1", role: "assistant", segments: [] } }], [[0], 0, { text: { content: "Some text" } }]];
  await putRecords(page, {
    [head]: JSON.stringify({ ...JSON.parse(stored[head]), messages: 1 }),
    [head.replace(/head$/, "m0.0")]: JSON.stringify(first),
    [head.replace(/head$/, "m0.1")]: snippet("docs/storage.md", " and more"),
  });
  await expect((await openChat(config)).replies).toHaveText("Some text and more");
});

base("the command for the extras writes those of the build", ({}, { outputDir }) => {
  // `./dev test` has run the first line.
  const [, command] = snippet("docs/markdown.md", "extras.js").split("\n");
  execFileSync("bash", ["-ec", command.replace("../my-app", outputDir)]);
  expect(readdirSync(`${outputDir}/extras`)).toEqual(expect.arrayContaining(["highlight.js", "hljs.js", "maths.js", "temml.js"]));
});
