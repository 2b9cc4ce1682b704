import { expect, test } from "@playwright/test";
import { read, snippet } from "../manual/pages.js";

test("the state diagram has exactly the engine's phases", () => {
  const collectNames = (text, pattern) => new Set([...text.matchAll(pattern)].map((match) => match[1]));
  const [variants] = read("src/engine/mod.rs").match(/^enum Phase \{[^]*?^\}/m);
  const diagram = snippet("docs/architecture.md", "stateDiagram");
  expect(collectNames(diagram, /--> (\w+)/g)).toEqual(collectNames(variants, /^ {4}([A-Z]\w+)/gm));
});
