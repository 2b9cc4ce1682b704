// Editing, branches, `ask_user` and edited arguments, on the real AI SDK server. Its model echoes each message.

import { getServer, startProxy } from "./support/example-servers.js";
import { Chat, expect, expectAccessible, part, test as base } from "./support/index.js";

const REFUND_SCHEMA = {
  type: "object",
  properties: {
    order_id: { type: "string", title: "Order number" },
    amount: { type: "number", title: "Amount", maximum: 48 },
    refund_on: { type: "string", format: "date", title: "Refund on" },
  },
  required: ["order_id", "amount"],
};

/** Runs in the host page. */
function mount(inputSchema) {
  const chat = window.YewChatbot.mount({ target: document.querySelector("main") });
  chat.registerTool({ name: "refund", description: "Refunds an order.", inputSchema, needsApproval: true }, ({ input }) => `Refunded ${input.amount}`);
}

const test = base.extend({
  getServer,

  recorder: async ({ getServer }, use) => {
    const recorder = await startProxy(await getServer("ai-sdk"));
    await use(recorder);
    await recorder.close();
  },

  openEmbedded: async ({ page, site, host, recorder }, use) => {
    // On the widget's own site, since a browser may deny a third party the storage that a reload needs.
    host.hostname = site.hostname;
    await use(async (config) => {
      site.file("config.json", { protocol: "ai-sdk", endpoint: recorder.endpoint, locale: "en-US", allowedParents: [host.origin], ...config });
      const script = `<script src="${site.url("embed.js")}"></script><script>(${mount})(${JSON.stringify(REFUND_SCHEMA)})</script>`;
      await page.goto(host.page(`<main style="height: 680px"></main>${script}`));
      return new Chat(page.frameLocator("iframe"));
    });
  },
});

async function expectReplies(chat, ...texts) {
  await expect(chat.replies).toHaveText(texts);
  await chat.expectState("idle");
}

const getLastPost = (recorder) => JSON.stringify(recorder.requests.findLast(({ body }) => body?.messages).body.messages);
const buildFile = (name) => ({ name, mimeType: "text/plain", buffer: Buffer.from(name) });

test("an edit by keyboard keeps the old version as a branch, also after a reload", async ({ page, recorder, openChat }) => {
  const chat = await openChat({ protocol: "ai-sdk", endpoint: recorder.endpoint, locale: "en-US", persist: "local" });
  await chat.send("plun");
  await expectReplies(chat, "You said: plun");
  await page.keyboard.press("ArrowUp");
  await expect(chat.part("edit-input")).toBeFocused();
  await expect(chat.part("effects-notice")).toHaveCount(0);
  await page.keyboard.press("Escape");
  await expect(chat.part("composer")).toBeFocused();

  await page.keyboard.press("ArrowUp");
  await expect(chat.part("edit-input")).toBeFocused();
  for (const key of ["Backspace", "m", "Enter"]) await page.keyboard.press(key);
  await expectReplies(chat, "You said: plum");
  await expect(chat.part("composer")).toBeFocused();
  expect(getLastPost(recorder)).not.toContain("plun");
  await chat.send("fig");
  await expectReplies(chat, "You said: plum", "You said: fig");

  await page.reload();
  await expect(chat.part("branch-position")).toHaveText("2 / 2");
  await chat.part("branch-previous").press("Enter");
  await expectReplies(chat, "You said: plun");
  await expect(chat.part("branch-next")).toBeFocused();
  await chat.part("regenerate").click();
  await expect(chat.part("branch-position")).toHaveText(["1 / 2", "2 / 2"]);
  await chat.part("branch-next").first().click();
  await expectReplies(chat, "You said: plum", "You said: fig");

  await chat.part("composer").fill("a draft");
  await page.keyboard.press("ArrowUp");
  await expect(chat.part("edit-input")).toHaveCount(0);
  await expectAccessible(page);
});

