// Finds the system's browsers and keeps them off the network.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The first of `commands` on PATH, else the first of `paths` that exists. */
function find(commands, paths) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return [...commands.flatMap((command) => folders.map((folder) => join(folder, command))), ...paths].find(existsSync);
}

/** `$CHROMIUM`, else an installed browser, else undefined, which leaves Playwright to use its own download. */
export function findChromium() {
  const apps = ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
  return process.env.CHROMIUM || find(["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"], apps);
}

/** Like `findChromium`, but prefers the headless shell, which opens a browser context in half the CPU time. */
export function findHeadlessChromium() {
  return process.env.CHROMIUM || find(["chromium-headless-shell"], []) || findChromium();
}

/** `$FIREFOX`, else an installed browser, else undefined. */
export function findFirefox() {
  return process.env.FIREFOX || find(["firefox-esr", "firefox"], ["/Applications/Firefox.app/Contents/MacOS/firefox"]);
}

export const chromium = {
  browserName: "chromium",
  launchOptions: {
    executablePath: findHeadlessChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-proxy-server",
      // Names under .test reach our servers, yet are neither loopback nor a secure context to the page.
      "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  },
};

// This channel drives a stock Firefox over WebDriver BiDi. From 1.65, Playwright needs `emulation.setMediaFeaturesOverride`,
// which Firefox lacks as of 157. That is why package.json holds it back.
export const firefox = {
  browserName: "firefox",
  channel: findFirefox() && "moz-firefox",
  launchOptions: {
    executablePath: findFirefox(),
    firefoxUserPrefs: {
      // Each test would otherwise start several processes that it never uses.
      "dom.ipc.processPrelaunch.enabled": false,
      // The driver's keys do not reach a frame that has a process of its own.
      "fission.autostart": false,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "network.dns.localDomains": "chat.test,shop.test,plain-http.test",
      "network.proxy.type": 0,
    },
  },
};
