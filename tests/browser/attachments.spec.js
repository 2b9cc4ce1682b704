import { PIXEL, scriptAiSdk } from "./support/content.js";
import { expect, expectAccessible, test } from "./support/index.js";

const photo = { name: "写真.png", mimeType: "image/png", buffer: PIXEL };
const note = (name) => ({ name, mimeType: "text/plain", buffer: Buffer.from(name) });

/** Holds the next upload back until the result is called, with a refusal or with nothing. */
function holdUpload(asgard) {
  let release;
  const answer = new Promise((resolve) => (release = resolve));
  asgard.intercept("POST /blob", () => answer);
  return release;
}

/** Pastes or drops a file, and says whether the widget claimed the event. */
function transfer(target, type, name, texts = {}) {
  return target.evaluate(
    (element, { type, name, texts }) => {
      const data = new DataTransfer();
      data.items.add(new File(["content"], name, { type: "text/plain" }));
      for (const [kind, text] of Object.entries(texts)) data.setData(kind, text);
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      return !element.dispatchEvent(type === "paste" ? new ClipboardEvent(type, init) : new DragEvent(type, init));
    },
    { type, name, texts },
  );
}

test("there is no way to attach until the owner turns it on", async ({ openChat }) => {
  const chat = await openChat();
  await expect(chat.part("attach")).toHaveCount(0);
  expect(await transfer(chat.part("composer"), "paste", "a.txt")).toBe(false);
});

for (const credentials of ["same-origin", "omit"]) {
  test(`a picked file is uploaded with the key and sent as a blob (${credentials})`, async ({ page, asgard, openChat }) => {
    asgard.apiKey = "key";
    const chat = await openChat({ uploads: true, apiKey: "key", credentials });
    const [picker] = await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name: "Attach files" }).press("Enter")]);
    await picker.setFiles(photo);
    await expect(chat.part("attachment", { status: "ready" }).locator("img")).toHaveJSProperty("naturalWidth", 1);
    await chat.part("send").click();

    const { request } = await asgard.nextRun();
    expect(request).toMatchObject({ text: "", blobIds: ["b1"] });
    expect(asgard.blobs.get("b1")).toMatchObject({ channelId: request.customChannelId, bytes: PIXEL, blob: { fileName: "写真.png" } });
    await expect(chat.part("attachment")).toHaveCount(1);
    await expect(chat.part("message", { role: "user" }).locator("img")).toHaveJSProperty("naturalWidth", 1);

    await page.reload();
    await expect(chat.part("message", { role: "user" })).toContainText("写真.png");
  });
}

test("files come by paste and drop, and can be removed", async ({ page, asgard, openChat }) => {
  const chat = await openChat({ uploads: true });
  await transfer(chat.part("composer"), "paste", "pasted.txt");
  await transfer(chat.part("thread"), "drop", "dropped.txt");
  const cells = { "text/plain": "A1", "text/html": "<td>A1</td>" };
  expect(await transfer(chat.part("composer"), "paste", "picture of cells.txt", cells)).toBe(false);
  await expect(chat.part("attachment", { status: "ready" })).toHaveText([/pasted/, /dropped/]);

  await page.getByRole("button", { name: "Remove pasted.txt" }).press("Enter");
  await expect(chat.part("composer")).toBeFocused();
  await chat.send("Read it");
  const { blobIds } = (await asgard.nextRun()).request;
  expect(blobIds.map((id) => asgard.blobs.get(id).blob.fileName)).toEqual(["dropped.txt"]);
});

test("files that break a limit are refused by name, and never uploaded", async ({ page, asgard, openChat }) => {
  const chat = await openChat({ uploads: true });
  await chat.part("attach").setInputFiles([
    { name: "setup.exe", mimeType: "application/x-msdownload", buffer: PIXEL },
    ...Array.from({ length: 11 }, (_, index) => note(`${index + 1}.txt`)),
  ]);
  await expect(page.getByRole("alert")).toHaveText(/setup\.exe.*type[^]*11\.txt.*10 files/);
  await expect(chat.part("attachment", { status: "ready" })).toHaveCount(10);
  await expectAccessible(page);

  await chat.part("attach").evaluate((input) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(20 * 2 ** 20 + 1)], "scan.pdf", { type: "application/pdf" }));
    Object.assign(input, { files: data.files }).dispatchEvent(new Event("change", { bubbles: true }));
  });
  await expect(page.getByRole("alert")).toHaveText(/^scan\.pdf.*20 MB/);
  expect(asgard.requestsTo("POST /blob")).toHaveLength(10);
});

