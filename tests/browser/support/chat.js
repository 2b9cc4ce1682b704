// The widget as a test sees it: through its public `data-part`s.

import { expect } from "@playwright/test";
import axe from "axe-core";

/**
 * The parts of that name inside a page, frame or locator. `{ status: "error" }` narrows them by `data-status`.
 * The shell's parts are excluded, so whatever waits for a part waits for the wasm module to start.
 */
export function part(scope, name, data = {}) {
  const filters = Object.entries({ part: name, ...data }).map(([key, value]) => `[data-${key}=${JSON.stringify(String(value))}]`);
  return scope.locator(`${filters.join("")}:not(#shell *)`);
}

export class Chat {
  /** `scope` is the page, frame locator or locator that holds the widget. */
  constructor(scope) {
    this.scope = scope;
  }

  part(name, data) {
    return part(this.scope, name, data);
  }

  /** The text segments of the assistant's messages. */
  get replies() {
    return part(this.part("message", { role: "assistant" }), "text");
  }

  async send(text) {
    await this.part("composer").fill(text);
    await this.part("composer").press("Enter");
  }

  /** Waits for `idle`, `running` or `awaiting-approval`. */
  expectState(state) {
    return expect(this.part("chatbot")).toHaveAttribute("data-state", state);
  }
}

/** Fails on whatever axe-core rates serious or critical, in the page or `within` a selector, and in its frames. */
export async function expectAccessible(page, { within = "html" } = {}) {
  for (const frame of page.frames()) {
    if (!(await frame.evaluate(() => "axe" in window))) await frame.evaluate(`${axe.source}; null`);
    const violations = await frame.evaluate(
      async (scope) => (await window.axe.run(scope, { resultTypes: ["violations"], preload: false, iframes: false })).violations,
      frame.parentFrame() ? "html" : within,
    );
    const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(grave.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`))).toEqual([]);
  }
}
