// Stored format 2 in IndexedDB: files as blobs, and the migration from version 1.

import { readFileSync } from "node:fs";
import { expectEchoes, sendMessage, test } from "./support/accounts.js";
import { expect } from "./support/index.js";
import { putRecords, records } from "./support/storage.js";

/** One pixel. A decoder ignores the bytes that follow it. */
const PNG = Buffer.from("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==", "base64");
const PADDING = Buffer.from(Array.from({ length: 1_200_000 }, (_, index) => index % 251));
/** Large enough for several chunks in the store, and to be shared with the request in place of copied. */
const FILE = { name: "a.png", mimeType: "image/png", buffer: Buffer.concat([PNG, PADDING]) };

const listBlobKeys = async (page) => Object.keys(await records(page)).filter((key) => key.includes("/file."));

test("a file is stored once, is sent whole after a reload, and is deleted with its message", async ({ page, backend, openChat }) => {
  const chat = await openChat({ ...backend.getConfig("ai-sdk"), uploads: true, persist: "session" });
  await chat.part("attach").setInputFiles(FILE);
  await expect.poll(() => listBlobKeys(page)).toHaveLength(4);
  const blobKeys = await listBlobKeys(page);
  const readPreview = () => chat.part("attachment").locator("img").evaluate(({ src, naturalWidth }) => [src.slice(0, 5), naturalWidth]);
  await sendMessage(chat, "plum");
  await expect.poll(readPreview).toEqual(["blob:", 1]);
  await page.reload();
  await expectEchoes(chat, "plum");
  await expect.poll(readPreview).toEqual(["blob:", 1]);
  await sendMessage(chat, "fig");
  const expectedUrl = `data:image/png;base64,${FILE.buffer.toString("base64")}`;
  expect(backend.requests.map(({ body }) => body.messages[0].parts[0].url === expectedUrl)).toEqual([true, true]);
  expect(await listBlobKeys(page)).toEqual(blobKeys);

  await chat.part("reset").click();
  await chat.part("reset-confirm").click();
  await expect.poll(() => listBlobKeys(page)).toEqual([]);
});

test("records that release 0.1.0 wrote open with their files, and only the head changes in the migration", async ({ page, site, backend, openChat }) => {
  const config = { ...backend.getConfig("ai-sdk"), uploads: true, persist: "local" };
  await (await openChat(config)).part("composer").fill("Creates the records");
  await expect.poll(() => records(page)).not.toEqual({});
  await page.goto(site.page("Elsewhere", "other.html"));
  const [name] = Object.keys(await records(page))[0].split("/");
  const fixture = readFileSync("tests/fixtures/stored-0.1.0-files.json", "utf8").replace(/«(.)×(\d+)»/g, (_, text, count) => text.repeat(count));
  const released = Object.fromEntries(Object.entries(JSON.parse(fixture)).map(([key, value]) => [`${name}/${key}`, value]));
  await putRecords(page, released);

  const chat = await openChat(config);
  await expect(chat.part("attachment")).toHaveText([/sent\.png/, /waiting\.png/]);
  await chat.part("composer").fill("Edited");
  await expect.poll(async () => (await records(page))[`${name}/draft`]).toBe('"Edited"');
  const migrated = await records(page);
  expect(JSON.parse(migrated[`${name}/head`]).version).toBe(2);
  expect(Object.keys(released).filter((key) => migrated[key] !== released[key])).toEqual([`${name}/head`]);

  await page.reload();
  await expect(chat.part("attachment", { status: "ready" })).toBeVisible();
  await sendMessage(chat, "fig");
  const files = backend.requests[0].body.messages.flatMap(({ parts }) => parts).filter(({ type }) => type === "file");
  expect(files.map(({ url }) => Buffer.from(url.split(",")[1], "base64").length)).toEqual([600_000, 6000]);
});
