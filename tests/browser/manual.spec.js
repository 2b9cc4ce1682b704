// The manual as a whole: nothing in it is untested, and what it names exists. snippets.spec.js runs the snippets.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@playwright/test";
import { CONFIGS, files, PAGES, prose, read, snippet, SNIPPETS } from "../manual/pages.js";

const textOf = (...pathspecs) => files(...pathspecs).map(read).join("\n");
const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

test("every snippet has a test", () => {
  const calls = textOf("tests/*.js").matchAll(/\bsnippet\(("[^"]+"), ("[^"]+")\)/g);
  const taken = [...calls].map(([, page, marker]) => snippet(JSON.parse(page), JSON.parse(marker)));
  const isDoctest = ({ page, language }) => language === "rust" && read("src/lib.rs").includes(`include_str!("../${page}")`);
  const isCovered = (one) => isDoctest(one) || one.language === "sh" || CONFIGS.includes(one) || taken.includes(one.text);
  expect(SNIPPETS.filter((one) => !isCovered(one))).toEqual([]);
});

test("no Rust snippet has lines that only rustdoc hides", () => {
  expect(SNIPPETS.filter(({ language, text }) => language === "rust" && /^# /m.test(text))).toEqual([]);
});

// Most of these build, benchmark or run this very suite, so they cannot be run from it.
test("each shell snippet parses, and its commands, options, variables and files exist", () => {
  const usage = execFileSync("./dev", ["help"], { encoding: "utf8" });
  const benchmark = textOf("bench/*.mjs");
  const sources = textOf("src/*.rs", "tests/*.js", "scripts", "*.config.js");
  for (const { page, text } of SNIPPETS.filter(({ language }) => language === "sh")) {
    execFileSync("bash", ["-n"], { input: text });
    const commands = text.replace(/#.*/g, "");
    const check = (pattern, exists) => expect(matches(commands, pattern).filter((name) => !exists(name)), page).toEqual([]);
    check(/\.\/dev ([a-z]+(?: [a-z]+)?)/g, (command) => usage.includes(` ${command} `));
    check(/(?<=\.\/dev bench.* )--([a-z-]+)/g, (option) => new RegExp(`^ +"?${option}"?: `, "m").test(benchmark));
    check(/\b(?!CARGO_|PATH)([A-Z_]+)=/g, (variable) => sources.includes(variable));
    check(/(?<!\S)(?!\S*NAME)(\S+\.(?:m?js|py|txt)|fuzz\/\w+)\b/g, (file) => existsSync(file) || existsSync(join(dirname(page), file)));
  }
});

test("every link leads to a file, and to a heading in it", () => {
  const anchor = (heading) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
  for (const page of PAGES) {
    const isBroken = (link) => {
      const [path, fragment] = link.split("#");
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(file) || (fragment && !matches(prose(file), /^#+ (.*)/gm).map(anchor).includes(fragment));
    };
    expect(matches(prose(page), /\]\((?!https?:)([^)]+)\)/g).filter(isBroken), page).toEqual([]);
  }
});

test("the README lists every page", () => {
  expect(files("docs/*.md").filter((page) => !read("README.md").includes(`](${page})`))).toEqual([]);
});

test("the manual names exactly the custom properties that are read", () => {
  const properties = (text) => new Set(matches(text, /(--chatbot-[a-z-]+)/g));
  expect(properties(read("docs/theming.md"))).toEqual(properties(textOf("static")));
});
