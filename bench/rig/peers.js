// Other tools, installed on demand outside the project's dependencies, and run with loopback only.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { readProc, withDescendants } from "./processes.js";
import { WITNESSES } from "./scripted.js";
import { Terminal } from "./terminal.js";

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

/** In a folder of its own, as each install removes what it was not asked for. */
export function ccusage() {
  const folder = join(PEERS, "ccusage");
  const program = join(folder, "node_modules", ".bin", "ccusage");
  if (!existsSync(program))
    execFileSync("npm", ["install", "--prefix", folder, "--no-save", "--ignore-scripts", "ccusage@20.0.24"], {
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

/** Null where it cannot be had. */
function zellij() {
  const program = join(PEERS, "zellij", "bin", "zellij");
  const create = ["create", "-y", "-p", join(PEERS, "zellij"), "-c", "conda-forge", "zellij=0.43.1"];
  if (!existsSync(program)) spawnSync("micromamba", create, { stdio: "ignore" });
  return existsSync(program) ? program : null;
}

const UNWIRED = ["env", `SCRIPTED_WITNESSES=${WITNESSES.screen}`];

/** Every process beneath these roots, as the tool's own and as its agents. */
function family(roots) {
  const pids = withDescendants(roots);
  const isAgent = (pid) => readProc(`${pid}/cmdline`).split("\0")[1]?.endsWith("/claude");
  return {
    roots,
    agents: pids.filter(isAgent).map((pid) => ({ pid })),
    processes: Object.fromEntries(pids.filter((pid) => !isAgent(pid)).map((pid) => [pid, pid])),
  };
}

/** It keeps one session for each worktree. They are started from its menu, where it is left. */
export async function startCcmanager(installation, size) {
  const names = Array.from({ length: size }, (_, index) => `tree-${100 + index}`);
  for (const name of names)
    installation.run("git", ["worktree", "add", "-q", "-b", name, join(installation.home, name)]);
  const terminal = new Terminal(installation, "ccmanager", [...OFFLINE, ...UNWIRED, ccmanager()]);
  const press = async (keys, sign) => {
    await terminal.timeTo(sign, keys);
    // It draws a moment before it listens.
    await sleep(150);
  };
  await press("", names[0]);
  for (const name of names) {
    await press("/", "Search:");
    await press(name, `Search: ${name}`);
    await press("\r", "Filtered");
    // It can miss a key while it reloads, and an agent's first frame. Another Enter mends both.
    const again = setInterval(() => terminal.type("\r"), 1000);
    await press("\r", "scripted agent").finally(() => clearInterval(again));
    await press("\x05", names[0]);
  }
  return family([terminal.pid]);
}

/** One tab for each agent. Its server leaves the terminal's family, so the caller must end `roots`. */
export async function startZellij(installation, size) {
  const program = zellij();
  if (!program) return null;
  const [layout, config] = ["layout.kdl", "zellij.kdl"].map((name) => join(installation.home, name));
  writeFileSync(layout, `layout {\n${'tab { pane command="claude"; }\n'.repeat(size)}}\n`);
  writeFileSync(config, "show_startup_tips false\nshow_release_notes false\nsession_serialization false\n");
  const terminal = new Terminal(installation, "zellij", [
    ...OFFLINE,
    ...UNWIRED,
    program,
    "--config",
    config,
    "--layout",
    layout,
  ]);
  const isServer = (pid) => readProc(`${pid}/cmdline`).startsWith(`${program}\0--server\0${installation.home}`);
  const roots = () => [terminal.pid, ...readdirSync("/proc").filter(isServer).map(Number)];
  for (const deadline = Date.now() + 60_000; family(roots()).agents.length < size && Date.now() < deadline; )
    await sleep(500);
  return family(roots());
}
