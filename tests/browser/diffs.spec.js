import { expect, expectAccessible, part, test } from "./support/index.js";

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");
const edit = (old_string, new_string, more) => ({ file_path: "src/notes.txt", old_string, new_string, ...more });

test("one changed word is one removed and one added line, with the rest folded", { tag: "@firefox" }, async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  const before = lines(40, (number) => `line ${number} is short`);
  run.tool("Edit", edit(before.replaceAll("\n", "\r\n"), before.replace("20 is short", "20 is long"))).done();
  await expect(chat.part("diff-stat", { added: 1, removed: 1 })).toHaveText("+1 −1");
  await chat.part("tool-label").click();
  await expect(chat.part("diff-line", { kind: "remove" })).toHaveText("line 20 is short");
  await expect(chat.part("diff").locator("mark")).toHaveText(["short", "long"]);
  await expect(chat.part("diff-line", { kind: "context" })).toHaveCount(6);
  await expect(chat.part("diff-note")).toHaveText("The line endings also differ.");
  await chat.part("diff").getByText("16 unchanged lines").click();
  await expect(chat.part("diff-line", { kind: "context" })).toHaveCount(22);
  await expectAccessible(page);
});

test("a diff says what its lines cannot show", async ({ startReply }) => {
  const { chat, run } = await startReply();
  run.tool("Edit", edit("a\r\nb\r\n", "a\nb\n")).tool("Edit", edit("台北で会議", "高雄で会議", { replace_all: true })).done();
  await expect(chat.part("tool-label")).toHaveCount(2);
  for (const label of await chat.part("tool-label").all()) await label.click();
  await expect(chat.part("diff-note")).toHaveText([/Only the line endings/, /Replaces all/]);
  await expect(chat.part("diff").locator("mark")).toHaveText(["台北", "高雄"]);
});

test("a failed edit does not look applied", async ({ startReply }) => {
  const { chat, run } = await startReply();
  run.call("Edit", edit("a", "b")).fail("String not found").done();
  await chat.expectState("idle");
  await chat.part("tool-label").getByText("Tried to edit notes.txt").click();
  await expect(chat.part("diff")).toContainText("Not applied");
  await expect(chat.part("diff-stat").or(chat.part("files-changed"))).toHaveCount(0);
});

test("an approval shows the real name, the diff, every argument and every character", async ({ page, startReply }) => {
  const { chat, run } = await startReply();
  const input = edit("safe = true", "safe = true \u202e# eslaf", { mode: "force\u200b" });
  run.askConsent(run.call("Edit", input, { reason: "Tidy a comment" }));
  const panel = chat.part("approval");
  await expect(panel.getByText("Edit", { exact: true })).toBeVisible();
  await expect(part(panel, "diff-line")).toHaveText(["safe = true", "safe = true U+202E# eslaf"]);
  for (const text of ["src/notes.txt", "mode", "forceU+200B"]) await expect(panel).toContainText(text);
  expect(await panel.textContent()).not.toMatch(/[\u202e\u200b]/);
  await expect(panel.locator("details")).toHaveCount(0);
  await expectAccessible(page);
});

test("a huge edit is coarse, says so, and is drawn on demand", async ({ startReply }) => {
  const { chat, run } = await startReply();
  const [before, shuffled] = [1, 7919].map((step) => lines(20_000, (number) => `line ${(number * step) % 20_000}`));
  run.tool("Edit", edit(before, shuffled)).done();
  await chat.part("tool-label").click();
  await expect(chat.part("diff-note")).toContainText("coarse");
  await expect(part(chat.part("diff"), "show-all")).toBeVisible();
  const first = await chat.part("diff-line").count();
  expect(first).toBeLessThan(600);
  await part(chat.part("diff"), "show-all").click();
  await expect.poll(() => chat.part("diff-line").count()).toBeGreaterThan(2 * first);
});

test("a patch shows each file with the line numbers that it gives", async ({ startReply }) => {
  const { chat, run } = await startReply({ toolVariants: { apply_patch: "patch" } });
  const patch = "--- a/a.txt\n+++ b/a.txt\n@@ -7 +7 @@\n-old\n+new\n--- /dev/null\n+++ b/b.txt\n@@ -0,0 +1 @@\n+fresh\n";
  run.tool("apply_patch", { patch }).done();
  await chat.part("tool-label").getByText("Edited a.txt, b.txt").click();
  await expect(chat.part("diff")).toHaveText("a.txt@@ -7 +7 @@oldnewb.txtNew file@@ -0,0 +1 @@fresh");
});

test("code in a diff gets its colours and keeps its marks", async ({ startReply }) => {
  const { chat, run } = await startReply();
  run.tool("Edit", edit("let 名 = 1;", "let 名 = 2;", { file_path: "a.rs" })).done();
  await chat.part("tool-label").click();
  await expect(chat.part("diff").locator(".ycb-keyword")).toHaveText(["let", "let"]);
  await expect(chat.part("diff").locator("mark")).toHaveText(["1", "2"]);
});

test("a diff that is drawn again keeps the reader's place and the folds that they opened", async ({ page, site, startReply }) => {
  let allowColours;
  const allowed = new Promise((resolve) => (allowColours = resolve));
  await page.route(`${site.url("extras/")}**`, (route) => allowed.then(() => route.continue()));
  const { chat, run } = await startReply();
  const before = lines(600, (number) => `let a = ${number};`);
  run.tool("Edit", edit(before, before.replaceAll("0;", "0 + 1;"), { file_path: "a.rs" })).done();
  await chat.part("tool-label").click();
  await expect(part(chat.part("diff"), "show-all")).toBeVisible();
  const [fold, scroller] = [chat.part("diff-fold").nth(15), chat.part("diff").getByRole("group", { name: "Changes" })];
  await fold.click();
  const place = await scroller.evaluate((it) => it.scrollTop);

  allowColours();
  await expect(fold.locator(".ycb-keyword")).toHaveCount(3);
  expect(await scroller.evaluate((it) => it.scrollTop)).toBe(place);
});
