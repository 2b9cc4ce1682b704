// The shell: the page before its wasm module has started, and the hand-over to the running chat.

import { test } from "./support/embedding.js";
import { Chat, expect, expectAccessible, respond } from "./support/index.js";

const WASM = /_bg\.wasm$/;

/** Delays the responses for `pattern` until the returned function is called. */
function holdResponses(site, pattern) {
  const { promise, resolve } = Promise.withResolvers();
  site.route(pattern, () => promise);
  return resolve;
}

/** Unlike `Chat.part`, this finds the parts of the shell too. */
const findPart = (scope, name) => scope.locator(`[data-part=${name}]`);

const readComposer = (scope) =>
  scope.locator("textarea:focus").evaluate(({ value, selectionStart, selectionEnd }) => ({ value, selectionStart, selectionEnd }));

/** What a user would notice if it differed between the shell and the chat. */
const readAppearance = (scope) =>
  findPart(scope, "chatbot").evaluate((chat) => {
    const parts = ["header", "avatar", "title", "reset", "thread", "composer", "send"].map((name) => {
      const element = chat.querySelector(`[data-part=${name}]`);
      const { color, backgroundColor, font } = getComputedStyle(element);
      const { x, y, width, height } = element.getBoundingClientRect();
      return [name, { color: color.replace("color(srgb-linear 1 1 1)", "rgb(255, 255, 255)"), backgroundColor, font, x, y, width, height }];
    });
    const [{ lang }, { placeholder }] = [document.documentElement, chat.querySelector("textarea")];
    return { lang, title: document.title, theme: chat.dataset.theme, placeholder, parts: Object.fromEntries(parts) };
  });

async function sendEarly(scope, text) {
  await findPart(scope, "composer").fill(text);
  await findPart(scope, "composer").press("Enter");
}

const waitForHandOver = async (scope) => {
  await expect(scope.locator("[data-part=chatbot][data-state]")).toBeVisible();
  await expect(scope.locator("#shell")).toHaveCount(0);
};

test("the shell looks like the chat, and hands over messages, draft, selection and focus", { tag: "@firefox" }, async ({ page, site, asgard }) => {
  const release = holdResponses(site, WASM);
  site.file("brand.css", ":root { --chatbot-font-size: 17px; --chatbot-background: #102030 }");
  site.file("config.json", {
    endpoint: asgard.endpoint,
    title: { en: "Help", ja: "ヘルプ" },
    theme: "light",
    accent: "#0f766e",
    stylesheet: "brand.css",
    conversations: true,
    uploads: true,
  });
  await page.goto(site.url("", { locale: "ja", theme: "dark", title: "From a link", placeholder: "質問をどうぞ" }), { waitUntil: "commit" });
  await expect(findPart(page, "avatar")).toBeVisible();
  const shellAppearance = await readAppearance(page);
  expect(shellAppearance).toMatchObject({ lang: "ja-JP", title: "ヘルプ", theme: "dark", placeholder: "質問をどうぞ" });

  await sendEarly(page, "One <b>");
  await page.keyboard.type("Two");
  await findPart(page, "send").click();
  await expect(findPart(page, "queued")).toHaveText([/One <b>/, /Two/]);
  await expectAccessible(page);
  await page.keyboard.type("draft");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Shift+ArrowLeft");
  expect(asgard.requests).toEqual([]);

  release();
  for (const text of ["One <b>", "Two"]) {
    const run = await asgard.nextRun();
    expect(run.request.text).toBe(text);
    run.text("Received").done();
  }
  await waitForHandOver(page);
  await expect(new Chat(page).replies).toHaveCount(2);
  expect(await readComposer(page)).toEqual({ value: "draft", selectionStart: 3, selectionEnd: 4 });
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  await page.mouse.move(0, 0);
  expect(await readAppearance(page)).toEqual(shellAppearance);
  const downloads = site.requests.filter((path) => /_bg\.wasm$|json$/.test(path));
  expect(downloads, "each preload is used").toEqual([...new Set(downloads)]);
});

