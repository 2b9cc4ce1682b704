// The release build loads parts of the wasm module on first use. These tests are skipped for any other build.

import { existsSync, statSync } from "node:fs";
import { Chat, expect, expectAccessible, respond, test } from "./support/index.js";

test.beforeEach(({ dist }) => test.skip(!existsSync(`${dist}/chunks`), "only a release build is split"));

const listChunks = (site) => [...new Set(site.requests.flatMap((path) => path.match(/^\/chunks\/(?!shared)(\w+)-/)?.[1] ?? []))].sort();

/** Responds with 503 for the chunks that match `pattern`, until the result is called. */
function failChunks(site, pattern) {
  let isFailing = true;
  site.route(new RegExp(`^/chunks/(${pattern})-`), (_, response) => isFailing && respond(response, { status: 503 }));
  return () => (isFailing = false);
}

test("a text chat downloads only its protocol and language, within the size limit", async ({ site, dist, startReply }) => {
  const { chat, run } = await startReply({ locale: "ja-JP" });
  run.text("**はい**").done();
  await expect(chat.replies).toHaveText(["はい"]);
  expect(listChunks(site)).toEqual(["asgard", "ja"]);
  const paths = [...new Set(site.requests)].filter((path) => /\.(js|wasm)$/.test(path));
  // The goal is 400 KB; this keeps the first load from growing until it is met.
  expect(paths.reduce((sum, path) => sum + statSync(`${dist}${path}.br`).size, 0)).toBeLessThanOrEqual(600_000);
});

test("a chunk that fails once is downloaded again unasked", { tag: "@firefox" }, async ({ site, startReply }) => {
  let attemptCount = 0;
  // What a single-page app's server sends for a file that it lacks.
  site.route(/^\/chunks\/tools-/, (_, response) => attemptCount++ === 0 && respond(response, { body: "<!doctype html>" }));
  const { chat, run } = await startReply();
  run.call("Read", { file_path: "a.rs" });
  await expect(chat.part("tool-label")).toHaveText("Reading a.rs");
  expect(attemptCount).toBe(2);
});

test("calls and an approval whose chunks fail are kept, and shown after Retry", async ({ page, site, asgard, startReply }) => {
  const recover = failChunks(site, "tools|approval");
  const { chat, run } = await startReply();
  run.text("Tidying.");
  run.askConsent(run.call("delete_file", { path: "old.log" }));
  await expect(chat.part("chunk-error").filter({ visible: true })).toHaveText([/could not be loaded/, /could not be loaded/]);
  await expect(chat.part("text").last()).toHaveText("Tidying.");
  await expectAccessible(page);

  recover();
  await chat.part("chunk-retry").first().press("Enter");
  await expect(chat.part("tool-call")).toHaveAttribute("data-status", "awaiting-approval");
  await expect(chat.part("chunk-error")).toHaveCount(0);
  await expect(chat.part("announcer")).toContainText("delete_file");
  await expect(chat.part("thread")).toBeFocused();
  await chat.part("approve").click();
  expect((await asgard.nextRun()).request.toolCallConsents).toMatchObject([{ result: "ALLOW_ONCE" }]);
});

test("without its protocol and language, the page names them and starts after Retry", async ({ page, site, asgard }) => {
  const recover = failChunks(site, "asgard|zh");
  site.file("config.json", { endpoint: asgard.endpoint, locale: "zh-TW" });
  await page.goto(site.url());
  await expect(page.getByRole("alert")).toContainText(/“zh”.*“asgard”/s);

  recover();
  await page.getByRole("button", { name: "Retry" }).click();
  const chat = new Chat(page);
  await expect(chat.part("chatbot")).toHaveAttribute("lang", "zh-TW");
  await chat.send("Hi");
  (await asgard.nextRun()).text("Hello").done();
  await expect(chat.replies).toHaveText(["Hello"]);
});

test("an export that is requested before its chunk has loaded is saved once it has", async ({ page, site, startReply }) => {
  const { promise: released, resolve: release } = Promise.withResolvers();
  site.route(/^\/chunks\/export-/, () => released);
  const { chat, run } = await startReply();
  run.text("Hello").done();
  await chat.part("export").click();
  await expect(chat.part("chunk-loading")).toBeVisible();
  const download = page.waitForEvent("download");
  release();
  expect((await download).suggestedFilename()).toMatch(/\.md$/);
  await expect(chat.part("chunk-loading")).toHaveCount(0);
});
