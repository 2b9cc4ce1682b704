// The playground, as built by `trunk build` in its own folder.

import { readFileSync } from "node:fs";
import { Chat, expect, expectAccessible, part, test as base } from "./support/index.js";

const PLAYGROUND = "examples/playground";

const test = base.extend({
  /** Opens a scenario, with the agent's pauses cut short. */
  open: async ({ page, site }, use) => {
    // Trunk's stock page starts from an inline script.
    site.csp = null;
    await page.addInitScript(() => {
      const wait = setTimeout;
      window.setTimeout = (then, delay = 0, ...rest) => wait(then, delay <= 2000 ? delay / 10 : delay, ...rest);
    });
    await use(async (scenario, options = {}) => {
      await page.goto(`${site.url()}#${new URLSearchParams({ scenario, ...options })}`);
      return new Chat(page.locator(".device"));
    });
  },
});

test.use({ dist: `${PLAYGROUND}/dist`, viewport: { width: 1440, height: 900 } });

const says = (chat, text) => expect(chat.replies.last()).toContainText(text);
const button = (chat, name) => chat.scope.getByRole("button", { name });

async function openGroup(chat) {
  await chat.expectState("idle");
  await chat.part("tool-group-title").click();
}

/** Plays each scenario to a point that shows what it is about. */
const SCENARIOS = {
  async overview(chat) {
    await says(chat, "What shall we fix today?");
    await chat.send("The total is wrong");
    await says(chat, "all 18 pass");
    await openGroup(chat);
    await expect(chat.part("tool-label")).toHaveText(["Read cart.rs", "Edited cart.rs", "Wrote discount.rs", "cargo test"]);
  },
  async connect(chat, { asgard }) {
    asgard.apiKey = "secret";
    asgard.onRun = (run) => run.text("From a [real server](https://example.com).").done();
    await chat.scope.getByLabel("Protocol").selectOption("asgard");
    await chat.scope.getByLabel("Endpoint").fill(asgard.endpoint);
    await chat.scope.getByLabel("API key").fill("secret");
    await button(chat, "Connect").click();
    await chat.send("Hello");
    await says(chat, "From a real server.");
  },
  async pending(chat) {
    await expect(chat.part("tool-call", { status: "pending", tool: "run_query" })).toBeVisible();
  },
  async completed(chat) {
    await says(chat, "between 14:00 and 16:00");
    await openGroup(chat);
    await expect(chat.part("tool-call", { status: "completed" })).toHaveCount(3);
  },
  async failed(chat) {
    await says(chat, "max_megabytes = 50");
    await openGroup(chat);
    await chat.part("tool-call", { status: "error" }).locator("summary").first().click();
    await expect(chat.part("tool-view")).toContainText("Permission denied");
  },
  async variants(chat) {
    await expect(chat.part("tool-call", { status: "completed" })).toHaveCount(8);
    for (const variant of ["read", "write", "edit", "bash", "skill", "webfetch", "websearch", "generic"]) {
      await expect(chat.part("tool-call", { variant })).toBeVisible();
    }
  },
  async results(chat) {
    await says(chat, "All three tests pass");
    await openGroup(chat);
    for (const label of await chat.part("tool-label").all()) await label.click();
    const views = ["terminal", "file-list", "file-matches", "file-view", "search-result", "tool-link", "tool-table", "tool-image", "file-change"];
    for (const view of views) await expect(chat.part(view).first()).toBeVisible();
  },
  async "own-tools"(chat) {
    await expect(chat.part("tool-call", { status: "completed" })).toHaveCount(3);
    await expect(chat.part("tool-label")).toHaveText(["Search the help for “returns”", "Edited returns.md", /settings\.toml/]);
  },
  async approval(chat) {
    await expect(chat.part("approval")).toContainText("free_from = 35.00");
  },
  async refund(chat) {
    await button(chat, "My kettle arrived dented.").click();
    await expect(chat.part("approval")).toContainText(/Refund this order.*refund.*Order number\s*A-1042/s);
    await expect(chat.part("approval")).toContainText(/Email a receipt\s*Yes/);
    await expect(chat.scope.getByText("Refunds take three days.")).toBeVisible();
    await expect(chat.part("approve-always")).toHaveCount(0);
    await chat.part("approval-edit").click();
    await chat.scope.getByLabel("Amount (USD)").fill("50");
    await chat.part("input-submit").click();
    await expect(chat.part("input-error")).toHaveText("Enter 48 or less.");
  },
  async "ask-user"(chat) {
    await button(chat, "Reschedule my delivery.").click();
    await chat.scope.getByRole("radio", { name: "Saturday" }).check();
  },
  async "page-tools"(chat) {
    await button(chat, "Check the weather in Tainan").click();
    await chat.part("approve").click();
    await says(chat, "pinned above the chat");
    await expect(chat.scope.locator(".note")).toHaveText("Showers in Tainan: take an umbrella.");
  },
  async markdown(chat) {
    await says(chat, "$4 or $9 a month adds up.");
    await expect(chat.replies.locator("math")).toHaveCount(5);
  },
  async subagents(chat) {
    await says(chat, "can be rolled back");
    await openGroup(chat);
    await expect(chat.part("tool-call", { tool: "Agent" })).toHaveCount(2);
    await expect(chat.part("thread")).not.toContainText("Now the way back.");
  },
  async tasks(chat) {
    await says(chat, "The old one is untouched.");
    await expect(chat.part("reasoning")).toBeVisible();
    await expect(chat.part("tasks")).toContainText("3");
  },
  async "files-changed"(chat) {
    await chat.scope.getByText("3 files changed").click();
    await expect(chat.part("diff-line", { kind: "add" }).filter({ hasText: "mod health;" })).toBeVisible();
  },
  async cards(chat) {
    await expect(chat.part("quick-reply").last()).toHaveText("Show me again");
    await button(chat, "Add to cart").first().click();
    await expect(chat.scope.locator(".panel")).toContainText('add-to-cart {"item":"kettle"}');
  },
  async "data-cards"(chat) {
    await expect(chat.scope.locator(".chart")).toContainText("Orders by channel");
    await expect(chat.part("card").last()).toContainText("12 left");
  },
  async sources(chat) {
    await button(chat, "How should I store coffee beans?").click();
    await expect(chat.part("sources").getByRole("link", { name: "Does freezing help?" })).toBeVisible();
    await expect(chat.part("citation")).toHaveText(["[1]", "[2]"]);
    await expect(chat.part("diagram")).toHaveAccessibleName("Diagram: Where to store beans");
    await expect(chat.scope.locator(".panel")).toContainText('"pages":12');
  },
  async attachments(chat) {
    await says(chat, "add it to your return");
    await chat.part("attach").setInputFiles({ name: "receipt.txt", mimeType: "text/plain", buffer: Buffer.from("Paid") });
    await chat.send("Here it is");
    await says(chat, "ships tomorrow");
    await expect(chat.part("message", { role: "user" })).toContainText("receipt.txt");
  },
  async actions(chat) {
    await says(chat, "Nishiki Market");
    await expect(chat.part("chatbot")).toContainText("A morning in Kyoto");
  },
  async editing(chat) {
    await button(chat, "Book a table for two.").click();
    await says(chat, "19:00");
    await chat.part("regenerate").click();
    await expect(chat.part("branch-position")).toHaveText("2 / 2");
    await chat.part("message-edit").click();
    await expect(chat.part("effects-notice")).toBeVisible();
  },
  async "conversation-list"(chat) {
    await button(chat, "What is your return policy?").click();
    await says(chat, "30 days");
    await chat.part("conversations-toggle").click();
    await expect(chat.part("conversation")).toContainText(["What is your return policy?"]);
  },
  async "hidden-groups"(chat) {
    await says(chat, "between 14:00 and 16:00");
    await expect(chat.part("tool-group")).toHaveCount(0);
  },
  async "group-title"(chat) {
    await says(chat, "between 14:00 and 16:00");
    await expect(chat.part("tool-group-title")).toHaveText("What I checked");
  },
  async "custom-group"(chat) {
    await expect(chat.part("thread")).toContainText("3 / 3 steps completed");
  },
  async "tool-summaries"(chat) {
    await expect(chat.part("tool-call")).toContainText(["“refunds”", "help/refunds.md"]);
  },
  async "tool-renderers"(chat) {
    await button(chat, "°C").click();
    await button(chat, "Deliver the result").click();
    await expect(chat.scope.locator(".weather")).toContainText("80°");
  },
  async "order-card"(chat) {
    await button(chat, "Check again").click();
    await expect(chat.part("message", { role: "user" }).last()).toHaveText("Check again");
    await expect(chat.replies).toHaveText(["It arrives today.", "It arrives today."]);
  },
  async "two-panes"(chat) {
    await says(chat, "What shall I change?");
    await chat.scope.getByLabel("Instruction").fill("Ship free from $35");
    await button(chat, "Run").click();
    await expect(chat.part("approve")).toHaveCSS("background-color", "rgb(59, 85, 230)");
    await chat.part("approve").click();
    await says(chat, "now ship free");
    await expect(chat.part("thread")).toBeFocused();
  },
  async "message-view"(chat) {
    await chat.part("tool-label").click();
    await expect(chat.part("tool-result")).toContainText("Showers, 27 °C.");
  },
  async statuses(chat) {
    for (const status of ["pending", "awaiting-approval", "completed", "rejected", "aborted", "error"]) {
      await expect(chat.part("tool-call", { status })).toBeVisible();
    }
  },
  async "use-chat"(chat) {
    await button(chat, "Ask from outside").click();
    await button(chat, "+ New chat").click();
    await expect(chat.part("message")).toHaveCount(0);
    await button(chat, "What is a custom backend?").click();
    await says(chat, "carry on without you.");
  },
  async "own-store"(chat) {
    const page = chat.scope.page();
    await chat.send("Locker 42");
    await expect.poll(() => page.evaluate(() => Object.values(sessionStorage).join())).toContain("after a reload.");
    await chat.part("composer").fill("And my bike");
    await page.reload();
    await says(chat, "after a reload.");
    await expect(chat.part("composer")).toHaveValue("And my bike");
    expect(await page.evaluate(() => indexedDB.databases())).toEqual([]);
  },
};