test("a composition outlasts the start, and the stored draft is kept, with no layout shift", async ({ page, site, asgard, openChat }) => {
  const chat = await openChat({ persist: "local", greeting: false });
  await chat.part("composer").fill("stored");

  let release = holdResponses(site, WASM);
  await page.reload({ waitUntil: "commit" });
  await findPart(page, "composer").fill("ab");
  await page.keyboard.press("ArrowLeft");
  const session = await page.context().newCDPSession(page);
  const compose = (text) => session.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
  await compose("とう");
  release();
  await expect(chat.part("composer")).toHaveValue("stored");
  await expect(chat.part("welcome")).toBeVisible();
  await compose("とうきょう");
  await session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
  await session.send("Input.insertText", { text: "東京" });
  await waitForHandOver(page);
  expect(await readComposer(page)).toEqual({ value: "stored\na東京b", selectionStart: 10, selectionEnd: 10 });

  // Without a composition, the hand-over precedes the stored draft.
  release = holdResponses(site, WASM);
  await page.reload({ waitUntil: "commit" });
  await findPart(page, "composer").fill("cd");
  await page.keyboard.press("ArrowLeft");
  release();
  await expect(chat.part("composer")).toHaveValue("stored\na東京b\ncd");
  expect(await readComposer(page)).toMatchObject({ selectionStart: 13, selectionEnd: 13 });
  expect(asgard.posts).toEqual([]);

  await chat.part("composer").fill("");
  release = holdResponses(site, WASM);
  await page.reload({ waitUntil: "commit" });
  await expect(findPart(page, "composer")).toBeVisible();
  release();
  await expect(chat.part("welcome")).toBeVisible();
  const shifts = await page.evaluate(async () => {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type: "layout-shift", buffered: true });
    return observer.takeRecords().map(({ sources }) => sources.map(({ node }) => node?.outerHTML?.slice(0, 80)));
  });
  expect(shifts).toEqual([]);
});

test("under the loader, early input reaches only the user who wrote it", { tag: "@firefox" }, async ({ page, site, asgard, openHost, mount }) => {
  const release = holdResponses(site, WASM);
  const chat = await openHost({ config: { title: "From the file", placeholder: "Ask", greeting: false } });
  await mount({ user: "alice", title: "From the loader", locale: "zh-TW" });
  await page.evaluate(() => window.chat.open());
  await expect(findPart(chat.scope, "title")).toHaveText("From the loader");
  await expect(findPart(chat.scope, "composer")).toHaveAttribute("placeholder", "Ask");
  await expect(findPart(chat.scope, "send")).toHaveAccessibleName("傳送");
  await sendEarly(chat.scope, "From Alice");
  await page.keyboard.type("Alice's draft");

  await page.evaluate(() => window.chat.update({ user: "bob" }));
  await expect(findPart(chat.scope, "queued")).toHaveCount(0);
  await expect(findPart(chat.scope, "composer")).toHaveValue("");
  await sendEarly(chat.scope, "From Bob");
  await page.keyboard.type("typed");
  await page.evaluate(() => {
    window.chat.setDraft("From the host");
    window.chat.update({ locale: "en-US" });
  });
  await expect(findPart(chat.scope, "send")).toHaveAccessibleName("Send");
  await page.keyboard.type(" on");

  release();
  (await asgard.nextRun()).text("Hello").done();
  await expect(chat.replies).toHaveText(["Hello"]);
  await expect(chat.part("composer")).toHaveValue("From the host\ntyped on");
  await expect(chat.part("composer")).toBeFocused();
  expect(asgard.posts.map(({ text }) => text)).toEqual(["From Bob"]);
});

