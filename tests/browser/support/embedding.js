// Fixtures for pages that embed the widget with the loader.

import { Chat, test as base } from "./index.js";

/** Runs in the host page: mounts a chat as `window.chat` and logs its events in `window.events`. */
function mountAndListen(options) {
  window.events = [];
  window.chat = window.YewChatbot.mount(options);
  for (const name of ["ready", "message", "toolCall", "conversation", "error", "close"]) {
    window.chat.on(name, (detail) => window.events.push([name, detail]));
  }
}

export const test = base.extend({
  /** Opens a host page that has loaded `embed.js`, which `config.json` allows unless `config` says otherwise. */
  openHost: async ({ page, site, host, asgard }, use) => {
    await use(async ({ config = {}, body = "", attributes = "" } = {}) => {
      site.file("config.json", { endpoint: asgard.endpoint, allowedParents: [host.origin], ...config });
      await page.goto(host.page(`<div id="inline"></div>${body}<script src="${site.url("embed.js")}" ${attributes}></script>`));
      return new Chat(page.frameLocator("iframe"));
    });
  },

  mount: async ({ page }, use) => use((options = { target: "#inline" }) => page.evaluate(mountAndListen, options)),

  /** The details of the events of that name so far. */
  events: async ({ page }, use) => {
    await use(async (wanted) => {
      const events = await page.evaluate(() => window.events);
      return events.filter(([name]) => name === wanted).map(([, detail]) => detail);
    });
  },
});