for (const [name, play] of Object.entries(SCENARIOS)) {
  test(`${name} plays, and is accessible in both themes, wide and narrow`, async ({ page, open, asgard }) => {
    await page.emulateMedia({ reducedMotion: "reduce" });
    await play(await open(name), { asgard });
    for (const width of [1440, 320]) {
      await page.setViewportSize({ width, height: 900 });
      for (const theme of ["Dark", "Light"]) {
        await page.locator(".masthead").getByText(theme).click();
        await expect(page.locator("html")).toHaveAttribute("data-theme", theme.toLowerCase());
        // The site around the scenario is the same each time.
        await expectAccessible(page, { within: name === "overview" ? "html" : ".device" });
      }
      expect(await page.evaluate(() => document.documentElement.scrollWidth), "the page scrolls sideways").toBe(width);
    }
  });
}

test("every scenario is tested, and stands beside its own source", async ({ page, open }) => {
  await open("overview");
  await expect(page.locator(".scenarios option")).toHaveCount(Object.keys(SCENARIOS).length);
  await page.getByRole("link", { name: "Replace the group" }).click();
  await expect(page).toHaveURL(/scenario=custom-group/);
  await expect(page.locator(".source pre")).toHaveText(readFileSync(`${PLAYGROUND}/src/scenarios/custom_group.rs`, "utf8"));
});