test("an edit changes attachments, and says that the effects of tools remain", async ({ page, recorder, openChat }) => {
  const chat = await openChat({ protocol: "ai-sdk", endpoint: recorder.endpoint, locale: "en-US", uploads: true });
  await chat.part("attach").setInputFiles([buildFile("kept.txt"), buildFile("wrong.txt")]);
  await expect(chat.part("attachment", { status: "ready" })).toHaveCount(2);
  await chat.send("Look");
  await expect(chat.replies).toContainText(["Look"]);
  await chat.send('call get_weather {"city":"Oslo"}');
  await expect(chat.replies.last()).toContainText("get_weather said");
  await chat.expectState("idle");
  await expect(chat.part("regenerate")).toHaveAccessibleDescription(/does not undo/);

  const message = chat.part("message", { role: "user" }).first();
  await part(message, "message-edit").click();
  await expect(chat.part("effects-notice")).toContainText("does not undo");
  await message.getByRole("button", { name: /Remove wrong\.txt/ }).click();
  await part(message, "attach").setInputFiles(buildFile("right.txt"));
  await expectAccessible(page);
  await chat.part("edit-submit").click();
  await expect(chat.part("branch-position")).toHaveText("2 / 2");
  await expect(chat.part("attachment")).toContainText(["kept.txt", "right.txt"]);
  await expect(chat.replies).toHaveCount(1);
  expect(getLastPost(recorder).match(/\w+\.txt/g)).toEqual(["kept.txt", "right.txt"]);
});

test("on a backend with no branches, only a failed message can be edited", async ({ asgard, startReply }) => {
  const { chat, run } = await startReply();
  run.text("Yes?").done();
  await chat.expectState("idle");
  await expect(chat.part("message-edit")).toHaveCount(0);
  asgard.intercept("POST /message/sse", { status: 400 });
  await chat.send("plun");
  await chat.part("message-edit").click();
  await chat.part("edit-input").fill("plum");
  await chat.part("edit-submit").click();
  expect((await asgard.nextRun()).request.text).toBe("plum");
  await expect(chat.part("message", { role: "user" })).toHaveText(["Go on", "plum"]);
});

test("ask_user is answered by its form after a reload, by the composer, or declined", async ({ page, openEmbedded }) => {
  const chat = await openEmbedded({ askUser: true, persist: "local" });
  await chat.send('call ask_user {"question":"Which teas?","options":["Sencha","Oolong","Assam"],"multiple":true}');
  await chat.expectState("awaiting-input");
  await expect(chat.part("composer")).toBeFocused();
  await page.reload();
  await expect(chat.part("input-request").getByText("Which teas?")).toHaveCount(1);
  for (const name of ["Assam", "Sencha"]) await chat.scope.getByRole("checkbox", { name }).check();
  await chat.part("input-submit").dblclick();
  await expect(chat.replies).toHaveText([/ask_user said:.*Sencha.*Assam/s]);

  await chat.send('call ask_user {"question":"Your city?"}');
  await chat.part("input-submit").click();
  await expect(chat.part("input-error")).toHaveText("Fill in this field.");
  await chat.send("Tainan");
  await expect(chat.replies.last()).toContainText(/ask_user said:.*Tainan/s);

  await chat.send('call ask_user {"question":"Your age?"}');
  await chat.part("input-decline").click();
  await expect(chat.replies).toHaveCount(3);
  await chat.expectState("idle");
});

test("an approval names its fields, and the tool and the model get the edited arguments", async ({ page, recorder, openEmbedded }) => {
  const chat = await openEmbedded({ toolLabels: { refund: "Refund this order" }, toolApprovals: { refund: { alwaysApprove: false } } });
  await chat.send('call refund {"order_id":"A-1042","amount":48}');
  const panel = chat.part("approval", { tool: "refund" });
  await expect(panel).toContainText(/Refund this order.*refund.*Order number\s*A-1042\s*Amount\s*48/s);
  await expect(chat.part("approve-always")).toHaveCount(0);

  await chat.part("approval-edit").click();
  await panel.getByLabel("Amount").fill("50");
  await panel.getByLabel("Refund on").press("1");
  await chat.part("input-submit").click();
  await expect(chat.part("input-error")).toHaveText(["Enter 48 or less.", "Enter a complete date."]);
  await expect(panel.locator("[name=amount]")).toBeFocused();
  await panel.getByLabel("Refund on").fill("2030-01-31");
  await panel.getByLabel("Amount").fill("12.5");
  await page.keyboard.press("Enter");
  await expect(chat.replies).toContainText(["refund said: Refunded 12.5"]);
  expect(getLastPost(recorder)).toContain('"input":{"order_id":"A-1042","amount":12.5,"refund_on":"2030-01-31"}');
  await chat.part("tool-group-title").click();
  await expect(chat.part("tool-edited")).toBeVisible();
});
