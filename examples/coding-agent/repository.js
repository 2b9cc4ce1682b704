// The scratch Git repository in which the agent works: a copy of project/ in the system's temporary directory.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const repositoryPath = realpathSync(mkdtempSync(join(tmpdir(), "coding-agent-")));
process.on("exit", () => rmSync(repositoryPath, { recursive: true, force: true }));

/** Commands inherit none of the server's variables but PATH, and none of the user's configuration files. */
export const commandEnvironment = { PATH: process.env.PATH, HOME: repositoryPath, FORCE_COLOR: "1" };

/**
 * @param {...string} args
 * @returns {void}
 */
function runGit(...args) {
  execFileSync("git", args, { cwd: repositoryPath, env: commandEnvironment, stdio: "pipe" });
}

/**
 * Discards the changes of the previous session.
 * @returns {void}
 */
export function resetRepository() {
  runGit("reset", "--hard");
  runGit("clean", "-fd");
}

cpSync(join(import.meta.dirname, "project"), repositoryPath, { recursive: true });
runGit("init");
runGit("add", "--all");
runGit("-c", "user.name=Example", "-c", "user.email=example@example.com", "commit", "--message=Add the cart");
