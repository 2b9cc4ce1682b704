// What the widget has stored in a page's origin.

import { createDecipheriv } from "node:crypto";

/** The key of each session seen so far, by the name of its records. It outlives the tab, so a test can look for leftovers. */
const sessionKeys = new Map();

function decrypt(value, key) {
  if (!key || !value.startsWith("~")) return value;
  const bytes = Buffer.from(value.slice(1), "base64");
  const decipher = createDecipheriv("chacha20-poly1305", key, bytes.subarray(-12), { authTagLength: 16 });
  decipher.setAuthTag(bytes.subarray(-28, -12));
  return Buffer.concat([decipher.update(bytes.subarray(0, -28)), decipher.final()]).toString();
}

/** Runs `work(table)` on the default store, in the page, and returns the result of the requests that it returns. */
function withTable(page, work, argument) {
  const run = async (work, argument) => {
    if (!(await indexedDB.databases()).some(({ name }) => name === "yew-chatbot")) return [[], []];
    const database = await new Promise((resolve) => (indexedDB.open("yew-chatbot").onsuccess = (e) => resolve(e.target.result)));
    const transaction = database.transaction("records", "readwrite");
    const requests = work(transaction.objectStore("records"), argument);
    await new Promise((resolve) => (transaction.oncomplete = resolve));
    database.close();
    return requests.map((request) => request.result);
  };
  return page.evaluate(`(${run})(${work}, ${JSON.stringify(argument)})`);
}

/** The records in IndexedDB, by key, decrypted where `page` or an earlier one had the session's key. */
export async function records(page) {
  for (const [entry, value] of await page.evaluate(() => Object.entries(sessionStorage))) {
    const [, name] = /:key:(\w+)$/.exec(entry) ?? [];
    if (name) sessionKeys.set(name, value.split(" ").at(-1));
  }
  const entries = Object.entries(await readRawRecords(page));
  return Object.fromEntries(entries.map(([key, value]) => [key, decrypt(value, sessionKeys.get(key.split("/")[0]))]));
}

/** The records as any script of the origin reads them. */
export async function readRawRecords(page) {
  const [keys, values] = await withTable(page, (table) => [table.getAllKeys(), table.getAll()]);
  return Object.fromEntries(keys.map((key, index) => [key, values[index]]));
}

export function putRecords(page, records) {
  return withTable(page, (table, records) => Object.entries(records).map(([key, value]) => table.put(value, key)), records);
}

/** Every key and value in IndexedDB and Web Storage, as one text. */
export async function everythingStored(page) {
  return JSON.stringify([await records(page), await page.evaluate(() => [{ ...localStorage }, { ...sessionStorage }])]);
}
