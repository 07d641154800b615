// Other tools, installed on demand outside the project's dependencies, and run with loopback only.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PEERS = join(ROOT, ".cache", "peers");
const CCMANAGER = `@kodaikabasawa/ccmanager-linux-${process.arch}`;

/** Put before a command, to give it a network of its own with nothing but loopback. */
export const OFFLINE = ["unshare", "--net", ...(process.getuid() === 0 ? [] : ["--user", "--map-current-user"])];

export function ccmanager() {
  const program = join(PEERS, "node_modules", CCMANAGER, "bin", "ccmanager");
  if (!existsSync(program))
    execFileSync("npm", ["install", "--prefix", PEERS, "--no-save", "--ignore-scripts", `${CCMANAGER}@4.4.3`], {
      stdio: "ignore",
    });
  return program;
}

/** ccmanager starts only in a repository. */
export function makeRepository(installation) {
  installation.run("git", ["init", "-q", "-b", "main"]);
  installation.run("git", [
    "-c",
    "user.name=bench",
    "-c",
    "user.email=bench@example.org",
    "commit",
    "-q",
    "--allow-empty",
    "-m",
    "Begin",
  ]);
}
