import { Chat, expect, test } from "./support/index.js";

const REPLY = "See [prices](/pricing) and [main](/repo/main.rs).";

test("a root-relative link opens on the site that embeds the iframe", async ({ page, asgard, site, host }) => {
  site.file("config.json", { endpoint: asgard.endpoint, allowedParents: [host.origin] });
  await page.goto(host.page(`<iframe src="${site.url()}" width="500" height="600"></iframe>`));
  const chat = new Chat(page.frameLocator("iframe"));
  await chat.send("Go on");
  (await asgard.nextRun()).text(REPLY).done();
  await expect(chat.replies).toHaveText("See prices and main (/repo/main.rs).");
  await expect(chat.replies.getByRole("link")).toHaveAttribute("href", `${host.origin}/pricing`);
});

test("a root-relative link opens on the page's own site when nothing embeds it", async ({ startReply }) => {
  const { chat, run } = await startReply();
  run.text(REPLY).done();
  await expect(chat.replies.getByRole("link")).toHaveAttribute("href", "/pricing");
});