test("a page that cannot start sends nothing and keeps the text", { tag: "@firefox" }, async ({ page, site, asgard }) => {
  let [wasmStatus, configStatus] = [503, 200];
  site.route(WASM, (_, response) => wasmStatus !== 200 && respond(response, { status: wasmStatus }));
  site.route(/config\.json$/, (_, response) => configStatus !== 200 && respond(response, { status: configStatus }));
  site.file("config.json", { endpoint: asgard.endpoint, greeting: false });
  const { promise: failure, resolve: fail } = Promise.withResolvers();
  site.route(/chatbot-.*\.js$/, () => failure);
  await page.goto(site.url(), { waitUntil: "commit" });
  await sendEarly(page, "First");
  fail();
  await expect(page.getByRole("alert")).toContainText("could not start");
  await expect(findPart(page, "composer")).toHaveValue("First");
  await expectAccessible(page);

  [wasmStatus, configStatus] = [200, 500];
  const release = holdResponses(site, WASM);
  await page.getByRole("button", { name: "Reload" }).click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(findPart(page, "composer")).toHaveValue("First");
  // The file that would name the title is unreadable.
  await expect(findPart(page, "title")).toBeHidden();
  expect(await page.evaluate(() => history.state)).toBeNull();
  await findPart(page, "composer").press("Enter");
  release();
  await expect(page.getByRole("alert")).toContainText("500");
  await expect(findPart(page, "composer")).toHaveCount(0);

  configStatus = 200;
  await findPart(page, "retry").click();
  const chat = new Chat(page);
  await expect(chat.part("welcome")).toBeVisible();
  await expect(chat.part("composer")).toHaveValue("First");
  expect(asgard.posts).toEqual([]);
});

test("a rejected parent loses the shell, and sends nothing that was written before config.json arrived", async ({ page, site, host, asgard }) => {
  const [releaseWasm, releaseConfig] = [WASM, /config\.json$/].map((pattern) => holdResponses(site, pattern));
  site.file("config.json", { endpoint: asgard.endpoint, allowedParents: ["https://www.example.com"] });
  await page.goto(host.page(`<iframe title="Chat" height="500" src="${site.url()}"></iframe>`), { waitUntil: "commit" });
  const frame = page.frameLocator("iframe");
  await sendEarly(frame, "Hi");
  await expect(findPart(frame, "title")).toBeHidden();
  await expect(findPart(frame, "composer")).toHaveAttribute("placeholder", " ");
  releaseConfig();
  await expect(findPart(frame, "composer")).toHaveCount(0);
  releaseWasm();
  await expect(frame.getByRole("alert")).toContainText(host.origin);
  expect(asgard.requests).toEqual([]);
});

test("a file that is pasted into the shell goes with its message", async ({ page, site }) => {
  const release = holdResponses(site, WASM);
  site.route(/\/api$/, (_, response) => respond(response, { status: 500 }));
  site.file("config.json", { protocol: "ai-sdk", endpoint: "api", uploads: true });
  await page.goto(site.url(), { waitUntil: "commit" });
  await expect(findPart(page, "attach-button")).toBeVisible();
  await findPart(page, "composer").evaluate((composer) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["text"], "notes.txt", { type: "text/plain" }));
    composer.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });
  await sendEarly(page, "Read this");
  const request = page.waitForRequest(/\/api$/);
  release();
  expect((await request).postData()).toMatch(/^(?=.*Read this)(?=.*notes\.txt)/s);
});

test("the preload of config.json does not hide an edit to a cached file", async ({ page, site, openChat }) => {
  site.route(/config\.json$/, (_, response) => response.setHeader("cache-control", "max-age=3600"));
  await openChat({ title: "Before" });
  await page.goto("about:blank");
  const chat = await openChat({ title: "After" });
  await expect(chat.part("title")).toHaveText("After");
});

test.describe("examples/branded", () => {
  test.use({ dist: "examples/branded/dist" });

  test("the shell has the brand's props and colours", async ({ page, site, asgard }) => {
    const release = holdResponses(site, WASM);
    site.file("config.json", { endpoint: asgard.endpoint });
    await page.goto(site.url(), { waitUntil: "commit" });
    await expect(findPart(page, "title")).toHaveText("Logbook");
    await expect(findPart(page, "avatar")).toHaveAttribute("src", "logo.svg");
    const shellAppearance = await readAppearance(page);
    release();
    await expect(new Chat(page).part("welcome")).toBeVisible();
    expect(await readAppearance(page)).toEqual(shellAppearance);
  });
});
