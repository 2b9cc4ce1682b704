// The widget with a scripted ACP agent: on the SDK's own server, and behind `yew-chatbot acp`.

import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { snippet } from "../manual/pages.js";
import { AGENT_COMMAND, test } from "./support/acp.js";
import { Chat, expect, expectAccessible } from "./support/index.js";

async function openBridgePage(page, { pageUrl }) {
  await page.goto(pageUrl);
  const chat = new Chat(page);
  await chat.part("config-option").waitFor();
  return chat;
}

test("a turn shows its plan, calls, diff and usage, and Stop cancels a command", async ({ page, acpServer, openChat }) => {
  const chat = await openChat({ protocol: "acp", endpoint: acpServer.endpoint, cwd: "/shop", usage: true });
  await chat.send("Fix the cart");
  await expect(chat.part("approval").locator("[data-part=diff-line][data-kind=add]")).toContainText("price * count");
  await expect(chat.part("task", { status: "in-progress" })).toContainText("Fix the total");
  await expect(chat.part("reasoning")).toHaveCount(1);
  await page.getByRole("button", { name: "Yes, for this session" }).click();
  await expect(chat.replies).toHaveText(["Selected session."]);
  await chat.expectState("idle");
  await expect(chat.part("usage")).toHaveText(/\$0\.25.*Context 25%/);
  await chat.part("tool-group-title").click();
  await expect(chat.part("tool-call", { status: "completed" }).locator("[data-part=tool-label]")).toHaveText(["Read cart.js", "Edited cart.js"]);

  await chat.send("Run the tests");
  const command = chat.part("tool-call", { variant: "bash" });
  await expect(command).toContainText("npm test");
  await command.locator("summary").first().click();
  await expect(chat.part("terminal")).toContainText("checkout passed");
  await chat.part("stop").click();
  await chat.expectState("idle");
  await expect(command).toHaveAttribute("data-status", "aborted");

  await chat.send("Ask me");
  await chat.part("input-request").getByLabel("Branch").fill("main");
  await chat.part("input-submit").click();
  await expect(chat.replies.last()).toHaveText("Using main.");
  await chat.send("Use an extension");
  await expect(chat.replies.last()).toHaveText("Error -32601.");
  expect([...acpServer.state.sessions.values()].map(({ params }) => params.cwd)).toEqual(["/shop"]);
});

test("a background task's approval request and result are shown between turns", async ({ page, acpServer, openChat }) => {
  const chat = await openChat({ protocol: "acp", endpoint: acpServer.endpoint });
  await chat.send("Work in the background");
  await page.getByRole("button", { name: "Yes, for this session" }).click();
  await expect(chat.replies).toHaveText(["Started.", "Deployed after session."]);
  await chat.expectState("idle");
  await chat.part("tool-group-title").click();
  await expect(chat.part("tool-call")).toHaveAttribute("data-status", "completed");
});

test("the command menu and the model picker work by keyboard @firefox", async ({ page, acpServer, openChat }) => {
  const chat = await openChat({ protocol: "acp", endpoint: acpServer.endpoint });
  const [composer, menu, model] = [chat.part("composer"), chat.part("command-menu"), page.getByRole("combobox", { name: "Model" })];
  await model.selectOption("Large");
  await expect(model).toHaveValue("large");
  await model.selectOption("Retired");
  await expect(page.getByText("That model is retired.").first()).toBeVisible();
  await expect(model).toHaveValue("large");

  await composer.pressSequentially("/");
  await expect(menu.getByRole("option")).toHaveCount(7);
  await expectAccessible(page);
  await composer.press("ArrowUp");
  await expect(menu.getByRole("option", { name: "/mcp", selected: true })).toBeInViewport({ ratio: 0.9 });
  await composer.press("Escape");
  await expect(menu).toBeHidden();
  await composer.pressSequentially("i");
  await expect(menu.getByRole("option")).toHaveText([/^\/init/, /^\/review/]);
  await composer.press("ArrowDown");
  await expect(composer).toHaveAttribute("aria-activedescendant", await menu.getByRole("option").last().getAttribute("id"));
  await composer.press("Enter");
  await expect(composer).toHaveValue("/review ");
  await composer.pressSequentially("main");
  await composer.press("Enter");
  await expect(chat.replies).toHaveText(["Prompt 1 on large: /review main"]);
});

test("the list is the agent's, and a dropped socket repeats no prompt", async ({ page, acpServer, openChat }) => {
  const { sessions } = acpServer.state;
  const sessionId = acpServer.state.addSession("From the terminal", ["Hello", "Hello again."]);
  acpServer.state.addSession("Obsolete", ["Bye", "Goodbye."]);
  const chat = await openChat({ protocol: "acp", endpoint: acpServer.endpoint, conversations: true });
  const obsolete = chat.part("conversation").filter({ hasText: "Obsolete" });
  await obsolete.hover();
  await obsolete.locator("[data-part=conversation-delete]").click();
  await chat.part("conversation-delete-confirm").click();
  await expect.poll(() => [...sessions.values()].some(({ title }) => title === "Obsolete")).toBe(false);

  await page.getByText("From the terminal").click();
  await expect(chat.replies).toHaveText(["Hello again."]);
  await chat.send("Run the tests");
  await chat.part("tool-call").waitFor();
  acpServer.dropConnections();
  await expect(chat.part("error")).toContainText("The connection was lost");
  await chat.send("Go on");
  await expect(chat.replies).toHaveText(["Hello again.", "Prompt 2 on small: Go on"]);
  expect(sessions.get(sessionId).promptCount).toBe(2);
});

test("with the documented command, an open approval survives a reload @firefox", async ({ page, startBridge }, testInfo) => {
  const [, , , ...args] = snippet("docs/coding-agents.md", "npx yew-chatbot acp").trim().split(" ");
  const binDirectory = testInfo.outputPath("bin");
  mkdirSync(binDirectory, { recursive: true });
  writeFileSync(join(binDirectory, args[1]), `#!/bin/sh\nexec ${AGENT_COMMAND.map((word) => `"${word}"`).join(" ")}\n`, { mode: 0o755 });
  const chat = await openBridgePage(page, await startBridge(args, { PATH: [binDirectory, process.env.PATH].join(delimiter) }));

  await chat.send("Fix the cart");
  await chat.expectState("awaiting-approval");
  await page.reload();
  await page.getByRole("button", { name: "No", exact: true }).click();
  await expect(chat.replies).toHaveText(["Selected no."]);
  await chat.expectState("idle");
  await chat.part("tool-group-title").click();
  await expect(chat.part("tool-call")).toHaveCount(2);
  await expect(chat.part("tool-call", { variant: "edit" })).toHaveAttribute("data-status", "rejected");
  await chat.send("Go on");
  await expect(chat.replies.last()).toHaveText("Prompt 2 on small: Go on");
});

test("a needed login and an exit are named, and the next message restarts the agent", async ({ page, startBridge }) => {
  const chat = await openBridgePage(page, await startBridge());
  await chat.send("Need a login");
  await expect(chat.part("error")).toContainText(/needs you to sign in.*scripted login/s);
  await chat.send("Exit");
  await expect(chat.part("error")).toContainText(/has exited.*exit code 3/s);
  await chat.send("Go on");
  await expect(chat.replies).toHaveText(["Exiting.", "Prompt 1 on small: Go on"]);
  await expect(page.getByText("does not remember the earlier messages").first()).toBeVisible();
});
