// Forms in a chat that has a conversation list, and the answers that they leave in the thread.

import { allowCors, expect, expectAccessible, listen, respond, test as base } from "./support/index.js";

const test = base.extend({
  /** An AG-UI server that responds with each of `runs`, a list of events, and then with "Noted." */
  server: async ({}, use) => {
    const runs = [];
    const listener = await listen((request, response) => {
      if (allowCors(request, response)) return;
      const events = runs.shift() ?? [{ type: "TEXT_MESSAGE_CHUNK", messageId: crypto.randomUUID(), delta: "Noted." }, { type: "RUN_FINISHED" }];
      const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
      respond(response, { headers: { "content-type": "text/event-stream" }, body });
    });
    await use({ endpoint: listener.origin, runs });
    await listener.close();
  },
});

test.use({ timezoneId: "Asia/Tokyo" });

test("a partly filled form survives a switch, and each answer stays in the thread", async ({ page, server, openChat }) => {
  const properties = { name: { type: "string", pattern: "^\\p{Lu}" }, arrival: { type: "string", format: "date-time" } };
  const interrupts = [{ id: "booking", reason: "input_required", responseSchema: { type: "object", properties } }];
  server.runs.push([{ type: "RUN_FINISHED", outcome: { type: "interrupt", interrupts } }]);
  const chat = await openChat({ protocol: "ag-ui", endpoint: server.endpoint, conversations: true, askUser: true, toolGroup: "hidden" });
  const [nameInput, arrivalInput] = Object.keys(properties).map((name) => page.locator(`input[name=${name}]`));
  await chat.send("Book a table");
  await nameInput.fill("Ann");
  await arrivalInput.fill("2027-02-01T19:30");
  await chat.part("conversation-new").click();
  await expect(chat.part("input-request")).toHaveCount(0);
  await chat.part("conversation").click();
  await expect(nameInput).toHaveValue("Ann");
  await nameInput.fill("ann");
  await page.reload();
  await expect(nameInput).toHaveValue("ann");
  await expect(arrivalInput).toHaveValue("2027-02-01T19:30");
  await chat.part("input-submit").click();
  await expect(chat.part("input-error")).toContainText("matches the format");
  await expect(nameInput).toBeFocused();
  await nameInput.fill("Ann");
  await chat.part("input-submit").click();
  await expect(chat.part("input-response")).toContainText(/Ann.*Feb 1, 2027, 7:30\sPM/);
  await expect(chat.replies).toHaveText(["Noted."]);

  server.runs.push([
    { type: "TOOL_CALL_START", toolCallId: "question", toolCallName: "ask_user" },
    { type: "TOOL_CALL_ARGS", toolCallId: "question", delta: '{"question":"Which tea?"}' },
    { type: "TOOL_CALL_END", toolCallId: "question" },
    { type: "RUN_FINISHED" },
  ]);
  await chat.send("Order tea");
  await chat.expectState("awaiting-input");
  await chat.part("input-request").getByRole("textbox").fill("Oolong");
  await page.reload();
  await expect(chat.part("input-request").getByRole("textbox")).toHaveValue("Oolong");
  await chat.send("Sencha");
  await expect(chat.part("input-response").last()).toHaveText(/Which tea\?\s*Sencha/);
  await expectAccessible(page);
});
