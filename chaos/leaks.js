// Processes, panes, buffers and files that nothing accounts for. What is in passing is given time to go.
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { processes } from "./processes.js";

const STATE_FILES =
  /^((radar|usage)\.db(-wal|-shm)?|history\.db|daemon\.json|(daemon|tui)\.log|git|checks|live|assets|spool|status|inbox|logs|worktrees)$/;
const SINGLE = ["daemon", "tmux", "control client", "dashboard"];

const list = (folder) => (existsSync(folder) ? readdirSync(folder) : []);

async function askTmux(site, ...command) {
  const asked = promisify(execFile)("tmux", ["-N", "-S", site.tmuxSocket, ...command], {
    env: site.env,
    timeout: 3000,
  });
  return (await asked.catch(() => ({ stdout: "" }))).stdout.split("\n").filter(Boolean);
}

function strayProcesses(living, holder) {
  const all = processes();
  const partOf = (pid) => all.find((one) => one.pid === pid)?.part;
  const isLiving = (pid) => living.some((life) => life.pid === pid);
  const belongs = ({ pid, parent, part, command }) => {
    if (SINGLE.includes(part)) return all.findLast((one) => one.part === part).pid === pid;
    if (part === "agent") return isLiving(pid) && partOf(parent) === "launcher";
    if (part === "launcher") return all.some((one) => one.parent === pid && isLiving(one.pid));
    if (part === "standby") return partOf(Number(command.trim().split(" ").at(-1))) === "control client";
    // The harness's log has a writer, which tmux starts.
    const logs = (one) => one && (/log\.sh/.test(one.command) ? partOf(one.parent) === "tmux" : logs(above(one)));
    return part !== "other" || pid === holder || logs({ command, parent });
  };
  const above = ({ parent }) => all.find((one) => one.pid === parent);
  return all.filter((one) => !belongs(one)).map(({ pid, command }) => `process ${pid} ${command}`);
}

async function suspects(site, living, isOver) {
  const format = "#{pane_pid} #{session_name}";
  const lines = await askTmux(
    site,
    "list-panes",
    "-a",
    "-F",
    format,
    ";",
    "list-buffers",
    "-F",
    "buffer #{buffer_name}",
  );
  const holder = Number.parseInt(lines.find((line) => / _radar/.test(line)) ?? "", 10);
  const launchers = site.playing("launcher");
  const isHeld = (line) => [holder, ...launchers].includes(Number.parseInt(line, 10));
  const worktrees = list(join(site.project, ".git", "worktrees"));
  const files = [
    ...list(site.runtime).filter((name) => !name.endsWith(".sock")),
    ...list(site.state).filter((name) => !STATE_FILES.test(name)),
    ...list(join(site.state, "spool")).map((name) => `spool/${name}`),
    ...list(join(site.state, "live")).filter((name) => !living.some(({ agent }) => name === `${agent}.json`)),
    // The Run in flight has one.
    ...(worktrees.length > 1 || isOver ? worktrees.map((name) => `worktree ${name}`) : []),
    // Each checkout may have one.
    ...(list(join(site.state, "git")).length > worktrees.length + 1 ? ["git's scratch folders"] : []),
  ];
  return [
    ...strayProcesses(living, holder),
    ...lines.filter((line) => !isHeld(line)).map((line) => `in tmux: ${line}`),
    ...files.map((name) => `file ${name}`),
  ];
}

export class Leaks {
  /** When each present suspect was first seen. */
  #since = new Map();
  #site;
  #ledger;
  #isExplained;

  constructor(site, ledger, isExplained) {
    this.#isExplained = isExplained;
    this.#site = site;
    this.#ledger = ledger;
  }

  /** Whatever has been there for `graceMs` has leaked. Returns how many suspects are younger. */
  async check(graceMs, isOver = false) {
    const now = performance.now();
    const all = await suspects(this.#site, this.#ledger.lives.update(), isOver);
    const found = all.filter((what) => !this.#isExplained(what));
    this.#since = new Map(found.map((what) => [what, this.#since.get(what) ?? [now, this.#ledger.context]]));
    const old = [...this.#since].filter(([, [since]]) => now >= since + graceMs);
    for (const [what, [, context]] of old) this.#ledger.breach("leaked", `${what}, since ${context}`);
    return found.length - old.length;
  }
}
