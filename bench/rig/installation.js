// The built Radar in a scratch folder, with its own HOME, sockets, tmux servers and daemon.
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ScratchHome } from "../../scripts/scratch-home.js";
import { killTrees } from "./processes.js";

const DIST = fileURLToPath(new URL("../../dist", import.meta.url));
export const RADAR = join(DIST, "radar.js");

const AGENT_SERVERS = ["radar", "default", "plain"];

export class Installation extends ScratchHome {
  /** Radar's own copy. Sharing one with the scripted agents would spread its pages over them, and flatter PSS. */
  node = join(this.home, "node");

  constructor() {
    super("bench");
    Object.assign(this.env, { XDG_CONFIG_HOME: join(this.home, "config"), XDG_STATE_HOME: join(this.home, "state") });
  }

  prepare({ ownNode = true } = {}) {
    const config = join(this.env.XDG_CONFIG_HOME, "radar");
    const tmux = execFileSync("/bin/sh", ["-c", "command -v tmux"], { encoding: "utf8" }).trim();
    this.furnish(config, { tmux, claude: join(DIST, "scripted-agent.js") });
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
