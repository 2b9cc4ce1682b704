// Sends the launcher the `accent`, `title` and `locale` of config.json, without loading the chat. The loader cannot
// fetch that file itself, because a static host sends no CORS headers. The chat page reports any mistake in it.

import { applyBot, isAllowedParent } from "./boot/config-file.js";

const parameters = new URLSearchParams(location.hash.slice(1));
const parentOrigin = parameters.get("loader") ?? "";
const file = await fetch("config.json", { cache: "no-cache" })
  .then((response) => response.json())
  .catch(() => null);

const { accent, title, locale, allowedParents } = applyBot(file, parameters.get("bot"));
const isAllowed = !allowedParents || isAllowedParent(parentOrigin, allowedParents);
parent.postMessage({ appearance: isAllowed ? { accent: CSS.supports("color", `${accent}`) ? accent : undefined, title, locale } : {} }, parentOrigin === "null" ? "*" : parentOrigin);
