// What the shell can know of the options, by the precedence of src/embed/options. In doubt, a value is unknown.

import { applyBot, isAllowedParent } from "./config-file.js";
import { MESSAGES, PRERENDERED } from "./prerendered.js";

/** @import { Layer } from "./config-file.js" */

/**
 * @typedef {object} Sources
 * @property {Layer | undefined} file `undefined` until `config.json` has been read.
 * @property {Layer} loader
 * @property {string | undefined} loadedStylesheet The `stylesheet` option, once that file has loaded or failed.
 */

/** @typedef {string | undefined | null} Value `undefined` if no source sets it, and `null` if it is unknown. */

/**
 * @typedef {object} ShellOptions
 * @property {string} locale The nearest built-in one.
 * @property {boolean} hasBuiltInText Whether the chat is known to show that locale's own messages.
 * @property {boolean} hasDefaultAvatar
 * @property {Value} title
 * @property {Value} placeholder
 * @property {Value} theme
 * @property {Value} accent
 * @property {Value} stylesheet
 * @property {Value} protocol Only a hint for prefetching.
 * @property {import("./variants.js").Variant} variant
 * @property {boolean} isRejected The parent is not in `allowedParents`.
 */

const query = Object.fromEntries(new URLSearchParams(location.search));

/** @type {(tag: string) => string} */
export const getLanguage = (tag) => tag.trim().toLowerCase().split(/[^a-z]/)[0];

/** @type {(tags: string[], requestedTag: string) => string[]} */
const filterByLanguage = (tags, requestedTag) => tags.filter((tag) => getLanguage(tag) === getLanguage(requestedTag));

/** @type {(name: string, ...layers: (Layer | undefined)[]) => any} The first value, or `null` at a missing layer. */
function findOption(name, ...layers) {
  for (const layer of layers) {
    if (!layer) return null;
    if (layer[name] != null) return layer[name];
  }
}

/** @type {(text: unknown, locale: string | null) => Value} Selects from a map by locale. */
function selectText(text, locale) {
  if (typeof text === "string") return text.trim().startsWith("{") ? null : text;
  if (text == null || !locale) return text === undefined ? undefined : null;
  const map = /** @type {Layer} */ (text);
  const tags = Object.keys(map);
  const candidates = [filterByLanguage(tags, locale), filterByLanguage(tags, "en"), tags.slice(0, 1)].find(({ length }) => length) ?? [];
  const selected = map[candidates.length === 1 ? candidates[0] : locale];
  return typeof selected === "string" ? selected : null;
}

/** @type {() => string | undefined} The origin of the page that frames this one, if it is known. */
function findParentOrigin() {
  const url = new URLSearchParams(location.hash.slice(1)).get("loader") ?? location.ancestorOrigins?.[0] ?? document.referrer;
  return parent !== window && URL.canParse(url) ? new URL(url).origin : undefined;
}

/** @type {(sources: Sources) => ShellOptions} */
export function resolveOptions({ file: wholeFile, loader, loadedStylesheet }) {
  const file = wholeFile && applyBot(wholeFile, loader.bot || query.bot);
  const parentOrigin = findParentOrigin();
  const isTrusted = !parentOrigin || isAllowedParent(parentOrigin, file?.allowedParents);
  /** @type {(name: string) => any} The query string can set these only on loopback, which is for development. */
  const findBackendOption = (name) => (name in query ? null : findOption(name, isTrusted ? loader : {}, file));
  /** @type {(name: string) => boolean} */
  const isEnabled = (name) => [true, "true", ""].includes(findBackendOption(name));
  /** @type {(name: string, value: Value) => Value} */
  const unlessOverridden = (name, value) => (value !== undefined && PRERENDERED?.overriddenOptions.includes(name) ? null : value);

  const localeOption = findOption("locale", loader, query, file);
  const requestedTags = `${localeOption ?? ""}`.trim() ? [`${localeOption}`] : navigator.languages;
  const builtInTags = Object.keys(MESSAGES);
  const locale = requestedTags.flatMap((tag) => filterByLanguage(builtInTags, tag))[0] ?? builtInTags[0];
  const languages = findBackendOption("languages");
  const mayUseAddedLanguage =
    languages === null || typeof languages === "string" || [...requestedTags, locale].some((tag) => filterByLanguage(Object.keys(languages ?? {}), tag).length);
  const knownLocale = localeOption === null || mayUseAddedLanguage ? null : locale;
  /** @type {(name: string) => Value} */
  const resolveCaption = (name) => unlessOverridden(name, selectText(findOption(name, loader, file, query), knownLocale));

  const stylesheet = findOption("stylesheet", file);
  /** @type {(name: string, isValid: (value: string) => boolean) => Value} */
  const resolveColor = (name, isValid) => {
    const value = findOption(name, loader, query, file);
    const isAwaitingStylesheet = stylesheet && stylesheet !== loadedStylesheet;
    return isAwaitingStylesheet || (value != null && !isValid(value)) ? null : unlessOverridden(name, value);
  };

  return {
    locale,
    hasBuiltInText: !!knownLocale && findBackendOption("messages") === undefined,
    hasDefaultAvatar: findBackendOption("avatar") === undefined,
    title: resolveCaption("title"),
    placeholder: resolveCaption("placeholder"),
    theme: resolveColor("theme", (theme) => ["light", "dark", "auto"].includes(theme)),
    accent: resolveColor("accent", (accent) => CSS.supports("color", accent)),
    stylesheet,
    protocol: findOption("protocol", loader, query, file, { protocol: "asgard" }),
    variant: { uploads: isEnabled("uploads"), conversations: isEnabled("conversations") },
    isRejected: !isTrusted && !!file?.allowedParents,
  };
}
