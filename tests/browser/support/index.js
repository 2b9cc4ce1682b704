// Fixtures for the browser tests. After `npm ci`, run them against any build with
//
//     CHATBOT_DIST=some/dist npx playwright test tests/browser/NAME.spec.js
//
// A test plays the agent and reads the page:
//
//     import { expect, test } from "./support/index.js";
//
//     test("a failed call says so", async ({ asgard, openChat }) => {
//       const chat = await openChat({ locale: "en-US" }); // any keys of config.json
//       await chat.send("Read it");
//       const run = await asgard.nextRun();
//       run.call("Read", { file_path: "a.rs" }).fail("No such file");
//       run.text("It is gone.").done();
//       await expect(chat.replies).toHaveText(["It is gone."]);
//       await chat.part("tool-group-title").click();
//       await expect(chat.part("tool-call", { status: "error" })).toBeVisible();
//     });
//
// asgard    The backend (asgard.js), whose runs (asgard-run.js) outlive their connections. It is where `openChat` points.
// site      Serves the build under a strict CSP (site.js). Set its `base`, `hostname` or `csp`, or add files, before opening.
// host      A second site, with no CSP, for pages that embed the widget:
//               site.file("config.json", { endpoint: asgard.endpoint, allowedParents: [host.origin] });
//               await page.goto(host.page(`<iframe src="${site.url()}"></iframe>`));
//               const chat = new Chat(page.frameLocator("iframe"));
// problems  Uncaught errors, panics and CSP violations in any page or frame fail the test, unless `problems.allow(/pattern/)`.
//
// `test.use({ dist: "folder" })` serves another build. The browser resolves no names but `localhost` and `*.test`.
// `test.use({ blocksThirdPartyStorage: true })`, at the top of a file, denies storage to the widget's frame in `host`.

import { test as base } from "@playwright/test";
import { AsgardServer } from "./asgard.js";
import { findChromium } from "./browsers.js";
import { Chat } from "./chat.js";
import { Site } from "./site.js";

export { expect } from "@playwright/test";
export { Chat, expectAccessible, part } from "./chat.js";
export { allowCors, listen, readBody, respond } from "./http.js";
export { Site, STRICT_CSP } from "./site.js";

async function provide(server, use) {
  await use(server);
  await server.close();
}

export const test = base.extend({
  dist: [process.env.CHATBOT_DIST ?? "dist", { option: true }],

  blocksThirdPartyStorage: [false, { option: true, scope: "worker" }],

  // Chromium's private contexts deny storage to a cross-site frame. Those of its headless shell do not.
  launchOptions: [
    async ({ launchOptions, browserName, blocksThirdPartyStorage }, use) => {
      const needsFullChromium = blocksThirdPartyStorage && browserName === "chromium";
      await use(needsFullChromium ? { ...launchOptions, executablePath: findChromium() } : launchOptions);
    },
    { scope: "worker" },
  ],

  asgard: async ({}, use) => provide(await AsgardServer.start(), use),

  site: async ({ dist }, use) => provide(await Site.start(dist), use),

  // `localhost` and `127.0.0.1` are different sites, so the widget's frame is a third party there.
  host: async ({}, use) => provide(Object.assign(await Site.start(), { hostname: "localhost", csp: null }), use),

  /** Opens the iframe page with this `config.json` and query string, in `page` or another tab, and waits for the composer. */
  openChat: async ({ page, site, asgard }, use) => {
    await use(async (config = {}, { query, tab = page } = {}) => {
      site.file("config.json", { endpoint: asgard.endpoint, ...config });
      await tab.goto(site.url("", query));
      const chat = new Chat(tab);
      await chat.part("composer").waitFor();
      return chat;
    });
  },

  /** Opens the chat in English, sends a message, and gives the `chat` and the `run` that answers it. */
  startReply: async ({ asgard, openChat }, use) => {
    await use(async (config = {}) => {
      const chat = await openChat({ locale: "en-US", ...config });
      await chat.send("Go on");
      return { chat, run: await asgard.nextRun() };
    });
  },

  problems: [
    async ({ context }, use) => {
      const seen = [];
      const allowed = [];
      context.on("weberror", (report) => seen.push(report.error().stack || String(report.error())));
      context.on("console", (message) => {
        if (message.type() === "error" && /panicked|Content.Security.Policy/i.test(message.text())) seen.push(message.text());
      });
      await use({ allow: (pattern) => allowed.push(pattern) });
      const unexpected = seen.filter((problem) => !allowed.some((pattern) => pattern.test(problem)));
      base.expect(unexpected, "uncaught errors, panics and CSP violations").toEqual([]);
    },
    { auto: true },
  ],
});