test("on a small laptop, a skip link leads to the backend form, which leaves room for an approval", async ({ page, open, asgard }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  const chat = await open("connect");
  await chat.scope.waitFor();
  for (const key of ["Tab", "Enter", "Tab", "Tab"]) await page.keyboard.press(key);
  await expect(chat.scope.getByLabel("Protocol")).toBeFocused();
  await SCENARIOS.connect(chat, { asgard });
  asgard.onRun = (run) => run.askConsent(run.call("delete_file", { path: "old.log" }));
  await chat.send("Tidy up");
  await expect(chat.part("approve")).toBeInViewport({ ratio: 1 });
  expect((await chat.part("thread").boundingBox()).height).toBeGreaterThan(90);
});

test("the switches keep the conversation, and a reload keeps the switches", async ({ page, open }) => {
  const chat = await open("variants");
  await SCENARIOS.variants(chat);
  await page.getByRole("link", { name: "375" }).click();
  await page.getByRole("link", { name: "日本語" }).click();
  await expect(chat.part("tool-label").nth(3)).toHaveText("payment.rs を編集");
  await page.reload();
  await expect(chat.part("message", { role: "user" })).toContainText("リリースノート");
  await expect(chat.part("chatbot")).toHaveCSS("width", "375px");
});

const HOST_RULES = `
  a, details, summary, p {
    max-width: 90px; margin: 9px; padding: 9px; border: 3px dotted red; border-radius: 9px; background: yellow;
    box-shadow: 0 0 9px red; color: red; font: italic 700 22px/3 serif; letter-spacing: 3px; text-align: center;
    text-decoration: overline; text-indent: 9px; text-transform: uppercase; white-space: nowrap;
  }
  a:any-link { color: red; text-decoration: overline; }
  details[open], details[open] > summary { margin: 9px; padding: 9px; border: 3px dotted red; }
  summary::before, details[open] > summary::after { content: "+"; padding: 9px; background: yellow; }
`;

