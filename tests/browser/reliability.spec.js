import { Chat, expect, readBody, test } from "./support/index.js";
import { everythingStored, putRecords, records } from "./support/storage.js";

const READ_ONLY = "This conversation is open in another tab.";

/** A backend that keeps nothing, so that whatever comes back was stored by the page. Returns its `config.json` keys. */
function echo(site, { ends = true } = {}) {
  site.route(/^\/echo$/, async (request, response) => {
    const { messages } = await readBody(request);
    const delta = `You said ${messages.at(-1).parts.at(-1).text}`;
    const chunks = [{ type: "start" }, { type: "text-start", id: "t" }, { type: "text-delta", id: "t", delta }];
    if (ends) chunks.push({ type: "text-end", id: "t" }, { type: "finish" });
    response.writeHead(200, { "content-type": "text/event-stream" });
    response[ends ? "end" : "write"](chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join(""));
  });
  return { protocol: "ai-sdk", endpoint: "/echo" };
}

async function say(chat, text) {
  await chat.send(text);
  await expect(chat.replies.last()).toHaveText(`You said ${text}`);
  await chat.expectState("idle");
}

const stored = (page) => expect.poll(async () => JSON.stringify(await records(page)));
const takeOver = (chat) => chat.scope.getByRole("button", { name: "Continue here" }).click();

async function askConsent(chat, asgard) {
  await chat.send("Write it");
  const run = await asgard.nextRun();
  const call = run.call("Write", { file_path: "a.md", content: "Hello" });
  run.askConsent(call);
  await chat.expectState("awaiting-approval");
  return call;
}

test.describe("a lost connection", () => {
  test("is resumed by GET, and repeats nothing", { tag: "@firefox" }, async ({ asgard, openChat }) => {
    const chat = await openChat();
    await chat.send("Hi");
    const run = await asgard.nextRun();
    const message = run.message().delta("One, ");
    await expect(chat.replies).toHaveText(["One,"]);
    run.cut();
    message.delta("two, ");
    await expect(chat.replies).toHaveText(["One, two,"]);
    message.delta("three.").complete().done();
    await chat.expectState("idle");
    await expect(chat.replies).toHaveText(["One, two, three."]);
    await expect(chat.part("error")).toHaveCount(0);
    expect(asgard.posts).toHaveLength(1);
  });

  test("that cannot be resumed keeps the text, stops the call and offers a retry", async ({ asgard, openChat }) => {
    const chat = await openChat();
    await chat.send("Refund?");
    const run = await asgard.nextRun();
    run.message().delta("Your refund is 12");
    run.call("Read", { file_path: "orders.csv" });
    await expect(chat.part("tool-group")).toBeVisible();
    run.crash();
    await expect(chat.part("retry")).toBeVisible();
    await chat.expectState("idle");
    await expect(chat.replies).toHaveText(["Your refund is 12"]);
    if (!(await chat.part("tool-call").isVisible())) await chat.part("tool-group-title").click();
    await expect(chat.part("tool-call", { status: "aborted" })).toBeVisible();
  });

  test("after an approval that did arrive warns, and the row ends as the tool did", async ({ asgard, openChat }) => {
    const chat = await openChat();
    const call = await askConsent(chat, asgard);
    asgard.intercept("POST /message/sse", () => {
      asgard.seed(asgard.posts[0].customChannelId).complete(call, "Written").text("Done.").done();
      return "drop";
    });
    asgard.intercept("GET /message/sse", "drop");
    await chat.part("approve").click();
    await expect(chat.part("approval")).toContainText("may have run already");
    await chat.part("reject").click();
    await expect(chat.replies).toHaveText(["Done."]);
    await chat.expectState("idle");
    if (!(await chat.part("tool-call").isVisible())) await chat.part("tool-group-title").click();
    await expect(chat.part("tool-call", { status: "completed" })).toBeVisible();
    expect(asgard.posts).toHaveLength(2);
  });

  test("waits while the browser is offline, and goes on when it is back", async ({ context, asgard, startReply }) => {
    const { chat, run } = await startReply();
    const message = run.message().delta("One, ");
    await expect(chat.replies).toHaveText(["One,"]);
    await context.setOffline(true);
    run.cut();
    await expect(chat.part("chatbot")).toContainText("Reconnecting");
    message.delta("two.").complete().done();
    await context.setOffline(false);
    await expect(chat.replies).toHaveText(["One, two."]);
    expect(asgard.posts).toHaveLength(1);
  });
});

