// The npm tarball, installed outside the checkout, with the recipes of docs/npm.md and docs/recipes.md.

import { readdir, readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { SCRIPTED_BACKEND } from "../../npm/serve/scripted-agent.js";
import { installPackage, runShell, writeFiles } from "../install/npm.js";
import { snippet } from "../manual/pages.js";
import { serve } from "../manual/servers.js";
import { Chat, expect, part, Site, test as base } from "./support/index.js";

const test = base.extend({
  /** The directory of an app that has run the manual's install commands. */
  app: [
    async ({}, use) => {
      const { workspace, app } = await installPackage(process.env.CHATBOT_DIST ?? "dist");
      await use(app);
      await rm(workspace, { recursive: true });
    },
    { scope: "worker", timeout: 180_000 },
  ],

  /** Serves a directory of the app, with the scripted agent at /api/chat. */
  serveDirectory: async ({ app }, use) => {
    let site;
    await use(async (directory) => {
      site = Object.assign(await Site.start(join(app, directory)), { csp: null });
      site.route(/^\/api\/chat/, (request, response) => {
        request.url = request.url.replace("/api", "/backend");
        return SCRIPTED_BACKEND.handleRequest(request, response);
      });
      return site;
    });
    await site?.close();
  },

  /** Starts a command in the app, and gives the origin that it prints. */
  startCommand: async ({ app }, use) => {
    const servers = [];
    await use(async (command) => servers[servers.push(await serve(`unset CHATBOT_DIST; ${command}`, app)) - 1].origin);
    for (const server of servers) server.close();
  },
});

// In one worker, so that the package is installed once.
test.describe.configure({ mode: "default", timeout: 180_000 });

const formatPage = (script) => `<!doctype html><title>App</title><div id="root"></div><script type="module" src="${script}"></script>`;

test("the package imports on a server, copies safely, and serves a scripted agent", async ({ page, app, startCommand }) => {
  const manifest = JSON.parse(await readFile(join(app, "node_modules/yew-chatbot/package.json")));
  expect([manifest.dependencies, manifest.peerDependencies]).toEqual([undefined, undefined]);
  await writeFiles(app, {
    "server-render.js": `import { mount } from "yew-chatbot"; import "yew-chatbot/element";
      try { mount({ baseUrl: "/chat/" }) } catch ({ message }) { console.log(message) }`,
    "own/index.html": "Ours",
    "upgraded/config.json": "{}",
    "upgraded/chatbot-0123_bg.wasm": "",
  });
  expect(await runShell("node server-render.js", app)).toContain("needs a browser");

  const runCli = (args) => runShell(`node_modules/.bin/yew-chatbot ${args}`, app);
  await expect(runCli("copy own")).rejects.toThrow("is not the widget's");
  await expect(runCli("serve --endpoint http://127.0.0.1/api")).rejects.toThrow("--protocol must be one of");
  expect(await runCli("acp --help")).toContain("ACP agent");
  await runCli("copy upgraded");
  expect((await readdir(join(app, "upgraded"))).sort()).toEqual([...(await readdir(join(app, "public/chat"))), "config.json"].sort());

  const origin = await startCommand("node_modules/.bin/yew-chatbot serve");
  expect((await fetch(`${origin}/backend/chat`, { headers: { origin: "http://other.test" } })).status).toBe(403);
  await page.goto(origin);
  const chat = new Chat(page);
  await page.getByRole("button", { name: "Run the tests" }).click();
  await chat.part("approve").click();
  await expect(chat.replies).toHaveText(["The test passes."]);
});

test("the React and Vue recipes chat, under StrictMode and with checked types", async ({ page, app, serveDirectory }) => {
  await writeFiles(app, {
    "Support.tsx": snippet("docs/npm.md", "useRef"),
    "Support.vue": snippet("docs/npm.md", "<template>"),
    "ChatLauncher.jsx": snippet("docs/npm.md", "use client"),
    "recipe.config.js": snippet("docs/npm.md", "isCustomElement"),
    "vite.config.js": `import recipe from "./recipe.config.js";
      export default { ...recipe, build: { outDir: "vite-out", minify: false, rolldownOptions: { input: ["react.html", "vue.html"] } } };`,
    "react.html": formatPage("/react.jsx"),
    "react.jsx": `import { StrictMode, useEffect } from "react"; import { createRoot } from "react-dom/client";
      import ChatLauncher from "./ChatLauncher.jsx"; import Support from "./Support.tsx";
      const EffectCounter = () => useEffect(() => void (window.effectCount = (window.effectCount ?? 0) + 1), []);
      const root = createRoot(document.getElementById("root"));
      window.renderApp = (userId) => root.render(<StrictMode><Support userId={userId} /><ChatLauncher /><EffectCounter /></StrictMode>);
      window.renderApp("ann");`,
    "vue.html": formatPage("/vue.js"),
    "vue.js": 'import { createApp } from "vue"; import Support from "./Support.vue"; createApp(Support).mount("#root");',
    "misuse.ts": `import { mount } from "yew-chatbot";
      // @ts-expect-error
      mount({ baseUrl: "/chat/", theme: "drak" }).on("toolCall", ({ conversationId, input }) => [conversationId, input]);`,
  });
  await runShell("tsc --noEmit --strict --jsx react-jsx --module preserve --target esnext Support.tsx misuse.ts", app);
  // StrictMode runs effects twice only in a development build.
  await runShell("NODE_ENV=development vite build", app);
  const site = await serveDirectory("vite-out");
  const chat = new Chat(page.frameLocator("yew-chatbot iframe"));

  await page.goto(site.url("react.html"));
  await page.getByRole("button", { name: "Track my order" }).click();
  await expect(chat.replies.first()).toHaveText("You said: Where is my order?");
  await expect(page.getByText("2 messages")).toBeVisible();
  expect(await page.evaluate(() => window.effectCount)).toBe(2);
  await expect(part(page, "launcher")).toHaveCount(1);
  await page.evaluate(() => window.renderApp("bob"));
  await expect(chat.replies).toHaveCount(0);

  await page.goto(site.url("vue.html"));
  await chat.send("Fix the typo in greet.js");
  await expect(page.getByText("Last tool: Edit")).toBeVisible();
  await page.getByRole("button", { name: "Dark theme" }).click();
  await expect(chat.part("chatbot")).toHaveAttribute("data-theme", "dark");
  await expect(chat.replies).toHaveText(["I changed Helo to Hello."]);
});

test("the Next.js recipe prerenders, and keeps its conversation across a navigation", async ({ page, app, serveDirectory }) => {
  await writeFiles(app, {
    // The frameworks are behind a symbolic link, which Turbopack follows only inside its root.
    "next/next.config.js": 'export default { output: "export", trailingSlash: true, turbopack: { root: "/" } };',
    "next/app/ChatLauncher.jsx": snippet("docs/npm.md", "use client"),
    "next/app/layout.jsx": `import ChatLauncher from "./ChatLauncher.jsx";
      export default ({ children }) => <html lang="en"><body>{children}<ChatLauncher /></body></html>;`,
    "next/app/page.jsx": 'import Link from "next/link"; export default () => <Link href="/orders/">Orders</Link>;',
    "next/app/orders/page.jsx": "export default () => <h1>Your orders</h1>;",
  });
  await runShell("ln -s ../public next/public; next build next", app);
  const site = await serveDirectory("next/out");
  await page.goto(site.url());
  await part(page, "launcher").click();
  const chat = new Chat(page.frameLocator("iframe"));
  await chat.send("Hello");
  await page.getByRole("link", { name: "Orders" }).click();
  await expect(page.getByRole("heading", { name: "Your orders" })).toBeVisible();
  await expect(chat.replies.first()).toHaveText("You said: Hello");
});

test("the element names a wrong baseUrl, and leaks nothing in 100 mounts", async ({ page, context, serveDirectory }) => {
  const site = await serveDirectory(".");
  const script = '<script type="module" src="/node_modules/yew-chatbot/npm/browser/element.js"></script>';
  await page.goto(site.page(`<yew-chatbot base-url="/wrong" protocol="ai-sdk" endpoint="/api/chat"></yew-chatbot>${script}`));
  await expect(page.getByRole("alert")).toContainText(/Check baseUrl.*\/wrong\/index\.html/);
  await page.locator("yew-chatbot").evaluate((element) => ((element.baseUrl = "/public/chat"), element.setDraft("Hello")));
  await expect(new Chat(page.frameLocator("iframe")).part("composer")).toHaveValue("Hello");

  const devtools = await context.newCDPSession(page);
  const countLeftovers = async (mountCount) => {
    const timerCount = await page.evaluate(async (mountCount) => {
      const timers = new Set();
      const { setTimeout, clearTimeout } = window;
      window.setTimeout = (...args) => [...timers.add(setTimeout(...args))].at(-1);
      window.clearTimeout = (id) => (timers.delete(id), clearTimeout(id));
      const element = (window.element ??= document.querySelector("yew-chatbot"));
      element.remove();
      for (let index = 0; index < mountCount; index++) {
        document.body.append(element);
        await null;
        if (!element.shadowRoot.querySelector("iframe")) throw new Error("The element did not mount");
        element.remove();
      }
      Object.assign(window, { setTimeout, clearTimeout });
      return timers.size;
    }, mountCount);
    await devtools.send("HeapProfiler.collectGarbage");
    return { timerCount, frameCount: page.frames().length, listenerCount: (await devtools.send("Memory.getDOMCounters")).jsEventListeners };
  };
  const { listenerCount } = await countLeftovers(1);
  const leftovers = await countLeftovers(100);
  expect(leftovers).toMatchObject({ timerCount: 0, frameCount: 1 });
  expect(leftovers.listenerCount).toBeLessThanOrEqual(listenerCount);
  expect(site.requests.filter((path) => path.startsWith("/api"))).toEqual([]);
});

test("the MCP recipe runs a tool after approval, through the proxy of serve", async ({ page, app, startCommand }) => {
  await writeFiles(app, {
    "orders.js": snippet("docs/recipes.md", "McpServer"),
    "backend.js": snippet("docs/recipes.md", "createMCPClient"),
    "model.js": `export { scriptedModel as model } from "${pathToFileURL(resolve("examples/ai-sdk-server/scripted-model.js"))}";`,
  });
  const backendOrigin = await startCommand("node backend.js");
  await page.goto(await startCommand(snippet("docs/recipes.md", "--endpoint").replace("http://127.0.0.1:3000", backendOrigin)));
  const chat = new Chat(page);
  await chat.send('call cancel_order {"id": "A7"}');
  await chat.part("approve").click();
  await expect(chat.replies).toContainText("cancel_order said:");
  await chat.expectState("idle");
  await chat.part("tool-group-title").click();
  await chat.part("tool-call", { tool: "cancel_order", status: "completed" }).getByText("cancel_order").click();
  await expect(chat.part("tool-call")).toContainText("Cancelled order A7");
});
