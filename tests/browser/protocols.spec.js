// Conversations of several turns with the real AI SDK and pydantic-ai servers, and with a strict OpenAI mock. Each server
// validates the history that it is sent, and `recap` makes its model repeat the tool results that it was given.

import { request as httpRequest } from "node:http";
import { getServer } from "./support/example-servers.js";
import { Chat, expect, listen, test as base } from "./support/index.js";

const PROTOCOLS = ["ai-sdk", "ag-ui", "openai"];
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** Runs in the host page. On OpenAI the page also has the tools that the other two servers run themselves. */
function mount(hasServerTools) {
  const chat = window.YewChatbot.mount({ target: document.querySelector("main") });
  window.ran = [];
  const register = (name, handler, needsApproval = false) =>
    chat.registerTool({ name, description: name, inputSchema: { type: "object" }, needsApproval }, (call, signal) => {
      window.ran.push(name);
      return handler(call.input, signal);
    });
  const waitForStop = (signal) => new Promise(() => signal.addEventListener("abort", () => window.ran.push("signal")));
  register("pick_colour", ({ options }, signal) => {
    if (options.length === 0) throw new Error("Nothing to pick from");
    return options[0] === "never" ? waitForStop(signal) : options.at(-1);
  });
  if (hasServerTools) return;
  register("get_weather", ({ city }) => `Cloudy in ${city}, 14 °C`);
  register("delete_file", ({ path }) => `Deleted ${path}`, true);
  register("wait", (_, signal) => waitForStop(signal));
}

class Conversation extends Chat {
  /** Sends `text` and waits for the reply to end with `answer`. */
  async ask(text, answer) {
    await this.send(text);
    await this.expectAnswer(answer);
  }

  async expectAnswer(answer) {
    await expect(this.replies.last()).toContainText(answer);
    await this.expectState("idle");
    await expect(this.part("error")).toHaveCount(0);
  }

  /** Checks the statuses of the last group's calls, opening it if it has folded. */
  expectCalls(...statuses) {
    const group = this.part("tool-group").last();
    const read = (rows) => rows.map((row) => row.dataset.status);
    return expect(async () => {
      if (!(await group.evaluate((details) => details.open))) await this.part("tool-group-title").last().click();
      expect(await group.locator("[data-part=tool-call]").evaluateAll(read)).toEqual(statuses);
    }).toPass({ timeout: 20_000 });
  }

  async stop() {
    await this.part("stop").click();
    await this.expectState("idle");
  }
}

const test = base.extend({
  getServer,

  converse: async ({ page, site, host, getServer }, use) => {
    // On the widget's own site, since a browser may deny a third party the storage that a reload needs.
    host.hostname = site.hostname;
    await use(async (protocol, config = {}) => {
      const { endpoint } = await getServer(protocol);
      site.file("config.json", { protocol, endpoint, model: "scripted", allowedParents: [host.origin], ...config });
      const script = `<script src="${site.url("embed.js")}"></script><script>(${mount})(${protocol !== "openai"})</script>`;
      await page.goto(host.page(`<main style="height: 680px"></main>${script}`));
      return new Conversation(page.frameLocator("iframe"));
    });
  },
});

const ran = (page) => page.evaluate(() => window.ran);

