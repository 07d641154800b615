// The campaign's installation: the benchmark's, with a copy of Radar, a small state disk and a clock of its own.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, cpSync, mkdirSync, openSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { dial } from "../bench/rig/client.js";
import { Installation, RADAR } from "../bench/rig/installation.js";
import { SIZE } from "../bench/rig/terminal.js";
import { processes } from "./processes.js";

const STATE_DISK = "size=96m,nr_inodes=4096";
const ANSWER_MS = 90_000;
export const HARNESS = "kept";

const isCutOff = ({ message }) => /^(busy:|The connection)/.test(message);

export class Site extends Installation {
  dist = join(this.home, "dist");
  state = join(this.env.XDG_STATE_HOME, "agent-radar");
  runtime = join(this.env.XDG_RUNTIME_DIR, "agent-radar");
  tmuxSocket = join(this.home, `tmux-${process.getuid()}`, "radar");
  clockOffset = 0;
  #jumps = [];
  #client = null;
  #closed = false;

  /** `clock`: whether its Radar is to follow `setClock`. */
  prepare({ clock = true } = {}) {
    super.prepare();
    const { dist, env, home } = this;
    mkdirSync(env.XDG_STATE_HOME, { recursive: true });
    execFileSync("mount", ["-t", "tmpfs", "-o", STATE_DISK, "chaos", env.XDG_STATE_HOME]);
    cpSync(dirname(RADAR), dist, { recursive: true });
    for (const name of ["node_modules", "package.json"])
      symlinkSync(join(dirname(RADAR), "..", name), join(home, name));
    rmSync(join(this.bin, "claude"));
    symlinkSync(join(dist, "scripted-agent.js"), join(this.bin, "claude"));
    writeFileSync(join(home, ".profile"), `export PATH=${env.PATH} SCRIPTED_DIR=${env.SCRIPTED_DIR}\n`);
    writeFileSync(
      join(env.XDG_CONFIG_HOME, "radar", "harness.toml"),
      `[harness.${HARNESS}]\nharness = "claude"\nworkdir = "${this.project}"\nenabled = true\n`,
    );
    writeFileSync(join(home, ".gitconfig"), "[user]\nname = Chaos\nemail = chaos@example.invalid\n");
    this.run("git", ["init", "-q"]);
    this.run("git", ["commit", "-q", "--allow-empty", "-m", "Begin"]);
    // It must outlast a dashboard that is killed.
    this.tmux("terminal", "start-server", ";", "set", "-s", "exit-empty", "off");
    if (!clock) return;
    cpSync(fileURLToPath(new URL("clock.cjs", import.meta.url)), join(dist, "clock.cjs"));
    writeFileSync(join(dist, "clock.json"), "[]");
    for (const entry of ["radar.js", "scripted-agent.js"].map((name) => join(dist, name)))
      writeFileSync(entry, readFileSync(entry, "utf8").replace("\n", '\nrequire("./clock.cjs");\n'));
  }

  setClock(offsetMs) {
    this.clockOffset = offsetMs;
    this.#jumps.push([Date.now(), offsetMs]);
    writeFileSync(join(this.dist, "clock.json"), JSON.stringify(this.#jumps), { flag: "r+" });
  }

  /** As a person's next command would. */
  startDaemon() {
    const errors = openSync(join(this.home, "start.log"), "a");
    const options = { env: this.env, stdio: ["ignore", "ignore", errors] };
    const child = spawn(this.node, [join(this.dist, "radar.js"), "daemon", "start"], options);
    closeSync(errors);
    return new Promise((resolve) => child.on("exit", resolve));
  }

  /** With no control client to mirror it: tmux 3.3a can crash if one attaches as another dashboard's session closes. */
  openDashboard() {
    const program = ["env", "-u", "TMUX", "-u", "TMUX_PANE", this.node, join(this.dist, "radar.js")];
    this.tmux("terminal", "new-session", "-d", ...SIZE, "--", ...program);
  }

  /** The pids of the processes that play this part. */
  playing(part) {
    return processes().flatMap((one) => (one.part === part ? one.pid : []));
  }

  /** One try, on the connection that there is. */
  async ask(method, params, id) {
    this.#client ??= dial(this.daemon()?.socket ?? join(this.runtime, "control.sock"));
    const used = this.#client;
    try {
      const client = await used.catch(() => Promise.reject(new Error("The connection was refused.")));
      return await client.call(method, params, id);
    } catch (error) {
      if (isCutOff(error) && this.#client === used) this.hangUp();
      throw error;
    }
  }

  /** Sends it again under the same id until a daemon answers, as the command line does. */
  async call(method, params, id = randomUUID()) {
    const deadline = Date.now() + ANSWER_MS;
    for (;;) {
      if (this.#closed) return new Promise(() => {});
      const late = new AbortController();
      const silence = sleep(deadline - Date.now(), null, { signal: late.signal }).then(() => {
        throw new Error(`unanswered: ${method} ${id} had no answer in ${ANSWER_MS / 1000} s.`);
      });
      try {
        return await Promise.race([this.ask(method, params, id), silence]);
      } catch (error) {
        if (!isCutOff(error)) throw error;
      } finally {
        late.abort();
      }
      await sleep(40);
    }
  }

  /** Whoever still waits for an answer waits for good. */
  close() {
    this.#closed = true;
    this.hangUp();
  }

  hangUp() {
    this.#client?.then((client) => client.close()).catch(() => {});
    this.#client = null;
  }

  /** Every other process in the campaign's PID namespace is this installation's. */
  dispose({ keep = false } = {}) {
    for (let round = 0; round < 3; round++)
      for (const { pid, part } of processes()) if (part !== "campaign") signal(pid, "SIGKILL");
    if (keep) cpSync(this.state, join(this.home, "kept-state"), { recursive: true });
    execFileSync("umount", ["-l", this.env.XDG_STATE_HOME]);
    if (!keep) rmSync(this.home, { recursive: true, force: true, maxRetries: 20, retryDelay: 50 });
  }
}

export function signal(pid, name) {
  try {
    if (pid > 1) process.kill(pid, name);
  } catch {
    // It has gone already.
  }
}
