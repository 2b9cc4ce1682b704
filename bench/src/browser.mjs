// Starts the system's Chromium, able to reach nothing but loopback.
import { chromium } from "playwright-core";
import { findChromium } from "../../tests/browser/support/browsers.js";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/**
 * Playwright has the page and each worker report every network chunk, which costs main-thread time that no visitor pays.
 * It has no public switch for that, so this reaches into the pinned version's own session.
 * @param {import("playwright-core").Page} page
 */
export async function stopNetworkReports(page) {
  const sessions = page._connection.toImpl(page).delegate._networkManager._sessions.keys();
  await Promise.all(sessions.map((session) => session.send("Network.disable")));
}

export const launch = () => chromium.launch({ executablePath: findChromium(), args: FLAGS });
