// Forms, edited arguments, edited messages and steering against the real AI SDK and pydantic-ai servers.

import { json } from "node:stream/consumers";
import * as ai from "../../examples/ai-sdk-server/node_modules/ai/dist/index.js";
import { scriptedModel } from "../../examples/ai-sdk-server/scripted-model.js";
import { getServer } from "./support/example-servers.js";
import { allowCors, Chat, expect, listen, test as base } from "./support/index.js";

/** Runs in the host page. */
function mount() {
  const chat = window.YewChatbot.mount({ target: document.querySelector("main") });
  const inputSchema = { type: "object", properties: { options: { type: "array", items: { type: "string", enum: ["red", "blue"] } } } };
  chat.registerTool({ name: "pick_colour", description: "Picks.", inputSchema, needsApproval: true }, ({ input }) => input.options.at(-1));
}

const test = base.extend({
  getServer,

  connect: async ({ page, site, host, getServer }, use) => {
    host.hostname = site.hostname;
    await use(async (protocol, config = {}) => {
      const endpoint = config.endpoint ?? (await getServer(protocol)).endpoint;
      site.file("config.json", { protocol, endpoint, locale: "en-US", allowedParents: [host.origin], ...config });
      await page.goto(host.page(`<main style="height: 680px"></main><script src="${site.url("embed.js")}"></script><script>(${mount})()</script>`));
      return new Chat(page.frameLocator("iframe"));
    });
  },
});

async function expectAnswer(chat, answer) {
  await expect(chat.replies.last()).toContainText(answer);
  await chat.expectState("idle");
  await expect(chat.part("error")).toHaveCount(0);
}

const getControl = (chat, name) => chat.part("input-request").locator(`[name="${name}"]`);

test("ag-ui: a form survives a reload, typed text answers a boolean, and a stopped form is cancelled", async ({ connect, page }) => {
  const chat = await connect("ag-ui", { usage: true });
  await chat.send("call book_table {}");
  await chat.expectState("awaiting-input");
  await page.reload();
  await expect(chat.part("input-request")).toContainText("Tell us about your booking.");
  await getControl(chat, "name").fill("林");
  await getControl(chat, "day").fill("2030-05-06");
  await getControl(chat, "guests").fill("99");
  await chat.part("input-submit").click();
  await expect(chat.part("input-error")).toContainText("8");
  await getControl(chat, "guests").fill("4");
  await chat.part("input-submit").click();
  await expectAnswer(chat, "name='林' day=datetime.date(2030, 5, 6) guests=4 seating='inside'");
  await expect(chat.part("usage").first()).toBeVisible();

  await chat.send("call confirm_order {}");
  await chat.expectState("awaiting-input");
  await chat.send("yes");
  await expectAnswer(chat, "confirm_order said: True");

  await chat.send("call confirm_order {}");
  await chat.expectState("awaiting-input");
  await chat.part("stop").click();
  await chat.send("recap");
  await expectAnswer(chat, /林.*said: True.*confirm_order said: The user did not answer/s);
});

test("ag-ui: edited arguments run on the server, and an edited message gets the state of its branch", async ({ connect }) => {
  const chat = await connect("ag-ui");
  await chat.send('call delete_file {"path": "main.rs"}');
  await chat.part("approval-edit").click();
  await getControl(chat, "path").fill("a.log");
  await chat.part("input-submit").click();
  await expectAnswer(chat, "Deleted a.log");

  for (const [item, expected] of [["milk", "milk."], ["tea", "milk, tea."]]) {
    await chat.send(`call add_to_cart {"item": "${item}"}`);
    await expectAnswer(chat, `The cart holds: ${expected}`);
  }
  await chat.part("message-edit").nth(1).click();
  await chat.part("edit-input").fill('call add_to_cart {"item": "jam"}');
  await chat.part("edit-submit").click();
  await expectAnswer(chat, "The cart holds: jam.");
  await chat.part("branch-previous").click();
  await expectAnswer(chat, "milk, tea.");
  await chat.send('call add_to_cart {"item": "bun"}');
  await expectAnswer(chat, "The cart holds: milk, tea, bun.");
});

test("ai-sdk: a client tool's edited arguments reach the model, and each branch sends its own history", async ({ connect, page }) => {
  const chat = await connect("ai-sdk");
  await chat.send('call pick_colour {"options": ["red", "blue"]}');
  await chat.part("approval-edit").click();
  await chat.part("input-request").getByLabel("blue").uncheck();
  await chat.part("input-submit").click();
  await expectAnswer(chat, "pick_colour said: red");
  await expect(chat.replies.last()).toContainText('edited the arguments of this call to: {"options":["red"]}');

  await chat.part("message-edit").click();
  await chat.part("edit-input").fill("recap");
  await chat.part("edit-submit").click();
  await expect(chat.replies).toHaveText(["Recap."]);
  await chat.expectState("idle");
  await page.reload();
  await chat.part("branch-previous").click();
  await expectAnswer(chat, "pick_colour said: red");
  await chat.send("recap");
  await expectAnswer(chat, /Recap\..*pick_colour said: red/s);
});

test("ai-sdk: a steering message shows inside the reply, and stays in the model's history", async ({ connect }) => {
  const server = await listen(async (request, response) => {
    if (allowCors(request, response)) return;
    const uiMessages = await ai.validateUIMessages({ messages: (await json(request)).messages });
    const steering = ai.experimental_createSteering();
    const execute = () => void steering.steer("In Kyoto");
    const tools = { plan: ai.tool({ inputSchema: ai.jsonSchema({ type: "object" }), execute }) };
    const messages = await ai.convertToModelMessages(uiMessages, { tools });
    const { stream } = ai.streamText({ model: scriptedModel, tools, messages, stopWhen: ai.isStepCount(3), experimental_steering: steering });
    ai.pipeUIMessageStreamToResponse({ response, stream: ai.toUIMessageStream({ stream, tools }) });
  });
  const chat = await connect("ai-sdk", { endpoint: `${server.origin}/chat` });
  await chat.send("call plan {}");
  await expectAnswer(chat, "You said: In Kyoto");
  await expect(chat.part("message", { role: "assistant" }).locator("[data-part=steering]")).toContainText("In Kyoto");
  await chat.send("Thanks");
  await expectAnswer(chat, "You said: Thanks");
  const userMessages = scriptedModel.doStreamCalls.at(-1).prompt.filter(({ role }) => role === "user");
  expect(userMessages.map(({ content }) => content[0].text)).toEqual(["call plan {}", "In Kyoto", "Thanks"]);
  await server.close();
});
