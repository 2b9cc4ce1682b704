// The repository's Markdown, for tests that run its snippets as they stand.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

export const read = (file) => readFileSync(file, "utf8");

/** The files that match these pathspecs, committed or not. */
export function files(...pathspecs) {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...pathspecs];
  return execFileSync("git", listing, { encoding: "utf8" }).split("\0").filter(existsSync);
}

const FENCE = /^ *```(.*)\n([^]*?)^ *```$/gm;

export const PAGES = files("*.md");

export const SNIPPETS = PAGES.flatMap((page) =>
  [...read(page).matchAll(FENCE)].map(([, language, text]) => ({ page, language, text })),
);

/** A page without its snippets. */
export const prose = (page) => read(page).replace(FENCE, "");

/** The one snippet of `page` that holds `marker`. Write both as literals: that is how manual.spec.js knows that it is covered. */
export function snippet(page, marker) {
  const found = SNIPPETS.filter((snippet) => snippet.page === page && snippet.text.includes(marker));
  if (found.length !== 1) throw new Error(`${found.length} snippets of ${page} hold ${marker}`);
  return found[0].text;
}

/** The snippets that are a `config.json`. */
export const CONFIGS = SNIPPETS.filter(({ language, text }) => language === "json" && text.startsWith("{"));
