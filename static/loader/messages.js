// The loader's own text, which it shows before the page's catalogues have loaded.

/** @import { Options } from "./types.js" */
/** @typedef {[title: string, failure: string, retry: string]} Messages */

/** @type {Record<string, Messages>} */
const MESSAGES = {
  en: ["Chat", "The chat did not load.", "Retry"],
  ja: ["チャット", "読み込めません。", "再試行"],
  zh: ["聊天室", "無法載入。", "重試"],
};

/** @type {(tag: string) => string} */
const getLanguage = (tag) => `${tag}`.slice(0, 2).toLowerCase();

/** @type {(locale: Options["locale"], title: Options["title"]) => Messages} With `title` in place of the default title. */
export const resolveMessages = (locale, title) => {
  const requestedLanguages = (locale ? [locale] : navigator.languages).map(getLanguage);
  const language = requestedLanguages.find((language) => MESSAGES[language]) ?? "en";
  const titles = Object.entries(typeof title === "string" ? { en: title } : (title ?? {}));
  const matches = [...requestedLanguages, "en"].flatMap((language) => titles.filter(([tag]) => getLanguage(tag) === language));
  const [defaultTitle, ...others] = MESSAGES[language];
  return [matches[0]?.[1] || defaultTitle, ...others];
};
