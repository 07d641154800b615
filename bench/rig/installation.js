// The built Radar in a scratch folder, with its own HOME, sockets, tmux servers and daemon.
import { execFileSync, spawnSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { killTrees } from "./processes.js";

const DIST = fileURLToPath(new URL("../../dist", import.meta.url));
export const RADAR = join(DIST, "radar.js");

const AGENT_SERVERS = ["radar", "default", "plain"];

export class Installation {
  // Not the user's TMPDIR: socket paths must stay short.
  home = realpathSync(mkdtempSync("/tmp/radar-bench-"));
  project = join(this.home, "project");
  bin = join(this.home, "bin");
  /** Radar's own copy. Sharing one with the scripted agents would spread its pages over them, and flatter PSS. */
  node = join(this.home, "node");
  env = {
    HOME: this.home,
    XDG_CONFIG_HOME: join(this.home, "config"),
    XDG_STATE_HOME: join(this.home, "state"),
    XDG_RUNTIME_DIR: join(this.home, "run"),
    TMUX_TMPDIR: this.home,
    SCRIPTED_DIR: join(this.home, "scripted"),
    PATH: `${this.bin}:/usr/bin:/bin`,
    SHELL: "/bin/sh",
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
  };

  prepare({ ownNode = true } = {}) {
    const { env, bin } = this;
    const config = join(env.XDG_CONFIG_HOME, "radar");
    for (const folder of [this.project, bin, config, env.XDG_RUNTIME_DIR, env.SCRIPTED_DIR])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    const tmux = execFileSync("/bin/sh", ["-c", "command -v tmux"], { encoding: "utf8" }).trim();
    const programs = { node: process.execPath, tmux, claude: join(DIST, "scripted-agent.js") };
    for (const [name, target] of Object.entries(programs)) symlinkSync(target, join(bin, name));
    if (ownNode) copyFileSync(process.execPath, this.node);
    writeFileSync(join(config, "config.toml"), "[notify]\ndesktop = false\n");
  }

  /** Detached, so that Ctrl-c cannot cut it short and leave a half-started server that `dispose` would miss. */
  run(program, args) {
    const options = { env: this.env, cwd: this.project, encoding: "utf8", detached: true, timeout: 60_000 };
    const { status, stdout, stderr, error } = spawnSync(program, args, options);
    if (status !== 0) throw new Error(`${program} ${args.join(" ")}: ${error?.message ?? stderr}`);
    return stdout.trimEnd();
  }

  radar(...args) {
    return this.run(this.node, [RADAR, ...args]);
  }

  tmux(server, ...args) {
    return this.run("tmux", ["-u", "-f", "/dev/null", "-L", server, ...args]);
  }

  /** Null if it is not running. */
  serverPid(server) {
    try {
      return Number(this.tmux(server, "display", "-p", "#{pid}"));
    } catch {
      return null;
    }
  }

  /** Its `pid` and `socket`, or null if none was started. */
  daemon() {
    const record = join(this.env.XDG_STATE_HOME, "agent-radar", "daemon.json");
    return existsSync(record) ? JSON.parse(readFileSync(record, "utf8")) : null;
  }

  dispose() {
    // In this order: a dashboard would start the daemon again, and the daemon its server.
    killTrees([this.serverPid("terminal")]);
    killTrees([this.daemon()?.pid]);
    killTrees(AGENT_SERVERS.map((server) => this.serverPid(server)));
    rmSync(this.home, { recursive: true, force: true, maxRetries: 20, retryDelay: 50 });
  }
}