test("a send waits for an upload that is under way", async ({ page, asgard, openChat }) => {
  const chat = await openChat({ uploads: true });
  const release = holdUpload(asgard);
  await chat.part("attach").setInputFiles(note("slow.txt"));
  await expect(page.getByRole("progressbar", { name: "Uploading slow.txt" })).toHaveAttribute("value", "100");
  await chat.send("Here");
  await expect(page.getByText("will be sent when the upload finishes")).toBeVisible();
  expect(asgard.posts).toEqual([]);
  release();
  expect((await asgard.nextRun()).request).toMatchObject({ text: "Here", blobIds: ["b1"] });
  await expect(chat.part("composer")).toHaveValue("");
});

test("going back to the draft calls a waiting send off", async ({ asgard, openChat }) => {
  const chat = await openChat({ uploads: true });
  const release = holdUpload(asgard);
  await chat.part("attach").setInputFiles(note("slow.txt"));
  await chat.send("Here");
  await chat.part("composer").pressSequentially(" is");
  release();
  await expect(chat.part("attachment", { status: "ready" })).toBeVisible();
  await expect(chat.part("composer")).toHaveValue("Here is");
  expect(asgard.posts).toEqual([]);
});

for (const [cause, answer, words] of [
  ["a refusal", { status: 413, body: "<html>Too large</html>" }, /bad\.txt.*413/],
  ["a lost connection", "drop", /bad\.txt.*Could not reach/],
  ["an answer with no blob", { body: { isSuccess: false, error: "quota used up" } }, /bad\.txt[^]*quota used up/],
]) {
  test(`${cause} keeps the draft and the other files, and the upload can be retried`, async ({ page, asgard, openChat }) => {
    const chat = await openChat({ uploads: true });
    await chat.part("attach").setInputFiles(note("good.txt"));
    await expect(chat.part("attachment", { status: "ready" })).toBeVisible();
    const release = holdUpload(asgard);
    await chat.part("attach").setInputFiles(note("bad.txt"));
    await chat.send("Both");
    release(answer);
    await expect(page.getByRole("alert")).toHaveText([words, /Retry or remove/]);
    await expect(chat.part("composer")).toHaveValue("Both");
    expect(asgard.posts).toEqual([]);

    await page.getByRole("button", { name: "Upload bad.txt again" }).click();
    await chat.part("composer").press("Enter");
    expect((await asgard.nextRun()).request).toMatchObject({ text: "Both", blobIds: ["b1", "b2"] });
  });
}

test("a reset drops the files, which the server has forgotten", async ({ asgard, openChat }) => {
  const chat = await openChat({ uploads: true });
  await chat.part("attach").setInputFiles(note("old.txt"));
  await expect(chat.part("attachment", { status: "ready" })).toBeVisible();
  await chat.part("reset").click();
  await chat.part("reset-confirm").click();
  await expect(chat.part("attachment")).toHaveCount(0);
  await chat.send("Afresh");
  expect((await asgard.nextRun()).request.blobIds ?? []).toEqual([]);
});

test("on an open protocol the file travels in the message", async ({ site, openChat }) => {
  const { config, requests } = scriptAiSdk(site);
  const chat = await openChat({ ...config, uploads: true });
  await chat.part("attach").setInputFiles([photo, { name: "notes.md", mimeType: "", buffer: Buffer.from("# Hi") }]);
  await chat.send("What are these?");
  await expect(chat.replies).toHaveText(["Reply 1"]);
  expect(requests[0].messages[0].parts).toMatchObject([
    { type: "file", filename: "写真.png", mediaType: "image/png", url: `data:image/png;base64,${PIXEL.toString("base64")}` },
    { type: "file", filename: "notes.md", url: `data:text/markdown;base64,${btoa("# Hi")}` },
    { type: "text", text: "What are these?" },
  ]);
});
