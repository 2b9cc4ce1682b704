// The crate in a fresh Yew app, with no set-up beyond the dependency.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildApp, SOURCES } from "../install/build.js";
import { Chat, expect, Site, test } from "./support/index.js";
import { relay } from "./support/relay.js";

// In one worker and in order: the builds share a target folder.
test.describe.configure({ mode: "default" });

for (const source of Object.keys(SOURCES)) {
  test.describe(`installed from ${source}`, () => {
    let workspace, site;

    test.beforeAll(async () => {
      test.setTimeout(30 * 60_000);
      workspace = mkdtempSync(join(tmpdir(), "yew-chatbot-install-"));
      site = await Site.start(buildApp(workspace, source));
      // Trunk's stock page starts from an inline script.
      site.csp = null;
    });

    test.afterAll(async () => {
      await site?.close();
      rmSync(workspace, { recursive: true });
    });

    for (const [place, query] of [["the page", ""], ["a shadow root", "?shadow"]]) {
      test(`it chats, styled, in ${place}`, async ({ page, asgard }) => {
        site.route(/^\/bot\//, (request, response) => relay(request, response, asgard));
        await page.goto(site.url(query));
        const chat = new Chat(page);
        await chat.send("你好");
        const run = await asgard.nextRun();
        expect(run.request).toMatchObject({ customChannelId: "my-channel", text: "你好" });

        run.tool("Read", { file_path: "a.rs" }, "fn main() {}");
        const call = run.call("Bash", { command: "cargo test" });
        await expect(chat.part("thread")).toContainText("1 / 2 steps completed");
        call.complete("ok").text("測試**通過**了。").done();
        await expect(chat.part("thread")).toContainText("2 / 2 steps completed");
        await expect(chat.replies.locator("strong")).toHaveText("通過");

        await expect(chat.part("chatbot")).toHaveAttribute("lang", "zh-TW");
        await expect(chat.part("thread")).toHaveCSS("overflow-y", /auto|scroll/);
        expect(await chat.part("chatbot").evaluate((root) => root.getRootNode() instanceof ShadowRoot)).toBe(query !== "");
      });
    }
  });
}