for (const protocol of PROTOCOLS) {
  test.describe(protocol, () => {
    test("a tool, an approval, a refusal and Stop, then another message", async ({ converse, page }) => {
      const chat = await converse(protocol);
      await chat.ask('call get_weather {"city": "台北"}', "Cloudy in 台北");
      await chat.expectCalls("completed");

      await chat.send('call delete_file {"path": "a.log"}');
      await chat.part("approve").click();
      await chat.expectAnswer("Deleted a.log");
      await chat.expectCalls("completed");

      await chat.send('call delete_file {"path": "main.rs"}');
      await chat.part("reject-reason").fill("Keep that file.");
      await chat.part("reject").click();
      await chat.expectAnswer("Keep that file.");
      await chat.expectCalls("rejected");

      await chat.send('call wait {"seconds": 60}');
      await chat.expectCalls("pending");
      // A client tool is pending before its handler starts, and its outcome is unknown only afterwards.
      if (protocol === "openai") await expect.poll(() => ran(page)).toContain("wait");
      await chat.stop();
      await chat.expectCalls("aborted");

      await chat.ask("recap", /Cloudy in 台北.*Deleted a\.log.*Keep that file\..*wait said: [^.]*outcome is unknown/s);
      await expect(chat.part("message", { role: "assistant" })).toHaveCount(5);
    });

    test("Stop at a question is no refusal, and the call never runs", async ({ converse }) => {
      const chat = await converse(protocol);
      await chat.send('call delete_file {"path": "a.log"}');
      await chat.expectState("awaiting-approval");
      await chat.stop();
      await chat.ask("recap", /delete_file said: (This call was stopped|Cancelled)/);
      await chat.ask("Thanks", "You said: Thanks");
      await chat.ask("recap", "delete_file said: This call was stopped");
      await chat.expectCalls("aborted");
    });

    test("a page tool and two questions in one step go back together, also after a reload", async ({ converse, page }) => {
      const chat = await converse(protocol);
      await chat.send(
        ['call delete_file {"path": "a"}', 'call pick_colour {"options": ["red", "blue"]}', 'call delete_file {"path": "b"}'].join("\n"),
      );
      await chat.expectState("awaiting-approval");
      await page.reload();
      await chat.part("approve").click();
      await expect(chat.part("approval")).toContainText("2 / 2");
      await chat.part("reject").click();
      await chat.expectAnswer("Deleted a");
      await chat.expectCalls("completed", "completed", "rejected");
      await chat.ask("recap", "pick_colour said: blue");
      expect((await ran(page)).filter((name) => name === "pick_colour")).toHaveLength(1);
    });

    test("bad calls settle with their true status, and the next message works", async ({ converse, page }) => {
      const chat = await converse(protocol);
      const cases = [
        ['call pick_colour {"options": ["red"', "error"],
        // A server knows its tools, and fails the call itself.
        ["call no_such_tool {}", protocol === "openai" ? "aborted" : "error"],
        ['call pick_colour {"options": []}', "error"],
      ];
      for (const [index, [message, status]] of cases.entries()) {
        await chat.send(message);
        await expect(chat.part("tool-group")).toHaveCount(index + 1);
        await chat.expectCalls(status);
        await chat.expectState("idle");
        await chat.ask(`Next ${index}`, `You said: Next ${index}`);
      }
      await expect.poll(() => ran(page)).toEqual(["pick_colour"]);

      await chat.send('call pick_colour {"options": ["never"]}');
      await expect.poll(() => ran(page)).toHaveLength(2);
      await chat.stop();
      await chat.expectCalls("aborted");
      await expect.poll(() => ran(page)).toContain("signal");
      await chat.ask("recap", /Nothing to pick from.*outcome is unknown/s);
    });

    test("an error under HTTP 200 keeps the text and says why; an image gets through", async ({ converse }) => {
      const chat = await converse(protocol, { uploads: true });
      await chat.send("fail");
      await expect(chat.part("error")).toContainText(protocol === "ai-sdk" ? "An error occurred." : "The scripted model failed.");
      await expect(chat.replies).toHaveText(["So far so good."]);

      await chat.part("attach").setInputFiles({ name: "dot.png", mimeType: "image/png", buffer: Buffer.from(PNG, "base64") });
      await expect(chat.part("attachment")).toBeVisible();
      await chat.ask("Look", "You said: [file] Look");
    });
  });
}

test("ai-sdk: a reply that is cut off goes on by GET, with nothing doubled", async ({ converse, getServer }) => {
  const { endpoint } = await getServer("ai-sdk");
  const methods = [];
  // Cuts the POST's answer once it has counted to ten.
  const proxy = await listen((request, response) => {
    const { method, headers, url } = request;
    if (method !== "OPTIONS") methods.push(method);
    const upstream = httpRequest(new URL(url, endpoint), { method, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      answer.on("data", (bytes) => method === "POST" && bytes.includes('"10 "') && response.destroy());
    });
    request.pipe(upstream);
  });
  const chat = await converse("ai-sdk", { endpoint: `${proxy.origin}/api/chat` });
  await chat.ask("count", "99 100");
  await expect(chat.replies).toHaveText([Array.from({ length: 100 }, (_, index) => index + 1).join(" ")]);
  expect(methods).toEqual(["POST", "GET"]);
  await proxy.close();
});
