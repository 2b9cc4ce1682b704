import { availableParallelism } from "node:os";
import { defineConfig } from "@playwright/test";
import { chromium, firefox } from "./tests/browser/support/browsers.js";

export default defineConfig({
  testDir: "tests/browser",
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  // The retry only tells a flaky test from a broken one in the report. Either fails the run.
  retries: process.env.CI ? 1 : 0,
  failOnFlakyTests: true,
  // By default a machine with two cores gets one worker, which waits for much of its time.
  workers: Math.max(2, Math.floor(availableParallelism() / 2)),
  reporter: "list",
  // Generous, because no test asserts a time and a busy machine must not fail one.
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: { locale: "en-US", timezoneId: "UTC" },
  projects: [
    { name: "chromium", use: chromium },
    // The main flows. ALL_IN_FIREFOX=1 tries the rest too, of which some need Chromium's DevTools protocol.
    { name: "firefox", use: firefox, grep: process.env.ALL_IN_FIREFOX ? undefined : /@firefox/ },
  ],
});
