// What the tests of cards, attachments and message actions share.

import { readFile } from "node:fs/promises";
import { readBody, respond } from "./http.js";

/** One grey pixel. */
export const PIXEL = Buffer.from("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==", "base64");

/** Clicks `control` and gives the `name` and `text` of the file that it saves. */
export async function download(control) {
  const [file] = await Promise.all([control.page().waitForEvent("download"), control.click()]);
  return { name: file.suggestedFilename(), text: await readFile(await file.path(), "utf8") };
}

/** Makes `site` an AI SDK backend that answers its nth request with `chunks(n)`. Gives its `config` and the `requests`. */
export function scriptAiSdk(site, chunks = (turn) => textChunks(`Reply ${turn}`)) {
  const requests = [];
  site.route(/\/api\/chat$/, async (request, response) => {
    const turn = requests.push(await readBody(request));
    const frames = [{ type: "start" }, ...chunks(turn), { type: "finish" }].map((chunk) => JSON.stringify(chunk));
    const body = [...frames, "[DONE]"].map((frame) => `data: ${frame}\n\n`).join("");
    respond(response, { headers: { "content-type": "text/event-stream" }, body });
  });
  return { config: { protocol: "ai-sdk", endpoint: site.url("api/chat") }, requests };
}

export function textChunks(delta) {
  return [{ type: "text-start" }, { type: "text-delta", delta }, { type: "text-end" }].map((chunk) => ({ id: "t", ...chunk }));
}