/** How the links, disclosures and paragraphs under `root` look, but for sizes that follow from the page around. */
function looks(root) {
  const properties = `max-width margin-top padding border border-radius background box-shadow color font letter-spacing
    text-align text-decoration text-indent text-transform white-space content`.split(/\s+/);
  return [...root.querySelectorAll("a, details, summary, p")].flatMap((element) =>
    (element.localName === "summary" ? ["", "::before", "::after"] : [""]).flatMap((pseudo) => {
      const style = getComputedStyle(element, pseudo);
      const shown = pseudo && style.content === "none" ? [] : properties;
      return shown.map((name) => `${element.localName}.${element.className}${pseudo} ${name}: ${style.getPropertyValue(name)}`);
    }),
  );
}

for (const name of ["connect", "markdown", "sources", "cards", "tasks", "files-changed"]) {
  test(`the page's rules for plain elements leave ${name} alone`, async ({ page, open, asgard }) => {
    const chat = await open(name);
    await SCENARIOS[name](chat, { asgard });
    await chat.expectState("idle");
    await page.mouse.move(0, 0);
    const before = await chat.part("chatbot").evaluate(looks);
    await page.addStyleTag({ content: HOST_RULES });
    expect(await chat.part("chatbot").evaluate(looks)).toEqual(before);
  });
}

test("in a narrow chat, a row that awaits approval keeps its label whole", async ({ open }) => {
  const chat = await open("approval");
  await SCENARIOS.approval(chat);
  const row = chat.part("tool-call", { status: "awaiting-approval" });
  const [label, status] = [part(row, "tool-label"), part(row, "tool-status")];
  expect((await status.boundingBox()).y, "with room, they share a line").toBeLessThan((await label.boundingBox()).y + 8);
  await chat.part("chatbot").evaluate((root) => (root.style.width = "320px"));
  await expect(status).toHaveText("Awaiting approval");
  expect(await label.evaluate((words) => words.scrollWidth - words.clientWidth)).toBe(0);
  await label.evaluate((words) => words.append(", and more".repeat(9)));
  const icon = await row.locator("svg").first().boundingBox();
  expect((await label.boundingBox()).y, "one that is too long stays beside its icon").toBeLessThan(icon.y + 8);
});

test("the agent obeys Stop and a reset", async ({ open }) => {
  const chat = await open("pending");
  await SCENARIOS.pending(chat);
  await chat.part("stop").click();
  await expect(chat.part("tool-call", { status: "aborted" })).toBeVisible();
  await chat.part("reset").click();
  await chat.part("reset-confirm").click();
  await expect(chat.part("message")).toHaveCount(0);
  await chat.send("Again");
  await SCENARIOS.pending(chat);
});

test("the agent obeys a refusal, and remembers an approval for always", async ({ open }) => {
  const chat = await open("approval");
  await chat.part("reject").click();
  await says(chat, "I changed nothing");
  await chat.send("Do it after all");
  await chat.part("approve-always").click();
  await says(chat, "now ship free");
  await chat.send("And once more");
  await expect(chat.replies.filter({ hasText: "now ship free" })).toHaveCount(2);
});