test("a message that fails offline, then on a 429 and a 502, is kept whole and goes once", async ({ context, asgard, openChat }) => {
  const [chat, text] = [await openChat(), "one\ntwo\nthree"];
  await expect.poll(() => asgard.runs.length).toBe(1);
  await chat.expectState("idle");
  await context.setOffline(true);
  await chat.send(text);
  await expect(chat.part("error")).toContainText("offline");
  await context.setOffline(false);
  for (const status of [429, 502]) {
    asgard.intercept("POST /message/sse", { status, body: "<html><h1>Upstream</h1></html>" });
    await chat.part("retry").click();
    await expect(chat.part("error")).toContainText(status === 429 ? /too many/i : "502");
    await expect(chat.part("error")).not.toContainText("Upstream");
  }
  await chat.part("retry").click();
  const run = await asgard.nextRun();
  expect(run.request.text).toBe(text);
  run.text("Got it.").done();
  await expect(chat.replies).toHaveText(["Got it."]);
  await expect(chat.part("message", { role: "user" })).toHaveCount(1);
  await expect(chat.part("error")).toHaveCount(0);
});

test("a thousand pieces in one write, to a hidden tab, all appear in order and post nothing", async ({ page, asgard, startReply }) => {
  const { chat, run } = await startReply();
  const setHidden = (value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  };
  const pieces = Array.from({ length: 1000 }, (_, index) => `${index} `);
  await page.evaluate(setHidden, true);
  // Node joins the writes of one tick.
  const message = run.message();
  for (const piece of pieces) message.delta(piece);
  await expect(chat.replies).toHaveText([pieces.join("").trim()]);
  await page.evaluate(setHidden, false);
  message.complete().done();
  await chat.expectState("idle");
  await expect(chat.replies).toHaveText([pieces.join("").trim()]);
  expect(asgard.posts).toHaveLength(1);
});

