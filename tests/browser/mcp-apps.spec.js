// The official "basic" MCP App, behind `@ai-sdk/mcp` and behind AG-UI's middleware. See tests/mcp-apps/server.js.

import { getServer, startMcpApps } from "./support/example-servers.js";
import { expect, listen, readBody, respond, Site, STRICT_CSP, test as base } from "./support/index.js";

const ISO_TIME = /^\d{4}-\d\d-\d\dT/;

const test = base.extend({
  getServer,

  mcpServer: [
    async ({ getServer }, use) => {
      const server = await startMcpApps(await getServer("ag-ui"));
      await use(server);
      server.close();
    },
    { scope: "worker" },
  ],

  /** Opens the chat with a sandbox on a second origin, and has the model call the app's tool. */
  openApp: async ({ dist, site, openChat, mcpServer }, use) => {
    const sandbox = Object.assign(await Site.start(dist), { hostname: "localhost", csp: null });
    site.csp = `${STRICT_CSP}; frame-src ${sandbox.origin}`;
    await use(async (protocol, overrides = {}) => {
      const routes = protocol === "ai-sdk" && { resourceUrl: `${mcpServer.endpoint}/resource`, toolCallUrl: `${mcpServer.endpoint}/tool` };
      const mcpApps = { sandboxUrl: sandbox.url("extras/mcp-sandbox.html"), ...routes, ...overrides };
      const chat = await openChat({ protocol, endpoint: `${mcpServer.endpoint}/${protocol}`, locale: "ja-JP", mcpApps });
      await chat.send("call get-time {}");
      await expect(chat.replies).toContainText(["get-time said"]);
      await chat.expectState("idle");
      return { chat, app: chat.part("tool-app").contentFrame().frameLocator("iframe") };
    });
    await sandbox.close();
  },
});

/** Sends a JSON-RPC request from inside `app`, and resolves to the response. */
function sendRequest(app, method, params) {
  const send = (_, request) =>
    new Promise((resolve) => {
      addEventListener("message", ({ data }) => data.id === request.id && resolve(data));
      parent.postMessage(request, "*");
    });
  return app.locator("body").evaluate(send, { jsonrpc: "2.0", id: crypto.randomUUID(), method, params });
}

for (const protocol of ["ai-sdk", "ag-ui"]) {
  test(`${protocol}: an app gets its result, calls tools with approval, and follows the theme`, async ({ openApp, page, mcpServer }) => {
    const { chat, app } = await openApp(protocol);
    const time = app.locator("#server-time");
    await expect(time).toHaveText(ISO_TIME);
    const firstTime = await time.textContent();

    await page.reload();
    await expect(time).toHaveText(firstTime);
    await page.emulateMedia({ colorScheme: "dark" });
    await expect(app.locator("html")).toHaveAttribute("data-theme", "dark");
    expect((await sendRequest(app, "ui/initialize", {})).result.hostContext.locale).toBe("ja-JP");

    await app.getByText("Get Server Time").click();
    await expect(chat.part("approval")).toHaveAttribute("data-tool", "get-time");
    await chat.part("reject").click();
    await expect(time).toHaveText("[ERROR]");
    await app.getByText("Get Server Time").click();
    await chat.part("approve-always").click();
    await expect(time).toHaveText(ISO_TIME);
    expect((await sendRequest(app, "tools/call", { name: "get-time" })).result.structuredContent.time).toMatch(ISO_TIME);

    const hiddenCall = sendRequest(app, "tools/call", { name: "wipe" });
    await chat.part("approve").click();
    expect((await hiddenCall).error.message).toContain("not visible to apps");
    expect(mcpServer.countToolRuns("wipe", "all")).toBe(0);

    await app.getByText("Send Message").click();
    await expect(chat.replies.last()).toHaveText("You said: This is message text.");
    await expect(chat.part("message")).toHaveCount(4);
  });
}

test("an app reaches no storage and only the origins that it declares", { tag: "@firefox" }, async ({ openApp, site, mcpServer, problems }) => {
  problems.allow(/Content.Security.Policy/);
  const [declared, undeclared] = await Promise.all(
    [0, 1].map(() => listen((_, response) => respond(response, { headers: { "access-control-allow-origin": "*" }, body: "ok" }))),
  );
  site.route(/^\/resource$/, async (request, response) => {
    const upstream = await fetch(`${mcpServer.endpoint}/resource`, { method: "POST", body: JSON.stringify(await readBody(request)) });
    const csp = { connectDomains: [declared.origin, "*", `https://a.test ${undeclared.origin}`], resourceDomains: ["https://a.test; connect-src *"] };
    respond(response, { body: { ...(await upstream.json()), meta: { csp } } });
  });
  const { chat, app } = await openApp("ai-sdk", { resourceUrl: "/resource" });
  await expect(app.locator("#server-time")).toHaveText(ISO_TIME);

  const outcomes = await app.locator("body").evaluate(
    async (_, [declaredUrl, undeclaredUrl]) => {
      const params = { html: "Replaced", csp: { connectDomains: [undeclaredUrl] } };
      parent.postMessage({ jsonrpc: "2.0", method: "ui/notifications/sandbox-resource-ready", params }, "*");
      const attempts = [() => fetch(declaredUrl), () => fetch(undeclaredUrl), () => localStorage, () => parent.document, () => top.sessionStorage];
      return (await Promise.allSettled(attempts.map(async (attempt) => attempt()))).map(({ status }) => status);
    },
    [declared.origin, undeclared.origin],
  );
  expect(outcomes).toEqual(["fulfilled", "rejected", "rejected", "rejected", "rejected"]);

  await chat.part("composer").click();
  const message = { role: "user", content: [{ type: "text", text: "Unrequested" }] };
  expect((await sendRequest(app, "ui/message", message)).result).toEqual({ isError: true });
  expect((await sendRequest(app, "ui/unknown", {})).error.code).toBe(-32601);
  await Promise.all([declared.close(), undeclared.close()]);
});

test("a sandbox on the chat's own origin is rejected, and the ordinary row remains", async ({ openApp, page }) => {
  const error = page.waitForEvent("console", (message) => message.text().includes("sandboxUrl must be"));
  const { chat } = await openApp("ai-sdk", { sandboxUrl: "extras/mcp-sandbox.html" });
  await error;
  await expect(chat.part("tool-group")).toBeVisible();
  await expect(page.locator("iframe")).toHaveCount(0);
});
