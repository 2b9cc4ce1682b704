// Starts the servers that the manual describes, from its own text, on free loopback ports.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";
import { listen } from "../browser/support/http.js";

/** Where `./dev test` unpacks Debian's packages. */
const NGINX = resolve(".tools/nginx");

export const hasNginx = existsSync(join(NGINX, "usr/sbin/nginx"));

/** Runs a shell command until it prints its address. */
export async function serve(command, cwd = ".") {
  const env = { ...process.env, PORT: "0", MODEL: "", PYTHONUNBUFFERED: "1" };
  // In a group of its own, so that npm's child ends with it.
  const shell = spawn("bash", ["-ec", command], { cwd, env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  for await (const line of createInterface(shell.stdout)) {
    const [origin] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
    if (origin) return { origin, close: () => process.kill(-shell.pid, "SIGKILL") };
  }
  throw new Error(`${command} printed no address`);
}

/** Runs nginx in `folder` with `site` as its one file in conf.d. */
export async function startNginx(folder, site) {
  // It cannot be asked for any free port.
  const { port, origin, close } = await listen();
  await close();
  mkdirSync(folder, { recursive: true });
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `load_module ${NGINX}/usr/lib/nginx/modules/ngx_http_brotli_static_module.so;
    daemon off; master_process off; pid nginx.pid; events {}
    http {
      include ${NGINX}/etc/nginx/mime.types; access_log off; ${temporary.join(" ")}
      ${site.replace(/listen \d+/, `listen 127.0.0.1:${port}`)}
    }`,
  );
  const nginx = spawn(join(NGINX, "usr/sbin/nginx"), ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  await expect.poll(() => existsSync(join(folder, "nginx.pid")), { message: "nginx starts" }).toBe(true);
  return { origin, close: () => (nginx.kill(), once(nginx, "close")) };
}