test.describe("a reload", () => {
  test("in the middle of a run goes on with it", { tag: "@firefox" }, async ({ page, asgard, openChat }) => {
    const chat = await openChat();
    await chat.send("Hi");
    const run = await asgard.nextRun();
    const message = run.text("First.").message().delta("One, ");
    await expect(chat.replies).toHaveText(["First.", "One,"]);
    await page.reload();
    await chat.expectState("running");
    message.delta("two.").complete().done();
    await chat.expectState("idle");
    await expect(chat.replies).toHaveText(["First.", "One, two."]);
    await expect(chat.part("message")).toHaveCount(2);
    expect(asgard.posts).toHaveLength(1);
  });

  for (const persist of ["session", "local"]) {
    test(`keeps the last keystroke and the last delta under ${persist}`, { tag: "@firefox" }, async ({ page, site, openChat }) => {
      const chat = await openChat({ ...echo(site, { ends: false }), persist });
      await chat.send("half");
      await expect(chat.replies).toHaveText(["You said half"]);
      await chat.part("composer").fill("まだ途中");
      await page.reload();
      await expect(chat.part("composer")).toHaveValue("まだ途中");
      await expect(chat.replies).toHaveText(["You said half"]);
      await expect(chat.part("retry")).toBeVisible();
      expect(site.requests.filter((path) => path === "/echo")).toHaveLength(1);
    });
  }

  for (const replaysConsent of [false, true]) {
    test(`at an approval asks once, ${replaysConsent ? "with" : "without"} a replay`, { tag: "@firefox" }, async ({ page, asgard, openChat }) => {
      asgard.replaysConsent = replaysConsent;
      const chat = await openChat();
      const call = await askConsent(chat, asgard);
      await page.reload();
      await chat.part("approve").click();
      const run = await asgard.nextRun();
      expect(run.request.toolCallConsents).toMatchObject([{ toolCallId: call.id, result: "ALLOW_ONCE" }]);
      run.complete(call, "Written").text("Done.").done();
      await expect(chat.replies).toHaveText(["Done."]);
      await page.reload();
      await expect(chat.replies).toHaveText(["Done."]);
      await chat.expectState("idle");
      expect(asgard.posts).toHaveLength(2);
    });
  }

  test("keeps attachments that wait or failed to go, and names one that was not uploaded", async ({ page, asgard, openChat }) => {
    const chat = await openChat({ uploads: true, greeting: false });
    const attach = async (name, status) => {
      await chat.part("attach").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(name) });
      await expect(chat.part("attachment", { status })).toContainText([name]);
    };
    await attach("failed.txt", "ready");
    asgard.intercept("POST /message/sse", { status: 429 });
    await chat.send("First");
    await expect(chat.part("retry")).toBeVisible();
    await attach("waiting.txt", "ready");
    asgard.intercept("POST /blob", () => new Promise(() => {}));
    await attach("slow.txt", "uploading");

    await page.reload();
    await expect(chat.part("attachment", { status: "failed" })).toContainText("slow.txt");
    await chat.part("attachment-remove").last().click();
    const sentFiles = async () => {
      const run = await asgard.nextRun();
      run.done();
      return run.request.blobIds.map((id) => asgard.blobs.get(id).bytes.toString());
    };
    await chat.part("retry").click();
    expect(await sentFiles()).toEqual(["failed.txt"]);
    await chat.send("Second");
    expect(await sentFiles()).toEqual(["waiting.txt"]);
    await page.reload();
    await expect(chat.part("attachment")).toHaveText([/failed/, /waiting/]);
    await expect(chat.part("attachment-remove")).toHaveCount(0);
  });

  test("keeps a result that is stored in pieces", async ({ page, startReply }) => {
    const { chat, run } = await startReply();
    run.tool("Bash", { command: "cat" }, "晴れ\n".repeat(200_000)).text("Done.").done();
    await expect.poll(async () => Object.values(await records(page)).some((value) => value.includes("Done."))).toBe(true);
    const [before] = [await records(page), await page.reload()];
    await expect(chat.replies).toHaveText(["Done."]);
    await expect(page.getByText(/damaged/)).toHaveCount(0);
    expect(Object.values(before).filter((value) => value.endsWith("+")).length).toBeGreaterThan(1);
  });

  test("of a long conversation shows its end while the rest is read", async ({ page, site, asgard, openChat }) => {
    for (let turn = 0; turn < 100; turn++) asgard.seed("long", `Question ${turn}`).text(`Answer ${turn}`).done();
    const chat = await openChat({ persist: "local" }, { query: { channel: "long" } });
    await stored(page).toContain("Answer 99");
    await page.goto(site.page("Elsewhere", "other.html"));
    // Holds back the response to the last request of the full read, whose range starts after the files.
    await page.addInitScript(() => {
      const { getAll } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.getAll = function (range) {
        const request = getAll.call(this, range);
        if (!range.lower.endsWith("\uffff")) return request;
        return Object.defineProperty(request, "onsuccess", {
          set(handler) {
            window.release = handler;
          },
        });
      };
    });
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    await openChat({ persist: "local" }, { query: { channel: "long" } });
    await expect(chat.replies.last()).toHaveText("Answer 99");
    await expect(page.getByRole("article")).toHaveCount(10);
    // The full read waits for the first paint.
    await expect.poll(() => page.clock.runFor(20).then(() => page.evaluate(() => "release" in window))).toBe(true);
    await chat.send("More");
    await page.evaluate(() => window.release());
    await page.clock.resume();
    (await asgard.nextRun()).text("Answer 100").done();
    await expect(page.getByRole("article")).toHaveCount(202);
  });

  test("after a reset brings nothing back", async ({ page, site, openChat }) => {
    const chat = await openChat(echo(site));
    await say(chat, "plum");
    await stored(page).toContain("You said plum");
    await chat.part("reset").click();
    await chat.part("reset-confirm").click();
    await page.reload();
    await say(chat, "fig");
    await expect(chat.replies).toHaveCount(1);
    expect(await everythingStored(page)).not.toContain("plum");
  });
});

