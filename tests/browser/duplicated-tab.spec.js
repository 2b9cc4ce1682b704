// A tab that starts with a copy of another's `sessionStorage`, and so shares its session.

import { expectEchoes, sendMessage, test } from "./support/accounts.js";
import { Chat } from "./support/index.js";

test("a duplicated tab that was away returns to the latest conversation after the original has closed", async ({ page, context, backend, openChat }) => {
  const config = { ...backend.getConfig("ai-sdk"), persist: "session" };
  const original = await openChat(config);
  await sendMessage(original, "plum");
  const [tab] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void window.open(location.href))]);
  await expectEchoes(new Chat(tab), "plum");
  await tab.goto("about:blank");
  await sendMessage(original, "fig");
  await Promise.all([page.waitForEvent("close"), page.close({ runBeforeUnload: true })]);

  // A chat that starts sweeps the sessions of closed tabs.
  await sendMessage(await openChat(config, { tab: await context.newPage() }), "pear");
  await expectEchoes(await openChat(config, { tab }), "plum", "fig");
});
