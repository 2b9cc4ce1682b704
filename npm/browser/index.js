// The module `yew-chatbot`. Importing it touches no browser API, so a server render may do so.

import { mountChat } from "../../static/loader/mount.js";

/** @type {typeof import("./types/index.js").mount} */
export function mount({ baseUrl, ...options } = /** @type {any} */ ({})) {
  if (typeof document === "undefined") {
    throw new Error("YewChatbot: mount() needs a browser. Call it in useEffect or onMounted, not during a server render.");
  }
  // A URL of the directory's index.html or embed.js names the directory too.
  const directoryUrl = `${baseUrl}`.replace(/(\/(index\.html|embed\.js)?)?$/, "/");
  if (!baseUrl || !URL.canParse(directoryUrl, document.baseURI) || !/^https?:$/.test(new URL(directoryUrl, document.baseURI).protocol)) {
    throw new TypeError(
      `YewChatbot: baseUrl must be the URL of the widget's directory, such as "/chat/" after "npx yew-chatbot copy public/chat", not ${JSON.stringify(baseUrl)}.`,
    );
  }
  return mountChat(new URL(`${directoryUrl}index.html`, document.baseURI), options);
}