test.describe("storage", () => {
  const FAULTS = {
    blocked() {
      const get = () => {
        throw new DOMException("Access is denied", "SecurityError");
      };
      for (const name of ["indexedDB", "localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get });
    },
    full() {
      IDBObjectStore.prototype.put = () => {
        throw new DOMException("No room", "QuotaExceededError");
      };
    },
    hung() {
      IDBFactory.prototype.open = () => ({});
    },
  };

  for (const [fault, explanation] of [["blocked", /blocks storage/], ["full", /storage is full/], ["hung", /storage/]]) {
    test(`that is ${fault} leaves a working chat, and says so`, async ({ page, site, openChat }) => {
      await page.addInitScript(`({${FAULTS[fault]}}).${fault}()`);
      const chat = await openChat({ ...echo(site), persist: "local" });
      await chat.send("one");
      await expect(chat.replies).toHaveText(["You said one"], { timeout: 10_000 });
      await say(chat, "two");
      await expect(chat.replies).toHaveCount(2);
      await expect(page.getByText(explanation).first()).toBeVisible();
    });
  }

  test("that hangs at a session's first save says so in the end", async ({ page, site, openChat }) => {
    await page.clock.install();
    await page.addInitScript(`({${FAULTS.hung}}).hung()`);
    await say(await openChat(echo(site)), "one");
    await page.clock.fastForward(31_000);
    await expect(page.getByText(/storage/).first()).toBeVisible();
  });

  for (const [name, key, value, explanation] of [
    ["from a newer version", "head", '{"version":3}', /newer version/],
    ["that is damaged", "m1.0", '[[[],0,{"mess', /damaged/],
  ]) {
    test(`${name} is left untouched and explained`, async ({ page, site, openChat }) => {
      const config = { ...echo(site), persist: "local" };
      await say(await openChat(config), "plum");
      await stored(page).toContain("You said plum");
      await page.goto(site.page("Elsewhere", "other.html"));
      const conversation = Object.keys(await records(page))[0].split("/")[0];
      await putRecords(page, { [`${conversation}/${key}`]: value });
      const before = await records(page);

      const chat = await openChat(config);
      await expect(page.getByText(explanation).first()).toBeVisible();
      await say(chat, "fig");
      await page.reload();
      await expect(page.getByText(explanation).first()).toBeVisible();
      expect(await records(page)).toEqual(before);

      await say(chat, "pear");
      await chat.part("reset").click();
      await chat.part("reset-confirm").click();
      await expect(page.getByText(explanation)).toHaveCount(0);
      await stored(page).not.toContain("plum");
    });
  }

  test("keeps users apart, and holds no secret", async ({ page, site, openChat }) => {
    const config = { ...echo(site), endpoint: "/echo?token=secret", apiKey: "secret", persist: "local" };
    const open = (user) => openChat(config, { query: { channel: "c1", user } });
    await say(await open("secret-ann"), "plum");
    const bob = await open("secret-bob");
    await say(bob, "fig");
    await expect(bob.replies).toHaveCount(1);
    await expect((await open("secret-ann")).replies).toHaveText(["You said plum"]);
    expect(await everythingStored(page)).not.toContain("secret");
  });

  test("is not touched under none", async ({ page, site, openChat }) => {
    await say(await openChat({ ...echo(site), persist: "none" }), "plum");
    await page.reload();
    expect(await everythingStored(page)).toBe("[{},[{},{}]]");
  });
});

test("two widgets on one conversation take turns, and a reload keeps both their messages", async ({ page, site, host }) => {
  // A browser may block all storage in a frame from another site.
  host.hostname = site.hostname;
  site.file("config.json", echo(site));
  const frame = `<iframe src="${site.url()}" width="400" height="500"></iframe>`;
  await page.goto(host.page(frame));
  const [first, second] = [0, 1].map((index) => new Chat(page.frameLocator(`iframe >> nth=${index}`)));
  await say(first, "plum");
  await page.evaluate((frame) => document.body.insertAdjacentHTML("beforeend", frame), frame);
  await takeOver(second);
  await expect(first.scope.getByText(READ_ONLY)).toBeVisible();
  await say(second, "fig");
  await page.reload();
  await expect(first.replies).toHaveText(["You said plum", "You said fig"]);
});

for (const hostname of ["127.0.0.1", "plain-http.test"]) {
  test.describe(`on ${hostname}`, () => {
    test.beforeEach(({ site }) => void (site.hostname = hostname));

    test("a second tab is read-only until it takes over, or the first closes", async ({ context, site, openChat }) => {
      const config = { ...echo(site), persist: "local" };
      const first = await openChat(config);
      await say(first, "plum");
      const second = await openChat(config, { tab: await context.newPage() });
      await expect(second.scope.getByText(READ_ONLY)).toBeVisible();

      await takeOver(second);
      await expect(first.scope.getByText(READ_ONLY)).toBeVisible();
      await expect(second.scope.getByText(READ_ONLY)).toBeHidden();
      await say(second, "fig");

      await second.scope.close();
      await expect(first.scope.getByText(READ_ONLY)).toBeHidden({ timeout: 10_000 });
      await say(first, "pear");
      await expect(first.replies).toHaveText(["You said plum", "You said fig", "You said pear"]);
    });

    test("a duplicated tab cannot answer an approval a second time", async ({ page, context, asgard, openChat }) => {
      const first = await openChat();
      const call = await askConsent(first, asgard);
      // A window that a page opens starts with a copy of its `sessionStorage`, as a duplicate does.
      const [tab] = await Promise.all([context.waitForEvent("page"), page.evaluate(() => void open(location.href))]);
      const second = new Chat(tab);
      await expect(tab.getByText(READ_ONLY)).toBeVisible();
      await expect(second.part("approve").and(tab.locator(":enabled"))).toHaveCount(0);

      await takeOver(second);
      await second.part("approve").click();
      (await asgard.nextRun()).complete(call, "Written").text("Done.").done();
      await expect(second.replies).toHaveText(["Done."]);
      await takeOver(first);
      await expect(first.replies).toHaveText(["Done."]);
      await first.expectState("idle");
      expect(asgard.posts).toHaveLength(2);
    });

    test("a closed tab's session is swept at the next start, and no other", async ({ context, site, openChat }) => {
      const config = { ...echo(site), persist: "session" };
      const start = async (text) => {
        const chat = await openChat(config, { tab: await context.newPage() });
        await say(chat, text);
        await expect(chat.replies).toHaveCount(1);
        await stored(chat.scope).toContain(`You said ${text}`);
        return chat.scope;
      };
      const [closed, away] = [await start("closed"), await start("away"), await start("open")];
      await closed.close();
      await away.goto(site.page("Elsewhere", "other.html"));

      const next = await start("next");
      await expect.poll(() => everythingStored(next)).not.toContain("closed");
      await stored(next).toContain("You said open");
      await expect((await openChat(config, { tab: away })).replies).toHaveText(["You said away"]);
    });
  });
}

test("a large save that is given up half-way leaves what was stored whole", async ({ page, asgard, openChat }) => {
  const chat = await openChat({ persist: "local" });
  await chat.send("One");
  (await asgard.nextRun()).text("First").done();
  await chat.expectState("idle");
  await chat.send("Two");
  const run = await asgard.nextRun();
  // Runs the save's 30 s out between two pieces of the result.
  await page.evaluate(() => {
    const [{ setTimeout }, { put }] = [window, IDBObjectStore.prototype];
    let [timeOut, pieces] = [undefined, 0];
    window.setTimeout = (act, delay) => setTimeout(delay === 30_000 ? (timeOut = act) : act, delay);
    IDBObjectStore.prototype.put = function (value, key) {
      if (value.length > 300_000 && ++pieces === 2) queueMicrotask(timeOut);
      return put.call(this, value, key);
    };
  });
  run.call("Read", { file_path: "a" }).complete("x".repeat(3e6));
  run.text("Second").done();
  await expect(chat.part("notice")).toBeVisible();
  await page.reload();
  await expect(chat.replies).toContainText(["First", "Second"]);
  await expect(chat.part("notice")).toHaveCount(0);
});
