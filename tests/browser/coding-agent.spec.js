// examples/coding-agent: the MCP filesystem and everything servers and a shell, with no tool configuration.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, expectAccessible, part, test as base } from "./support/index.js";

const test = base.extend({
  agent: async ({}, use) => {
    const options = { cwd: "examples/coding-agent", env: { ...process.env, PORT: "0" }, stdio: ["ignore", "pipe", "inherit"] };
    const server = spawn(process.execPath, ["server.js"], options);
    const [line] = await Promise.race([once(createInterface(server.stdout), "line"), once(server, "close")]);
    const match = String(line).match(/^Working in (.+) and listening at (.+)$/);
    if (!match) throw new Error("examples/coding-agent did not start; try ./dev test browser");
    await use({ repositoryPath: match[1], endpoint: match[2] });
    server.kill();
  },
});

function readGitTotals(cwd) {
  execFileSync("git", ["add", "--all"], { cwd });
  const rows = execFileSync("git", ["diff", "--numstat", "--find-renames", "HEAD"], { cwd, encoding: "utf8" }).trim().split("\n");
  const sumColumn = (index) => rows.reduce((sum, row) => sum + Number(row.split("\t")[index]), 0);
  return { fileCount: rows.length, added: sumColumn(0), removed: sumColumn(1) };
}

test("a real coding session has a view for each result, and its totals match git", async ({ page, agent, openChat }) => {
  test.slow();
  const chat = await openChat({ locale: "en-US", protocol: "ai-sdk", endpoint: agent.endpoint });
  await chat.send("Fix the tests");
  await expect(chat.part("approval")).toContainText("Moved file: NOTES.md → PRICING.md", { timeout: 30_000 });
  await chat.part("approve").click();
  await chat.part("files-changed").waitFor();

  const { fileCount, added, removed } = readGitTotals(agent.repositoryPath);
  await expect(chat.part("files-changed")).toHaveText(`${fileCount} files changed +${added} −${removed}`);

  for (const title of await chat.part("tool-group-title").all()) await title.click();
  await expect(chat.part("tool-label")).toHaveText([
    "Listed .",
    /^node --test/,
    "Looked for files matching **/*.js",
    "Read cart.js",
    "Previewed changes to cart.js",
    "Edited cart.js",
    "Tried to edit cart.js",
    "Wrote discount.js",
    "Edited cart.js",
    "Moved NOTES.md → PRICING.md",
    /^node --test/,
    /^git /,
    /Tiny Image/,
    /Resource Links/,
    /Structured Content/,
  ]);
  const rows = chat.part("tool-call");
  await expect(part(rows.nth(1), "tool-status")).toHaveText("Exit code 1");
  for (const label of await chat.part("tool-label").all()) await label.click();
  await expect(chat.part("tool-view")).toHaveCount(15);
  await expect(chat.part("exit-code")).toHaveText(["Exit code 1", "Exit code 0", "Exit code 0"]);
  await expect(chat.part("terminal").first().locator(".ycb-ansi-red").first()).toContainText("the quantity counts");
  await expect(chat.part("file-list").first()).toContainText("cart.check.js");
  await expect(chat.part("file-view").locator(".ycb-keyword").first()).toBeVisible();
  await expect(part(rows.nth(5), "diff-line", { kind: "add" })).toHaveAttribute("data-line", "12");
  await expect(part(rows.nth(6), "tool-view")).toContainText("Could not find exact match");
  await chat.part("tool-image").scrollIntoViewIfNeeded();
  await expect(chat.part("tool-image").locator("img")).toHaveJSProperty("naturalWidth", 20);
  await expect(chat.part("tool-link")).toHaveCount(2);
  await expect(part(rows.last(), "tool-view")).toHaveText(/^\{\s+"temperature"[^{]+$/);
  expect(await chat.part("thread").textContent()).not.toMatch(/\[\d+m|iVBOR/);
  await expectAccessible(page);
});
